package stance

import (
	"image"
	"iter"

	"github.com/stance/stance/internal/imgproc/mask"
)

// Mask is a set of pixels of the image. The zero value is empty.
type Mask struct {
	runs          []mask.Run
	working, size image.Point // the size that the runs are in, and the image's
}

// Empty reports whether no pixel is set.
func (m Mask) Empty() bool { return len(m.runs) == 0 }

// Rects yields rectangles that cover the mask without overlap, in a image of the given size,
// top to bottom and left to right.
func (m Mask) Rects(size image.Point) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		at := func(x, y int32) image.Point {
			return image.Pt((int(x)*size.X+m.working.X/2)/m.working.X, (int(y)*size.Y+m.working.Y/2)/m.working.Y)
		}
		for _, run := range m.runs {
			r := image.Rectangle{Min: at(run.Left, run.Y), Max: at(run.Right, run.Y+1)}
			if !r.Empty() && !yield(r) {
				return
			}
		}
	}
}

// Draw sets the mask's pixels to 255, stretched to fit dst, and leaves the others alone.
func (m Mask) Draw(dst *image.Gray) {
	for r := range m.Rects(dst.Rect.Size()) {
		first := dst.Pix[r.Min.Y*dst.Stride:][r.Min.X:r.Max.X]
		for x := range first {
			first[x] = 255
		}
		for y := r.Min.Y + 1; y < r.Max.Y; y++ {
			copy(dst.Pix[y*dst.Stride+r.Min.X:], first)
		}
	}
}

// Image returns the mask at the image's size, 255 on 0.
func (m Mask) Image() *image.Gray {
	img := image.NewGray(image.Rectangle{Max: m.size})
	m.Draw(img)
	return img
}
