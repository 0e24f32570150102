// Package synth renders scripted people, pets and objects in a room, with exact ground truth.
// The tests, the demo and the trainers use it.
//
// Lengths are meters and times seconds. X runs to the right, Y up, and Z away from the camera,
// which stands above the origin. By default the floor is in view from Z = 2 to the wall at Z = 6.5,
// and at Z = 4 from X = -2.5 to 2.5.
//
//	s := synth.New()
//	s.AddPerson(synth.PresetAppearance(0)).Enter(synth.Left, 4).WalkTo(0, 4).Wave(2).Fall(synth.Forward).Wait(5)
//	for frame, truth := range s.Renderer(320, 240).Frames(25) { ... }
package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// Scene is a room and its actors. Set its fields before adding an actor.
type Scene struct {
	Camera Camera
	// Width and Length are the room's size along X and Z.
	Width, Length float64
	Furniture     []Block
	// Noise is the standard deviation of the sensor's noise, in gray levels.
	Noise float64
	Seed  uint64
	// Shadow is the fraction of the floor's light that a body's shadow removes.
	Shadow float64
	// Illumination returns the light level at time t; nil means 1. Grayscale reports whether the frame has no chroma.
	Illumination func(t float64) float64
	Grayscale    func(t float64) bool
	// Depth adds a depth map to each frame.
	Depth bool

	actors []*Actor
}

// New returns an empty room, seen from high on a wall.
func New() *Scene {
	return &Scene{Camera: Camera{Height: 2.2, Tilt: 20, FieldOfView: 62}, Width: 9, Length: 6.5, Noise: 1.5, Shadow: 0.25}
}

// Duration is when the longest script ends.
func (s *Scene) Duration() (seconds float64) {
	for _, a := range s.actors {
		seconds = max(seconds, a.EndTime())
	}
	return seconds
}

// Camera is a pinhole above the origin.
type Camera struct {
	Height float64
	// Tilt is below the horizontal, and FieldOfView from side to side, in degrees.
	Tilt, FieldOfView float64
}

const degree = math.Pi / 180

// Focal is the focal length in pixels, for an image of the given width.
func (c Camera) Focal(width int) float64 {
	return float64(width) / 2 / math.Tan(c.FieldOfView*degree/2)
}

// projector is a camera with an image size. In camera coordinates X is right, Y up and Z forward.
type projector struct {
	origin        geom.Vec3
	sin, cos      float64
	focal         float64 // pixels
	width, height int
}

func (c Camera) newProjector(width, height int) projector {
	sin, cos := math.Sincos(c.Tilt * degree)
	return projector{geom.Vec3{Y: c.Height}, sin, cos, c.Focal(width), width, height}
}

// ray is the direction through a position in the image, scaled to advance 1 along the camera's axis.
func (l *projector) ray(x, y float64) geom.Vec3 {
	right, up := (x-float64(l.width)/2)/l.focal, (float64(l.height)/2-y)/l.focal
	return vec(right, up*l.cos-l.sin, up*l.sin+l.cos)
}

// nearPlane is the minimum depth in meters. It prevents division by zero for points beside or behind the camera.
const nearPlane = 0.05

// project returns p's position in the image and its distance along the camera's axis.
func (l *projector) project(p geom.Vec3) (x, y, z float64) {
	d := p.Sub(l.origin)
	z = max(d.Z*l.cos-d.Y*l.sin, nearPlane)
	return float64(l.width)/2 + l.focal*d.X/z, float64(l.height)/2 - l.focal*(d.Y*l.cos+d.Z*l.sin)/z, z
}
