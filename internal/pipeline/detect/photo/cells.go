package photo

import (
	"image"
	"math"

	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// cells is an image at the resolution of its color: a cell is 2x2 pixels.
type cells struct {
	width, height int
	bins          []skin.Bin
	colors        [][3]uint8
	// texture is the contrast between a cell's pixels, as a fraction of their luma.
	texture field
}

func newCells(p *image.YCbCr) *cells {
	size := p.Rect.Size()
	c := &cells{width: (size.X + 1) / 2, height: (size.Y + 1) / 2}
	c.bins, c.colors, c.texture = make([]skin.Bin, c.width*c.height), make([][3]uint8, c.width*c.height), c.newField()
	const maxTexture = 0.15 // more is an edge
	quantizer := skin.SharedQuantizer()
	for y := range c.height {
		upper, lower := p.Y[2*y*p.YStride:], p.Y[min(2*y+1, size.Y-1)*p.YStride:]
		for x := range c.width {
			i, right := y*c.width+x, min(2*x+1, size.X-1)
			a, b, d, e := upper[2*x], upper[right], lower[2*x], lower[right]
			luma, cb, cr := uint8((int(a)+int(b)+int(d)+int(e)+2)/4), p.Cb[y*p.CStride+x], p.Cr[y*p.CStride+x]
			c.bins[i], c.colors[i] = quantizer.Quantize(luma, cb, cr), [3]uint8{luma, cb, cr}
			c.texture.values[i] = min(float32(max(a, b, d, e)-min(a, b, d, e))/(float32(luma)+20), maxTexture)
		}
	}
	return c
}

func (c *cells) newField() field { return field{make([]float32, c.width*c.height), c.width, c.height} }

// smoother averages a field over the cells that no edge separates: the recursive
// domain transform filter of Gastal and Oliveira (2011).
type smoother struct {
	// The weight of a cell's left neighbor, and of its upper neighbor.
	horizontal, vertical []float32
}

// newSmoother averages over about radius cells. A color step of edge levels counts as that distance.
func (c *cells) newSmoother(radius, edge float64) smoother {
	var weights [256]float32
	for step := range weights {
		weights[step] = float32(math.Exp(-1/radius - float64(step)/edge))
	}
	const chromaWeight = 5
	weightBetween := func(i, j int) float32 {
		a, b := c.colors[i], c.colors[j]
		absDiff := func(k int) int { return int(max(a[k], b[k]) - min(a[k], b[k])) }
		return weights[min(absDiff(0)+chromaWeight*(absDiff(1)+absDiff(2)), 255)]
	}
	s := smoother{make([]float32, len(c.bins)), make([]float32, len(c.bins))}
	for i := range c.bins {
		if i%c.width > 0 {
			s.horizontal[i] = weightBetween(i, i-1)
		}
		if i >= c.width {
			s.vertical[i] = weightBetween(i, i-c.width)
		}
	}
	return s
}

func (s smoother) smooth(f field) {
	for range 2 {
		sweep(f.values, s.horizontal, 1)
		sweep(f.values, s.vertical, f.width)
	}
}

func sweep(v, weights []float32, step int) {
	for i := step; i < len(v); i++ {
		v[i] += weights[i] * (v[i-step] - v[i])
	}
	for i := len(v) - 1; i >= step; i-- {
		v[i-step] += weights[i] * (v[i] - v[i-step])
	}
}
