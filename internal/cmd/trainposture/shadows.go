package main

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/synth"
)

// shadow is a copy of the body that the segmenter includes: a shadow on the floor or a wall, the dent in a mat, or a reflection.
type shadow struct {
	transform    func(geom.Vec3) geom.Vec3
	maxHeight    float64    // of the parts that are copied, in meters
	blur         float64    // meters
	removed      *mask.Mask // where shadow removal succeeds
	isSuppressed bool
}

func (s *segmenter) sampleShadows() {
	add := func(probability, maxHeight, blur float64, transform func(geom.Vec3) geom.Vec3) {
		if s.Bernoulli(probability) {
			s.shadows = append(s.shadows, shadow{transform, maxHeight, blur, s.samplePatches(int(s.Skewed(10, 160)), 0.1), s.Bernoulli(0.3)})
		}
	}
	slant, wall := geom.Vec3{X: s.Symmetric(0.7), Z: s.Symmetric(0.7)}, geom.Vec3{X: s.Symmetric(0.45), Y: -s.Uniform(-0.15, 0.4)}
	add(0.3, s.Uniform(0.3, 1), s.Skewed(0, 0.1), func(p geom.Vec3) geom.Vec3 { return geom.Vec3{X: p.X + slant.X*p.Y, Y: -0.04, Z: p.Z + slant.Z*p.Y} })
	add(0.25, 0.3, s.Uniform(0.02, 0.12), func(p geom.Vec3) geom.Vec3 { return geom.Vec3{X: p.X, Z: p.Z} })
	add(0.15, s.Uniform(0.15, 0.7), 0, func(p geom.Vec3) geom.Vec3 { return geom.Vec3{X: p.X, Y: -p.Y, Z: p.Z} })
	add(0.15, 3, s.Skewed(0, 0.06), func(p geom.Vec3) geom.Vec3 { return geom.Vec3{X: p.X + wall.X, Y: max(p.Y+wall.Y, 0), Z: p.Z + 0.3} })
}

func (s *segmenter) drawShadow(shadow *shadow, b *synth.Body) {
	if s.Bernoulli(0.06) || shadow.isSuppressed && s.Bernoulli(0.06) {
		shadow.isSuppressed = !shadow.isSuppressed
	}
	if shadow.isSuppressed {
		return
	}
	s.scratch.Clear()
	for _, c := range b.Capsules {
		if c.Radius > 0.05 && min(c.A.Y, c.B.Y) < shadow.maxHeight {
			s.view.draw(s.scratch, synth.Capsule{A: shadow.transform(c.A), B: shadow.transform(c.B), Radius: c.Radius + shadow.blur}, 0)
		}
	}
	s.scratch.AndNot(shadow.removed)
	s.foreground.Or(s.scratch)
}
