package box

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/hungarian"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/kalman"
)

// Costs of pairing a track with a detection.
const (
	maxDetectionCost        = 1.0  // of leaving the track without one
	distanceCost            = 0.35 // of the expected distance between their centers
	disjointCost            = 0.35 // of boxes that do not overlap
	sizeChangeCost          = 0.3  // of e times the size
	detectionAppearanceCost = 0.5  // of colors that have nothing in common
	confidenceCost          = 0.2  // per unit of confidence below Evidence.ClearConfidence
)

// applyDetections updates the tracks that this frame's inferences found or missed, and starts tracks for new people.
func (k *Tracker) applyDetections(detections *state.Detections) {
	const minWindowCoverage = 0.85 // of a track's box, for an inference to count as a miss
	if len(detections.Windows)+len(detections.People) == 0 {
		return
	}
	s, people := &k.step, detections.People
	k.matched = slices.Grow(k.matched[:0], len(people))[:len(people)]
	clear(k.matched)
	for _, t := range k.lifecycle.Tracks {
		if t.inCrowd = t.evidence.independent && k.isOverlapped(t); !t.inCrowd {
			t.heightAlone = t.Box.Height()
		}
	}
	// Established people choose first, so that a duplicate track gets no detection and is revoked.
	k.matchDetections(people, (*track).computeDetectionCost, func(t *track) bool { return t.Confirmed() && t.evidence.independent })
	k.matchDetections(people, (*track).computeDetectionCost, func(t *track) bool { return t.Confirmed() })
	k.matchDetections(people, (*track).computeOverlapCost, func(t *track) bool { return t.Confirmed() && t.isInView(s) && !t.inCrowd })
	k.matchDetections(people, (*track).computeDetectionCost, func(t *track) bool { return !t.Confirmed() })
	for _, t := range k.lifecycle.Tracks {
		visible := t.predicted.Intersect(s.activeArea())
		covers := func(window geom.Box) bool { return visible.Empty() || visible.IoA(window) > minWindowCoverage }
		if !t.detected && slices.ContainsFunc(detections.Windows, covers) {
			t.applyMiss(s, k.isOverlapped(t))
		}
	}
	for i := range people {
		if d := &people[i]; !k.matched[i] && weighDetection(s, d, false) > s.params.Evidence.Start {
			t := k.createTrack(d.Box)
			t.applyDetection(s, d, k.isOverlapped(t))
		}
	}
}

// matchDetections pairs the selected tracks that have no detection yet with the detections that have no track.
func (k *Tracker) matchDetections(people []state.Detection, cost func(*track, *step, *state.Detection) float64, selected func(*track) bool) {
	isFree := func(t *track) bool { return !t.detected && selected(t) }
	assignment := k.assign(len(people), maxDetectionCost, isFree, func(t *track, column int) float64 {
		if k.matched[column] {
			return math.Inf(1)
		}
		return cost(t, &k.step, &people[column])
	})
	for row, column := range assignment {
		if t := k.rows[row]; column != hungarian.None {
			k.matched[column] = true
			t.applyDetection(&k.step, &people[column], k.isOverlapped(t))
		}
	}
}

// computeDetectionCost is below maxDetectionCost if the detection may be this track.
func (t *track) computeDetectionCost(s *step, d *state.Detection) float64 {
	const (
		baseRadius, radiusGrowth = 0.3, 0.25 // the expected distance in long sides, and its increase per second without a detection
		verticalWeight           = 1.5       // the floor is foreshortened
		maxDistance, minOverlap  = 1.5, 0.1  // a pair needs one of these
		minWeakOverlap           = 0.45
		maxRise                  = 1.6 // of the height
		containmentWeight        = 0.6
	)
	elapsed := min(max(t.poseAge, s.frame.Time-t.SeenAt), 2)
	radius := max(t.size(), d.Box.LongSide()) * (baseRadius + radiusGrowth*elapsed)
	offset := d.Box.Center().Sub(t.predicted.Center())
	distance, overlap := geom.Point{X: offset.X, Y: verticalWeight * offset.Y}.Len()/radius, d.Box.IoU(t.predicted)
	if distance > maxDistance && overlap < minOverlap || t.Confirmed() && overlap < minWeakOverlap && isWeak(s, d) {
		return math.Inf(1)
	}
	if t.hasAlert && t.inCrowd && d.Box.Height() > maxRise*t.heightAlone { // the helper, who would walk off with the alert
		return math.Inf(1)
	}
	if !t.hasFreshPose(s) && t.hiddenTime(s) == 0 { // the blob may be a part of the person, or include a shadow
		overlap = max(overlap, containmentWeight*computeContainment(d.Box, t.predicted))
		distance = min(distance, 1-overlap)
	}
	var seen appearance
	seen.sample(s, d.Box)
	sizeChange := min(math.Abs(math.Log(d.Box.LongSide()/t.size())), 1)
	return distanceCost*distance + disjointCost*(1-overlap) + sizeChangeCost*sizeChange +
		detectionAppearanceCost*t.appearance.distance(&seen) + confidenceCost*max(s.params.Evidence.ClearConfidence-d.Confidence, 0)
}

