package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// Direction is a side of the image for Enter and Leave, and the person's own for Fall and LieDown.
type Direction int

// The directions.
const (
	Forward Direction = iota
	Right
	Backward
	Left
)

// Headings for Turn, in degrees.
const (
	FacingAway   = 0
	FacingRight  = 90
	FacingCamera = 180
	FacingLeft   = 270
)

// ChangePose interpolates to pose over seconds. posture is its ground truth.
func (a *Actor) ChangePose(pose Pose, posture state.Posture, seconds float64) *Actor {
	a.appendStep(seconds, func(s *actorState) { s.pose, s.posture = pose, posture })
	return a
}

// At positions the actor at x, z immediately.
func (a *Actor) At(x, z float64) *Actor {
	a.appendStep(0, func(s *actorState) { s.present, s.at = true, geom.Vec3{X: x, Z: z} })
	return a
}

// MoveToHeight moves the actor vertically to height above the floor, over seconds.
func (a *Actor) MoveToHeight(height, seconds float64) *Actor {
	a.appendStep(seconds, func(s *actorState) { s.at.Y = height })
	return a
}

// Hide removes the actor from the scene immediately.
func (a *Actor) Hide() *Actor {
	a.appendStep(0, func(s *actorState) { s.present = false })
	return a
}

// Enter puts the actor just outside the Left or Right of the image, ready to walk in.
func (a *Actor) Enter(side Direction, z float64) *Actor { return a.At(a.offscreenX(side, z), z) }

// Leave walks out by the Left or Right of the image.
func (a *Actor) Leave(side Direction) *Actor {
	return a.WalkTo(a.offscreenX(side, a.last.at.Z), a.last.at.Z).Hide()
}

func (a *Actor) offscreenX(side Direction, z float64) float64 {
	const clearance = 0.6
	l := a.scene.Camera.newProjector(2, 2)
	_, _, distance := l.project(geom.Vec3{Z: z})
	x := distance/l.focal + clearance
	if side == Left {
		return -x
	}
	return x
}

// Wait does nothing for some seconds. Before At or Enter, the actor is absent meanwhile.
func (a *Actor) Wait(seconds float64) *Actor {
	a.appendStep(seconds, func(*actorState) {})
	return a
}

// WaitUntil waits until time t.
func (a *Actor) WaitUntil(t float64) *Actor { return a.Wait(max(t-a.EndTime(), 0)) }

// SetSpeed sets the speed of later walks, in meters a second. It is 1.1 at first.
func (a *Actor) SetSpeed(speed float64) *Actor {
	a.speed = speed
	return a
}

// Turn rotates to heading by the smaller angle.
func (a *Actor) Turn(heading float64) *Actor {
	const degreesPerSecond = 360
	angle := math.Remainder(heading-a.last.heading, 360)
	a.appendStep(math.Abs(angle)/degreesPerSecond, func(s *actorState) { s.heading += angle })
	return a
}

// Facing sets the heading immediately.
func (a *Actor) Facing(heading float64) *Actor {
	a.appendStep(0, func(s *actorState) { s.heading = heading })
	return a
}

// WalkTo turns toward x, z and walks there. An object slides.
func (a *Actor) WalkTo(x, z float64) *Actor {
	const stride = 1.25 // meters per gait cycle
	displacement := geom.Vec3{X: x, Z: z}.Sub(a.last.at)
	a.Turn(math.Atan2(displacement.X, displacement.Z) / degree)
	walk := a.appendStep(displacement.Len()/a.speed, func(s *actorState) { s.at = s.at.Add(displacement) })
	walk.ease, walk.strides = easeLinear, displacement.Len()/stride
	return a
}

// Gesture moves the arms, the left one first, over some seconds, and leaves them there.
func (a *Actor) Gesture(arms [2]Limb, seconds float64) *Actor {
	a.appendStep(seconds, func(s *actorState) { s.pose.Arms = arms })
	return a
}

const gestureSeconds = 0.5

// Wave raises the right hand, waves it for some seconds and lowers it.
func (a *Actor) Wave(seconds float64) *Actor {
	const wavesPerSecond = 1.5
	before := a.last.pose.Arms
	a.Gesture([2]Limb{before[0], {vec(1, 0.1, 0.3), vec(0.15, 1, 0.15)}}, gestureSeconds)
	a.appendStep(seconds, func(*actorState) {}).waves = math.Ceil(seconds * wavesPerSecond)
	return a.Gesture(before, gestureSeconds)
}

