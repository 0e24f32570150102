// Package landmark finds MediaPipe Holistic's body, hand and face landmarks for each tracked person.
// A track gives the first crop of the body, the body gives those of the hands and the face, and from then on each
// part's landmarks give its next crop. docs/landmarks.md describes the method.
package landmark

import (
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/pipeline/state"
)

// The number of landmarks of each part.
const (
	BodyCount = 33
	HandCount = 21
	FaceCount = 468
)

// Point is a landmark. Z is the depth relative to the part's origin, in working pixels. Score is a body landmark's
// visibility, or the presence of the whole hand or face.
type Point struct {
	geom.Point
	Z, Score float64
}

// Set is one person's landmarks. A part that was not found is empty.
type Set struct{ Body, LeftHand, RightHand, Face []Point }

// person is the state of one track, in the unmirrored image.
type person struct {
	body, face    part
	hands         [2]hand
	isFollowed    bool    // the body comes from the previous frame's
	trackDistance float64 // see Params.MaxTrackDistance
}

// Stage finds the landmarks in the frames of one video. Call Start and then Finish for each frame. The concurrent
// steps write separate memory, so the results do not depend on the number of cores.
type Stage struct {
	bodyNetwork, faceNetwork     network
	handNetworks, recropNetworks [2]network

	followTask, faceTask, rightHandTask *task
	// The arguments of faceTask and rightHandTask.
	facePerson, handPerson *person
	handStep               func(s *Stage, p *person, side int)

	source source
	people state.PerTrack[person]
	// visible is parallel to the tracks of the latest Finish.
	visible, previous []*person
	sets              []Set
	bodies            []state.Body
}

// NewStage returns a stage that has seen no frame.
func NewStage(m *Model, mirrored bool) *Stage {
	s := &Stage{bodyNetwork: m.newNetwork(model.HolisticBody), faceNetwork: m.newNetwork(model.HolisticFace), source: source{isMirrored: mirrored}}
	for side := range s.handNetworks {
		s.handNetworks[side], s.recropNetworks[side] = m.newNetwork(model.HolisticHand), m.newNetwork(model.HolisticHandRecrop)
	}
	s.followTask = newTask(s.followPeople)
	s.faceTask = newTask(func() { s.updateFace(s.facePerson) })
	s.rightHandTask = newTask(func() { s.handStep(s, s.handPerson, right) })
	return s
}

// Start follows the people of the previous frame in the background. That needs no tracks, so it overlaps with the
// detector. frame.Source must not be nil.
func (s *Stage) Start(frame *state.Frame) {
	s.source.setFrame(frame)
	s.followTask.start()
}

func (s *Stage) followPeople() {
	for _, p := range s.visible {
		if s.followBody(&p.body); p.body.isFound {
			s.updateFaceAndHands(p)
		}
	}
}

func (s *Stage) updateFaceAndHands(p *person) {
	s.facePerson = p
	s.faceTask.start()
	s.updateHands(p)
	s.faceTask.wait()
}

// Finish returns each person's landmarks, and a copy of bodies whose face and hands come from them.
func (s *Stage) Finish(frame *state.Frame, tracks *state.Tracks, bodies []state.Body) ([]Set, []state.Body) {
	s.followTask.wait()
	s.people.RemoveEnded(tracks)
	s.previous, s.visible = s.visible, s.previous[:0]
	for i, track := range tracks.People {
		p := s.people.Get(track.ID)
		s.visible = append(s.visible, p)
		if p.isFollowed = slices.Contains(s.previous, p) && p.body.isFound && s.matchTrack(p, track); !p.isFollowed {
			s.searchBody(p, track, bodies[i].Parts[state.Face])
		}
	}
	forEachPair(s.visible, removeSharedBody)
	for _, p := range s.visible {
		if !p.body.isFound || !p.isFollowed {
			p.hands[left].isFound, p.hands[right].isFound, p.face.isFound = false, false, false
		}
		if p.body.isFound && !p.isFollowed {
			s.updateFaceAndHands(p)
		}
	}
	forEachPair(s.visible, removeSharedParts)
	s.sets, s.bodies = state.Resize(s.sets, tracks), append(s.bodies[:0], bodies...)
	for i, p := range s.visible {
		set := &s.sets[i]
		set.Body, set.Face = s.publishPart(set.Body, &p.body, params.BodyJitter), s.publishPart(set.Face, &p.face, params.FaceJitter)
		set.LeftHand = s.publishPart(set.LeftHand, &p.hands[left].part, params.HandJitter)
		set.RightHand = s.publishPart(set.RightHand, &p.hands[right].part, params.HandJitter)
		if p.body.isFound && frame.Depth == nil { // with depth, parts have a measured distance
			s.replaceParts(&s.bodies[i].Parts, set, p.getHeight())
		}
	}
	return s.sets, s.bodies
}

// publishPart smooths a part, and returns its points in the frame's coordinates, in the memory of dst.
func (s *Stage) publishPart(dst []Point, p *part, jitter float64) []Point {
	p.smooth(jitter)
	dst = append(dst[:0], p.smoothed...)
	for i := range dst {
		dst[i].Point = s.source.flip(dst[i].Point)
	}
	return dst
}
