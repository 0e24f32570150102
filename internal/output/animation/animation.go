// Package animation makes a small animated GIF of a fixed camera's frames, with no ffmpeg.
// Each frame holds only the pixels that changed, in a palette of its own.
package animation

import (
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
)

// Animation collects frames in memory. The zero value is ready.
type Animation struct {
	gif       gif.GIF
	displayed []color.YCbCr // each pixel's value when it was last encoded
	changed   []image.Point
}

// tolerance is the distance between two colors that counts as noise.
const tolerance = 10

// Add appends a limited-range frame with a duration in seconds. All frames must have the same size.
func (a *Animation) Add(frameImage *image.YCbCr, seconds float64) {
	size := frameImage.Rect.Size()
	first := a.displayed == nil
	if first {
		a.displayed = make([]color.YCbCr, size.X*size.Y)
	}
	a.changed = a.changed[:0]
	var colors quantizer
	bounds := image.Rectangle{}
	for i, previous := range a.displayed {
		at := image.Pt(i%size.X, i/size.X)
		if now := frameImage.YCbCrAt(at.X, at.Y); first || squaredDistance(now, previous) > tolerance*tolerance {
			a.displayed[i], a.changed = now, append(a.changed, at)
			bounds = bounds.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
			colors.add(now)
		}
	}
	delay := int(math.Round(seconds * 100))
	if bounds.Empty() {
		a.gif.Delay[len(a.gif.Delay)-1] += delay
		return
	}
	frame := image.NewPaletted(bounds, colors.palette())
	for _, at := range a.changed {
		frame.SetColorIndex(at.X, at.Y, colors.index(a.displayed[at.Y*size.X+at.X]))
	}
	a.gif.Image, a.gif.Delay = append(a.gif.Image, frame), append(a.gif.Delay, delay)
	a.gif.Disposal = append(a.gif.Disposal, gif.DisposalNone)
}

// Encode writes the GIF, which loops.
func (a *Animation) Encode(w io.Writer) error { return gif.EncodeAll(w, &a.gif) }

func squaredDistance(a, b color.YCbCr) int {
	y, cb, cr := int(a.Y)-int(b.Y), int(a.Cb)-int(b.Cb), int(a.Cr)-int(b.Cr)
	return y*y + 2*(cb*cb+cr*cr)
}
