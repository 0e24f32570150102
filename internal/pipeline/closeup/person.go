package closeup

import (
	"image/color"
	"slices"

	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
	"github.com/stance/stance/internal/pipeline/track/skeleton"
)

// personState is the state of one track. Its SeenAt is when the face was last visible.
type personState struct {
	lifecycle.Entry
	head
	movedAt float64 // when the face last moved, or had a high score
	model   skin.Model

	// hands are those of the arm on the image's left, and of the other.
	hands      [2]arms.Hand
	armTracker arms.Tracker
	handsAt    float64

	propagator  skeleton.Propagator
	strongCount int // of detections, while tentative
}

// updateVisibility counts the face as visible if the face detector found it, or if it has the person's
// skin color and either matches its template or moves.
func (p *personState) updateVisibility(frame *state.Frame, d *changeDetector) {
	moving := fractionIn(d.moving, p.box())
	if moving > 0.05 || p.confidence >= params.HighFaceScore {
		p.movedAt = frame.Time
	}
	if p.faceDetectedAt == frame.Time || (p.matchError < params.MaxMatchError || moving > 0.2) && p.hasSkinColor(frame) {
		p.SeenAt = frame.Time
	}
	p.setScoreFromFace()
}

// setScoreFromFace maps the face detector's unbounded score to 0.5..1, with 0.75 at MediumFaceScore.
func (p *personState) setScoreFromFace() {
	p.Score = 0.5 + 0.5*p.confidence/(p.confidence+params.MediumFaceScore)
}

func (p *personState) hasSkinColor(frame *state.Frame) bool {
	return !frame.HasColor || p.model.Fit(p.faceColor(frame)) > 0
}

func (p *personState) faceColor(frame *state.Frame) color.YCbCr {
	return skin.SampleFace(frame.Image, p.box().Scale(cellSide))
}

// isLost reports whether the face has not been visible for a whole period of the face detector.
func (p *personState) isLost(now float64) bool { return now > p.SeenAt+params.FaceDetectionPeriod }

// createTrack starts a tentative track.
func (s *Stage) createTrack() *personState {
	person := s.manager.Create()
	*person = personState{Entry: person.Entry, model: s.kind.New()}
	return person
}

// confirm reports a tentative track as a person with the face f.
func (s *Stage) confirm(frame *state.Frame, person *personState, f face.Face) {
	s.manager.Confirm(person, nil)
	s.people = append(s.people, person)
	s.reinitialize(frame, person, f)
}

// reinitialize moves a person to the face f, and restarts the color models from it.
func (s *Stage) reinitialize(frame *state.Frame, person *personState, f face.Face) {
	person.reset(f, s.cells, frame.Time)
	person.SeenAt, person.movedAt = frame.Time, frame.Time
	person.hands = [2]arms.Hand{}
	person.setScoreFromFace()
	person.model.Reset()
	person.model.Adapt(skin.SampleFace(frame.Image, f.Box()), skin.FullAdaptation)
	s.colors.invalidate()
}

// removeExpired ends the tracks that have timed out, entered an ignore zone, or converged on an older track's face.
func (s *Stage) removeExpired(now float64) {
	for i, person := range s.people {
		duplicate := slices.ContainsFunc(s.people[:i], func(other *personState) bool { return other.box().Contains(person.center) })
		if duplicate || s.isIgnored(person.center) || now > person.movedAt+params.StaticTimeout {
			s.manager.Remove(person)
		}
	}
	s.manager.RemoveExpired(func(*personState) lifecycle.Retention { return lifecycle.Normal })
	count := len(s.people)
	if s.people = slices.DeleteFunc(s.people, (*personState).Removed); len(s.people) < count {
		s.colors.invalidate()
	}
}
