package main

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/stance/stance/internal/algo/rng"
)

// part is what a cell of skin belongs to.
type part uint8

const (
	otherPart part = iota
	hand           // this and the next two are the first arm's; the second's follow
	lowerPart
	upperPart
	partCount = 7
)

func (p part) of(side int) part { return p + part(3*side) }

// capsule is the points within radius of a segment.
type capsule struct {
	a, b   r3.Vec
	radius float64
	skin   bool
	part   part
}

// bodyModel is a head, a torso and two arms.
type bodyModel struct {
	random   rng.Source
	capsules []capsule
	hands    [2]r3.Vec
}

func (f *bodyModel) add(a, b r3.Vec, radius float64, skin bool, p part) {
	f.capsules = append(f.capsules, capsule{a, b, radius, skin, p})
}

func newBodyModel(random rng.Source) *bodyModel {
	f := &bodyModel{random: random}
	neck, shoulderWidth := r3.Vec{X: random.Normal(0, 0.18), Y: random.Normal(1.22, 0.14)}, random.Normal(1.13, 0.14)
	f.addHead(neck)
	f.addTorso(neck, shoulderWidth)
	// bare is how far the skin shows, from the wrist (0) by the elbow (1) to the shoulder (2).
	bare := [...]float64{0, 0, 0, random.Uniform(0, 0.25), random.Uniform(0.3, 1), random.Uniform(1, 1.5), random.Uniform(1.1, 1.6), random.Uniform(1.2, 2)}[random.IntN(8)]
	girth, tilt, talking, size := random.LogUniform(0.8, 1.25), random.Normal(0, 0.08), random.Bernoulli(0.25), random.LogUniform(0.85, 1.2)
	for side, target := range randomTargets(random) {
		shoulder := r3.Add(neck, r3.Vec{X: shoulderWidth * outwards(side), Y: 0.45 + tilt*outwards(side)})
		a := solveArm(random, shoulder, target, side)
		if talking && random.Bernoulli(0.85) {
			a = gesture(random, shoulder, side)
		}
		f.addBone(a.wrist, a.elbow, 0.19*girth, 0.29*girth, bare, lowerPart.of(side))
		f.addBone(a.elbow, a.shoulder, 0.29*girth, 0.33*girth, bare-1, upperPart.of(side))
		f.addHand(a, side, size)
	}
	return f
}

func (f *bodyModel) addHead(neck r3.Vec) {
	random := f.random
	blond := random.Bernoulli(0.25) // hair of the color of skin
	f.add(r3.Vec{Y: -0.4}, r3.Vec{Y: -0.2}, random.Uniform(0.52, 0.7), blond, otherPart)
	if length := random.ValueOrZero(0.45, random.Uniform(0.3, 2)); length > 0 {
		for side := range 2 {
			tip := r3.Vec{X: random.Normal(0.65, 0.15) * outwards(side), Y: length + random.Normal(0, 0.2), Z: 0.5}
			f.add(r3.Vec{X: 0.5 * outwards(side), Y: -0.3}, tip, random.Uniform(0.15, 0.3), blond, otherPart)
		}
	}
	f.add(r3.Vec{Y: random.Normal(-0.25, 0.12), Z: 0.4}, r3.Vec{Y: 0.2, Z: 0.4}, random.Normal(0.49, 0.04), true, otherPart)
	f.add(r3.Vec{Y: 0.5, Z: 0.2}, r3.Add(neck, r3.Vec{Y: -0.25, Z: 0.2}), random.Normal(0.34, 0.04), random.Bernoulli(0.8), otherPart)
	if random.Bernoulli(0.4) { // an open collar
		low := r3.Add(neck, r3.Vec{Y: random.Uniform(-0.1, 0.6), Z: 0.55})
		for side := range 2 {
			f.add(r3.Add(neck, r3.Vec{X: random.Uniform(0.1, 0.45) * outwards(side), Y: -0.15, Z: 0.55}), low, random.Uniform(0.15, 0.4), true, otherPart)
		}
	}
}

func (f *bodyModel) addTorso(neck r3.Vec, shoulderWidth float64) {
	at := func(x, y float64) r3.Vec { return r3.Add(neck, r3.Vec{X: x, Y: y, Z: -0.3}) }
	hips := shoulderWidth * f.random.Normal(0.45, 0.1)
	for side := range 2 {
		f.add(at(0, 0.2), at(shoulderWidth*outwards(side), 0.45), 0.33, false, otherPart)
		f.add(at(0.45*shoulderWidth*outwards(side), 0.8), at(hips*outwards(side), 8), 0.62, false, otherPart)
	}
}

// addBone adds a limb segment that tapers from a to b. The fraction bare of it, from a, is skin.
func (f *bodyModel) addBone(a, b r3.Vec, thin, thick, bare float64, p part) {
	const segmentCount = 5
	for i := range segmentCount {
		from, to := float64(i)/segmentCount, float64(i+1)/segmentCount
		radius, skin := thin+(thick-thin)*to, from+0.1 < bare
		if !skin {
			radius += 0.03
		}
		f.add(along(a, r3.Sub(b, a), from+0.1), along(a, r3.Sub(b, a), to), radius, skin, p)
	}
}

// addHand adds a fist, a flat or spread hand, or some fingers. Its position is the center of its joints.
func (f *bodyModel) addHand(a arm, side int, size float64) {
	random := f.random
	across := r3.Unit(r3.Cross(a.pointing, jitter(random, r3.Vec{Z: 0.7}, 1)))
	curl := r3.Cross(a.pointing, across)
	open, spread := [...]float64{0, 0.3, 1, 1}[random.IntN(4)], random.ValueOrZero(0.5, random.Uniform(0, 0.3))
	box := r3.Box{Min: a.wrist, Max: a.wrist}
	for i := range 5 {
		offset := float64(i) - 2.5
		knuckle := along(along(a.wrist, a.pointing, size*palm), across, size*0.125*offset)
		if i == 0 { // the thumb
			knuckle = along(knuckle, a.pointing, -0.3)
		}
		tip := along(knuckle, curl, 0.3)
		if random.Bernoulli(open) {
			tip = along(knuckle, r3.Unit(along(along(a.pointing, across, spread*offset), curl, random.Uniform(0, 0.5))), size*0.58)
		}
		f.add(along(along(a.wrist, a.pointing, 0.1), across, 0.04*offset), knuckle, size*0.15, true, hand.of(side))
		f.add(knuckle, tip, 0.075, true, hand.of(side))
		for _, v := range [...]r3.Vec{knuckle, tip} {
			box.Min = r3.Vec{X: min(box.Min.X, v.X), Y: min(box.Min.Y, v.Y), Z: min(box.Min.Z, v.Z)}
			box.Max = r3.Vec{X: max(box.Max.X, v.X), Y: max(box.Max.Y, v.Y), Z: max(box.Max.Z, v.Z)}
		}
	}
	f.hands[side] = box.Center()
}
