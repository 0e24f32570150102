package person

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// scheduler chooses the windows of each frame. It goes by video time alone, so results do not depend on the machine.
type scheduler struct {
	params *Params
	rate   float64 // fixed inferences per second, or 0

	nextSurveyAt float64
	surveyCount  int // since start-up or the last global change
	windows      []window
}

// surveys are the first whole-frame inferences on a new background, which find the people who do not move.
var surveys = [...]struct {
	zoom         float64
	quarterTurns int
}{{1, 0}, {1, 1}, {1, 3}, {1.6, 0}}

// surveyStep is the time between those, in seconds.
const surveyStep = 0.3

// timeTolerance absorbs the rounding of timestamps, in seconds.
const timeTolerance = 1e-4

func (s *scheduler) plan(frame *state.Frame, masks *state.Masks, feedback *state.Feedback) []window {
	s.windows = s.windows[:0]
	area := geom.BoxOf(masks.ActiveArea)
	if area.Empty() {
		return nil
	}
	if s.rate > 0 {
		return s.planFixedRate(frame.Time, area, feedback)
	}
	if masks.Dark || masks.BackgroundReset && s.surveyCount > 1 {
		s.nextSurveyAt, s.surveyCount = frame.Time+surveyStep, 0
	}
	if masks.Dark {
		return nil
	}
	if frame.Time >= s.nextSurveyAt-timeTolerance {
		survey := surveys[s.surveyCount%len(surveys)]
		if survey.quarterTurns == 0 || !s.params.UprightOnly {
			s.windows = append(s.windows, window{area, s.computeBaseScale(area) * survey.zoom, survey.quarterTurns, survey.zoom > 1})
		}
		if s.surveyCount++; s.surveyCount < len(surveys) {
			s.nextSurveyAt = frame.Time + surveyStep
		} else {
			s.nextSurveyAt = frame.Time + s.params.SurveyInterval
		}
	}
	for i := range feedback.People {
		s.planTrack(frame, area, &feedback.People[i])
	}
	for _, track := range feedback.Unreported {
		s.planTrack(frame, area, &state.PersonFeedback{Track: track})
	}
	s.windows = mergeWindows(s.windows)
	return s.windows
}

// planFixedRate runs the whole frame, at the scale that the smallest person needs.
func (s *scheduler) planFixedRate(now float64, area geom.Box, feedback *state.Feedback) []window {
	if now < s.nextSurveyAt-timeTolerance {
		return nil
	}
	s.nextSurveyAt = max(s.nextSurveyAt+1/s.rate, now)
	baseScale := s.computeBaseScale(area)
	scale := baseScale
	for _, person := range feedback.People {
		scale = max(scale, s.chooseScale(person.Box, area))
	}
	for _, track := range feedback.Unreported {
		if track.MissCount == 0 {
			scale = max(scale, s.chooseScale(track.Box, area))
		}
	}
	s.windows = append(s.windows, window{box: area, scale: min(scale, 2*baseScale)})
	return s.windows
}

func (s *scheduler) planTrack(frame *state.Frame, area geom.Box, person *state.PersonFeedback) {
	distant := person.Box.LongSide()*s.computeBaseScale(area) < s.params.MinPersonSize/2
	if frame.Time-person.InferredAt < s.chooseInterval(person, distant)-frame.DeltaTime/2 {
		return
	}
	margin := s.params.WindowMargin
	if person.MissCount > 0 || person.DetectionScore < s.params.ClearConfidence { // the box may be only a part of the body, and context helps
		margin *= s.params.ContextFactor
	}
	box := person.Box.Translate(person.Velocity.Mul(min(frame.DeltaTime, 0.5)))
	w := s.surround(box, area, margin)
	if person.Activity < s.params.MinActivity {
		w.scale = s.varyScale(w.scale, box, person.InferenceCount)
	}
	if box.Width() > 0.8*box.Height() && !s.params.UprightOnly {
		w.quarterTurns = chooseRotation(person.Track)
	}
	if !w.box.Empty() {
		s.windows = append(s.windows, w)
	}
}

// chooseInterval returns the time from one inference on a track to the next.
func (s *scheduler) chooseInterval(person *state.PersonFeedback, distant bool) float64 {
	p := s.params
	moving, backoff := person.Activity >= p.MinActivity, math.Exp2(float64(min(person.MissCount, 16))/2)
	switch {
	case person.Alert.NeedsInference, person.ID != 0 && person.Velocity.Y > p.DescentSpeed*person.Box.LongSide():
		return p.UrgentInterval
	case person.ID == 0 && moving:
		return min(p.UrgentInterval*backoff, p.MaxRetryInterval)
	case moving:
		interval := p.MovingInterval
		if person.MissCount == 0 && !person.Occluded && (person.Activity < p.FastActivity || distant) {
			interval = max(interval, p.SlowInterval)
		}
		return min(interval*max(backoff/4, 1), p.MaxRetryInterval)
	case person.HasKeypoints && person.InferenceCount < p.VerificationCount:
		return p.UrgentInterval
	case person.ID != 0 && person.MissCount > 0:
		return p.MovingInterval * backoff
	}
	return math.Inf(1)
}

// surround returns the window around box, with a margin in its long sides.
func (s *scheduler) surround(box, area geom.Box, margin float64) window {
	margin *= box.LongSide()
	return window{box: box.Expand(margin, margin).Intersect(area), scale: s.chooseScale(box, area)}
}

// varyScale returns the scale of a still person's nth view. The same pixels at the same scale would repeat the last result.
func (s *scheduler) varyScale(scale float64, box geom.Box, n int) float64 {
	return min(1.5*scale, s.params.MaxPersonSize/box.LongSide()) * (1 - 0.07*float64(2*n%7))
}

// computeBaseScale is the scale at which the whole frame has FrameArea input pixels.
func (s *scheduler) computeBaseScale(area geom.Box) float64 {
	const maxInputSide = 640 // for a very narrow image
	return min(math.Sqrt(s.params.FrameArea/area.Area()), maxInputSide/area.LongSide())
}

func (s *scheduler) chooseScale(box, area geom.Box) float64 {
	size, baseScale := box.LongSide(), s.computeBaseScale(area)
	scale := min(max(baseScale, s.params.MinPersonSize/size), s.params.MaxPersonSize/size)
	return min(max(scale, baseScale/2), s.params.MaxZoom*baseScale)
}

// chooseRotation turns the head of a lying person to the top. After a miss it tries the other rotations in turn.
func chooseRotation(track *state.Track) int {
	const minScore = 0.25
	first := 0
	if shoulders, hips := track.Keypoints.Midpoint(state.LeftShoulder), track.Keypoints.Midpoint(state.LeftHip); min(shoulders.Score, hips.Score) > minScore {
		if spine := hips.Sub(shoulders.Point); spine.X < -max(spine.Y, 0) {
			first = 1
		} else if spine.X > max(spine.Y, 0) {
			first = 2
		}
	}
	return [...]int{0, 1, 3}[(first+track.MissCount)%3]
}
