package stance

import (
	"cmp"
	"fmt"
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/video"
)

// DepthCamera describes a depth camera, in pixels of its depth map. The zero value suits most.
type DepthCamera struct {
	// FX and FY are the focal lengths. If one is 0 it equals the other; if both are,
	// video.Depth.FocalLength applies, or else the map's size suggests the camera.
	FX, FY float64
	// CX and CY are the principal point; 0 means the center.
	CX, CY float64
}

// Check validates the intrinsics.
func (c DepthCamera) Check() error {
	for _, v := range [...]float64{c.FX, c.FY, c.CX, c.CY} {
		if v != 0 && !(v >= 10 && v <= 1e5) {
			return fmt.Errorf("the depth camera's focal lengths and principal point are in pixels, from 10 to 100000, not %v", v)
		}
	}
	return nil
}

// scale returns the intrinsics for a depth map, in pixels of the working size.
func (c DepthCamera) scale(depth *video.Depth, working image.Point) state.Camera {
	size := image.Pt(depth.Width, depth.Height)
	width, height := float64(size.X), float64(size.Y)
	x, y := float64(working.X)/width, float64(working.Y)/height
	typical := cmp.Or(depth.FocalLength, typicalFocalLength(size)*width)
	return state.Camera{
		Focal:  geom.Point{X: cmp.Or(c.FX, c.FY, typical) * x, Y: cmp.Or(c.FY, c.FX, typical) * y},
		Center: geom.Point{X: cmp.Or(c.CX, width/2) * x, Y: cmp.Or(c.CY, height/2) * y},
	}
}

// typicalFocalLength is the focal length, over the width, of the common camera whose maps have this aspect ratio.
func typicalFocalLength(size image.Point) float64 {
	switch aspect := float64(size.X) / float64(size.Y); {
	case aspect > 1.6: // RealSense D435 and D455
		return 0.5
	case size == image.Pt(512, 424): // Kinect 2
		return 0.713
	case size.X*9 == size.Y*10: // Azure Kinect, narrow
		return 0.788
	case size.X == size.Y: // Azure Kinect, wide
		return 0.492
	case aspect < 1: // the next, on its side
		return 0.8926 / aspect
	default: // Kinect 1, Xtion, Astra
		return 0.8926
	}
}
