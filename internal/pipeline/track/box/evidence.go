package box

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// evidence is what a track has shown of being a person.
type evidence struct {
	sum        float64
	verifiedAt float64 // the time of the last detection that was not weak

	origin        geom.Box // where it was first seen
	startedInside bool     // away from the border, so it may be in the background model
	leftOrigin    bool
	movingTime    float64 // seconds
	independent   bool    // it is no duplicate or fragment of another person
	arrivedLow    bool    // it came to its position without being upright
	walkedUpright bool
	isPoster      bool
}

// upperBodyOffset is how far a real person's upper-body score typically lies below their confidence.
const upperBodyOffset = 0.07

// minMotionFraction is the part of a box that must change between frames for it to count as moving.
const minMotionFraction = 0.02

func (e *evidence) add(amount float64, params *EvidenceParams) {
	e.sum = min(max(e.sum+amount, 2*params.Revoke), params.Max)
}

// confidence is a logistic function of the sum that passes 0.5 at 0, and reaches 0.99 at the maximum.
func (e *evidence) confidence(params *EvidenceParams) float64 {
	return 1 / (1 + math.Exp(-4.5*e.sum/params.Max))
}

func (e *evidence) hasMoved() bool {
	const minMovingTime = 0.3 // seconds
	return e.movingTime > minMovingTime || e.leftOrigin
}

func (t *track) addDetectionEvidence(s *step, d *state.Detection, overlapped bool) {
	e, params := &t.evidence, &s.params.Evidence
	if !isWeak(s, d) {
		e.verifiedAt = s.frame.Time
	}
	e.independent = e.independent || t.Confirmed() && !overlapped
	weight := weighDetection(s, d, t.Confirmed())
	if !t.Confirmed() && e.arrivedLow && !state.IsTall(d.Box) { // the network takes a dog for a crawling person, but finds no face on it
		weight = min(weight, d.Keypoints.UpperBodyScore()+upperBodyOffset-params.CertainThreshold)
	}
	switch weight *= float64(d.ViewCount); {
	case weight < 0:
		weight *= t.estimateRecall(s, overlapped)
	case overlapped && !e.independent: // the network sometimes finds two people in one, so one such detection never confirms
		weight = min(weight-params.DuplicatePenalty, 0.8*params.Confirm)
	}
	e.add(weight, params)
}

// weighDetection is the evidence of one detection. A weak one counts only on a moving blob. Without motion, the network
// is confident about a real upright person, but finds few joints of one who lies or crouches.
func weighDetection(s *step, d *state.Detection, confirmed bool) float64 {
	p, size, imageHeight := &s.params.Evidence, d.Box.LongSide(), s.activeArea().Height()
	onForeground := hasForeground(s, d.Box)
	switch {
	case size < p.MinSize*imageHeight, size < p.MinRelativeSize*s.perspective.HeightAt(d.Box.Bottom): // a rough perspective will do
		return d.Confidence - p.CertainThreshold
	case onForeground && float64(s.masks.Motion.CountInRect(d.Box.Rect())) > minMotionFraction*d.Box.Area():
		return d.Confidence - p.MovingThreshold
	case !confirmed && !onForeground && s.frame.Time > s.backgroundSetAt+p.StartupTime:
		return d.Confidence - p.CertainThreshold
	case state.IsTall(d.Box):
		return weighStillUpright(s, d)
	case size < p.MinLowSize*imageHeight, d.Box.Center().Y-s.activeArea().Top < p.MinLowRow*imageHeight:
		return d.Confidence - p.CertainThreshold
	}
	return max(d.Confidence, (d.Confidence+d.Score)/2) - p.LowThreshold
}

// weighStillUpright goes by the head and arms, because furniture can pass for a trunk and legs.
func weighStillUpright(s *step, d *state.Detection) float64 {
	const gain = 10 // per unit of margin, so that one clear detection confirms
	p := &s.params.Evidence
	margin := min(d.Confidence, d.Keypoints.UpperBodyScore()+upperBodyOffset) - p.UprightThreshold
	if s.frame.Time == 0 { // a back view has no face, and unmagnified furniture is seldom this clear
		margin = max(margin, d.Confidence-p.ClearConfidence-0.02)
	}
	return margin * max(1, 1+gain*margin)
}

// isWeak reports whether a detection's box is too unreliable to move a person.
func isWeak(s *step, d *state.Detection) bool {
	return d.Confidence < s.params.Evidence.ClearConfidence && weighDetection(s, d, true) < s.params.Evidence.Weak
}

func hasForeground(s *step, box geom.Box) bool {
	const minFraction = 0.12
	return float64(s.masks.Foreground.CountInRect(box.Rect())) > minFraction*box.Area()
}

