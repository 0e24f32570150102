// Package floor finds the floor in a depth map, and measures how high people are above it.
package floor

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	gridSide = 40 // the map is sampled on a grid of this many columns and rows
)

// Fitter fits the floor plane by RANSAC. The zero value is ready, and reuses its memory.
type Fitter struct{ points []geom.Vec3 }

// Fit returns the lowest large plane that faces up, or the zero value if there is none.
func (f *Fitter) Fit(d *state.Depth) state.Plane {
	f.samplePoints(d)
	if len(f.points) < 3 {
		return state.Plane{}
	}
	var random rand.PCG // a fixed seed makes the result deterministic
	lower := f.points[len(f.points)/2:]
	pickPoint := func() geom.Vec3 { return lower[random.Uint64()%uint64(len(lower))] }
	var best state.Plane
	bestScore := int(params.MinInlierFraction * gridSide * gridSide)
	for range params.Iterations {
		a, b, c := pickPoint(), pickPoint(), pickPoint()
		plane := planeFacingCamera(b.Sub(a).Cross(c.Sub(a)), a)
		if !isPlausibleFloor(plane) {
			continue
		}
		if score := f.scorePlane(plane); score > bestScore {
			best, bestScore = plane, score
		}
	}
	if !best.Known() {
		return best
	}
	return f.refine(best)
}

func (f *Fitter) samplePoints(d *state.Depth) {
	f.points = f.points[:0]
	for row := range gridSide {
		for column := range gridSide {
			x, y := (2*column+1)*d.Width/(2*gridSide), (2*row+1)*d.Height/(2*gridSide)
			if z := d.Row(y)[x]; z != 0 && z < params.MaxDepth {
				f.points = append(f.points, d.Point(x, y))
			}
		}
	}
}

// planeFacingCamera returns the plane through point whose normal points to the camera's side.
func planeFacingCamera(normal, point geom.Vec3) state.Plane {
	up := normal.Unit()
	if up.Dot(point) > 0 {
		up = up.Mul(-1)
	}
	return state.Plane{Up: up, Offset: -up.Dot(point)}
}

// isPlausibleFloor is also false for the NaN plane of three collinear points.
func isPlausibleFloor(p state.Plane) bool {
	return -p.Up.Y > params.MinPitchCosine && math.Abs(p.Up.X) < params.MaxRollSine && p.Offset > params.MinCameraHeight
}

func (f *Fitter) scorePlane(plane state.Plane) (scorePlane int) {
	for _, p := range f.points {
		if h := plane.Height(p); h < -params.BelowDistance {
			scorePlane -= params.BelowPenalty
		} else if math.Abs(h) < params.InlierDistance {
			scorePlane++
		}
	}
	return scorePlane
}

// refine fits height = a*u + b*v + c by least squares to the points on a plane, where u and v run along it.
func (f *Fitter) refine(plane state.Plane) state.Plane {
	alongU := plane.Up.Cross(geom.Vec3{Z: 1}).Unit()
	alongV := plane.Up.Cross(alongU)
	f.points = slices.DeleteFunc(f.points, func(p geom.Vec3) bool { return math.Abs(plane.Height(p)) >= params.InlierDistance })
	weight := 1 / float64(len(f.points))
	var mean geom.Vec3
	for _, p := range f.points {
		mean = mean.Add(p.Mul(weight))
	}
	var withU, withV geom.Vec3 // the covariances of u and of v with (u, v, height)
	for _, p := range f.points {
		d := p.Sub(mean)
		q := geom.Vec3{X: d.Dot(alongU), Y: d.Dot(alongV), Z: d.Dot(plane.Up)}
		withU, withV = withU.Add(q.Mul(q.X*weight)), withV.Add(q.Mul(q.Y*weight))
	}
	normal := withU.Cross(withV) // (-a, -b, 1) times the determinant
	if normal.Z < math.Pow(params.MinSpread, 4) {
		return state.Plane{}
	}
	return planeFacingCamera(alongU.Mul(normal.X).Add(alongV.Mul(normal.Y)).Add(plane.Up.Mul(normal.Z)), mean)
}
