package geom

import (
	"image"
	"iter"
)

// Points yields the x and y of each pixel of a rectangle, row by row.
func Points(r image.Rectangle) iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(x, y) {
					return
				}
			}
		}
	}
}

// Scale multiplies each side's coordinate by k.
func (b Box) Scale(k float64) Box { return Box{b.Left * k, b.Top * k, b.Right * k, b.Bottom * k} }
