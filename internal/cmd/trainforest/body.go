package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
)

// The regions of a body, which the splits learn to tell apart. All but the head come once for each side.
const (
	chest = iota
	belly
	hip
	shoulder
	elbow
	forearm
	wrist
	hand
	thigh
	shin
	foot
	regionsPerSide
	head        = 2 * regionsPerSide
	regionCount = head + 1
)

// bone is a capsule of a region.
type bone struct {
	a, b   r3.Vec
	radius float64
	region int
}

// axes is a part's own directions: to the person's left, up, and forward.
type axes struct{ left, up, forward r3.Vec }

func (a axes) rotate(degrees float64, about r3.Vec) axes {
	r := r3.NewRotation(degrees*math.Pi/180, about)
	return axes{r.Rotate(a.left), r.Rotate(a.up), r.Rotate(a.forward)}
}

// at returns from, offset along the three axes.
func (a axes) at(from r3.Vec, left, up, forward float64) r3.Vec {
	return r3.Add(r3.Add(from, r3.Scale(left, a.left)), r3.Add(r3.Scale(up, a.up), r3.Scale(forward, a.forward)))
}

func lerp(a, b r3.Vec, k float64) r3.Vec { return r3.Add(a, r3.Scale(k, r3.Sub(b, a))) }

// bodyModel is a body with random proportions in a random pose, 1.75 m tall, with its hips at the origin.
// As in package synth, X is right, Y up and Z away from the camera.
type bodyModel struct {
	rng.Source
	bones  []bone
	joints [forest.JointCount]r3.Vec

	girth, sleeve, breadth float64 // factors near 1
	pelvis, torso          axes
	neck                   r3.Vec
}

func newBodyModel(d rng.Source) *bodyModel {
	f := &bodyModel{Source: d, girth: d.Uniform(0.85, 1.3), breadth: d.Uniform(0.88, 1.12)}
	f.sleeve = f.girth*0.5 + d.Uniform(0.4, 0.75)
	stance := f.sampleStance()
	f.orient(stance)
	f.addTorso()
	f.addHead()
	arm := f.sampleArm()
	symmetric := d.Bernoulli(0.35)
	for side := range 2 {
		f.addLeg(side, stance.legs[side])
		for !f.addArm(side, arm) {
			arm = f.sampleArm()
		}
		if !symmetric {
			arm = f.sampleArm()
		}
	}
	return f
}

// outward is +1 for side 0, the left, and -1 for the right.
func outward(side int) float64 { return float64(1 - 2*side) }

func (f *bodyModel) add(side, region int, a, b r3.Vec, radius float64) {
	f.bones = append(f.bones, bone{a, b, radius, side*regionsPerSide + region})
}

func (f *bodyModel) orient(s stance) {
	a := axes{left: r3.Vec{X: 1}, up: r3.Vec{Y: 1}, forward: r3.Vec{Z: -1}}
	yaw := f.Normal(0, 14)
	if f.Bernoulli(0.25) {
		yaw = f.Uniform(-85, 85)
	}
	a = a.rotate(yaw, a.up)
	if s.lying {
		a = a.rotate(-90, r3.Vec{X: -1}).rotate(f.Uniform(0, 360), r3.Vec{Y: 1})
	}
	f.pelvis = a
	a = a.rotate(s.bow, r3.Scale(-1, a.left))
	a = a.rotate(s.lean, a.forward)
	twist := f.Normal(0, 8)
	if f.Bernoulli(0.15) {
		twist = f.Uniform(-45, 45)
	}
	f.torso = a.rotate(twist, a.up)
}

func (f *bodyModel) addTorso() {
	var hips r3.Vec
	f.neck = f.torso.at(hips, 0, f.Uniform(0.52, 0.58), 0)
	waist, ribs := lerp(hips, f.neck, 0.33), lerp(hips, f.neck, 0.72)
	f.joints[forest.Torso] = lerp(hips, f.neck, 0.42)
	bellyDepth, hipWidth, skirt := f.Uniform(-0.01, 0.04), f.Uniform(0.06, 0.085), f.Uniform(0, 0.12)
	for side := range 2 {
		out := outward(side) * f.breadth
		low, middle := f.pelvis.at(hips, out*hipWidth, 0, 0), f.torso.at(waist, out*0.052, 0, bellyDepth)
		high := f.torso.at(ribs, out*0.068, 0, 0.01)
		f.add(side, hip, f.pelvis.at(low, 0, -skirt, 0), lerp(low, middle, 0.4), 0.098*f.girth)
		f.add(side, belly, lerp(low, middle, 0.8), lerp(middle, high, 0.4), 0.1*f.girth)
		f.add(side, chest, lerp(middle, high, 0.7), high, 0.103*f.girth)
		f.add(side, chest, f.torso.at(f.neck, 0, -0.04, -0.01), f.shoulder(side), 0.06*f.girth)
	}
	f.add(0, belly, f.torso.at(hips, 0, 0, 0.01), f.torso.at(ribs, 0, -0.08, 0.015+bellyDepth/2), 0.105*f.girth)
}

func (f *bodyModel) shoulder(side int) r3.Vec {
	return f.torso.at(f.neck, outward(side)*0.175*f.breadth, -0.085, 0)
}

