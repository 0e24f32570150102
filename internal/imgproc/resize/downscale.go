package resize

import (
	"image"
	"slices"

	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/kernel/wide"
)

// Downscaler makes working images of one size from frames of any size.
type Downscaler struct {
	current, previous *image.YCbCr
	changeDetector    changeDetector
	started           bool
	row, halved       []byte // scratch: a partly halved row, and a plane that still needs resampling
	luma, chroma      wide.Resampler
}

// NewDownscaler returns a Downscaler to the given size.
func NewDownscaler(size image.Point) *Downscaler {
	return &Downscaler{current: NewImage(size), previous: NewImage(size)}
}

// Downscale returns the working image of src, which has passed Validate, and the previous working image.
// For a nil src, the caller fills the image.
func (r *Downscaler) Downscale(src *image.YCbCr, fullRange bool) (current, previous *image.YCbCr) {
	r.current, r.previous = r.previous, r.current
	if src != nil {
		from, to := planesOf(src), r.current.Rect.Size()
		horizontal, vertical := newAxisScale(src.Rect.Dx(), to.X), newAxisScale(src.Rect.Dy(), to.Y)
		for i, dst := range planesOf(r.current) {
			r.resize(dst, from[i], horizontal, vertical, i > 0)
			if fullRange {
				toVideoRange(dst, i > 0)
			}
		}
	}
	if !r.started {
		r.started = true
		return r.current, r.current
	}
	return r.current, r.previous
}

func (r *Downscaler) resize(dst, src plane, horizontal, vertical axisScale, chroma bool) {
	if horizontal.exact && vertical.exact {
		r.halve(dst, src, horizontal.halvings, vertical.halvings, chroma)
		return
	}
	if horizontal.halvings+vertical.halvings > 0 {
		width, height := horizontal.halvedLength(src.width, dst.width), vertical.halvedLength(src.height, dst.height)
		r.halved = slices.Grow(r.halved[:0], width*height)[:width*height]
		intermediate := plane{r.halved, width, width, height}
		r.halve(intermediate, src, horizontal.halvings, vertical.halvings, chroma)
		src = intermediate
	}
	if chroma {
		r.resample(dst, src, &r.chroma)
	} else {
		r.resample(dst, src, &r.luma)
	}
}

// halve shrinks by 2^across and 2^down. It reads the rows that [SampledRows] names.
func (r *Downscaler) halve(dst, src plane, horizontal, vertical int, chroma bool) {
	first, last := rowsInBlock(vertical, chroma)
	for y := range dst.height {
		r.halveRow(dst.row(y), &src, horizontal, y<<vertical+first, y<<vertical+last)
	}
}

// halveRow shrinks the mean of two rows by 2^across.
func (r *Downscaler) halveRow(out []byte, src *plane, horizontal, upper, lower int) {
	top, bottom := src.row(min(upper, src.height-1)), src.row(min(lower, src.height-1))
	if width := src.width >> horizontal; width < len(out) { // chroma of an odd width may lack its last sample
		out[width], out = top[len(top)-1], out[:width]
	}
	for left := horizontal - 1; left > 0; left-- {
		r.row = slices.Grow(r.row[:0], src.width)[:len(out)<<left]
		kernel.Downsample2x2(r.row, top, bottom)
		top, bottom = r.row, r.row
	}
	switch {
	case horizontal > 0:
		kernel.Downsample2x2(out, top, bottom)
	case upper == lower:
		copy(out, top)
	default:
		kernel.Average(out, top, bottom)
	}
}

// resample is for pixels that are not square, and for a change of size in mid-stream. It takes the nearest half row.
func (r *Downscaler) resample(dst, src plane, horizontal *wide.Resampler) {
	for y := range dst.height {
		halves := max(((4*y+2)*src.height-dst.height)/(2*dst.height), 0)
		row := src.row(halves / 2)
		if halves%2 == 1 {
			r.row = slices.Grow(r.row[:0], src.width)[:src.width]
			kernel.Average(r.row, row, src.row(min(halves/2+1, src.height-1)))
			row = r.row
		}
		horizontal.ResampleRow(dst.row(y), row)
	}
}

func toVideoRange(p plane, chroma bool) {
	base, slope := videoRangeCurve(chroma)
	for y := range p.height {
		kernel.ApplyToneCurve(p.row(y), p.row(y), &base, &slope)
	}
}

// videoRangeCurve is the curve from 0..255 to 16..235, or for chroma to 16..240.
func videoRangeCurve(chroma bool) (base, slope [16]byte) {
	span := White - Black
	if chroma {
		span = 224
	}
	level := func(v int) byte { return byte(Black + (v*span+127)/255) }
	for i := range base {
		base[i], slope[i] = level(16*i), level(16*i+16)-level(16*i)
	}
	return base, slope
}
