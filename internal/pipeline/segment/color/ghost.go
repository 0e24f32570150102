package color

import (
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// removeGhosts absorbs the static foreground regions that are no object: ghosts, where a person stood
// when the background was initialized, and patches of light.
func (s *Segmenter) removeGhosts(frame *state.Frame, people []state.PersonFeedback) {
	if s.masks.Foreground.Empty() {
		return
	}
	static := s.scratch
	copy(static.Words, s.history.shortStatic.Words)
	s.computeHull(s.masks.Foreground, static)
	static.And(s.masks.Foreground)
	blobs := s.finder.Find(static, 8)
	for i := range blobs {
		if b := &blobs[i]; s.isBackground(frame, people, b, s.voteAlongContour(b, static, s.hull)) {
			s.absorbIntoBackground(b.Runs)
			s.masks.Foreground.Erase(b.Runs...)
		}
	}
}

// isBackground classifies a static region by its contour, whose edges are in the background model for a ghost and in the frame for an object.
func (s *Segmenter) isBackground(frame *state.Frame, people []state.PersonFeedback, b *blob.Blob, votes contourVotes) bool {
	params := &s.params.Ghost
	odds, staticTime, owner := votes.ghostOdds(), s.history.meanStaticTime(b), findOwner(people, b)
	inStartup := frame.Time-s.resetAt < params.StartupTime
	switch {
	case owner != nil && owner.Alert.Active() && 2*b.Area > owner.Silhouette.Area:
		return false
	case odds > params.RevertedOdds && votes.valid > 0 && s.matchesPreviousBackground(b):
		return true
	case !votes.isIsolated() && !inStartup:
		return owner == nil && odds > params.StrongOdds
	case owner != nil:
		return odds > params.minOddsOnPerson(owner, b, staticTime, inStartup) || s.isStaticShadow(b, votes, staticTime)
	case !votes.isIsolated() || staticTime < s.params.LongStaticTime:
		return odds > params.WeakOdds
	}
	return s.lacksObjectEvidence(b, votes, staticTime)
}

// isStaticShadow reports whether a static region of a person has the background's texture and few edges of its own.
func (s *Segmenter) isStaticShadow(b *blob.Blob, votes contourVotes, staticTime float64) bool {
	return staticTime > s.params.LongStaticTime && votes.object < votes.valid/4 && s.matchesBackgroundTexture(b.Runs, b.Area)
}

// lacksObjectEvidence classifies an isolated static region outside people, which is background unless every test says otherwise.
func (s *Segmenter) lacksObjectEvidence(b *blob.Blob, votes contourVotes, staticTime float64) bool {
	isSpeckle := staticTime > 2*s.params.LongStaticTime && b.Area < s.pixelCount()/1000
	return votes.ghostOdds() > s.params.Ghost.IsolatedOdds || votes.object < votes.total/4 || isSpeckle || s.matchesBackgroundTexture(b.Runs, b.Area)
}

// minOddsOnPerson is the log odds above which a region of a person is a ghost. Clothes that match the furniture also vote for a ghost,
// and absorbing a person costs more than keeping a ghost until they move away. So the threshold is low only
// for a person who may be in the background model, and then falls with staticTime.
func (p *GhostParams) minOddsOnPerson(owner *state.PersonFeedback, b *blob.Blob, staticTime float64, inStartup bool) float64 {
	fraction := float64(b.Area) / float64(owner.Silhouette.Area)
	switch {
	case owner.UnknownBackgroundFraction > 0 && inStartup && fraction < 0.5:
		return p.UnknownPartOdds - p.OddsDecay*min(staticTime, 3)
	case owner.UnknownBackgroundFraction > 0 && (inStartup || staticTime > 8 && fraction > 0.8):
		return p.UnknownOdds - p.OddsDecay*min(staticTime, 6)
	case inStartup:
		return p.ModerateOdds
	}
	return p.StrongOdds
}

// findOwner returns the person whose box overlaps b's the most, or nil if none overlaps by more than half of either box.
func findOwner(people []state.PersonFeedback, b *blob.Blob) (owner *state.PersonFeedback) {
	maxOverlap := 0.5
	for i := range people {
		p := &people[i]
		if overlap := max(b.Box().IoA(p.Box), p.Box.IoA(b.Box())); overlap > maxOverlap {
			owner, maxOverlap = p, overlap
		}
	}
	return owner
}

// computeHull sets hull to the foreground and the moving pixels, with horizontal gaps up to a body's width filled.
// A gap may be a person who still overlaps their own image in the background model, so it does not count as visible background.
func (s *Segmenter) computeHull(foreground, static *mask.Mask) {
	for i, w := range foreground.Words {
		s.hull.Words[i] = w | ^static.Words[i]
	}
	s.hull.ClearPadding()
	s.runs = s.hull.AppendRuns(s.runs[:0])
	maxGap := int32(0.15 * float64(s.size.Y))
	for i := 1; i < len(s.runs); i++ {
		if previous, r := s.runs[i-1], s.runs[i]; previous.Y == r.Y && r.Left-previous.Right <= maxGap {
			s.hull.Fill(mask.Run{Y: r.Y, Left: previous.Right, Right: r.Left})
		}
	}
}

// matchesPreviousBackground reports whether b shows the background from before its latest replacement:
// a door closed again, or a person who was absorbed as a ghost has left.
func (s *Segmenter) matchesPreviousBackground(b *blob.Blob) bool {
	matchingArea, luma := 0, &s.luma
	for _, r := range b.Runs {
		i := centerIndex(r, s.stride)
		previous, current := luma.previousBackground[i], int(luma.current[i])
		threshold := int(s.thresholds.change[previous>>4])
		if abs(current-int(luma.curve.forward[previous])) < threshold && abs(current-luma.expectedLevel(i)) >= threshold {
			matchingArea += r.Len()
		}
	}
	return matchingArea > b.Area*3/4
}

// centerIndex is the index of a run's center pixel in a plane.
func centerIndex(r mask.Run, stride int) int { return int(r.Y)*stride + int(r.Left+r.Right)/2 }