func (f *bodyModel) addHead() {
	center := f.torso.at(f.neck, f.Normal(0, 0.015), f.Uniform(0.13, 0.17), f.Uniform(0, 0.07))
	f.joints[forest.Head] = center
	f.bones = append(f.bones,
		bone{f.neck, center, f.Uniform(0.05, 0.068), head},
		bone{f.torso.at(center, 0, -0.035, 0.015), f.torso.at(center, 0, f.Uniform(0, 0.035), 0), f.Uniform(0.076, 0.098), head})
	if f.Bernoulli(0.2) { // long hair or a hood
		f.bones = append(f.bones, bone{f.torso.at(center, 0, 0, -0.03), f.torso.at(f.neck, 0, 0, -0.05), f.Uniform(0.085, 0.11), head})
	}
}

func (f *bodyModel) addLeg(side int, l leg) {
	out := outward(side)
	direction := func(forward float64) r3.Vec {
		sinF, cosF := math.Sincos(forward * math.Pi / 180)
		sinS, cosS := math.Sincos(l.spread * math.Pi / 180)
		return f.pelvis.at(r3.Vec{}, out*sinS, -cosF*cosS, sinF*cosS)
	}
	top := f.pelvis.at(r3.Vec{}, out*0.085*f.breadth, 0, 0)
	knee := r3.Add(top, r3.Scale(f.Uniform(0.39, 0.44), direction(l.raise)))
	ankle := r3.Add(knee, r3.Scale(f.Uniform(0.39, 0.43), direction(l.raise-l.bend)))
	toe := f.pelvis.at(r3.Add(ankle, r3.Scale(0.14, direction(l.raise-l.bend+f.Uniform(55, 85)))), out*f.Uniform(0, 0.05), 0, 0)
	trousers := f.girth*0.5 + f.Uniform(0.4, 0.8)
	f.add(side, thigh, top, lerp(top, knee, 0.55), 0.083*f.girth)
	f.add(side, thigh, lerp(top, knee, 0.55), knee, 0.066*trousers)
	f.add(side, shin, knee, lerp(knee, ankle, 0.6), 0.058*trousers)
	f.add(side, foot, lerp(knee, ankle, 0.6), ankle, 0.048*trousers)
	if f.Bernoulli(0.8) { // otherwise the foot is segmented as floor
		f.add(side, foot, ankle, toe, 0.042)
	}
	f.joints[forest.LeftFoot+forest.Joint(side)] = lerp(ankle, toe, 0.4)
}

// addArm bends an arm so that it reaches its target, and adds nothing if it would pass through the body.
func (f *bodyModel) addArm(side int, a arm) bool {
	out, top := outward(side), f.shoulder(side)
	frame := f.torso
	if a.hanging {
		frame = f.pelvis
	}
	upper, lower := f.Uniform(0.27, 0.31), f.Uniform(0.3, 0.35) // lower reaches the center of the hand
	offset := frame.at(r3.Vec{}, out*a.target.X+f.Normal(0, 0.012), a.target.Y+f.Normal(0, 0.012), a.target.Z+f.Normal(0, 0.012))
	span := min(max(r3.Norm(offset), 0.16), upper+lower-0.002)
	offset = r3.Unit(offset)
	palm := r3.Add(top, r3.Scale(span, offset))
	hint := frame.at(r3.Vec{}, out*a.elbow.X, a.elbow.Y, a.elbow.Z)
	aside := r3.Unit(r3.Sub(hint, r3.Scale(r3.Dot(hint, offset), offset)))
	along := (upper*upper - lower*lower + span*span) / (2 * span)
	bend := r3.Add(r3.Add(top, r3.Scale(along, offset)), r3.Scale(math.Sqrt(max(upper*upper-along*along, 0)), aside))
	if f.inside(palm) || f.inside(bend) || f.inside(lerp(bend, palm, 0.5)) {
		return false
	}
	cuff := lerp(bend, palm, 0.78)
	fingers := r3.Add(lerp(bend, palm, f.Uniform(1, 1.22)), r3.Vec{X: f.Normal(0, 0.015), Y: f.Normal(0, 0.015), Z: f.Normal(0, 0.015)})
	f.add(side, shoulder, top, lerp(top, bend, 0.55), 0.052*f.sleeve)
	f.add(side, elbow, lerp(top, bend, 0.6), bend, 0.046*f.sleeve)
	f.add(side, forearm, lerp(bend, palm, 0.1), lerp(bend, palm, 0.4), 0.043*f.sleeve)
	f.add(side, wrist, lerp(bend, palm, 0.45), cuff, 0.035*f.sleeve)
	f.add(side, hand, lerp(bend, palm, 0.9), fingers, f.Uniform(0.028, 0.048))
	f.joints[forest.LeftHand+forest.Joint(side)] = palm
	return true
}

// inside reports whether p is within the head, the torso or a leg.
func (f *bodyModel) inside(p r3.Vec) bool {
	for _, b := range f.bones {
		if r := b.region % regionsPerSide; (r < shoulder || r > hand) && b.distance(p) < 0.005 {
			return true
		}
	}
	return false
}

// distance is from the bone's surface, and negative inside.
func (b bone) distance(p r3.Vec) float64 {
	ab := r3.Sub(b.b, b.a)
	k := min(max(r3.Dot(r3.Sub(p, b.a), ab)/(r3.Norm2(ab)+1e-12), 0), 1)
	return math.Sqrt(r3.Norm2(r3.Sub(p, lerp(b.a, b.b, k)))) - b.radius
}
