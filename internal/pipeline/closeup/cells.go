package closeup

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// cellSide is in pixels. A cell has one sample of color.
const cellSide = 2

// cells is the image at the resolution of its color. Cell (x, y) of each plane is at y*stride+x,
// which is also its bit in a mask.
type cells struct {
	width, height, stride int
	luma, cb, cr          []uint8
	bins                  []skin.Bin
	odds, smooth          []uint8 // scratch
}

func newCells(pixels image.Point) *cells {
	c := &cells{width: max(pixels.X/cellSide, 1), height: max(pixels.Y/cellSide, 1)}
	c.stride = c.newMask().Stride * 64
	c.luma, c.cb, c.cr, c.bins = c.newPlane(), c.newPlane(), c.newPlane(), make([]skin.Bin, c.stride*c.height)
	c.odds, c.smooth = c.newPlane(), c.newPlane()
	return c
}

func (c *cells) newMask() *mask.Mask { return mask.New(c.width, c.height) }
func (c *cells) newPlane() []uint8   { return make([]uint8, c.stride*c.height) }

func (c *cells) bounds() image.Rectangle { return image.Rect(0, 0, c.width, c.height) }

func (c *cells) row(plane []uint8, y int) []uint8 { return plane[y*c.stride:][:c.width] }

// clip returns the cells of the image that are in box.
func (c *cells) clip(box geom.Box) image.Rectangle { return box.Rect().Intersect(c.bounds()) }

func (c *cells) load(p *image.YCbCr) {
	quantizer := skin.SharedQuantizer()
	for y := range c.height {
		luma, cb, cr := c.row(c.luma, y), c.row(c.cb, y), c.row(c.cr, y)
		kernel.Downsample2x2(c.luma[y*c.stride:][:min(c.stride, p.YStride/cellSide)], p.Y[cellSide*y*p.YStride:], p.Y[min(cellSide*y+1, p.Rect.Dy()-1)*p.YStride:])
		copy(cb, p.Cb[y*p.CStride:])
		copy(cr, p.Cr[y*p.CStride:])
		bins := c.bins[y*c.stride:][:len(luma)]
		for x, v := range luma {
			bins[x] = quantizer.Quantize(v, cb[x], cr[x])
		}
	}
}

// inner is the part of a plane whose 3x3 windows are inside it, if rows are taken to wrap around. It needs three rows.
func (c *cells) inner(plane []uint8) []uint8 { return plane[c.stride+1 : len(plane)-c.stride-1] }

// markLikely sets the cells where c.odds, after a 3x3 binomial blur, is at least evenOdds.
func (c *cells) markLikely(dst *mask.Mask) {
	copy(c.smooth, c.odds)
	if c.height > 2 {
		kernel.BlurBinomial(c.inner(c.smooth), c.odds, c.odds[c.stride:], c.odds[2*c.stride:])
	}
	threshold(dst, c.smooth, evenOdds)
}

// threshold sets the cells whose value is level or more.
func threshold(dst *mask.Mask, plane []uint8, level uint8) {
	kernel.Threshold(plane, dst.Words, level)
	dst.ClearPadding()
}

func pixelsOf(r mask.Run) image.Rectangle {
	return image.Rect(int(r.Left)*cellSide, int(r.Y)*cellSide, int(r.Right)*cellSide, int(r.Y+1)*cellSide)
}
