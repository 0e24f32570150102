package closeup

import (
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
)

const (
	// termUnit is 1 of chi-square, in a byte.
	termUnit = 4
	// criticalValue is just above 20.1, which chi-square with 8 degrees of freedom exceeds with a probability of 1%.
	criticalValue = 20*termUnit + 1
	// tick is the unit of changeDetector.staticTicks, in seconds.
	tick = 0.02
)

// changeDetector finds the cells that move, and those that differ from a reference image.
type changeDetector struct {
	previous, terms []uint8
	// staticTicks is the ticks since a cell moved, up to 255.
	staticTicks []uint8
	// reference is each cell's luma, Cb and Cr when it was last outside the object plane.
	reference [3][]uint8
	// moving moved within MovingTime, recentlyMoved within RecentTime, and changed differs from reference.
	moving, recentlyMoved, changed *mask.Mask
	frozen                         *mask.Mask // scratch

	started                bool
	sinceTick, untilUpdate float64 // seconds
}

func newChangeDetector(c *cells) *changeDetector {
	return &changeDetector{
		previous: c.newPlane(), terms: c.newPlane(), staticTicks: c.newPlane(),
		reference: [3][]uint8{c.newPlane(), c.newPlane(), c.newPlane()},
		moving:    c.newMask(), recentlyMoved: c.newMask(), changed: c.newMask(), frozen: c.newMask(),
	}
}

func (d *changeDetector) update(c *cells, plane *mask.Mask, seconds float64) {
	if !d.started {
		d.initialize(c)
	}
	d.sinceTick += seconds
	ticks := min(int(d.sinceTick/tick), 255)
	d.sinceTick = min(d.sinceTick-float64(ticks)*tick, tick)
	d.applyChiSquareTest(c, ticks)
	copy(d.previous, c.luma)
	d.markMoved(d.moving, params.MovingTime)
	d.markMoved(d.recentlyMoved, params.RecentTime)
	kernel.MarkColorChanged(c.luma, d.reference[0], c.cb, d.reference[1], c.cr, d.reference[2], d.changed.Words, params.ChangeThreshold)
	d.changed.ClearPadding()
	if d.untilUpdate -= seconds; d.untilUpdate <= 0 {
		d.updateReference(c, plane)
		d.untilUpdate = params.ReferencePeriod
	}
}

// initialize uses the current image as the reference, and marks every cell static.
func (d *changeDetector) initialize(c *cells) {
	d.started = true
	copy(d.previous, c.luma)
	for i, plane := range [...][]uint8{c.luma, c.cb, c.cr} {
		copy(d.reference[i], plane)
	}
	for i := range d.staticTicks {
		d.staticTicks[i] = 255
	}
}

func absDiff(a, b uint8) int {
	d := int(a) - int(b)
	return max(d, -d)
}

// estimateNoise estimates the standard deviation of the difference between frames, from its median.
func (d *changeDetector) estimateNoise(c *cells) float64 {
	const stride, medianPerStddev = 5, 0.6745
	var counts [256]int
	samples := 0
	for y := 0; y < c.height; y += stride {
		for x := 0; x < c.width; x += stride {
			counts[absDiff(c.luma[y*c.stride+x], d.previous[y*c.stride+x])]++
			samples++
		}
	}
	median := 0
	for below := counts[0]; 2*below < samples; below += counts[median] {
		median++
	}
	return max((float64(median)+0.5)/medianPerStddev, params.MinNoise)
}

// applyChiSquareTest is the paper's variance test: a cell moves if the sum of the squared frame differences
// in its 3x3 window, over the noise variance, exceeds criticalValue.
func (d *changeDetector) applyChiSquareTest(c *cells, ticks int) {
	const steps = 3 // of the table, in one standard deviation
	var squares [16]uint8
	for i := range squares {
		squares[i] = uint8(termUnit * i * i / (steps * steps))
	}
	kernel.ComputeChiSquareTerms(d.terms, c.luma, d.previous, uint8(max(16*steps/d.estimateNoise(c), 1)), &squares)
	if c.height > 2 {
		kernel.ApplyChiSquareTest(c.inner(d.staticTicks), d.terms, d.terms[c.stride:], d.terms[2*c.stride:], criticalValue, uint8(ticks))
	}
}

func (d *changeDetector) markMoved(dst *mask.Mask, seconds float64) {
	threshold(dst, d.staticTicks, uint8(seconds/tick))
	invert(dst)
}

// isShadow reports whether most of a patch has the reference's chroma and a lower luma, as a hand's shadow has.
func (d *changeDetector) isShadow(c *cells, patch *blob.Blob) bool {
	const maxLumaLoss, maxChromaDistance = 0.3, 6
	shaded := 0
	for _, r := range patch.Runs {
		for at := int(r.Y)*c.stride + int(r.Left); at < int(r.Y)*c.stride+int(r.Right); at++ {
			loss := 1 - float64(c.luma[at])/float64(d.reference[0][at])
			if loss > -0.05 && loss < maxLumaLoss && absDiff(c.cb[at], d.reference[1][at])+absDiff(c.cr[at], d.reference[2][at]) <= maxChromaDistance {
				shaded++
			}
		}
	}
	return 3*shaded > 2*patch.Area
}

// updateReference moves the reference halfway to the image, in the static cells outside the object plane.
func (d *changeDetector) updateReference(c *cells, plane *mask.Mask) {
	copy(d.frozen.Words, plane.Words)
	d.frozen.Or(d.moving)
	for i, now := range [...][]uint8{c.luma, c.cb, c.cr} {
		kernel.BlendUnmasked(d.reference[i], now, d.frozen.Words)
	}
}

func invert(m *mask.Mask) {
	for i, w := range m.Words {
		m.Words[i] = ^w
	}
	m.ClearPadding()
}
