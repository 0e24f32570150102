package asift

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/kernel/wide"
)

// plane is a gray image with levels from 0 to 1. Pixel (x, y) is pix[y*width+x], and its center is at (x, y).
type plane struct {
	pix           []float32
	width, height int
}

func (p *plane) resize(width, height int) {
	p.pix, p.width, p.height = slices.Grow(p.pix[:0], width*height)[:width*height], width, height
}

func (p *plane) row(y int) []float32 { return p.pix[y*p.width : (y+1)*p.width] }

func (p *plane) load(img *image.Gray) {
	p.resize(img.Rect.Dx(), img.Rect.Dy())
	for y := range p.height {
		row := p.row(y)
		for x, v := range img.Pix[y*img.Stride:][:len(row)] {
			row[x] = float32(v) * (1.0 / 255)
		}
	}
}

// at interpolates between four pixels, and repeats the edges. The plane is at least 2x2.
func (p *plane) at(x, y float32) float32 {
	const inside = 1e-3
	x, y = clamp(x, float32(p.width-1)-inside), clamp(y, float32(p.height-1)-inside)
	column, row := int(x), int(y)
	u, v := x-float32(column), y-float32(row)
	above := p.pix[row*p.width+column:][:2]
	below := p.pix[(row+1)*p.width+column:][:2]
	return lerp(lerp(above[0], above[1], u), lerp(below[0], below[1], u), v)
}

// lerp, dot and det convert their products, which forbids the fused multiply-add of arm64, so every processor rounds identically.
func lerp(a, b, fraction float32) float32 { return a + float32(fraction*(b-a)) }

func dot(ax, ay, bx, by float32) float32 { return float32(ax*bx) + float32(ay*by) }

func det(ax, ay, bx, by float32) float32 { return float32(ax*by) - float32(ay*bx) }

// clamp is faster than min and max, which look for NaN.
func clamp(v, limit float32) float32 {
	if v < 0 {
		return 0
	}
	if v > limit {
		return limit
	}
	return v
}

// halve takes every second pixel of src.
func (p *plane) halve(src *plane) {
	p.resize(src.width/2, src.height/2)
	for y := range p.height {
		row, from := p.row(y), src.row(2*y)
		for x := range row {
			row[x] = from[2*x]
		}
	}
}

// gaussian returns the weights from the center outward, as far as 3σ.
func gaussian(sigma float64) []float32 {
	taps := make([]float32, int(math.Round(3*sigma))+1)
	weight := func(i int) float64 { return math.Exp(-float64(i*i) / (2 * sigma * sigma)) }
	sum := -1.0
	for i := range taps {
		sum += 2 * weight(i)
	}
	for i := range taps {
		taps[i] = float32(weight(i) / sum)
	}
	return taps
}

// blurrer filters planes, repeating their edges. The zero value is ready, and reuses its memory.
type blurrer struct{ paddedRows, paddedColumns plane }

// blurColumns filters the columns of src into dst, which may be src.
func (b *blurrer) blurColumns(dst, src *plane, taps []float32) {
	radius := len(taps) - 1
	b.paddedRows.resize(src.width, src.height+2*radius)
	copy(b.paddedRows.pix[radius*src.width:], src.pix)
	for y := range radius {
		copy(b.paddedRows.row(y), src.row(0))
		copy(b.paddedRows.row(b.paddedRows.height-1-y), src.row(src.height-1))
	}
	dst.resize(src.width, src.height)
	wide.Convolve(dst.pix, b.paddedRows.pix, src.width, taps)
}

// blur filters the columns and then the rows.
func (b *blurrer) blur(dst, src *plane, taps []float32) {
	b.blurColumns(dst, src, taps)
	radius := len(taps) - 1
	b.paddedColumns.resize(dst.width+2*radius, dst.height)
	for y := range dst.height {
		row, padded := dst.row(y), b.paddedColumns.row(y)
		copy(padded[radius:], row)
		for x := range radius {
			padded[x], padded[len(padded)-1-x] = row[0], row[len(row)-1]
		}
	}
	b.paddedRows.resize(b.paddedColumns.width, b.paddedColumns.height)
	wide.Convolve(b.paddedRows.pix[:len(b.paddedRows.pix)-2*radius], b.paddedColumns.pix, 1, taps)
	for y := range dst.height {
		copy(dst.row(y), b.paddedRows.row(y))
	}
}
