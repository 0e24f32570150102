package state

import (
	"github.com/stance/stance/internal/geom"
)

// Depth is a depth map of the working image's size.
type Depth struct {
	// Pix[y*Width+x] is in millimeters, and 0 where the sensor has no reading.
	// Previous is the map before, or the same at first.
	Pix, Previous []uint16
	Width, Height int
	Camera        Camera
}

// Row returns the readings of row y.
func (d *Depth) Row(y int) []uint16 { return d.Pix[y*d.Width : (y+1)*d.Width] }

// Point returns the point that pixel (x, y) has read.
func (d *Depth) Point(x, y int) geom.Vec3 {
	return d.Camera.Unproject(geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}, float64(d.Pix[y*d.Width+x]))
}

// Camera is a pinhole camera, in working pixels.
type Camera struct{ Focal, Center geom.Point }

// Unproject returns the point that is seen at p, z millimeters away: x to the right, y down, z ahead, in millimeters.
func (l Camera) Unproject(p geom.Point, z float64) geom.Vec3 {
	return geom.Vec3{X: (p.X - l.Center.X) * z / l.Focal.X, Y: (p.Y - l.Center.Y) * z / l.Focal.Y, Z: z}
}

// Plane is the points p with Up·p + Offset = 0, so Offset is the camera's height above it.
type Plane struct {
	Up     geom.Vec3
	Offset float64
}

// Known reports whether the plane is not the zero value.
func (p Plane) Known() bool { return p != Plane{} }

// Height is how many millimeters a point is above the plane.
func (p Plane) Height(point geom.Vec3) float64 { return p.Up.Dot(point) + p.Offset }
