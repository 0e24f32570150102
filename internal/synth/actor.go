package synth

import (
	"math"
	"sort"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// Actor is a person, a pet or an object, with a script. Each method appends to the script and returns
// the actor. The script starts with At or Enter; after its end the actor keeps its last state.
type Actor struct {
	scene *Scene
	id    int // 0 for pets and objects
	build func(m *bodyModel, pose *Pose, swing float64)
	speed float64 // meters a second
	steps []scriptStep
	last  actorState
}

// actorState is an actor's state at one time.
type actorState struct {
	present    bool
	at         geom.Vec3 // below the hips, on the supporting surface
	heading    float64   // degrees from +Z toward +X
	pose       Pose
	posture    state.Posture
	fallen     bool
	idleMotion float64
	walker     walkerState
}

// walkerState is the state of a walking frame. It moves with the actor while held, and otherwise stays at its position.
type walkerState struct {
	present, held bool
	at            geom.Vec3
	heading       float64
}

// scriptStep interpolates between two states.
type scriptStep struct {
	start, end float64
	from, to   actorState
	ease       func(float64) float64
	strides    float64 // gait cycles
	waves      float64
}

// AddPerson adds a person. IDs count from 1 in the order of these calls.
func (s *Scene) AddPerson(appearance Appearance) *Actor {
	id := 1
	for _, a := range s.actors {
		id = max(id, a.id+1)
	}
	return s.addActor(id, func(m *bodyModel, pose *Pose, _ float64) { m.addPerson(&appearance, pose) })
}

// AddPet adds a four-legged animal: size 1 is a large dog, 0.5 a cat.
func (s *Scene) AddPet(size float64, coat Color) *Actor {
	return s.addActor(0, func(m *bodyModel, _ *Pose, swing float64) { m.addPet(size, coat, swing) })
}

// AddBag adds a bag.
func (s *Scene) AddBag(c Color) *Actor {
	return s.addActor(0, func(m *bodyModel, _ *Pose, _ float64) { m.addBag(c) })
}

// AddChair adds a chair that can be moved.
func (s *Scene) AddChair(c Color) *Actor {
	return s.addActor(0, func(m *bodyModel, _ *Pose, _ float64) { m.addChair(c) })
}

func (s *Scene) addActor(id int, build func(*bodyModel, *Pose, float64)) *Actor {
	a := &Actor{scene: s, id: id, build: build, speed: 1.1}
	a.last = actorState{heading: FacingCamera, pose: StandingPose(), posture: state.Standing}
	s.actors = append(s.actors, a)
	return a
}

// EndTime is the time at which the script so far ends.
func (a *Actor) EndTime() float64 {
	if len(a.steps) == 0 {
		return 0
	}
	return a.steps[len(a.steps)-1].end
}

// appendStep appends a step from the last state to that state as modified by change.
func (a *Actor) appendStep(seconds float64, change func(*actorState)) *scriptStep {
	from, now := a.last, a.EndTime()
	change(&a.last)
	a.steps = append(a.steps, scriptStep{start: now, end: now + seconds, from: from, to: a.last, ease: smoothstep})
	return &a.steps[len(a.steps)-1]
}

// stateAt returns the state at time t, and the swing of the legs.
func (a *Actor) stateAt(t float64) (now actorState, swing float64) {
	i := sort.Search(len(a.steps), func(i int) bool { return a.steps[i].end > t })
	if i == len(a.steps) {
		return a.last, 0
	}
	s := &a.steps[i]
	fraction := max(t-s.start, 0) / (s.end - s.start)
	k := s.ease(fraction)
	now = s.from
	now.at, now.heading, now.pose = lerpVec(now.at, s.to.at, k), lerp(now.heading, s.to.heading, k), now.pose.Lerp(s.to.pose, k)
	now.idleMotion = lerp(now.idleMotion, s.to.idleMotion, k)
	if s.from.posture != s.to.posture {
		now.posture = state.Unknown
	}
	if s.strides > 0 {
		const rampSeconds = 0.2 // to start and to stop the gait
		amplitude := smoothstep(min(t-s.start, s.end-t) / rampSeconds)
		sin, cos := math.Sincos(2 * math.Pi * s.strides * fraction)
		swing = amplitude * sin
		now.pose = now.pose.WithGait(swing, amplitude*cos)
	}
	if s.waves > 0 {
		now.pose.Arms[1].Lower = rotateZ(now.pose.Arms[1].Lower, 25*math.Sin(2*math.Pi*s.waves*fraction))
	}
	return now, swing
}

// buildBodyAt builds the actor's body model at time t into m.
func (a *Actor) buildBodyAt(m *bodyModel, t float64) actorState {
	now, swing := a.stateAt(t)
	m.capsules = m.capsules[:0]
	if now.present {
		const breathAmplitude, breathsPerSecond = 0.4, 0.25 // degrees
		now.pose.Bend += breathAmplitude * math.Sin(2*math.Pi*breathsPerSecond*t)
		if now.idleMotion > 0 {
			now.pose = now.pose.withIdleMotion(now.idleMotion, t+float64(a.scene.Seed%1000))
		}
		a.build(m, &now.pose, swing)
		m.placeAt(now.at, now.heading)
		if now.walker.held {
			m.addWalker(now.at, now.heading)
		} else if now.walker.present {
			m.addWalker(now.walker.at, now.walker.heading)
		}
	}
	return now
}
