package box

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/track/kalman"
)

// observeAlone is the filter's mode for a single person whom only the silhouette follows: all sides are measured.
func (t *track) observeAlone(s *step, r *region) {
	sigma := s.params.SilhouetteNoise * r.box.LongSide()
	if t.isInView(s) {
		t.filter.Update(kalman.Body, r.box, sigma)
	} else {
		t.filter = kalman.New(r.box, sigma, &s.params.Kalman)
	}
	t.appearance.blend(&r.appearance, t.appearanceWeight(s, s.frame.DeltaTime))
	height := r.box.Height()
	t.bulk += (float64(r.Area)/(height*height) - t.bulk) * t.recordFix(s, r.box)
	t.copySilhouette(r)
	t.SeenAt, t.Box, t.Occluded = s.frame.Time, widen(s, r.box, r.Centroid.X), false
}

// widen gives a walker's box the width of a stride, centered on x as far as it still contains box.
func widen(s *step, box geom.Box, x float64) geom.Box {
	width := s.params.MinAspect * box.Height()
	if width <= box.Width() || s.isAtBorder(box) {
		return box
	}
	return geom.BoxAround(geom.Point{X: x, Y: box.Center().Y}, width, box.Height()).ShiftInto(box)
}

// hasCollapsed reports whether the top of a silhouette that agreed with the pose has suddenly sunk, with little loss
// of area. That is a fall between two inferences, not clothes that match the background.
func (t *track) hasCollapsed(s *step, r *region) bool {
	const minDescent, minAreaFraction = 0.18, 0.6 // of the long side; of the previous silhouette
	previous := &t.Silhouette
	return t.hasFreshPose(s) && !t.detected && r.moving && previous.Area > 0 && t.UnknownBackgroundFraction == 0 &&
		r.box.Top-max(previous.Box().Top, t.pose.Box.Top) > minDescent*t.size() && float64(r.Area) > minAreaFraction*float64(previous.Area)
}

// observeWithPose measures only the sides on which the region agrees with the detection. On the others it has
// gained a shadow or an object, or lost clothes that match the background.
func (t *track) observeWithPose(s *step, r *region) {
	sigma, margin := s.params.SilhouetteNoise*t.size(), t.trimMargin(s)
	measured, expected := toSides(r.box), toSides(t.pose.Box)
	var sigmas [4]float64
	for side := range sigmas {
		if sigmas[side] = sigma; math.Abs(measured[side]-expected[side]) > margin {
			sigmas[side] = math.Inf(1)
		}
	}
	t.filter.UpdateSides(kalman.Body, r.box, sigmas)
	box := t.filter.Box()
	t.recordFix(s, box)
	t.SeenAt, t.Box, t.Occluded = s.frame.Time, widen(s, box, box.Center().X), false
}

func toSides(b geom.Box) [4]float64 { return [4]float64{b.Left, b.Top, b.Right, b.Bottom} }

// trimMargin is how far the person's foreground may extend beyond their box, in pixels.
func (t *track) trimMargin(s *step) float64 {
	if !t.hasFreshPose(s) {
		return 0.04 * t.size()
	}
	return (s.params.TrimMargin + s.params.TrimGrowth*t.poseAge) * t.size()
}

func (t *track) copySilhouette(r *region) {
	t.runs = append(t.runs[:0], r.Runs...)
	t.Silhouette = r.Blob
	t.Silhouette.Runs = t.runs
}

// isPartlyHidden reports whether a person has suddenly lost much of their area. No change of posture does that, so
// something is in front of them. A shape that lasts is accepted as their new one, unless it is a small fragment.
func (t *track) isPartlyHidden(s *step, r *region) bool {
	const maxFraction, fragmentFraction, maxDuration = 0.55, 0.4, 2 // of the usual area; seconds
	const fragmentBoxFraction = 0.25
	usual := t.usualBoxAt(s, t.predicted.Foot())
	if !t.Confirmed() || !t.isInView(s) || !t.evidence.independent || r.box.IoA(usual.Expand(usual.Width()/2, 0.1*usual.Height())) <= 0.8 {
		return false
	}
	if t.hasAlert || usual.Height() < 1.8*usual.Width() || s.isAtBorder(usual) {
		return t.HasKeypoints && r.box.Area() < fragmentBoxFraction*usual.Area()
	}
	fraction := float64(r.Area) / (t.bulk * usual.Height() * usual.Height())
	return fraction < maxFraction && (s.frame.Time-t.fixAt < maxDuration || fraction < fragmentFraction)
}

// observePartlyHidden keeps the person's usual size, and moves it just enough to contain the region.
func (t *track) observePartlyHidden(s *step, r *region) {
	box := t.usualBoxAt(s, t.predicted.Foot()).ShiftInto(r.box)
	if !r.moving {
		t.filter.SetVelocity(geom.Point{})
	}
	t.filter.Update(kalman.Body, box, 2*s.params.SilhouetteNoise*t.size())
	t.copySilhouette(r)
	t.SeenAt, t.Box, t.Occluded = s.frame.Time, box, true
}

// observeWithoutForeground is the mode of prediction alone. With a fresh pose, the person is in the background model
// or matches it, unless they were moving and the network has lost them too.
func (t *track) observeWithoutForeground(s *step) {
	const maxMissedPoseAge = 0.2 // seconds
	t.runs = t.runs[:0]
	t.Silhouette, t.Box = blob.Blob{}, t.filter.Box()
	if t.Occluded = !t.hasFreshPose(s) || t.MissCount > 0 && t.poseAge > maxMissedPoseAge; !t.Occluded {
		t.SeenAt = s.frame.Time
	} else {
		t.expirePose()
	}
}

// isWalking reports whether the person walks upright in full view, so that their height shows the perspective.
func (t *track) isWalking(s *step) bool {
	const minSpeed = 0.15 // heights per second
	return s.frame.DeltaTime > 0 && t.Confirmed() && !t.Occluded && t.filter.Velocity().Len() > minSpeed*t.Box.Height() &&
		t.region.isUpright(s) && t.region.box.IoU(t.Box) > 0.5 && !s.isAtBorder(t.Box)
}
