package box

import (
	"slices"

	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
)

// updateIdentities confirms the tracks that have enough evidence, and revokes those that turned out to be objects.
func (k *Tracker) updateIdentities() {
	s, params := &k.step, &k.params.Evidence
	for _, t := range k.lifecycle.Tracks {
		if t.Removed() {
			continue
		}
		e := &t.evidence
		t.updateTravel(s, t.motionFraction > 0 && k.isOverlapped(t))
		hasStoodLong := t.posture == state.Standing && s.hasDetector && s.frame.Time-t.CreatedAt > params.PosterTimeout
		e.isPoster = (e.isPoster || hasStoodLong) && !e.hasMoved()
		switch {
		case t.hasAlert:
		case t.Confirmed() && (e.sum <= params.Revoke || e.isPoster):
			k.lifecycle.Revoke(t)
			t.posture = state.Unknown
		case !t.Confirmed() && e.sum >= params.Confirm && !e.isPoster && t.SeenAt == s.frame.Time && !k.isFragment(t):
			k.confirm(t)
		}
	}
}

// isFragment reports whether a blob that no detection confirms is small beside a person, like their arm or shadow.
func (k *Tracker) isFragment(t *track) bool {
	const maxHeight, armLength = 0.75, 0.4 // of the person's long side
	return !t.HasKeypoints && slices.ContainsFunc(k.lifecycle.Tracks, func(other *track) bool {
		size := other.Box.LongSide()
		return other.Confirmed() && other.isInView(&k.step) && t.Box.Height() < maxHeight*size && computeGap(t.Box, other.Box) < armLength*size
	})
}

// confirm gives t an ID: that of a person whose track has drifted or been lost nearby, or a new one.
func (k *Tracker) confirm(t *track) {
	predecessor := k.findDriftedTrack(t)
	if predecessor != nil {
		k.lifecycle.TransferID(predecessor, t)
	} else {
		predecessor = k.lifecycle.Confirm(t, func(lost *track) float64 { return t.computeReidentificationDistance(&k.step, lost) })
	}
	e := &t.evidence
	if predecessor == nil {
		e.independent = t.HasKeypoints && !k.isOverlapped(t)
		return
	}
	t.posture, t.hasAlert = predecessor.posture, predecessor.hasAlert
	e.sum, e.movingTime, e.independent = max(e.sum, predecessor.evidence.sum), predecessor.evidence.movingTime, predecessor.evidence.independent
}

// findDriftedTrack returns the person next to t whom the network has not found clearly since t appeared in mid-image.
// People do not appear from nowhere, so that track has stayed on a ghost or a piece of furniture, and t is the person.
func (k *Tracker) findDriftedTrack(t *track) (drifted *track) {
	const maxGap, maxAlertGap = 0.2, -0.3 // long sides; negative for an overlap
	if !t.HasKeypoints || !t.evidence.startedInside {
		return nil
	}
	minGap := maxGap
	for _, other := range k.lifecycle.Tracks {
		gap := computeGap(t.evidence.origin, other.Box) / other.size()
		unverified := other.InferredAt >= t.CreatedAt && other.evidence.verifiedAt < t.CreatedAt
		// A body on the floor is often missed, and whoever is next to it may be a helper.
		mayBeHelped := other.hasAlert && gap > maxAlertGap && hasForeground(&k.step, other.Box)
		if other.Confirmed() && other.isInView(&k.step) && unverified && !other.inCrowd && !mayBeHelped && gap < minGap {
			drifted, minGap = other, gap
		}
	}
	return drifted
}

// computeReidentificationDistance is below 1 if t may be a lost person: similar, and within walking distance.
func (t *track) computeReidentificationDistance(s *step, lost *track) float64 {
	const maxAppearanceDistance, walkingSpeed = 0.6, 0.5 // the speed is in long sides per second
	maxDistance := 1 + walkingSpeed*min(lost.hiddenTime(s), s.params.Lifecycle.LostTimeout)
	if lost.hasAlert { // a helper who walks in is someone else
		if maxDistance = 1; !t.evidence.startedInside || t.evidence.origin.Intersect(lost.Box).Empty() {
			return 1
		}
	}
	if !t.evidence.startedInside && !s.isAtBorder(lost.Box) || lost.predicted.Center().Dist(t.Box.Center()) > maxDistance*lost.size() {
		return 1
	}
	return lost.appearance.rowDistance(&t.appearance) / maxAppearanceDistance
}

func (t *track) retention(s *step) lifecycle.Retention {
	switch {
	case t.isLeaving(s):
		return lifecycle.AtBorder
	case t.isImmobile(s):
		return lifecycle.Pinned
	}
	return lifecycle.Normal
}
