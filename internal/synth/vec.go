package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

func vec(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// normalize is Unit, except that the zero vector stays zero.
func normalize(v geom.Vec3) geom.Vec3 { return v.Mul(1 / max(v.Len(), 1e-9)) }

func lerpVec(v, w geom.Vec3, alpha float64) geom.Vec3 { return v.Add(w.Sub(v).Mul(alpha)) }

// rotateX rotates +Y toward +Z.
func rotateX(v geom.Vec3, degrees float64) geom.Vec3 {
	sin, cos := math.Sincos(degrees * degree)
	return vec(v.X, v.Y*cos-v.Z*sin, v.Y*sin+v.Z*cos)
}

// rotateY rotates +Z toward +X.
func rotateY(v geom.Vec3, degrees float64) geom.Vec3 {
	sin, cos := math.Sincos(degrees * degree)
	return vec(v.X*cos+v.Z*sin, v.Y, v.Z*cos-v.X*sin)
}

// rotateZ rotates +Y toward +X.
func rotateZ(v geom.Vec3, degrees float64) geom.Vec3 {
	sin, cos := math.Sincos(degrees * degree)
	return vec(v.X*cos+v.Y*sin, v.Y*cos-v.X*sin, v.Z)
}

func lerp(a, b, alpha float64) float64 { return a + (b-a)*alpha }

// smoothstep rises from 0 at alpha <= 0 to 1 at alpha >= 1, with zero slope at both ends.
func smoothstep(alpha float64) float64 {
	alpha = min(max(alpha, 0), 1)
	return alpha * alpha * (3 - 2*alpha)
}

// Color is 0xRRGGBB.
type Color uint32

// ycbcr is a BT.601 video-range color, with each component relative to black.
type ycbcr struct{ y, cb, cr float64 }

func (c Color) ycbcr() ycbcr {
	r, g, b := float64(c>>16&255), float64(c>>8&255), float64(c&255)
	return ycbcr{0.2568*r + 0.5041*g + 0.0979*b, -0.1482*r - 0.2910*g + 0.4392*b, 0.4392*r - 0.3678*g - 0.0714*b}
}

func (t ycbcr) scale(alpha float64) ycbcr { return ycbcr{t.y * alpha, t.cb * alpha, t.cr * alpha} }
func (t ycbcr) add(u ycbcr) ycbcr         { return ycbcr{t.y + u.y, t.cb + u.cb, t.cr + u.cr} }

// texel is a ycbcr quantized to integers.
type texel struct {
	y      uint8
	cb, cr int8
}

func (t ycbcr) texel() texel { return texel{uint8(min(t.y, 219) + 0.5), int8(t.cb), int8(t.cr)} }

// hashNoise returns a deterministic value in -1..1 for each cell of the unit grid.
func hashNoise(u, v float64) float64 {
	h := uint32(int32(math.Floor(u)))*0x9E3779B1 ^ uint32(int32(math.Floor(v)))*0x85EBCA77
	h = (h ^ h>>15) * 0xC2B2AE3D
	return float64(h>>16)/32768 - 1
}

// diffuseLight returns the illumination of a surface with the given normal.
func diffuseLight(normal geom.Vec3) float64 { return 0.8 + 0.26*normal.Dot(vec(-0.4, 0.7, -0.59)) }