// computeOverlapCost accepts a detection that mostly contains the track or lies in it. A body's box changes abruptly
// when its legs are hidden or it falls, which is likelier than one person vanishing where another appears.
func (t *track) computeOverlapCost(s *step, d *state.Detection) float64 {
	const maxSizeRatio, minContainment = 2.2, 0.4
	if ratio := d.Box.LongSide() / t.size(); isWeak(s, d) || max(ratio, 1/ratio) > maxSizeRatio && d.Confidence < t.DetectionScore {
		return math.Inf(1)
	}
	return maxDetectionCost + minContainment - computeContainment(d.Box, t.predicted)
}

// computeContainment is the fraction of the smaller box that lies in the larger.
func computeContainment(a, b geom.Box) float64 { return max(a.IoA(b), b.IoA(a)) }

func (t *track) applyDetection(s *step, d *state.Detection, overlapped bool) {
	const minContinuousOverlap = 0.3 // a larger jump is no velocity
	now := s.frame.Time
	sigma := s.params.DetectionNoise * d.Box.LongSide() * max(s.params.Evidence.ClearConfidence/d.Confidence, 1)
	if !t.HasKeypoints || !t.isInView(s) || d.Box.IoU(t.predicted) < minContinuousOverlap {
		t.filter.Reset(kalman.Body, d.Box, sigma)
	} else {
		t.filter.Update(kalman.Body, d.Box, sigma)
	}
	t.pose.Correct(s.frame.Image, d, &s.params.Skeleton)
	t.addDetectionEvidence(s, d, overlapped)
	if !t.HasKeypoints {
		t.appearance.sample(s, d.Box)
		t.usualSize, t.usualFootY = geom.Point{X: d.Box.Width(), Y: d.Box.Height()}, d.Box.Bottom
	} else if !overlapped {
		t.updateAppearance(s, d.Box, min(now-t.DetectedAt, maxObservationTime))
	}
	t.predicted = t.filter.Box()
	t.recordFix(s, t.predicted)
	t.detectedBox, t.detectedVelocity = t.predicted, t.filter.Velocity()
	t.HasKeypoints, t.DetectedAt, t.DetectionScore, t.MissCount = true, now, d.Confidence, 0
	t.SeenAt, t.poseAge, t.detected = now, 0, true
	t.finishInference(s, d.ViewCount)
}

// applyMiss takes an inference that covered the track and did not find it.
func (t *track) applyMiss(s *step, overlapped bool) {
	const minPoseAge = 0.05 // seconds; with less, nothing has moved
	t.MissCount++
	t.evidence.add(-t.estimateRecall(s, overlapped)*s.params.Evidence.MissPenalty, &s.params.Evidence)
	switch {
	case t.hasExited(s):
		t.expirePose()
	case overlapped && t.hasFreshPose(s) && t.posture == state.Standing && t.poseAge > minPoseAge:
		// The blocks have followed whoever is in front, so go back to the last detection and its velocity.
		t.expirePose()
		t.predicted = t.detectedBox.Translate(t.detectedVelocity.Mul(min(s.frame.Time-t.DetectedAt, s.params.CoastTime)))
		t.filter.Reset(kalman.Body, t.predicted, s.params.GroupNoise*t.size())
		t.filter.SetVelocity(t.detectedVelocity)
	}
	t.finishInference(s, 1)
}

func (t *track) finishInference(s *step, viewCount int) {
	t.InferredAt, t.Activity = s.frame.Time, 0
	t.InferenceCount += viewCount
	if !t.Confirmed() && t.evidence.sum < s.params.Evidence.Discard {
		t.expirePose()
	}
}

// hasExited reports whether the person was last detected upright and cut by the image's side, and has been missed since.
// A region that stays there is a ghost, or a door that they left open.
func (t *track) hasExited(s *step) bool {
	const maxAspect, maxGap = 0.3, 0.03 // of the height
	box, area := t.detectedBox, s.activeArea()
	isCut := box.Width() < maxAspect*box.Height() && min(box.Left-area.Left, area.Right-box.Right) < maxGap*box.Height()
	return isCut && t.MissCount > 0 && !t.hasAlert && t.evidence.hasMoved()
}
