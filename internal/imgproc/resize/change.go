package resize

import (
	"bytes"
	"image"
	"math/bits"
	"slices"

	"github.com/stance/stance/internal/kernel"
)

// Unchanged reads one working row in sampleRowStep, and the next call reads the rows below those.
const sampleRowStep = 4

type changeDetector struct {
	row         []byte
	changed     []uint64
	base, slope [16]byte // the curve to video range
	count       int
}

// Unchanged reports whether src matches the last downscaled frame, at a fraction of the cost of downscaling it.
// A change is minRunCount runs of four pixels that differ in luma by level or more, which noise seldom produces.
func (r *Downscaler) Unchanged(src *image.YCbCr, fullRange bool, level byte) bool {
	const minRunCount = 2
	from, reference := planesOf(src)[0], planesOf(r.current)[0]
	horizontal, vertical := newAxisScale(from.width, reference.width), newAxisScale(from.height, reference.height)
	if !vertical.exact {
		return false
	}
	detector := &r.changeDetector
	if detector.row == nil {
		detector.base, detector.slope = videoRangeCurve(false)
		detector.row, detector.changed = bytes.Repeat([]byte{Black}, reference.stride+1), make([]uint64, reference.stride/64)
	}
	detector.count++
	first, last := rowsInBlock(vertical.halvings, false)
	current, runCount := detector.row[:reference.width], 0
	halved := current
	if width := from.width >> horizontal.halvings; !horizontal.exact {
		r.halved = slices.Grow(r.halved[:0], width)[:width]
		halved = r.halved
	}
	for y := detector.count % sampleRowStep; y < reference.height-1 && runCount < minRunCount; y += sampleRowStep {
		r.halveRow(halved, &from, horizontal.halvings, y<<vertical.halvings+first, y<<vertical.halvings+last)
		if !horizontal.exact {
			r.luma.ResampleRow(current, halved)
		}
		if fullRange {
			kernel.ApplyToneCurve(current, current, &detector.base, &detector.slope)
		}
		old := reference.pix[y*reference.stride:]
		kernel.MarkChanged(detector.row[:reference.stride], detector.row[1:], old, old[1:], detector.changed, level)
		for _, w := range detector.changed {
			w &= w >> 1
			runCount += bits.OnesCount64(w & (w >> 2))
		}
	}
	return runCount < minRunCount
}
