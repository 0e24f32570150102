// Package activity writes random scripts of what people do at home, falls and their look-alikes included, with labels.
package activity

import (
	"math"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// Script appends random activities to an actor.
type Script struct {
	rng.Source
	Actor *synth.Actor
	// SamplePosition returns a position on the floor that is in view.
	SamplePosition func() (x, z float64)
	// FieldOfView is that of the camera, in degrees.
	FieldOfView float64
	// DwellScale multiplies the time spent in each posture.
	DwellScale float64

	labels    []Label
	hasWalker bool
}

// Label holds from its start time until the next label.
type Label struct {
	start float64
	// OnFloor says that the person lies, sits or crawls on the floor, and Fell that a fall brought them there.
	OnFloor, Fell Truth
}

// Truth is a binary label that may be undefined.
type Truth int

// The values of Truth. Ambiguous covers transitions, and movements that no observer could classify.
const (
	False Truth = iota
	True
	Ambiguous
)

func (s *Script) setLabel(onFloor, fell Truth) {
	s.labels = append(s.labels, Label{s.Actor.EndTime(), onFloor, fell})
}

// LabelAt returns the label at time t.
func (s *Script) LabelAt(t float64) (current Label) {
	for _, label := range s.labels {
		if label.start <= t {
			current = label
		}
	}
	return current
}

// WritePerson scripts at least duration seconds after the returned start time, which is often in mid-activity.
func (s *Script) WritePerson(duration float64) (start float64) {
	x, z := s.SamplePosition()
	s.hasWalker = s.Bernoulli(0.06)
	s.Actor.ChangePose(s.sampleStanding(), state.Standing, 0).Facing(s.Uniform(0, 360)).At(x, z)
	switch s.Choose(2, 1, 3.5, 3, 0.7, 0.9, 0.3, 0.6) {
	case 0:
		s.Actor.Enter([]synth.Direction{synth.Left, synth.Right}[s.IntN(2)], s.Uniform(0.8, z+1))
		s.walk()
	case 1: // from beside the camera
		s.Actor.At(s.Symmetric(1), 0.6)
		s.walk()
	case 2:
		s.move(synth.Move{Pose: s.sampleStanding(), Posture: state.Standing, Seconds: s.Skewed(0, 2), Turn: s.Symmetric(30)})
	case 3:
		start = s.sit(0)
	case 4:
		start = s.goToBed(0)
	case 5:
		start = s.lieDown()
	case 6:
		start = s.squat()
	case 7:
		s.move(synth.Move{Pose: s.sampleFloorSitting(), Posture: state.Sitting})
		s.sitOrCrawl(state.Sitting, False)
		s.getUp(synth.Backward)
	}
	activities := [...]func(){
		s.walk, s.stand, s.bend, s.leaveView, s.stumble, s.useStairs,
		func() { s.squat() }, func() { s.sit(s.Uniform(0.5, 1.9)) }, func() { s.goToBed(s.Uniform(0.7, 1.8)) }, func() { s.lieDown() },
		func() { s.fall(false) }, s.collapse, s.fallOntoHandsAndKnees,
	}
	for s.Actor.EndTime() < start+duration {
		activities[s.Choose(6, 1, 1.8, 0.6, 0.4, 0.3, 1.6, 3, 1.5, 1.9, 4.2, 0.6, 0.6)]() // each starts and ends standing
	}
	return start
}

// WritePet scripts duration seconds of an animal, which also jumps off furniture.
func (s *Script) WritePet(duration float64) {
	for s.Actor.At(s.SamplePosition()); s.Actor.EndTime() < duration; {
		s.Actor.SetSpeed(s.Uniform(0.3, 2)).WalkTo(s.SamplePosition()).Wait(s.Skewed(0, 4))
		if s.Bernoulli(0.3) {
			s.Actor.MoveToHeight(s.Uniform(0.4, 0.8), 0.4).Wait(s.Skewed(0, 3)).MoveToHeight(0, 0.4).Wait(s.Skewed(0, 4))
		}
	}
}

// move appends m with a random amount of idle motion.
func (s *Script) move(m synth.Move) *synth.Actor {
	m.IdleMotion = max(s.Uniform(-0.25, 1), 0)
	if m.Posture == state.Lying {
		m.IdleMotion = max(s.Skewed(-0.05, 0.7), 0)
	}
	return s.Actor.Move(m)
}

// dwell holds a posture for seconds, with occasional changes to another pose from samplePose.
func (s *Script) dwell(seconds float64, posture state.Posture, samplePose func() synth.Pose) {
	end := s.Actor.EndTime() + seconds*s.DwellScale
	for s.Actor.Wait(min(s.Uniform(0, 6), seconds)); s.Actor.EndTime() < end; s.Actor.Wait(s.Uniform(0, 3)) {
		at, _ := s.Actor.Position()
		s.move(synth.Move{Pose: samplePose(), Posture: posture, Seconds: s.Uniform(0.6, 2), SupportHeight: at.Y, Turn: s.Symmetric(15)})
	}
}

func (s *Script) stand() { s.dwell(s.Skewed(0.5, 6), state.Standing, s.sampleStanding) }

func (s *Script) standUp(distance float64) {
	s.move(synth.Move{Pose: s.sampleStanding(), Posture: state.Standing, Seconds: s.Uniform(0.6, 1.5), Distance: distance, Turn: s.Symmetric(20)})
	s.setLabel(False, False)
}

func (s *Script) walk() {
	x, z := s.SamplePosition()
	at, _ := s.Actor.Position()
	fraction := min(1, s.Uniform(1.5, 5)/math.Hypot(x-at.X, z-at.Z))
	s.move(synth.Move{Pose: s.sampleStanding(), Posture: state.Standing, Seconds: 0.2}).SetSpeed(s.Uniform(0.5, 1.5))
	if s.hasWalker {
		s.Actor.UseWalker().SetSpeed(s.Uniform(0.3, 0.6))
		fraction /= 3
	}
	s.Actor.WalkTo(at.X+fraction*(x-at.X), at.Z+fraction*(z-at.Z))
}

// leaveView walks out of the image and back. Below the camera, the head descends in the image as fast as in a fall.
func (s *Script) leaveView() {
	at, _ := s.Actor.Position()
	if s.Bernoulli(0.5) {
		s.Actor.WalkTo(s.Symmetric(1.2), 0.2)
	} else {
		s.Actor.WalkTo(s.Sign()*(at.Z*math.Tan(s.FieldOfView*math.Pi/360)+s.Uniform(0, 0.8)), at.Z)
	}
	s.Actor.Wait(s.Skewed(0, 4)).WalkTo(s.SamplePosition())
}

// useStairs climbs a few steps and comes back down.
func (s *Script) useStairs() {
	height := s.Uniform(0.5, 1.4)
	for _, supportHeight := range [...]float64{height, 0} {
		s.move(synth.Move{Pose: s.sampleStanding(), Posture: state.Standing, Seconds: height * s.Uniform(1, 2.5), Distance: 1.2 * height, SupportHeight: supportHeight, Linear: true})
		s.move(synth.Move{Pose: s.sampleStanding(), Posture: state.Standing, Seconds: 0.7, SupportHeight: supportHeight, Turn: 180})
	}
}

// stumble lurches as at the start of a fall, and recovers.
func (s *Script) stumble() {
	pose := s.sampleBending().Lerp(s.sampleSquatting(), s.Skewed(0, 1))
	s.Actor.Move(synth.Move{Pose: pose, Seconds: s.Uniform(0.35, 0.7), Distance: s.Uniform(0.1, 0.7), Bearing: s.Symmetric(60), EaseIn: true}).Wait(s.Skewed(0, 1))
	s.standUp(0.1)
}

func (s *Script) bend() {
	s.move(synth.Move{Pose: s.sampleBending(), Posture: state.Standing, Seconds: s.Uniform(0.6, 1.5), Turn: s.Symmetric(40)})
	s.dwell(s.Skewed(0, 4), state.Standing, s.sampleBending)
	if s.Bernoulli(0.08) {
		s.fall(true)
	} else {
		s.standUp(0.05)
	}
}

// squat returns the time at which the person is down.
func (s *Script) squat() (downAt float64) {
	samplePose := s.sampleSquatting
	if s.Bernoulli(0.08) {
		samplePose = func() synth.Pose { return s.sampleKneeling(s.Uniform(0, 55)) }
	}
	s.move(synth.Move{Pose: samplePose(), Posture: state.Squatting, Seconds: s.Uniform(0.6, 1.6), Distance: s.Uniform(-0.2, 0.1), Turn: s.Symmetric(25)})
	downAt = s.Actor.EndTime()
	s.dwell(s.Skewed(0.2, 6), state.Squatting, samplePose)
	if s.Bernoulli(0.1) { // losing balance
		toward := synth.Direction(1 + s.IntN(3))
		s.setLabel(Ambiguous, Ambiguous)
		s.land(synth.Move{Seconds: s.Uniform(0.5, 0.9), Bearing: toward.Bearing(), Distance: 0.35, EaseIn: true}, toward, True)
	} else {
		s.standUp(0.05)
	}
	return downAt
}
