package box

import (
	"cmp"
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/hungarian"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// Costs of pairing a track with a region, as negative log likelihoods.
const (
	maxRegionCost  = 9   // of leaving the track without one
	appearanceCost = 8   // of colors that have nothing in common
	areaCost       = 1.5 // of e times the area
	jumpCost       = 2   // of a jump, or of reappearing
	maxCourseCost  = 2   // of being off course along one axis
	staticCost     = 2   // of having changed without motion
)

// minBlobSize is the long side, as a fraction of the image's height, from which a moving blob starts a track.
const minBlobSize = 0.05

// applyForeground gives the foreground to the tracks: first to people, and what they leave to blob candidates.
func (k *Tracker) applyForeground() {
	s := &k.step
	k.regions.find(s, k.lifecycle.Tracks)
	k.observePeople()
	k.addResidualRegions()
	k.observeBlobCandidates()
	for _, t := range k.lifecycle.Tracks {
		if t.region == nil {
			t.observeWithoutForeground(s)
		}
	}
}

// observePeople handles the tracks that are confirmed or have a fresh pose, and fills k.unclaimed.
func (k *Tracker) observePeople() {
	const minPoseCoverage, minGroupCoverage = 0.05, 0.3
	s := &k.step
	for _, t := range k.lifecycle.Tracks {
		if t.hasFreshPose(s) {
			k.joinRegion(t, minPoseCoverage)
		}
	}
	k.assignRegions(func(t *track) bool { return t.Confirmed() && !t.hasFreshPose(s) })
	for _, t := range k.lifecycle.Tracks {
		if t.Confirmed() && t.region == nil && t.isInView(s) && !t.hasExited(s) {
			k.joinRegion(t, minGroupCoverage)
		}
	}
	k.unclaimed = k.unclaimed[:0]
	for i := range k.regions.all {
		if r := &k.regions.all[i]; len(r.members) > 0 {
			k.observeRegion(r)
		}
	}
}

// observeBlobCandidates handles the other tracks, and starts one on each moving region that is left.
func (k *Tracker) observeBlobCandidates() {
	s := &k.step
	isCandidate := func(t *track) bool { return !t.Confirmed() && !t.hasFreshPose(s) }
	k.assignRegions(isCandidate)
	for i := range k.regions.all {
		r := &k.regions.all[i]
		if len(r.members) == 0 && r.moving && r.box.LongSide() > minBlobSize*s.activeArea().Height() && !k.isInsidePerson(r.box) {
			r.addMember(k.createTrack(r.box))
		}
		if len(r.members) == 1 && isCandidate(r.members[0]) {
			k.observeRegion(r)
		}
	}
}

func (k *Tracker) isInsidePerson(box geom.Box) bool {
	return slices.ContainsFunc(k.lifecycle.Tracks, func(t *track) bool {
		margin := 0.1 * t.size()
		return t.hasFreshPose(&k.step) && box.IoA(t.predicted.Expand(margin, margin)) > 0.7
	})
}

// assignRegions pairs the selected tracks with the regions that have no member yet.
func (k *Tracker) assignRegions(selected func(*track) bool) {
	regions := k.regions.all
	assignment := k.assign(len(regions), maxRegionCost, selected, func(t *track, column int) float64 {
		return t.computeRegionCost(&k.step, &regions[column])
	})
	for row, column := range assignment {
		if column != hungarian.None {
			regions[column].addMember(k.rows[row])
		}
	}
}

// joinRegion adds t to the region that covers most of its predicted box, if that is above minCoverage.
func (k *Tracker) joinRegion(t *track, minCoverage float64) {
	var best *region
	maxPixels := 0.0
	for i := range k.regions.all {
		r := &k.regions.all[i]
		coverage := t.predicted.IoA(r.box)
		if pixels := coverage * float64(r.Area) / r.box.Area(); coverage > minCoverage && pixels > maxPixels {
			best, maxPixels = r, pixels
		}
	}
	if best != nil {
		best.addMember(t)
	}
}

func (k *Tracker) observeRegion(r *region) {
	s := &k.step
	k.removeFragments(r)
	if t := r.members[0]; len(r.members) == 1 && t.hasCollapsed(s, r) {
		t.expirePose()
	}
	switch t := r.members[0]; {
	case len(r.members) > 1:
		observeGroup(s, r)
		k.unclaimed = distributeRuns(s, r, k.unclaimed)
	case t.hasFreshPose(s):
		t.observeWithPose(s, r)
		k.unclaimed = distributeRuns(s, r, k.unclaimed)
	case t.isPartlyHidden(s, r):
		t.observePartlyHidden(s, r)
	default:
		t.observeAlone(s, r)
		if !s.hasDetector {
			t.addBlobEvidence(s, r)
			t.evidence.independent = t.evidence.independent || t.Confirmed() && t.evidence.leftOrigin && r.isUpright(s)
		}
	}
	if t := r.members[0]; len(r.members) == 1 && t.isWalking(s) {
		k.heights.add(t.Box, s.activeArea().Height(), s.frame.DeltaTime)
	}
}

// removeFragments ends the members of a group that have never shown themselves to be a whole person, except the largest.
func (k *Tracker) removeFragments(r *region) {
	if len(r.members) < 2 {
		return
	}
	largest := slices.MaxFunc(r.members, func(a, b *track) int { return cmp.Compare(a.predicted.Area(), b.predicted.Area()) })
	r.members = slices.DeleteFunc(r.members, func(t *track) bool {
		if t != largest && !t.evidence.independent && !t.HasKeypoints && !t.hasAlert {
			k.lifecycle.Remove(t)
		}
		return t.Removed()
	})
}

// addResidualRegions makes a region of each body-sized part of the foreground that touches a person but is not theirs.
// It gets a tentative track, and so an inference.
func (k *Tracker) addResidualRegions() {
	s, f := &k.step, &k.regions
	if !s.hasDetector || len(k.unclaimed) == 0 {
		return
	}
	slices.SortFunc(k.unclaimed, compareRuns)
	for _, b := range f.residualFinder.FindInRuns(k.unclaimed, int(2*minComponentArea*s.activeArea().Area())) {
		box := b.Box()
		isMinor := slices.ContainsFunc(k.lifecycle.Tracks, func(t *track) bool {
			size := t.Box.LongSide()
			return t.region != nil && computeGap(box, t.Box) < 0.2*size && (box.Height() < 0.4*size || float64(b.Area) < 0.3*typicalBulk*size*size)
		})
		if !isMinor && len(f.all) < cap(f.all) {
			f.add(s, b)
		}
	}
}

// computeRegionCost says how unlikely it is that the region is this track, or contains it.
func (t *track) computeRegionCost(s *step, r *region) float64 {
	size, hidden := t.size(), t.hiddenTime(s)
	if len(r.members) > 0 || !r.moving && t.hasExited(s) || computeGap(t.predicted, r.box) > 3*size {
		return math.Inf(1)
	}
	// Inside a group or behind furniture, the position is less certain than the filter estimates.
	const baseStddev, driftRate, descentSpeed = 0.1, 0.15, 0.2 // long sides, and long sides per second
	extraStddev := size * (baseStddev + driftRate*min(max(s.frame.Time-s.frame.DeltaTime-t.fixAt, 0), 3))
	stddev := t.filter.PositionStddev().Add(geom.Point{X: extraStddev, Y: extraStddev / 2})
	if (t.posture == state.Lying || t.filter.Velocity().Y > descentSpeed*size) && hidden == 0 && r.moving && r.box.Top > t.predicted.Top {
		stddev.Y += size * min(s.frame.DeltaTime, 0.25) // a body lands at 2 m/s or more, which the filter cannot predict
	}
	dx := computeOffset(t.predicted.Left-r.box.Left, t.predicted.Right-r.box.Right) / stddev.X
	dy := computeOffset(t.predicted.Top-r.box.Top, t.predicted.Bottom-r.box.Bottom) / stddev.Y
	logRatio, overlap := math.Log(r.box.Area()/max(t.predicted.Area(), 1)), r.box.IoU(t.predicted)
	cost := (dx*dx+dy*dy)/2 + areaCost*min(math.Abs(logRatio), 2+max(-logRatio-2, 0)*2) + t.computeCourseCost(s, r)
	if overlap < 0.1 || hidden > 0 {
		cost += jumpCost
	}
	if !r.moving && overlap < 0.6 {
		cost += staticCost
	}
	if cost > maxRegionCost {
		return math.Inf(1)
	}
	return cost + appearanceCost*t.appearance.distance(&r.appearance)
}

// computeCourseCost is for someone who leaves a group, where their box was only an estimate. They are likely to be where
// their last velocity alone would have taken them: on the same row, and after a brief occlusion, in the same column.
func (t *track) computeCourseCost(s *step, r *region) float64 {
	const briefTime = 2 // seconds
	elapsed := s.frame.Time - t.fixAt
	if !t.Occluded || r.box.Height() > 1.3*t.usualSize.Y {
		return 0
	}
	offset := r.box.Foot().Sub(t.fixFoot.Add(t.fixVelocity.Mul(min(elapsed, briefTime)))).Mul(1 / t.size())
	dx, dy := offset.X/(0.1+0.15*elapsed), offset.Y/(0.05+0.03*elapsed)
	if elapsed > briefTime {
		dx = 0
	}
	return min(dx*dx/2, maxCourseCost) + min(dy*dy/2, maxCourseCost)
}

// computeOffset is how far a box must move on one axis for the smaller of two to lie inside the larger,
// given the differences of their sides, plus a quarter of the distance between their centers.
func computeOffset(lowDifference, highDifference float64) float64 {
	offset := math.Abs(lowDifference+highDifference) / 8
	if lowDifference*highDifference > 0 {
		offset += min(math.Abs(lowDifference), math.Abs(highDifference))
	}
	return offset
}
