package main

import (
	"image"
	"math"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/synth"
)

// view is a camera, which need not be projectLevel.
type view struct {
	camera       synth.Camera
	size         image.Point
	floorLength  float64 // meters to the end of the floor
	sin, cos     float64 // of the roll
	stretch      float64 // of the image's width, for pixels that are not quite square
	projectLevel func(geom.Vec3) (x, y, scale float64)
}

// sampleView returns a camera on a shelf, high on a wall, or above a hall or street.
func sampleView(random rng.Source) *view {
	v := &view{size: []image.Point{{192, 144}, {256, 144}, {128, 192}}[random.Choose(6, 3.5, 0.5)], floorLength: random.Uniform(3, 5) + random.Skewed(0, 3.5)}
	v.camera = synth.Camera{Height: random.Uniform(0.6, 1.6), FieldOfView: random.Uniform(48, 75) + random.Skewed(0, 40)}
	switch random.Choose(4.2, 4.3, 0.5, 1.8) {
	case 1:
		v.camera.Height = random.Uniform(1.6, 2.3) + random.Skewed(0, 0.9)
	case 2:
		v.camera.Height, v.camera.FieldOfView = random.Uniform(2.5, 7), random.Uniform(30, 70)
		v.floorLength = v.camera.Height * random.Uniform(2.5, 4)
	case 3: // under the ceiling of a small room
		v.camera.Height, v.camera.FieldOfView, v.floorLength = random.Uniform(2.2, 3), random.Uniform(60, 115), random.Uniform(2.2, 4.5)
	}
	aim := math.Atan2(v.camera.Height-random.Uniform(0.5, 1.3), v.floorLength*random.Uniform(0.55, 0.9))
	v.camera.Tilt = aim*180/math.Pi + random.Symmetric(4)
	v.sin, v.cos = math.Sincos(random.Symmetric(0.05) + random.Symmetric(0.05) + random.ValueOrZero(0.15, random.Symmetric(0.2)))
	v.stretch = random.Uniform(0.92, 1.15)
	v.projectLevel = v.camera.Projection(v.size.X, v.size.Y)
	return v
}

// project returns where a point shows, and the pixels that a meter covers there.
func (v *view) project(p geom.Vec3) (at geom.Point, scale float64) {
	x, y, scale := v.projectLevel(p)
	midX, midY := float64(v.size.X)/2, float64(v.size.Y)/2
	x = midX + (x-midX)*v.stretch
	return geom.Point{X: midX + (x-midX)*v.cos - (y-midY)*v.sin, Y: midY + (x-midX)*v.sin + (y-midY)*v.cos}, scale
}

// samplePosition returns a position on the floor where at least the upper body shows, and most often the feet too.
func (v *view) samplePosition(random rng.Source) (x, z float64) {
	lowest := []float64{0, 0.3, 1}[random.Choose(7, 2.3, 0.7)]
	for range 50 {
		x, z = random.Symmetric(v.floorLength/2), random.Uniform(1, v.floorLength)
		if at, _ := v.project(geom.Vec3{X: x, Y: lowest, Z: z}); at.Y < float64(v.size.Y) && math.Abs(at.X/float64(v.size.X)-0.5) < 0.43 {
			return x, z
		}
	}
	return 0, v.floorLength
}

// draw fills the outline of a capsule.
func (v *view) draw(dst *mask.Mask, c synth.Capsule, extra float64) {
	a, scaleA := v.project(c.A)
	b, scaleB := v.project(c.B)
	if max(scaleA, scaleB) < 5*float64(v.size.Y) { // or it is beside the camera
		fillCapsule(dst, a, b, c.Radius*scaleA+extra, c.Radius*scaleB+extra)
	}
}

// fillCapsule fills the convex hull of two discs.
func fillCapsule(dst *mask.Mask, a, b geom.Point, radiusA, radiusB float64) {
	axis := b.Sub(a)
	normal := geom.Point{X: -axis.Y, Y: axis.X}.Mul(1 / (axis.Len() + 1e-9))
	sides := [2][2]geom.Point{{a.Add(normal.Mul(radiusA)), b.Add(normal.Mul(radiusB))}, {a.Sub(normal.Mul(radiusA)), b.Sub(normal.Mul(radiusB))}}
	top, bottom := max(int(min(a.Y-radiusA, b.Y-radiusB)), 0), min(int(max(a.Y+radiusA, b.Y+radiusB))+1, dst.Height)
	for row := top; row < bottom; row++ {
		y, left, right := float64(row)+0.5, 1e9, -1e9
		extend := func(x, half float64) {
			if x-half < left {
				left = x - half
			}
			if x+half > right {
				right = x + half
			}
		}
		if squaredHalfWidth := radiusA*radiusA - (y-a.Y)*(y-a.Y); squaredHalfWidth > 0 {
			extend(a.X, math.Sqrt(squaredHalfWidth))
		}
		if squaredHalfWidth := radiusB*radiusB - (y-b.Y)*(y-b.Y); squaredHalfWidth > 0 {
			extend(b.X, math.Sqrt(squaredHalfWidth))
		}
		for i := range sides {
			if p, q := sides[i][0], sides[i][1]; (p.Y > y) != (q.Y > y) {
				extend(p.X+(y-p.Y)/(q.Y-p.Y)*(q.X-p.X), 0)
			}
		}
		if from, to := max(int32(left+0.5), 0), min(int32(right+0.5), int32(dst.Width)); from < to {
			dst.Fill(mask.Run{Y: int32(row), Left: from, Right: to})
		}
	}
}
