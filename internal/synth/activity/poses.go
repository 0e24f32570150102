package activity

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// newBone returns a direction that is rotated forward from straight down, in degrees, with a lateral component outward.
func newBone(forward, outward float64) geom.Vec3 {
	sin, cos := math.Sincos(forward * math.Pi / 180)
	return geom.Vec3{X: outward, Y: -cos, Z: sin}
}

func newLimb(upper, lower, outward float64) synth.Limb {
	return synth.Limb{Upper: newBone(upper, outward), Lower: newBone(lower, outward/3)}
}

func newLimbPair(upper, lower, outward float64) [2]synth.Limb {
	return [2]synth.Limb{newLimb(upper, lower, outward), newLimb(upper, lower, outward)}
}

// jitterLimbs adds uniform noise of the given amplitude to the direction of each bone.
func (s *Script) jitterLimbs(limbs [2]synth.Limb, amplitude float64) [2]synth.Limb {
	jitter := func(v geom.Vec3, limit float64) geom.Vec3 {
		return v.Add(geom.Vec3{X: s.Symmetric(limit), Y: s.Symmetric(limit), Z: s.Symmetric(limit)})
	}
	for i, limb := range limbs {
		limbs[i] = synth.Limb{Upper: jitter(limb.Upper, amplitude), Lower: jitter(limb.Lower, 1.3*amplitude)}
	}
	return limbs
}

// sampleArms returns arms that hang from a trunk that is bent by bend degrees, hold something, or reach.
func (s *Script) sampleArms(bend float64) [2]synth.Limb {
	arms := s.jitterLimbs(newLimbPair(bend, bend+15, 0.12), 0.15)
	switch s.Choose(5, 3, 2) {
	case 1:
		arms = s.jitterLimbs(newLimbPair(s.Uniform(0, 50), s.Uniform(50, 160), s.Uniform(-0.2, 0.3)), 0.3)
	case 2:
		arms[s.IntN(2)] = newLimb(s.Uniform(20, 170), s.Uniform(40, 180), s.Uniform(0, 1.5))
	}
	return arms
}

func (s *Script) sampleStanding() synth.Pose {
	bend := s.Skewed(-3, 35)
	return synth.Pose{Bend: bend / 1.5, Curl: s.Skewed(0, 45), Lean: s.Symmetric(3), Arms: s.sampleArms(bend), Legs: s.jitterLimbs(newLimbPair(s.Skewed(0, 15), -s.Skewed(0, 12), s.Skewed(0, 0.2)), 0.08)}
}

func (s *Script) sampleBending() synth.Pose {
	bend := s.Uniform(35, 105)
	return synth.Pose{Bend: bend - 15, Curl: s.Uniform(10, 50), Lean: s.Symmetric(6), Arms: s.sampleArms(bend), Legs: s.jitterLimbs(newLimbPair(s.Uniform(8, 45), -s.Uniform(0, 20), s.Skewed(0, 0.3)), 0.12)}
}

func (s *Script) sampleSitting() synth.Pose {
	p := synth.Pose{Bend: s.Uniform(-30, 15), Curl: s.Uniform(0, 55), Lean: s.Symmetric(5), Legs: s.jitterLimbs(newLimbPair(s.Uniform(76, 110), s.Uniform(-25, 35), s.Uniform(0, 0.4)), 0.15)}
	if s.Bernoulli(0.3) {
		p.Bend = s.Uniform(10, 45)
	}
	if s.Bernoulli(0.15) { // sunk into a sofa
		p.Bend, p.Legs = -s.Uniform(20, 45), s.jitterLimbs(newLimbPair(s.Uniform(70, 95), s.Uniform(10, 60), s.Uniform(0, 0.3)), 0.15)
	}
	if s.Bernoulli(0.15) { // on the edge of the seat, with the feet under it
		p.Legs = s.jitterLimbs(newLimbPair(s.Uniform(58, 85), -s.Uniform(15, 50), s.Uniform(0, 0.3)), 0.12)
	}
	if s.Bernoulli(0.15) { // one leg over the other
		p.Legs[s.IntN(2)] = newLimb(110, 35, -0.3)
	}
	p.Arms = s.jitterLimbs(newLimbPair(p.Bend+s.Uniform(0, 30), p.Bend+s.Uniform(50, 130), 0.1), 0.25)
	if s.Bernoulli(0.3) {
		p.Arms = s.sampleArms(p.Bend)
	}
	return p
}

