// Package geom has points, boxes and 3D vectors with fractional coordinates; y grows downwards.
// Products are converted, which forbids the fused multiply-add of arm64, so callers can round alike everywhere.
package geom

import (
	"image"
	"math"
)

// Point is a position or a displacement. Pixel (x, y) has its center at (x+0.5, y+0.5).
type Point struct{ X, Y float64 }

// Add returns p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns p*k.
func (p Point) Mul(k float64) Point { return Point{float64(p.X * k), float64(p.Y * k)} }

// Len is the distance from the origin.
func (p Point) Len() float64 { return math.Sqrt(float64(p.X*p.X) + float64(p.Y*p.Y)) }

// Dist is the distance to q.
func (p Point) Dist(q Point) float64 { return p.Sub(q).Len() }

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// BoxOf converts a rectangle of pixels.
func BoxOf(r image.Rectangle) Box {
	return Box{float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)}
}

// BoxAround returns the box of the given size with its center at c.
func BoxAround(c Point, width, height float64) Box {
	return Box{c.X - width/2, c.Y - height/2, c.X + width/2, c.Y + height/2}
}

// Rect rounds each side to the nearest pixel.
func (b Box) Rect() image.Rectangle {
	round := func(v float64) int { return int(math.Floor(v + 0.5)) }
	return image.Rectangle{Min: image.Pt(round(b.Left), round(b.Top)), Max: image.Pt(round(b.Right), round(b.Bottom))}
}

// Width is Right-Left.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height is Bottom-Top.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// Empty reports whether the box has no area.
func (b Box) Empty() bool { return b.Right <= b.Left || b.Bottom <= b.Top }

// Area is 0 for an empty box.
func (b Box) Area() float64 {
	if b.Empty() {
		return 0
	}
	return b.Width() * b.Height()
}

// Center is the middle of the box.
func (b Box) Center() Point { return Point{(b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2} }

// Foot is the middle of the bottom side.
func (b Box) Foot() Point { return Point{(b.Left + b.Right) / 2, b.Bottom} }

// Contains reports whether p is inside.
func (b Box) Contains(p Point) bool {
	return p.X >= b.Left && p.X < b.Right && p.Y >= b.Top && p.Y < b.Bottom
}

// Translate shifts the box by d.
func (b Box) Translate(d Point) Box {
	return Box{b.Left + d.X, b.Top + d.Y, b.Right + d.X, b.Bottom + d.Y}
}

// Expand pushes each side outwards.
func (b Box) Expand(dx, dy float64) Box {
	return Box{b.Left - dx, b.Top - dy, b.Right + dx, b.Bottom + dy}
}

// Intersect returns the common part, which may be empty.
func (b Box) Intersect(c Box) Box {
	return Box{max(b.Left, c.Left), max(b.Top, c.Top), min(b.Right, c.Right), min(b.Bottom, c.Bottom)}
}

// Union returns the smallest box around both, ignoring an empty one.
func (b Box) Union(c Box) Box {
	if b.Empty() {
		return c
	}
	if c.Empty() {
		return b
	}
	return Box{min(b.Left, c.Left), min(b.Top, c.Top), max(b.Right, c.Right), max(b.Bottom, c.Bottom)}
}

// IoU is intersection over union, 0..1.
func (b Box) IoU(c Box) float64 {
	shared := b.Intersect(c).Area()
	if shared == 0 {
		return 0
	}
	return shared / (b.Area() + c.Area() - shared)
}

// IoA is the fraction of b that lies inside c, 0..1.
func (b Box) IoA(c Box) float64 {
	shared := b.Intersect(c).Area()
	if shared == 0 {
		return 0
	}
	return shared / b.Area()
}

// LongSide is the larger of width and height, and at least 1: a body's length, whether it stands or lies.
func (b Box) LongSide() float64 { return max(b.Width(), b.Height(), 1) }

// ShiftInto translates b by the least amount that puts it inside c, or around c on an axis where it is larger.
func (b Box) ShiftInto(c Box) Box {
	nearestToZero := func(low, high float64) float64 { return min(max(0, min(low, high)), max(low, high)) }
	return b.Translate(Point{X: nearestToZero(c.Left-b.Left, c.Right-b.Right), Y: nearestToZero(c.Top-b.Top, c.Bottom-b.Bottom)})
}
