// Package zone applies the polygons that a user draws on the image.
package zone

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
)

// Polygon is vertices as x, y in fractions of the image's width and height.
type Polygon [][2]float64

// Contains reports whether a position in an image of the given size is inside, by the even-odd rule.
func (p Polygon) Contains(size image.Point, at geom.Point) bool {
	// Feet on the image's border belong to a zone that is drawn up to that border.
	width, height := float64(size.X), float64(size.Y)
	x, y := min(max(at.X, 0.5), width-0.5)/width, min(max(at.Y, 0.5), height-0.5)/height
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a[1] > y) != (b[1] > y) && x < a[0]+float64((y-a[1])/(b[1]-a[1])*(b[0]-a[0])) {
			inside = !inside
		}
	}
	return inside
}

// Rasterize returns the union of polygons as a mask of the given size, or nil without any.
func Rasterize(polygons []Polygon, size image.Point) *mask.Mask {
	if len(polygons) == 0 {
		return nil
	}
	union := mask.New(size.X, size.Y)
	for _, polygon := range polygons {
		polygon.fill(union)
	}
	return union
}

func (p Polygon) fill(dst *mask.Mask) {
	for y := range dst.Height {
		for x := range dst.Width {
			if p.Contains(dst.Bounds().Size(), geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}) {
				dst.Set(x, y)
			}
		}
	}
}
