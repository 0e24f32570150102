package synth

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/video"
)

// Capsule is the set of points within Radius of the segment from A to B.
type Capsule struct {
	A, B   geom.Vec3
	Radius float64
}

// Body is an actor's geometry at one time, for callers that do their own rendering.
type Body struct {
	Capsules []Capsule
	Colors   []Color // of each capsule
	Joints   [state.PartCount]geom.Vec3
	// Keypoints are in COCO order.
	Keypoints [state.KeypointCount]geom.Vec3
	Posture   state.Posture

	bodyModel bodyModel
}

// Body sets dst to the actor at time t, reusing its memory. It has no capsules while the actor is absent.
func (a *Actor) Body(dst *Body, t float64) {
	dst.Posture = a.buildBodyAt(&dst.bodyModel, t).posture
	dst.Capsules, dst.Colors, dst.Joints = dst.Capsules[:0], dst.Colors[:0], dst.bodyModel.joints
	dst.Keypoints = dst.bodyModel.keypoints
	for _, c := range dst.bodyModel.capsules {
		dst.Capsules, dst.Colors = append(dst.Capsules, Capsule{c.a, c.b, c.radius}), append(dst.Colors, c.color)
	}
}

// Position returns the actor's position and heading at the end of the script.
func (a *Actor) Position() (at geom.Vec3, heading float64) { return a.last.at, a.last.heading }

// DrawDepth draws capsules, without the room, into the pixels of dst that are 0 or farther away.
func (c Camera) DrawDepth(dst *video.Depth, capsules ...Capsule) {
	l := c.newProjector(dst.Width, dst.Height)
	for _, each := range capsules {
		solid := capsule{a: each.A, b: each.B, radius: each.Radius}
		r := l.bounds(each.A, each.B, each.Radius)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			ray := l.ray(float64(r.Min.X)-0.5, float64(y)+0.5)
			for i := y*l.width + r.Min.X; i < y*l.width+r.Max.X; i++ {
				ray.X += 1 / l.focal
				meters, _ := solid.intersect(l.origin, ray)
				if mm := toDepthSample(meters); meters > nearPlane && mm > 0 && (dst.Pix[i] == 0 || mm < dst.Pix[i]) {
					dst.Pix[i] = mm
				}
			}
		}
	}
}

// Project returns p's position in an image of the given size, and its depth in meters.
func (c Camera) Project(p geom.Vec3, width, height int) (x, y, z float64) {
	l := c.newProjector(width, height)
	return l.project(p)
}

// Projection is Project for many points. Instead of the depth it returns the scale there, in pixels per meter.
func (c Camera) Projection(width, height int) func(geom.Vec3) (x, y, scale float64) {
	l := c.newProjector(width, height)
	return func(p geom.Vec3) (float64, float64, float64) {
		x, y, z := l.project(p)
		return x, y, l.focal / z
	}
}

// toDepthSample converts meters to millimeters, or to 0 beyond the sensor's range.
func toDepthSample(meters float64) uint16 {
	const sensorRange = 65
	if meters > sensorRange {
		return 0
	}
	return uint16(meters*1000 + 0.5)
}
