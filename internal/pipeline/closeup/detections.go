package closeup

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/person"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
)

// DetectorParams returns the person detector's values for the close-up view. It keeps the whole frame's scale
// for a person who fills the image, and runs more often, because hands move faster than bodies.
func DetectorParams() person.Params {
	p := person.DefaultParams()
	p.FrameArea, p.MaxPersonSize, p.WindowMargin = params.DetectorFrameArea, math.Inf(1), params.DetectorMargin
	p.MovingInterval, p.UrgentInterval = params.DetectorInterval, params.DetectorInterval
	p.VerificationCount, p.FastActivity, p.UprightOnly = params.MinDetectionCount, 0, true
	return p
}

// trackKeypoints updates the tracks from the pose network, which then replaces the face detector and the arms network.
func (s *Stage) trackKeypoints(frame *state.Frame, detections *state.Detections) {
	for _, p := range s.manager.Tracks {
		if p.HasKeypoints {
			p.propagator.Propagate(frame.Image, geom.Point{}, frame.DeltaTime, &params.Skeleton)
		}
	}
	for i := range detections.People {
		s.assignDetection(frame, &detections.People[i])
	}
	for _, p := range s.manager.Tracks {
		p.countInference(frame.Time, detections.Windows)
		p.Activity += fractionIn(s.changeDetector.moving, p.Box.Scale(1.0/cellSide))
		if p.HasKeypoints {
			p.followKeypoints(frame, s.cells)
		}
		if !p.Confirmed() && s.isPerson(p) {
			score := p.Score
			s.confirm(frame, p, face.Face{Center: p.center.Mul(cellSide), Width: p.width * cellSide})
			p.Score = score
		}
	}
}

// faceFromKeypoints returns the face of a skeleton, in pixels, with the mean score of its nose and eyes.
func faceFromKeypoints(k *state.Keypoints) face.Face {
	const eyeSpan, minWidth = 0.46, 0.07 // in face widths, and in body heights; the body gives the size in profile
	span := func(left int) float64 { return k[left].Dist(k[left+1].Point) }
	width := max(span(state.LeftEar), span(state.LeftEye)/eyeSpan, minWidth*parts.EstimateHeight(k), cellSide)
	center := parts.FaceCenter(k, width)
	return face.Face{Center: center.Point, Width: width, Score: center.Score}
}

// assignDetection corrects the track with the nearest face or box, or starts a tentative track from a strong detection.
func (s *Stage) assignDetection(frame *state.Frame, d *state.Detection) {
	f := faceFromKeypoints(&d.Keypoints)
	center, shoulders := f.Center.Mul(1.0/cellSide), d.Keypoints.Midpoint(state.LeftShoulder)
	if shoulders.Y-f.Center.Y < math.Abs(shoulders.X-f.Center.X)/2 || s.isIgnored(center) {
		return // not upright, as in a rotated window
	}
	var nearest *personState
	minCost := 1.0
	for _, p := range s.manager.Tracks {
		faceCost, boxCost := p.center.Dist(center)/(params.MaxFaceDistance*p.width), (1-p.propagator.Box.IoU(d.Box))/(1-params.MinIoU)
		if cost := min(faceCost, boxCost); cost < minCost {
			nearest, minCost = p, cost
		}
	}
	switch {
	case nearest == nil && min(d.Confidence, f.Score) >= params.MinStartScore && len(s.manager.Tracks) < 2*params.MaxPeople:
		nearest = s.createTrack()
		nearest.width = f.Width / cellSide
	case nearest == nil || d.Confidence < params.MinMatchScore || nearest.HasKeypoints && nearest.DetectedAt == frame.Time:
		return
	}
	nearest.correct(frame, s.cells, d, f)
}

// correct applies a detection, whose face is f.
func (p *personState) correct(frame *state.Frame, c *cells, d *state.Detection, f face.Face) {
	const widthAlpha, scoreAlpha = 0.3, 0.5
	if !p.HasKeypoints {
		p.Score = d.Confidence
	}
	p.propagator.Correct(frame.Image, d, &params.Skeleton)
	p.HasKeypoints, p.DetectedAt, p.DetectionScore = true, frame.Time, d.Score
	p.Score += scoreAlpha * (d.Confidence - p.Score)
	p.width += widthAlpha * (f.Width/cellSide - p.width)
	p.center = f.Center.Mul(1.0 / cellSide)
	p.template = p.sampleTemplate(c, image.Point{})
	if min(d.Score, f.Score) >= params.MinPersonScore {
		p.strongCount++
	}
}

// countInference records an inference that found the person, or that covered the face and did not.
func (p *personState) countInference(now float64, windows []geom.Box) {
	const missDecay = 0.8
	switch {
	case p.HasKeypoints && p.DetectedAt == now:
		p.MissCount = 0
	case slices.ContainsFunc(windows, func(w geom.Box) bool { return w.Contains(p.center.Mul(cellSide)) }):
		p.MissCount++
		p.Score *= missDecay
		p.propagator.ScaleScores(missDecay)
	default:
		return
	}
	p.InferredAt, p.Activity = now, 0
	p.InferenceCount++
}

// followKeypoints moves the head and box with the skeleton. A face that the network misses stays visible while it matches its template.
func (p *personState) followKeypoints(frame *state.Frame, c *cells) {
	p.Keypoints, p.Box = p.propagator.Keypoints, p.propagator.Box
	p.center = parts.FaceCenter(&p.Keypoints, p.width*cellSide).Mul(1.0 / cellSide)
	if p.MissCount == 0 {
		p.SeenAt, p.movedAt = frame.Time, frame.Time
	} else if p.Confirmed() && p.computeMatchError(c, image.Point{}) < params.UnoccludedMatchError && p.hasSkinColor(frame) {
		p.SeenAt = frame.Time
	}
}

// isPerson tests a tentative track. Next to another person it must also move, which a portrait on the wall does not.
func (s *Stage) isPerson(p *personState) bool {
	strong := p.strongCount >= params.MinDetectionCount || p.strongCount > 0 && p.DetectionScore >= params.InstantScore
	return strong && p.MissCount == 0 && len(s.people) < params.MaxPeople &&
		(len(s.people) == 0 || fractionIn(s.changeDetector.recentlyMoved, p.boxInCells(-1.5, -1, 1.5, 4)) > params.MinMovingFraction)
}

// requestSearch reports whether motion outside the people is due for an inference. It then sets s.request
// to a tentative track that covers the image, which makes the scheduler run one.
func (s *Stage) requestSearch(frame *state.Frame) bool {
	copy(s.scratch.Words, s.changeDetector.moving.Words)
	s.scratch.AndNot(s.ignored)
	for _, p := range s.people {
		s.scratch.EraseRect(s.cells.clip(p.Box.Scale(1.0/cellSide).Expand(p.width/2, p.width/2)))
	}
	s.unexplainedMotion = max(s.unexplainedMotion, fractionIn(s.scratch, geom.BoxOf(s.cells.bounds())))
	if s.unexplainedMotion < params.MinSearchMotion || frame.Time < s.searchedAt+params.SearchPeriod*float64(1+len(s.people)) {
		return false
	}
	s.searchedAt, s.unexplainedMotion = frame.Time, 0
	s.request = state.Track{Box: geom.BoxOf(frame.Image.Rect), Activity: 1, InferredAt: math.Inf(-1)}
	return true
}
