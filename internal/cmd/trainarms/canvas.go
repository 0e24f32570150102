package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

// generator generates samples.
type generator struct {
	random   rng.Source
	textures *textures
}

func newGenerator(random rng.Source) generator { return generator{random, newTextures()} }

// canvas is a sample under construction.
type canvas struct {
	generator
	sample
	// parts has the visible cells of each part. torso and ownSkin are the body without its arms.
	parts          [partCount]arms.BitPlane
	torso, ownSkin arms.BitPlane
	depths         [arms.Side][arms.Side]float64
}

// projection maps the body to face widths, as the face detector would measure them.
type projection struct {
	scale, nearness, sin, cos float64
	// turn is the sine of the body's angle to the camera, and blur is added to every radius.
	turn, blur float64
	shift      geom.Point
}

func (l projection) project(v r3.Vec) (at geom.Point, scale float64) {
	const axis = 1.5 // the camera's height, below the face
	near := 1 + l.nearness*v.Z
	x, y := (v.X*(1-l.turn*l.turn/2)+l.turn*(v.Z-0.4))*near, (v.Y-axis)*near+axis
	return geom.Point{X: x*l.cos - y*l.sin, Y: x*l.sin + y*l.cos}.Mul(l.scale).Add(l.shift), l.scale * near
}

// generate returns the sample of a random body, with realistic segmentation errors.
func (a generator) generate() sample {
	s, random := canvas{generator: a}, a.random
	l := projection{
		scale: math.Exp(random.Normal(0.02, 0.11)), nearness: random.Uniform(0.01, 0.11), turn: random.Normal(0, 0.17), blur: random.Normal(0.01, 0.025),
		shift: geom.Point{X: random.Normal(0, 0.08), Y: random.Normal(0, 0.08)},
	}
	l.sin, l.cos = math.Sincos(random.Normal(0, 0.05))
	f := newBodyModel(random)
	for _, c := range f.capsules {
		if s.drawCapsule(c, l); c.part == otherPart {
			s.torso, s.ownSkin = s.Body, s.Skin
		}
	}
	s.addChange()
	s.addSegmentationErrors()
	frame := geom.Box{Left: -random.Uniform(1.8, 7), Top: -random.Uniform(0.8, 3), Right: random.Uniform(1.8, 7), Bottom: random.Uniform(2.8, 7)}
	if random.Bernoulli(0.1) { // a video call
		frame.Bottom = random.Uniform(1.2, 2.8)
	}
	s.crop(frame)
	for side, at := range f.hands {
		s.hands[side], _ = l.project(at)
		s.visible[side] = frame.Expand(0.1, 0.1).Contains(s.hands[side])
	}
	return s.sample
}

// drawCapsule draws a capsule over what is farther away.
func (s *canvas) drawCapsule(c capsule, l projection) {
	a, scale := l.project(c.a)
	b, _ := l.project(c.b)
	radius, offset := c.radius*scale+l.blur, b.Sub(a)
	box := geom.Box{Left: min(a.X, b.X), Top: min(a.Y, b.Y), Right: max(a.X, b.X), Bottom: max(a.Y, b.Y)}.Expand(radius, radius)
	for x, y := range geom.Points(arms.CellsIn(box)) {
		from := arms.CellCenter(x, y).Sub(a)
		fraction := min(max((from.X*offset.X+from.Y*offset.Y)/(offset.X*offset.X+offset.Y*offset.Y+1e-9), 0), 1)
		const behindAll = 10
		nearness := behindAll + c.a.Z + fraction*(c.b.Z-c.a.Z) + c.radius
		if from.Dist(offset.Mul(fraction)) > radius || nearness < s.depths[y][x] {
			continue
		}
		s.depths[y][x] = nearness
		for p := range s.parts {
			s.parts[p][y] &^= 1 << x
		}
		s.parts[c.part][y] |= 1 << x
		s.Body[y] |= 1 << x
		if s.Skin[y] &^= 1 << x; c.skin {
			s.Skin[y] |= 1 << x
		}
	}
}

func (s *canvas) crop(frame geom.Box) {
	var inside arms.BitPlane
	for x, y := range geom.Points(arms.CellsIn(frame)) {
		inside[y] |= 1 << x
	}
	for y, row := range inside {
		for _, layer := range s.layers() {
			layer[y] &= row
		}
		s.Outside[y] = arms.FullRow &^ row
	}
}