// CrossArms holds each hand beyond the body's middle for some seconds.
func (a *Actor) CrossArms(seconds float64) *Actor {
	before := a.last.pose.Arms
	crossed := [2]Limb{{vec(-0.15, -1, 0.7), vec(-1, 0.55, 0.1)}, {vec(-0.15, -1, 0.6), vec(-1, 0.05, 0.1)}}
	return a.Gesture(crossed, gestureSeconds).Wait(seconds).Gesture(before, gestureSeconds)
}

// Move is a change of pose and position.
type Move struct {
	Pose    Pose
	Posture state.Posture
	Seconds float64
	// The hips travel Distance in the direction Bearing, which is degrees to the right of the heading.
	Bearing, Distance float64
	// SupportHeight is the height of the supporting surface at the end, and Turn is degrees to the right.
	SupportHeight, Turn float64
	// EaseIn accelerates uniformly, as under gravity.
	EaseIn bool
	// Linear keeps a constant speed, so that consecutive moves do not pause.
	Linear bool
	// IdleMotion is the amplitude of small movements afterward: 0 is still, and 1 is working with both hands.
	IdleMotion float64
}

func easeLinear(k float64) float64 { return k }

// Move appends m to the script.
func (a *Actor) Move(m Move) *Actor {
	if walker := &a.last.walker; walker.held && m.Posture != state.Standing {
		walker.held, walker.at, walker.heading = false, a.last.at, a.last.heading
	}
	step := a.appendStep(m.Seconds, func(s *actorState) {
		s.pose, s.posture, s.idleMotion = m.Pose, m.Posture, m.IdleMotion
		s.at = s.at.Add(rotateY(geom.Vec3{Z: m.Distance}, s.heading+m.Bearing))
		s.at.Y, s.heading = m.SupportHeight, s.heading+m.Turn
	})
	if m.EaseIn {
		step.ease = func(k float64) float64 { return k * k }
	}
	if m.Linear {
		step.ease = easeLinear
	}
	return a
}

// Bearing is the direction in degrees to the right of straight ahead.
func (d Direction) Bearing() float64 { return 90 * float64(d) }

// seatOffset is how far behind the feet a seated person's hips are, and hipOffset how far those of someone lying.
const seatOffset, hipOffset = 0.42, 0.7

// Sit sits down on a seat 0.42 m behind.
func (a *Actor) Sit() *Actor { return a.SitIn(1.3) }

// SitIn is Sit in a given time.
func (a *Actor) SitIn(seconds float64) *Actor {
	return a.Move(Move{Pose: SittingPose(), Posture: state.Sitting, Seconds: seconds, Distance: -seatOffset})
}

// Squat crouches.
func (a *Actor) Squat() *Actor { return a.ChangePose(SquattingPose(), state.Squatting, 1.1) }

// Bend reaches for the floor, and stays so until Stand.
func (a *Actor) Bend() *Actor { return a.ChangePose(BendingPose(), state.Unknown, 1.1) }

// Stand straightens up from sitting, squatting or bending.
func (a *Actor) Stand() *Actor {
	m := Move{Pose: StandingPose(), Posture: state.Standing, Seconds: 1.1}
	if a.last.posture == state.Sitting {
		m.Distance = seatOffset
	}
	return a.Move(m)
}

// LieDown lies down on the floor on purpose, by way of a squat and then the knees or the seat.
func (a *Actor) LieDown(toward Direction) *Actor {
	halfway := Move{Pose: FloorSittingPose(), Seconds: 1.4, Bearing: toward.Bearing(), Distance: hipOffset / 3}
	if toward == Forward {
		halfway.Pose = KneelingPose()
	}
	return a.ChangePose(SquattingPose(), state.Squatting, 1.6).Wait(0.6).Move(halfway).Wait(0.4).
		Move(Move{Pose: LyingPose(toward), Posture: state.Lying, Seconds: 1.8, Bearing: toward.Bearing(), Distance: hipOffset / 3})
}

// Recline goes from sitting to lying on the bed or sofa sat on, whose top has the given height.
func (a *Actor) Recline(toward Direction, height float64) *Actor {
	return a.Move(Move{Pose: LyingPose(toward), Posture: state.Lying, Seconds: 2.5, Distance: -0.1, SupportHeight: height})
}

// GetUp rises from lying: by way of a squat from the floor, and of sitting from a bed.
func (a *Actor) GetUp() *Actor {
	if a.last.at.Y > 0 {
		a.Move(Move{Pose: SittingPose(), Posture: state.Sitting, Seconds: 2, Distance: 0.1})
	} else {
		a.ChangePose(SquattingPose(), state.Squatting, 1.5)
	}
	a.Stand().last.fallen = false
	return a
}
