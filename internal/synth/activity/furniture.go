package activity

import (
	"math"

	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// sitDown turns, most often toward the camera as furniture along the walls does, and sits down in seconds.
func (s *Script) sitDown(seconds float64) {
	if _, heading := s.Actor.Position(); s.Bernoulli(0.75) && math.Abs(math.Remainder(heading-synth.FacingCamera, 360)) > 60 {
		s.Actor.Turn(synth.FacingCamera + s.Symmetric(110))
	}
	s.move(synth.Move{Pose: s.sampleSitting().Lerp(s.sampleBending(), s.Uniform(0.2, 0.55)), Seconds: seconds / 2, Distance: -0.2, EaseIn: true})
	s.move(synth.Move{Pose: s.sampleSitting(), Posture: state.Sitting, Seconds: seconds / 2, Distance: -s.Uniform(0.1, 0.35), Linear: true})
}

// leaveSeat stands up, falls on rising, falls from the seat, or slides off it.
func (s *Script) leaveSeat(fallWeight float64) {
	rise := synth.Move{Pose: s.sampleSitting().Lerp(s.sampleBending(), 0.5), Seconds: s.Uniform(0.4, 1), Distance: 0.2}
	switch s.Choose(1, 0.25, fallWeight, 0.15) {
	case 0:
		s.move(rise)
		s.standUp(0.25)
	case 1:
		s.move(rise)
		s.fall(true)
	case 2:
		s.fall(true)
	case 3:
		s.slideOff()
	}
}

// sit sits down in seconds, stays, and returns the time at which the person was seated.
func (s *Script) sit(seconds float64) (seatedAt float64) {
	s.sitDown(seconds)
	seatedAt = s.Actor.EndTime()
	if s.Bernoulli(0.06) { // in a wheelchair
		s.move(synth.Move{Pose: s.sampleSitting(), Posture: state.Sitting, Seconds: s.Uniform(1.5, 4), Distance: s.Uniform(0.5, 1.5), Turn: s.Symmetric(60)})
	}
	s.dwell(s.Skewed(0.2, 13), state.Sitting, s.sampleSitting)
	if s.Bernoulli(0.15) { // sprawling in an armchair
		sprawled := s.sampleSitting()
		sprawled.Bend, sprawled.Lean = -s.Uniform(25, 55), s.Symmetric(25)
		s.move(synth.Move{Pose: sprawled, Posture: state.Sitting, Seconds: s.Uniform(0.4, 1.2), Distance: -0.1}).Wait(s.Uniform(1, 5))
	}
	if s.Bernoulli(0.2) { // reaching for something on the floor
		reaching := s.sampleSitting()
		reaching.Bend, reaching.Lean = s.Uniform(50, 90), s.Symmetric(15)
		reaching.Arms = s.sampleArms(reaching.Bend)
		s.move(synth.Move{Pose: reaching, Posture: state.Sitting, Seconds: s.Uniform(0.6, 1.3)}).Wait(s.Skewed(0, 4))
		s.move(synth.Move{Pose: s.sampleSitting(), Posture: state.Sitting, Seconds: s.Uniform(0.6, 1.3)}).Wait(s.Skewed(0, 3))
	}
	s.leaveSeat(0.5)
	return seatedAt
}

// goToBed sits down on a bed or sofa in seconds, lies down, and returns the time at which the person lay.
func (s *Script) goToBed(seconds float64) (lyingAt float64) {
	side, height := []synth.Direction{synth.Left, synth.Right, synth.Backward}[s.Choose(2, 2, 1)], s.Uniform(0.22, 0.58) // the body sinks into a mattress
	distance := -s.Uniform(0.1, 0.5)
	if s.Bernoulli(0.15) { // climbing onto it
		side, distance = synth.Forward, 0.5
		s.move(synth.Move{Pose: s.sampleKneeling(s.Uniform(50, 90)), Posture: state.Squatting, Seconds: 0.4 + seconds, Distance: 0.6, SupportHeight: height})
	} else {
		s.sitDown(seconds)
	}
	samplePose := func() synth.Pose { return s.sampleLying(side) }
	s.Actor.Wait(s.Skewed(0, 4))
	s.move(synth.Move{Pose: samplePose(), Posture: state.Lying, Seconds: s.Uniform(0.7, 2.5), Distance: distance, SupportHeight: height, Turn: s.Symmetric(25)})
	lyingAt = s.Actor.EndTime()
	s.dwell(s.Uniform(1, 7), state.Lying, samplePose)
	switch s.Choose(2.5, 2, 5.5) {
	case 0:
		s.rollOff(side, height)
		return lyingAt
	case 1:
		s.move(synth.Move{Pose: s.sampleFloorSitting(), Posture: state.Sitting, Seconds: s.Uniform(1, 2), SupportHeight: height}).Wait(s.Uniform(1, 4))
	}
	s.move(synth.Move{Pose: s.sampleSitting(), Posture: state.Sitting, Seconds: s.Uniform(1, 2.5), Distance: 0.3}).Wait(s.Skewed(0, 2))
	s.leaveSeat(0.05)
	return lyingAt
}

func (s *Script) rollOff(side synth.Direction, height float64) {
	s.move(synth.Move{Pose: s.sampleLying(side), Posture: state.Lying, Seconds: s.Uniform(0.5, 1.5), Distance: 0.4, SupportHeight: height}).Wait(s.Skewed(0, 1))
	s.setLabel(Ambiguous, Ambiguous)
	s.move(synth.Move{Pose: s.sampleLying(side), Posture: state.Lying, Seconds: s.Uniform(0.35, 1), Distance: 0.55, EaseIn: true, Turn: s.Symmetric(25)})
	s.stayDown(True, side)
}

// slideOff slides from a seat to the floor. It is a fall at any speed, since nobody leaves a seat that way on purpose.
func (s *Script) slideOff() {
	s.setLabel(Ambiguous, Ambiguous)
	s.move(synth.Move{Pose: s.sampleFloorSitting(), Posture: state.Sitting, Seconds: s.Uniform(0.6, 3.5), Distance: s.Uniform(0.35, 0.7), Turn: s.Symmetric(30), EaseIn: true})
	s.setLabel(True, True)
	if s.Bernoulli(0.6) {
		s.dwell(s.Uniform(2, 6), state.Sitting, s.sampleFloorSitting)
		s.getUp(synth.Backward)
		return
	}
	toward := synth.Direction(1 + s.IntN(3))
	s.move(synth.Move{Pose: s.sampleLying(toward), Posture: state.Lying, Seconds: s.Uniform(0.6, 2), Distance: 0.2})
	s.stayDown(True, toward)
}
