package render

import (
	"image"
	"image/color"
	"math"

	"github.com/fogleman/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
)

// canvas draws with font and line sizes proportional to the image.
type canvas struct {
	*gg.Context
	// em is the font size and lineWidth the base stroke width, in pixels.
	em, lineWidth float64
	// scale converts result coordinates to image coordinates.
	scale gg.Point
	// text is drawn directly, since gg resamples every glyph.
	text font.Drawer
}

func newCanvas(img *image.RGBA) canvas {
	context := gg.NewContextForRGBA(img)
	const minFontSize = 10 // pixels
	extent := math.Sqrt(float64(context.Width() * context.Height()))
	p := canvas{Context: context, em: math.Round(max(extent/48, minFontSize)), lineWidth: max(extent/360, 1)}
	p.text = font.Drawer{Dst: img, Face: newCachedFace(p.em)}
	return p
}

// setResultSize sets the extent of the result coordinate system.
func (p *canvas) setResultSize(size image.Point) {
	p.scale = gg.Point{X: float64(p.Width()) / float64(size.X), Y: float64(p.Height()) / float64(size.Y)}
}

// transformPoint converts a point of a result.
func (p *canvas) transformPoint(x, y int) (float64, float64) {
	return float64(x) * p.scale.X, float64(y) * p.scale.Y
}

// transformRect converts a rectangle of a result.
func (p *canvas) transformRect(r image.Rectangle) image.Rectangle {
	left, top := p.transformPoint(r.Min.X, r.Min.Y)
	right, bottom := p.transformPoint(r.Max.X, r.Max.Y)
	return image.Rect(int(left), int(top), int(math.Ceil(right)), int(math.Ceil(bottom)))
}

// stroke draws the path with a dark border, for contrast on any image. width is a multiple of lineWidth.
func (p *canvas) stroke(c color.Color, width float64) {
	p.SetColor(withOpacity(nearBlack, 0.45))
	p.SetLineWidth((width + 1) * p.lineWidth)
	p.StrokePreserve()
	p.SetColor(c)
	p.SetLineWidth(width * p.lineWidth)
	p.Stroke()
}

func (p *canvas) fill(c color.Color) {
	p.SetColor(c)
	p.Fill()
}

// drawText draws text from x, centered on y.
func (p *canvas) drawText(text string, x, y float64, c color.Color) {
	const halfCapHeight = 0.36 // em
	p.text.Src, p.text.Dot = image.NewUniform(c), fixed.P(int(math.Round(x)), int(math.Round(y+halfCapHeight*p.em)))
	p.text.DrawString(text)
}

func (p *canvas) textWidth(text string) float64 {
	return float64(p.text.MeasureString(text).Round())
}

// layoutLabel returns the bounds of a label whose bottom center is (x, y), clamped to the image.
func (p *canvas) layoutLabel(text string, x, y int) image.Rectangle {
	size := image.Pt(int(p.textWidth(text)+0.9*p.em), int(1.45*p.em))
	corner := image.Pt(max(min(x-size.X/2, p.Width()-size.X), 0), max(min(y, p.Height())-size.Y, 0))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}
}

// drawLabel draws text on a rounded rectangle of color c.
func (p *canvas) drawLabel(text string, bounds image.Rectangle, c color.NRGBA) {
	x, y, height := float64(bounds.Min.X), float64(bounds.Min.Y), float64(bounds.Dy())
	p.DrawRoundedRectangle(x, y, float64(bounds.Dx()), height, 0.3*p.em)
	p.fill(c)
	p.drawText(text, x+0.45*p.em, y+height/2, contrastingTextColor(c))
}
