package synth

import "github.com/stance/stance/internal/pipeline/state"

// Fall drops to the floor. Person.Fallen is true from the landing until GetUp ends.
func (a *Actor) Fall(toward Direction) *Actor { return a.FallIn(toward, 0.9) }

// FallIn is Fall in a given time.
func (a *Actor) FallIn(toward Direction, seconds float64) *Actor {
	a.Move(Move{Pose: LyingPose(toward), Posture: state.Lying, Seconds: seconds, Bearing: toward.Bearing(), Distance: hipOffset, EaseIn: true})
	a.last.fallen = true
	return a
}

// RollOff falls from a bed or sofa to the floor in front of it.
func (a *Actor) RollOff() *Actor {
	a.Move(Move{Pose: a.last.pose, Posture: state.Lying, Seconds: 0.8, Distance: 0.6, SupportHeight: a.last.at.Y})
	a.Move(Move{Pose: a.last.pose, Posture: state.Lying, Seconds: 0.35, Distance: 0.3, EaseIn: true})
	a.last.fallen = true
	return a
}

// Collapse sinks to the floor over seconds without a pause: the knees buckle, and then the trunk tips over.
func (a *Actor) Collapse(toward Direction, seconds float64) *Actor {
	a.Move(Move{Pose: SquattingPose(), Seconds: 0.6 * seconds, EaseIn: true})
	a.Move(Move{Pose: LyingPose(toward), Posture: state.Lying, Seconds: 0.4 * seconds, Bearing: toward.Bearing(), Distance: hipOffset / 2, Linear: true})
	a.last.fallen = true
	return a
}

// SlideOff slides from a chair or the edge of a bed, and ends sitting on the floor in front of it.
func (a *Actor) SlideOff(seconds float64) *Actor {
	a.Move(Move{Pose: FloorSittingPose(), Posture: state.Sitting, Seconds: seconds, Distance: 0.55, EaseIn: true})
	a.last.fallen = true
	return a
}

// FallOntoHandsAndKnees trips forward.
func (a *Actor) FallOntoHandsAndKnees() *Actor {
	a.Move(Move{Pose: KneelingPose(), Posture: state.Squatting, Seconds: 0.6, Distance: 0.4, EaseIn: true})
	a.last.fallen = true
	return a
}

// UseWalker gives the actor a walking frame, which they push until a Move to a posture other than standing.
func (a *Actor) UseWalker() *Actor {
	a.appendStep(0, func(s *actorState) {
		s.walker, s.pose = walkerState{present: true, held: true}, WalkerPose()
	})
	return a
}
