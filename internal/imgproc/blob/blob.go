// Package blob finds the connected regions of a mask and measures their shape.
package blob

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
)

// Blob is a set of pixels with its moments.
type Blob struct {
	// Runs are sorted top to bottom, then left to right.
	Runs     []mask.Run
	Area     int
	Bounds   image.Rectangle
	Centroid geom.Point
	// XX, XY and YY are the covariance of the pixels' positions.
	XX, XY, YY float64
}

// Measure computes the moments of sorted runs. The result references runs.
func Measure(runs []mask.Run) Blob {
	if len(runs) == 0 {
		return Blob{Runs: runs}
	}
	// Sums are over doubled coordinates, in which pixel centers are whole numbers.
	var n, sx, sy, sxx, sxy, syy int64
	left, right := runs[0].Left, runs[0].Right
	for _, r := range runs {
		length, x, y := int64(r.Right-r.Left), int64(r.Left+r.Right), int64(2*r.Y+1)
		n += length
		sx += length * x
		sy += length * y
		sxx += length * (3*x*x + length*length) // a run's own variance is length²/12
		sxy += length * x * y
		syy += length * (3*y*y + 1)
		left, right = min(left, r.Left), max(right, r.Right)
	}
	area := float64(n)
	c := geom.Point{X: float64(sx) / (2 * area), Y: float64(sy) / (2 * area)}
	return Blob{
		Runs: runs, Area: int(n), Centroid: c,
		Bounds: image.Rect(int(left), int(runs[0].Y), int(right), int(runs[len(runs)-1].Y)+1),
		XX:     float64(sxx)/(12*area) - c.X*c.X,
		XY:     float64(sxy)/(4*area) - c.X*c.Y,
		YY:     float64(syy)/(12*area) - c.Y*c.Y,
	}
}

// Box is Bounds with fractional coordinates.
func (b *Blob) Box() geom.Box { return geom.BoxOf(b.Bounds) }

// Axes returns the full lengths of the principal axes of the ellipse with the same moments,
// and the major axis' angle from the vertical: radians in -π/2..π/2, positive when the top leans right.
func (b *Blob) Axes() (major, minor, angle float64) {
	mean, half := (b.XX+b.YY)/2, (b.YY-b.XX)/2
	spread := math.Sqrt(half*half + b.XY*b.XY)
	return 4 * math.Sqrt(mean+spread), 4 * math.Sqrt(max(mean-spread, 0)), math.Atan2(-b.XY, half) / 2
}
