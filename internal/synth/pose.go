package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// Pose is a body's joint configuration. Directions need not be unit vectors.
type Pose struct {
	// Pitch tilts the whole body forwards, Roll then turns it about its long axis, Lean tilts it to
	// its right, and Bend tilts the trunk alone forwards. All are degrees.
	Pitch, Roll, Lean, Bend float64
	// Curl rounds the back, by so many degrees more at the head than at the hips.
	Curl float64
	// Arms hang from the trunk and Legs from the hips. The left comes first.
	Arms, Legs [2]Limb
}

// Limb is the directions of a limb's two bones: X is outwards, Y toward the head and Z forwards.
type Limb struct{ Upper, Lower geom.Vec3 }

func newLimbPair(upper, lower geom.Vec3) [2]Limb { return [2]Limb{{upper, lower}, {upper, lower}} }

func (l Limb) lerp(m Limb, alpha float64) Limb {
	return Limb{lerpVec(normalize(l.Upper), normalize(m.Upper), alpha), lerpVec(normalize(l.Lower), normalize(m.Lower), alpha)}
}

// Lerp interpolates from p at alpha 0 to q at alpha 1.
func (p Pose) Lerp(q Pose, alpha float64) Pose {
	p.Pitch, p.Roll, p.Lean, p.Bend = lerp(p.Pitch, q.Pitch, alpha), lerp(p.Roll, q.Roll, alpha), lerp(p.Lean, q.Lean, alpha), lerp(p.Bend, q.Bend, alpha)
	p.Curl = lerp(p.Curl, q.Curl, alpha)
	for side := range 2 {
		p.Arms[side], p.Legs[side] = p.Arms[side].lerp(q.Arms[side], alpha), p.Legs[side].lerp(q.Legs[side], alpha)
	}
	return p
}

// StandingPose is relaxed and upright.
func StandingPose() Pose {
	return Pose{Arms: newLimbPair(vec(0.16, -1, 0), vec(0.08, -1, 0.2)), Legs: newLimbPair(vec(0.04, -1, 0), vec(0.01, -1, -0.03))}
}

// WalkerPose stoops over a walking frame, with the hands on its handles.
func WalkerPose() Pose {
	p := StandingPose()
	p.Bend, p.Curl, p.Arms = 12, 25, newLimbPair(vec(0.2, -1, 0.35), vec(0.1, -1, 1))
	return p
}

// SittingPose is on a chair, with the hands on the thighs.
func SittingPose() Pose {
	return Pose{Bend: 4, Arms: newLimbPair(vec(0.15, -1, 0.2), vec(-0.15, -0.45, 1)), Legs: newLimbPair(vec(0.15, -0.03, 1), vec(0, -1, 0.05))}
}

// SquattingPose is a deep squat.
func SquattingPose() Pose {
	return Pose{Bend: 25, Curl: 25, Arms: newLimbPair(vec(0.2, -0.7, 1), vec(-0.3, 0.2, 1)), Legs: newLimbPair(vec(0.35, 0.2, 1), vec(-0.15, -1, -0.8))}
}

// FloorSittingPose is sitting on the floor, propped on the hands.
func FloorSittingPose() Pose {
	return Pose{Bend: -25, Curl: 30, Arms: newLimbPair(vec(0.4, -1, -0.5), vec(0.1, -1, -0.3)), Legs: newLimbPair(vec(0.2, 0.35, 1), vec(0, -0.45, 1))}
}

// KneelingPose is on the hands and knees.
func KneelingPose() Pose {
	return Pose{Bend: 85, Arms: newLimbPair(vec(0.2, 0.3, 1), vec(0, 1, 0.3)), Legs: newLimbPair(vec(0.1, -1, 0.7), vec(0, 0, -1))}
}

// BendingPose reaches for the floor with nearly straight legs.
func BendingPose() Pose {
	return Pose{Bend: 88, Arms: newLimbPair(vec(0.1, -0.1, 1), vec(0, 0, 1)), Legs: newLimbPair(vec(0.06, -1, 0.35), vec(0, -1, 0))}
}

// LyingPose lies with the head in the given direction from where the person faced.
func LyingPose(toward Direction) Pose {
	p := Pose{Arms: newLimbPair(vec(0.45, -1, 0), vec(0.2, -1, 0)), Legs: newLimbPair(vec(0.1, -1, 0), vec(0.04, -1, 0))}
	switch toward {
	case Forward:
		p.Pitch, p.Arms = 90, newLimbPair(vec(1, 0.1, 0.1), vec(0.1, 1, 0.05))
	case Backward:
		p.Pitch = -90
	case Left, Right:
		p.Lean, p.Bend = 90, 12
		p.Arms, p.Legs = newLimbPair(vec(0, -0.6, 1), vec(-0.2, 0.4, 1)), newLimbPair(vec(0, -1, 0.5), vec(0, -1, -0.5))
		if toward == Left {
			p.Lean = -90
		}
	}
	return p
}

// WithGait returns the pose in mid-walk; swing runs from -1, left foot ahead, to 1, and lift is its rate of change.
func (p Pose) WithGait(swing, lift float64) Pose {
	for side, sign := range [2]float64{-1, 1} {
		leg, arm := &p.Legs[side], &p.Arms[side]
		bent := max(sign*lift, 0)
		leg.Upper = rotateX(leg.Upper, -22*sign*swing-14*bent)
		leg.Lower = rotateX(leg.Lower, -22*sign*swing+32*bent)
		arm.Upper, arm.Lower = rotateX(arm.Upper, 16*sign*swing), rotateX(arm.Lower, 24*sign*swing)
	}
	return p
}

// withIdleMotion returns the pose at time t with each joint oscillating at its own frequency.
func (p Pose) withIdleMotion(amount, t float64) Pose {
	rate := 0.7 // radians a second
	oscillate := func(amplitude float64) float64 {
		rate += 0.19
		return amount * amplitude * math.Sin(rate*t)
	}
	p.Bend, p.Roll = p.Bend+oscillate(9), p.Roll+oscillate(7)
	for side := range 2 {
		arm, leg := &p.Arms[side], &p.Legs[side]
		arm.Upper, arm.Lower = rotateX(arm.Upper, oscillate(22)), rotateZ(rotateX(arm.Lower, oscillate(40)), oscillate(25))
		leg.Lower = rotateX(leg.Lower, oscillate(5))
	}
	return p
}
