package synth

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
)

// bounds returns a rectangle that contains the capsule's projection.
func (l *projector) bounds(a, b geom.Vec3, radius float64) image.Rectangle {
	var box geom.Box
	for _, end := range [2]geom.Vec3{a, b} {
		x, y, z := l.project(end)
		// Away from the axis, a sphere's image is stretched by the secant of the angle.
		extent := 1 + radius*l.focal/max(z-radius, nearPlane)*end.Sub(l.origin).Len()/z
		box = box.Union(geom.BoxAround(geom.Point{X: x, Y: y}, 2*extent, 2*extent))
	}
	return box.Intersect(geom.Box{Right: float64(l.width), Bottom: float64(l.height)}).Rect()
}

// intersect returns the distance from origin to the capsule, as a multiple of ray, or +Inf for a miss,
// and the fraction of the segment from a to b at the intersection.
func (c *capsule) intersect(origin, ray geom.Vec3) (distance, fraction float64) {
	axis, from := c.b.Sub(c.a), origin.Sub(c.a)
	length2, along, start, ray2 := axis.Dot(axis), axis.Dot(ray), axis.Dot(from), ray.Dot(ray)
	if a := length2*ray2 - along*along; a > 1e-12 { // the infinite cylinder around the axis
		b := length2*ray.Dot(from) - start*along
		discriminant := b*b - a*(length2*(from.Dot(from)-c.radius*c.radius)-start*start)
		if discriminant < 0 {
			return math.Inf(1), 0
		}
		distance = (-b - math.Sqrt(discriminant)) / a
		fraction = (start + distance*along) / length2
		if fraction > 0 && fraction < 1 {
			return distance, fraction
		}
	}
	fraction = min(max(fraction, 0), 1) // the sphere at that end
	from = from.Sub(axis.Mul(fraction))
	b := ray.Dot(from)
	discriminant := b*b - ray2*(from.Dot(from)-c.radius*c.radius)
	if discriminant < 0 {
		return math.Inf(1), 0
	}
	return (-b - math.Sqrt(discriminant)) / ray2, fraction
}

func (r *Renderer) drawCapsule(c *capsule, actorID uint8) {
	const patternFrequency = 18 // cells per meter
	l, color, length := &r.projector, c.color.ycbcr(), c.b.Sub(c.a).Len()
	if c.skin {
		actorID |= skinBit
	}
	rect := l.bounds(c.a, c.b, c.radius)
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		ray := l.ray(float64(rect.Min.X)-0.5, float64(y)+0.5)
		for i := y*l.width + rect.Min.X; i < y*l.width+rect.Max.X; i++ {
			ray.X += 1 / l.focal
			distance, fraction := c.intersect(l.origin, ray)
			if distance < nearPlane || distance >= float64(r.frameBuffer.distance[i]) {
				continue
			}
			out := l.origin.Add(ray.Mul(distance)).Sub(lerpVec(c.a, c.b, fraction))
			light := diffuseLight(out.Mul(1/c.radius)) * (1 + c.pattern*hashNoise(fraction*length*patternFrequency, out.X*patternFrequency))
			r.frameBuffer.color[i], r.frameBuffer.distance[i], r.frameBuffer.actorID[i] = color.scale(light).texel(), float32(distance), actorID
			r.shadow[i] = 0
		}
	}
}

// castShadow darkens the floor pixels that the capsule occludes from the light.
func (r *Renderer) castShadow(c *capsule) {
	const penumbra = 0.09 // meters
	if r.scene.Shadow == 0 || c.radius < 0.02 {
		return
	}
	projectToFloor := func(p geom.Vec3) geom.Vec3 { return vec(p.X+0.4*p.Y, 0, p.Z+0.25*p.Y) }
	l, a, b := &r.projector, projectToFloor(c.a), projectToFloor(c.b)
	axis, extent := b.Sub(a), c.radius+penumbra
	perLength2 := 1 / max(axis.Dot(axis), 1e-9)
	rect := l.bounds(a, b, extent)
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		ray := l.ray(float64(rect.Min.X)+0.5, float64(y)+0.5)
		if ray.Y >= 0 {
			continue
		}
		distance := -l.origin.Y / ray.Y
		p := l.origin.Add(ray.Mul(distance)).Sub(a)
		for i := y*l.width + rect.Min.X; i < y*l.width+rect.Max.X; i, p.X = i+1, p.X+distance/l.focal {
			offset := p.Sub(axis.Mul(min(max(p.Dot(axis)*perLength2, 0), 1)))
			if distance2 := offset.Dot(offset); distance2 < extent*extent && r.isFloor[i] && r.frameBuffer.actorID[i] == 0 {
				r.shadow[i] = max(r.shadow[i], uint8(255*r.scene.Shadow*smoothstep((extent-math.Sqrt(distance2))/(1.5*penumbra))))
			}
		}
	}
}
