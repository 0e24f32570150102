package geom

import "math"

// Vec3 is a position or a direction.
type Vec3 struct{ X, Y, Z float64 }

// Add returns a+b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a-b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Mul returns a*k.
func (a Vec3) Mul(k float64) Vec3 { return Vec3{float64(a.X * k), float64(a.Y * k), float64(a.Z * k)} }

// Dot is the scalar product.
func (a Vec3) Dot(b Vec3) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

// Cross is the vector product.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{float64(a.Y*b.Z) - float64(a.Z*b.Y), float64(a.Z*b.X) - float64(a.X*b.Z), float64(a.X*b.Y) - float64(a.Y*b.X)}
}

// Len is the distance from the origin.
func (a Vec3) Len() float64 { return math.Sqrt(a.Dot(a)) }

// Unit has a's direction and the length 1. It is NaN for the zero vector.
func (a Vec3) Unit() Vec3 { return a.Mul(1 / a.Len()) }
