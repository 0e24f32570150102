package activity

import (
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// A fall from standing takes 0.6 to 1.7 s, a collapse 1.6 to 4.5 s, and lying down on purpose 2 s or more, in stages.

// sampleIntermediate returns a pose between upright and lying in a direction.
func (s *Script) sampleIntermediate(toward synth.Direction) (synth.Pose, state.Posture) {
	if toward == synth.Backward || toward != synth.Forward && s.Bernoulli(0.5) {
		return s.sampleFloorSitting(), state.Sitting
	}
	return s.sampleKneeling(s.Uniform(45, 95)), state.Squatting
}

// lieDown goes down on purpose, and returns a time at which the person is on the floor.
func (s *Script) lieDown() (onFloorAt float64) {
	toward, continuous := synth.Direction(s.Choose(4, 1, 1.5, 1)), s.Bernoulli(0.6)
	pause := func(maxSeconds float64) {
		if !continuous {
			s.Actor.Wait(s.Skewed(0, maxSeconds))
		}
	}
	s.move(synth.Move{Pose: s.sampleSquatting().Lerp(s.sampleBending(), s.Skewed(0, 1)), Posture: state.Squatting, Seconds: s.Uniform(0.7, 1.6), Turn: s.Symmetric(30), Linear: continuous})
	pause(1.2)
	s.setLabel(Ambiguous, False)
	pose, posture := s.sampleIntermediate(toward)
	s.move(synth.Move{Pose: pose, Posture: posture, Seconds: s.Uniform(0.5, 1.3), Bearing: toward.Bearing(), Distance: 0.25, Linear: continuous})
	pause(2)
	if s.Bernoulli(0.3) {
		onFloorAt = s.Actor.EndTime()
		s.sitOrCrawl(posture, False)
		if s.Bernoulli(0.6) {
			s.getUp(toward)
			return onFloorAt
		}
	}
	s.move(synth.Move{Pose: s.sampleLying(toward), Posture: state.Lying, Seconds: s.Uniform(0.8, 2), Bearing: toward.Bearing(), Distance: s.Uniform(0, 0.4), Turn: s.Symmetric(30)})
	onFloorAt = s.Actor.EndTime()
	s.stayDown(False, toward)
	return onFloorAt
}

func (s *Script) sitOrCrawl(posture state.Posture, fell Truth) {
	s.setLabel(True, fell)
	if posture == state.Sitting {
		s.dwell(s.Uniform(2, 7), posture, s.sampleFloorSitting)
		return
	}
	for range 1 + s.IntN(3) {
		s.move(synth.Move{Pose: s.sampleKneeling(s.Uniform(70, 110)), Posture: posture, Seconds: s.Uniform(0.8, 2), Distance: s.Skewed(0, 0.6), Turn: s.Symmetric(40)})
	}
}

// fall topples rigidly, or buckles and then tips over. isLow says that the person is seated or bent.
func (s *Script) fall(isLow bool) {
	toward := synth.Direction(s.Choose(4, 1.3, 2.2, 1.3))
	if isLow && toward == synth.Backward {
		toward = synth.Forward
	}
	if !isLow && s.Bernoulli(0.15) { // toward the camera, and often out of the image
		s.Actor.Turn(synth.FacingCamera - toward.Bearing())
	}
	bearing, distance := toward.Bearing()+s.Symmetric(30), s.Uniform(0.25, 1.2)
	if !isLow && s.Bernoulli(0.35) { // staggering first
		s.move(synth.Move{Pose: s.sampleStanding().Lerp(s.sampleBending(), s.Skewed(0, 1)), Posture: state.Standing, Seconds: s.Uniform(0.3, 1), Bearing: bearing, Distance: s.Uniform(0, 0.5), Linear: true})
	}
	s.setLabel(Ambiguous, Ambiguous)
	landing := synth.Move{Seconds: s.Uniform(0.6, 1.3), Bearing: bearing, Distance: distance, Turn: s.Symmetric(45), SupportHeight: s.Skewed(0, 0.15), EaseIn: true}
	if s.Bernoulli(0.7) {
		pose, _ := s.sampleIntermediate(toward)
		s.move(synth.Move{Pose: pose.Lerp(s.sampleSquatting(), s.Skewed(0, 1)), Seconds: s.Uniform(0.45, 1), Bearing: bearing, Distance: distance / 2, EaseIn: true})
		landing.Seconds, landing.Distance, landing.EaseIn, landing.Linear = s.Uniform(0.25, 0.7), distance/2, false, true
		if isLow { // nobody leaves a chair for the floor on purpose
			landing.Seconds += s.Skewed(0, 1)
		}
	}
	s.land(landing, toward, True)
}

// collapse sinks without a pause and without using the hands. The slowest ones cannot be told from lying down.
func (s *Script) collapse() {
	const maxFallSeconds = 2.4
	toward, seconds, fell := synth.Direction(s.IntN(4)), s.Skewed(1.6, 4.5), True
	if seconds > maxFallSeconds {
		fell = Ambiguous
	}
	s.setLabel(Ambiguous, Ambiguous)
	pose := s.sampleSquatting().Lerp(s.sampleLying(toward), s.Uniform(0.15, 0.45))
	s.move(synth.Move{Pose: pose, Seconds: 0.7 * seconds, Bearing: toward.Bearing(), Distance: s.Uniform(0, 0.3), EaseIn: true})
	s.land(synth.Move{Seconds: 0.3 * seconds, Bearing: toward.Bearing(), Distance: s.Uniform(0.1, 0.4), Turn: s.Symmetric(40), Linear: true}, toward, fell)
}

func (s *Script) fallOntoHandsAndKnees() {
	s.setLabel(Ambiguous, Ambiguous)
	s.Actor.Move(synth.Move{Pose: s.sampleKneeling(s.Uniform(60, 100)), Posture: state.Squatting, Seconds: s.Uniform(0.45, 0.9), Bearing: s.Symmetric(50), Distance: s.Uniform(0.1, 0.7), Turn: s.Symmetric(50), EaseIn: true})
	s.setLabel(True, True)
	s.Actor.Wait(s.Uniform(0, 4))
	if s.Bernoulli(0.5) {
		s.sitOrCrawl(state.Squatting, True)
		s.getUp(synth.Forward)
		return
	}
	s.move(synth.Move{Pose: s.sampleLying(synth.Forward), Posture: state.Lying, Seconds: s.Uniform(0.5, 1.5), Distance: 0.3})
	s.stayDown(True, synth.Forward)
}

// land completes landing with a final pose, stays down and gets up.
func (s *Script) land(landing synth.Move, toward synth.Direction, fell Truth) {
	landing.Pose, landing.Posture = s.sampleLying(toward), state.Lying
	settling := synth.Move{Pose: landing.Pose.Lerp(s.sampleLying(toward), s.Float64()), Posture: state.Lying, Seconds: s.Uniform(0.4, 1.2), Turn: s.Symmetric(15), SupportHeight: landing.SupportHeight}
	liesFlat := true
	switch {
	case toward == synth.Forward && s.Bernoulli(0.1):
		landing.Pose, liesFlat = s.sampleFolded(), false
	case toward == synth.Backward && s.Bernoulli(0.2):
		landing.Pose, landing.Posture, liesFlat = s.sampleFloorSitting(), state.Sitting, false
	case toward != synth.Forward && s.Bernoulli(0.5): // the legs swing up
		landing.Pose.Legs = s.jitterLimbs(newLimbPair(s.Uniform(50, 120), s.Uniform(0, 80), 0.2), 0.3)
	}
	s.Actor.Move(landing)
	s.setLabel(True, fell)
	if liesFlat {
		s.move(settling)
		s.stayDown(fell, toward)
	} else {
		s.Actor.Wait(s.Uniform(2, 6))
		s.getUp(toward)
	}
}

func (s *Script) stayDown(fell Truth, toward synth.Direction) {
	s.setLabel(True, fell)
	s.dwell(s.Uniform(1.5, 6), state.Lying, func() synth.Pose { return s.sampleLying(toward) })
	s.getUp(toward)
}

func (s *Script) getUp(toward synth.Direction) {
	pose, posture := s.sampleIntermediate(toward)
	fell := s.LabelAt(s.Actor.EndTime()).Fell
	if fell == True {
		fell = Ambiguous
	}
	s.setLabel(True, fell)
	s.move(synth.Move{Pose: pose, Posture: posture, Seconds: s.Uniform(0.8, 2)}).Wait(s.Skewed(0, 2))
	s.setLabel(Ambiguous, fell)
	s.move(synth.Move{Pose: s.sampleSquatting(), Posture: state.Squatting, Seconds: s.Uniform(0.6, 1.3)})
	s.standUp(0)
}