// estimateRecall is how reliably the network finds a person like this one, relative to an upright one in full view.
// It scales what a miss or a weak detection counts against them.
func (t *track) estimateRecall(s *step, overlapped bool) float64 {
	const (
		verificationCount = 6    // inferences
		minActivity       = 0.03 // fraction of the box

		duplicateRecall, lowCandidateRecall, unchangedRecall, difficultRecall = 1.5, 0.4, 0.3, 0.2
	)
	e, tall, hidden := &t.evidence, state.IsTall(t.predicted), t.hiddenTime(s) > 0
	switch {
	case !t.Confirmed() && !tall:
		return lowCandidateRecall
	case !t.Confirmed(), tall && !e.hasMoved() && t.InferenceCount < verificationCount:
		return 1
	case overlapped && !e.independent:
		return duplicateRecall
	case t.hasAlert, hidden, s.frame.Corrupt, t.onFurniture && e.hasMoved():
		return 0
	case e.leftOrigin && !overlapped && !hasForeground(s, t.predicted): // someone who has moved is not in the background model
		return 1
	case t.posture == state.Lying:
		return 0
	case overlapped, !tall, e.hasMoved() && t.Activity > minActivity:
		return difficultRecall
	case t.Activity == 0 && t.hasFreshPose(s):
		return unchangedRecall
	}
	return 1
}

// addBlobEvidence is the person test without a detector, for a track that is alone in its region.
func (t *track) addBlobEvidence(s *step, r *region) {
	if !r.moving || s.masks.IlluminationChanging && (!t.evidence.leftOrigin || !r.isUpright(s)) {
		return
	}
	if weight := t.evidence.weighBlob(s, r); weight > 0 || !t.Confirmed() {
		t.evidence.add(weight*s.params.Evidence.BlobRate*min(s.frame.DeltaTime, maxObservationTime), &s.params.Evidence)
	}
}

// weighBlob rates a moving region from -1 to 1. A person is upright or large. Doors and screens fill their boxes,
// and animals travel while low and small.
func (e *evidence) weighBlob(s *step, r *region) float64 {
	const (
		largeSize, seatedSize    = 0.25, 0.18 // of the image's height
		maxFill, minRelativeSize = 0.85, 0.6  // of the box; of a standing person
	)
	size, imageHeight := r.box.LongSide(), s.activeArea().Height()
	large, atStartPosition := size > largeSize*imageHeight, e.startedInside && !e.leftOrigin
	switch {
	case float64(r.Area) > maxFill*r.box.Area():
		return -1
	case size < minRelativeSize*expectedHeight(s.perspective, r.box.Bottom), s.isAtBorder(r.box) && !large:
		return 0
	case r.isUpright(s) && (large || !atStartPosition):
		return 1
	case r.box.Width() < 1.5*r.box.Height() && (large || atStartPosition && size > seatedSize*imageHeight): // only a part of a sitter shows
		return 0.3
	case !large && e.leftOrigin:
		return -0.5
	}
	return 0
}

// updateTravel notes whether the track has moved, and left the position where the background behind it is unknown.
func (t *track) updateTravel(s *step, overlapped bool) {
	const maxOriginOverlap = 0.2
	e, params := &t.evidence, &s.params.Evidence
	if t.motionFraction > minMotionFraction && !overlapped && !s.masks.IlluminationChanging && !s.masks.BackgroundReset {
		e.movingTime += s.frame.DeltaTime
		if t.Confirmed() && e.sum < params.Max/2 {
			e.add(params.MotionRate*min(s.frame.DeltaTime, maxObservationTime), params)
		}
	}
	e.leftOrigin = e.leftOrigin || t.SeenAt == s.frame.Time && computeContainment(t.Box, e.origin) < maxOriginOverlap
	if !t.Confirmed() && t.motionFraction > minMotionFraction {
		t.updateGait(s)
	}
	t.UnknownBackgroundFraction = 0
	if !e.leftOrigin && (e.startedInside || t.CreatedAt < 1) {
		t.UnknownBackgroundFraction = max(t.Box.IoA(e.origin), 0.1)
	}
}

// updateGait notes whether a moving candidate travels upright, like a person, or low, like an animal.
func (t *track) updateGait(s *step) {
	const minLowSpeed = 0.25 // lengths per second
	e, tall := &t.evidence, state.IsTall(t.Box)
	e.walkedUpright = e.walkedUpright || tall && !s.isAtBorder(t.Box)
	e.arrivedLow = !e.walkedUpright && (e.arrivedLow || !tall && math.Abs(t.filter.Velocity().X) > minLowSpeed*t.Box.Width())
}
