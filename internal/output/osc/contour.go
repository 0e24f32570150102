package osc

import (
	"image"
	"iter"
	"math"
	"slices"
)

const (
	maxContourPoints = 64
	// contourTolerance is the deviation from the outline, in mask pixels, that needs no further vertex.
	contourTolerance = 1.0
)

// The states of a cell of contourTracer.cells.
const (
	background = iota
	foreground
	topEdgeTraced
)

// contourTracer extracts simplified outlines, and reuses its buffers.
type contourTracer struct {
	cells            []uint8 // the mask with a border of one pixel; all background between calls
	stride           int
	outline, longest []image.Point
	vertices         []int // indexes in longest
}

// extract returns the outer boundary of the largest component of a mask, clockwise, in pixel corner coordinates.
// rects cover the mask within size. The result is valid until the next call.
func (t *contourTracer) extract(rects iter.Seq[image.Rectangle], size image.Point) []image.Point {
	if t.stride = size.X + 2; len(t.cells) != t.stride*(size.Y+2) {
		t.cells = make([]uint8, t.stride*(size.Y+2))
	}
	t.fill(rects, foreground)
	defer t.fill(rects, background)
	maxArea := 0
	t.longest = t.longest[:0]
	for r := range rects {
		if *t.cellAt(r.Min) == foreground && *t.cellAt(r.Min.Sub(image.Pt(0, 1))) == background {
			if area := t.trace(r.Min); area > maxArea {
				maxArea, t.longest, t.outline = area, t.outline, t.longest
			}
		}
	}
	return t.simplify()
}

func (t *contourTracer) cellAt(p image.Point) *uint8 { return &t.cells[(p.Y+1)*t.stride+p.X+1] }

func (t *contourTracer) fill(rects iter.Seq[image.Rectangle], state uint8) {
	for r := range rects {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				*t.cellAt(image.Pt(x, y)) = state
			}
		}
	}
}

// trace follows pixel edges from the top left corner of the pixel start, with the foreground on the right.
// It stores the corners in t.outline, and returns the enclosed area, which is negative for a hole.
func (t *contourTracer) trace(start image.Point) (area int) {
	const east = 0
	steps := [4]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	rightPixels := [4]image.Point{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}} // ahead of a corner and to the right, by direction
	t.outline = t.outline[:0]
	for corner, direction := start, east; ; {
		if direction == east {
			*t.cellAt(corner) = topEdgeTraced
		}
		area += corner.X * steps[direction].Y
		corner = corner.Add(steps[direction])
		if left := (direction + 3) % 4; *t.cellAt(corner.Add(rightPixels[left])) != background {
			direction, t.outline = left, append(t.outline, corner)
		} else if *t.cellAt(corner.Add(rightPixels[direction])) == background {
			direction, t.outline = (direction+1)%4, append(t.outline, corner)
		}
		if corner == start && direction == east {
			return area
		}
	}
}

// simplify is Douglas-Peucker with a vertex limit: it adds the point farthest from the polygon until none exceeds the tolerance.
func (t *contourTracer) simplify() []image.Point {
	points := t.longest
	if len(points) == 0 {
		return nil
	}
	t.vertices = append(t.vertices[:0], 0, len(points)) // the last index wraps to 0
	for len(t.vertices) <= maxContourPoints {
		farthest, maxDistance := 0, contourTolerance
		for v, from := range t.vertices[:len(t.vertices)-1] {
			to := t.vertices[v+1]
			for i := from + 1; i < to; i++ {
				if distance := measureSegmentDistance(points[i], points[from], points[to%len(points)]); distance > maxDistance {
					farthest, maxDistance = i, distance
				}
			}
		}
		if farthest == 0 {
			break
		}
		position, _ := slices.BinarySearch(t.vertices, farthest)
		t.vertices = slices.Insert(t.vertices, position, farthest)
	}
	t.outline = t.outline[:0]
	for _, index := range t.vertices[:len(t.vertices)-1] {
		t.outline = append(t.outline, points[index])
	}
	return t.outline
}

// measureSegmentDistance returns the distance from p to the segment from a to b.
func measureSegmentDistance(p, a, b image.Point) float64 {
	px, py, dx, dy := float64(p.X-a.X), float64(p.Y-a.Y), float64(b.X-a.X), float64(b.Y-a.Y)
	along := min(max((px*dx+py*dy)/max(dx*dx+dy*dy, 1), 0), 1)
	px, py = px-along*dx, py-along*dy
	return math.Sqrt(px*px + py*py)
}
