package render

import (
	"image"
	"image/color"
	"math"

	"github.com/stance/stance"
)

const fillOpacity = 0.3

func (r *Renderer) drawSilhouette(p *stance.Person) {
	r.drawMask(p.Silhouette, personColor(p))
	if p.Occluded || p.Silhouette.Empty() { // the box is an estimate, and the mask may be empty
		box := r.canvas.transformRect(p.Box.Rect())
		r.canvas.DrawRectangle(float64(box.Min.X), float64(box.Min.Y), float64(box.Dx()), float64(box.Dy()))
		r.canvas.SetDash(4*r.canvas.lineWidth, 4*r.canvas.lineWidth)
		r.canvas.stroke(personColor(p), 0.8)
		r.canvas.SetDash()
	}
}

// drawMask fills m with translucent color and outlines it. The mask is blurred first to smooth
// its low-resolution edges; the outline is the 50% level of the blur.
func (r *Renderer) drawMask(m stance.Mask, c color.NRGBA) {
	var area image.Rectangle
	for rect := range m.Rects(r.size) {
		area = area.Union(rect)
	}
	if area.Empty() {
		return
	}
	radius := int(math.Round(r.canvas.lineWidth))
	area = area.Inset(-2*radius - 1).Intersect(r.maskBuffer.Rect)
	m.Draw(r.maskBuffer)
	r.blur.apply(r.maskBuffer, area, radius)
	shades := buildOutlineLUT(c)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := r.maskBuffer.Pix[y*r.maskBuffer.Stride:][area.Min.X:area.Max.X]
		for x, level := range row {
			if shade := &shades[level]; shade[3] != 0 {
				copy(r.overlay.Pix[y*r.overlay.Stride+4*(area.Min.X+x):], shade[:])
			}
		}
		clear(row)
	}
}

// buildOutlineLUT maps a blurred mask level to a premultiplied color: transparent outside, opaque on the edge, translucent inside.
func buildOutlineLUT(c color.NRGBA) (shades [256][4]uint8) {
	for level := range shades {
		inside := float64(level) / 255
		opacity := min(max((0.45-math.Abs(inside-0.5))/0.22, 0), 1)
		if inside > 0.5 {
			opacity = max(opacity, fillOpacity)
		}
		shades[level] = [4]uint8{uint8(float64(c.R) * opacity), uint8(float64(c.G) * opacity), uint8(float64(c.B) * opacity), uint8(255 * opacity)}
	}
	return shades
}

// boxBlur is a box filter that uses a summed-area table.
type boxBlur struct{ sums []uint32 } // may wrap: the differences stay right

func (b *boxBlur) apply(img *image.Gray, area image.Rectangle, radius int) {
	width, height := area.Dx(), area.Dy()
	stride := width + 1
	b.sums = append(b.sums[:0], make([]uint32, stride*(height+1))...)
	row := func(y int) []uint8 { return img.Pix[img.PixOffset(area.Min.X, area.Min.Y+y):][:width] }
	for y := range height {
		above, sums, run := b.sums[y*stride+1:][:width], b.sums[(y+1)*stride+1:][:width], uint32(0)
		for x, v := range row(y) {
			run += uint32(v)
			sums[x] = above[x] + run
		}
	}
	square := uint32((2*radius + 1) * (2*radius + 1))
	for y := range height {
		top, bottom, out := b.sums[max(y-radius, 0)*stride:], b.sums[min(y+radius+1, height)*stride:], row(y)
		for x := range out {
			left, right := max(x-radius, 0), min(x+radius+1, width)
			out[x] = uint8((bottom[right] - bottom[left] - top[right] + top[left]) / square)
		}
	}
}
