package render

import (
	"image"
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// ensureImage returns frame with a non-nil Image, of any size. A depth-only frame is colorized:
// warm and bright when near, blue and dark when far, and black where there is no reading.
func ensureImage(frame video.Frame) video.Frame {
	if frame.Image != nil {
		return frame
	}
	const (
		colorRange, millimetersPerLevel = 256, 32
		halfBrightnessDepth             = 3500 // mm
	)
	var palette [colorRange]struct{ y, cb, cr uint8 }
	for i := range palette {
		near := math.Exp2(-float64(i*millimetersPerLevel) / halfBrightnessDepth)
		palette[i].y, palette[i].cb, palette[i].cr = uint8(16+219*near), uint8(160-64*near), uint8(108+40*near)
	}
	d := frame.Depth
	frame.Image, frame.FullRange = image.NewYCbCr(image.Rect(0, 0, d.Width, d.Height), image.YCbCrSubsampleRatio420), false
	for y := range d.Height {
		for x, z := range d.Pix[y*d.Width:][:d.Width] {
			c := palette[min(z/millimetersPerLevel, colorRange-1)]
			if z == 0 {
				c.y, c.cb, c.cr = 16, 128, 128
			}
			at := y/2*frame.Image.CStride + x/2
			frame.Image.Y[y*d.Width+x], frame.Image.Cb[at], frame.Image.Cr[at] = c.y, c.cb, c.cr
		}
	}
	return frame
}

// drawAxis draws a person's medial axis.
func (r *Renderer) drawAxis(p *stance.Person) {
	if len(p.Axis) == 0 {
		return
	}
	for _, point := range p.Axis {
		x, y := r.canvas.transformPoint(point.X, point.Y)
		r.canvas.DrawRectangle(x-0.7*r.canvas.lineWidth, y-0.7*r.canvas.lineWidth, 1.4*r.canvas.lineWidth, 1.4*r.canvas.lineWidth)
	}
	r.canvas.fill(withOpacity(white, 0.8))
}