func (s *Script) sampleSquatting() synth.Pose {
	bend := s.Uniform(15, 70)
	p := synth.Pose{Bend: bend - 12, Curl: s.Uniform(10, 65), Lean: s.Symmetric(5), Arms: s.sampleArms(bend), Legs: s.jitterLimbs(newLimbPair(s.Uniform(80, 118), -s.Uniform(35, 65), s.Uniform(0.1, 0.5)), 0.1)}
	if s.Bernoulli(0.25) { // on one knee
		p.Legs[s.IntN(2)] = newLimb(s.Uniform(35, 65), -95, 0.1)
	}
	return p
}

// sampleKneeling bends the trunk by bend degrees: 85 is on the hands and knees.
func (s *Script) sampleKneeling(bend float64) synth.Pose {
	return synth.Pose{Bend: bend, Lean: s.Symmetric(8), Arms: s.jitterLimbs(newLimbPair(bend+25, bend+55, 0.2), 0.2), Legs: s.jitterLimbs(newLimbPair(s.Uniform(10, 65), -92, 0.15), 0.08)}
}

func (s *Script) sampleFloorSitting() synth.Pose {
	thigh := s.Uniform(90, 135)
	return synth.Pose{Bend: s.Uniform(-45, 10), Curl: s.Uniform(10, 55), Lean: s.Symmetric(12), Arms: s.jitterLimbs(newLimbPair(-10, 40, 0.4), 0.25), Legs: s.jitterLimbs(newLimbPair(thigh, 180-thigh, s.Uniform(0.1, 0.5)), 0.1)}
}

// sampleFolded is folded on the knees with the head down.
func (s *Script) sampleFolded() synth.Pose {
	return synth.Pose{Bend: s.Uniform(75, 100), Curl: s.Uniform(10, 50), Lean: s.Symmetric(15), Arms: s.jitterLimbs(newLimbPair(120, 190, 0.5), 0.3), Legs: s.jitterLimbs(newLimbPair(s.Uniform(45, 72), -92, 0.2), 0.08)}
}

// sampleLying has the head in a direction from where the person faced, on the back, the front or a side.
func (s *Script) sampleLying(toward synth.Direction) synth.Pose {
	flat := synth.LyingPose(toward)
	for range 40 {
		p := synth.Pose{Pitch: flat.Pitch * s.Uniform(0.92, 1.03), Lean: flat.Lean * s.Uniform(0.92, 1.03), Bend: s.Skewed(-8, 60), Curl: s.Skewed(-10, 70)}
		p.Roll = [...]float64{0, -90, 90}[s.Choose(3, 1, 1)] + s.Symmetric(25)
		hip, knee := s.Skewed(0, 110), s.Skewed(0, 130)
		if s.Bernoulli(0.3) { // knees drawn up
			hip = s.Uniform(30, 80)
			knee = hip + s.Uniform(15, 60)
		}
		p.Legs = s.jitterLimbs(newLimbPair(hip, hip-knee, s.Skewed(0, 0.3)), 0.05+s.Skewed(0, 0.7)*s.Float64())
		switch s.Choose(3.5, 4, 2.5) {
		case 0: // along the body
			p.Arms = s.jitterLimbs(newLimbPair(0, s.Skewed(0, 90), 0.15), 0.2)
		case 1: // tucked under the chest or the head
			p.Arms = s.jitterLimbs(newLimbPair(s.Uniform(0, 60), s.Uniform(120, 190), s.Skewed(0, 0.8)), 0.2)
		case 2: // flung out
			p.Arms = s.jitterLimbs(newLimbPair(s.Uniform(-10, 180), s.Uniform(0, 190), s.Uniform(0, 1.5)), 0.4)
		}
		if isTrunkOnGround(p) {
			return p
		}
	}
	return flat
}

// isTrunkOnGround reports whether the trunk is on the ground, and not propped up by a limb.
func isTrunkOnGround(p synth.Pose) bool {
	var b synth.Body
	synth.New().AddPerson(synth.PresetAppearance(0)).At(0, 0).ChangePose(p, state.Lying, 0).Body(&b, 0)
	return b.Joints[state.Torso].Y < 0.34 && b.Joints[state.Head].Y < 0.55
}
