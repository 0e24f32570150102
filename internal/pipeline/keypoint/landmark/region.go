package landmark

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// region is a rotated square.
type region struct {
	center geom.Point
	up     geom.Point // unit vector towards the top side
	size   float64
}

// newRegion normalizes up. A zero vector gives an upright region.
func newRegion(center, up geom.Point, size float64) region {
	if length := up.Len(); length > 0 {
		return region{center, up.Mul(1 / length), size}
	}
	return region{center, geom.Point{Y: -1}, size}
}

// encloseRegion returns the smallest square with the given orientation around points.
func encloseRegion(points []Point, up geom.Point) region {
	r := newRegion(geom.Point{}, up, 1)
	box := enclosePoints(points, r)
	return region{r.toImage(box.Center().X, box.Center().Y), r.up, max(box.Width(), box.Height())}
}

// enclosePoints returns the bounding box of points in the axes of r.
func enclosePoints(points []Point, r region) geom.Box {
	box := geom.Box{Left: math.Inf(1), Top: math.Inf(1), Right: math.Inf(-1), Bottom: math.Inf(-1)}
	for _, p := range points {
		x, y := r.fromImage(p.Point)
		box = geom.Box{Left: min(box.Left, x), Top: min(box.Top, y), Right: max(box.Right, x), Bottom: max(box.Bottom, y)}
	}
	return box
}

func getBounds(points []Point) geom.Box {
	return enclosePoints(points, region{up: geom.Point{Y: -1}, size: 1})
}

// toImage maps an offset from the center, in units of size and with y pointing down, to the image.
func (r region) toImage(x, y float64) geom.Point {
	right := geom.Point{X: -r.up.Y, Y: r.up.X}
	return r.center.Add(right.Mul(x * r.size)).Sub(r.up.Mul(y * r.size))
}

// fromImage is the inverse of toImage.
func (r region) fromImage(p geom.Point) (x, y float64) {
	d := p.Sub(r.center).Mul(1 / r.size)
	return r.up.X*d.Y - r.up.Y*d.X, -r.up.X*d.X - r.up.Y*d.Y
}

// adjust moves the center up by shift times the size, and then scales the size.
func (r region) adjust(shift, scale float64) region {
	return region{r.toImage(0, -shift), r.up, r.size * scale}
}

// isNear reports whether no point of the region's top side or center is more than tolerance·size from that of other.
func (r region) isNear(other region, tolerance float64) bool {
	return max(r.center.Dist(other.center), r.toImage(0, -0.5).Dist(other.toImage(0, -0.5))) <= tolerance*r.size
}

func interpolate(a, b geom.Point, t float64) geom.Point { return a.Add(b.Sub(a).Mul(t)) }

// measureDistance returns the mean distance between corresponding points.
func measureDistance(a, b []Point) (mean float64) {
	for i := range a {
		mean += a[i].Dist(b[i].Point) / float64(len(a))
	}
	return mean
}
