package color

import (
	"image"
	"slices"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/state"
)

// handleGlobalChange reinitializes the background model after a camera shift, a local illumination change or a
// scene cut. previousCurve is the luma mapping before this frame. It reports whether the model changed.
func (s *Segmenter) handleGlobalChange(frame *state.Frame, people []state.PersonFeedback, previousCurve *toneCurve) bool {
	params := &s.params.GlobalChange
	newForeground := s.scratch
	copy(newForeground.Words, s.masks.Foreground.Words)
	newForeground.AndNot(s.previousForeground)
	for _, p := range people {
		margin := 0.1*p.Box.Height() + p.Velocity.Len()*frame.DeltaTime
		newForeground.EraseRect(p.Box.Expand(margin, margin).Rect())
	}
	fraction := float64(newForeground.Count()) / float64(s.pixelCount())
	if fraction < params.TestFraction && !s.modelMismatch || frame.Time < s.nextGlobalTestAt && fraction < params.ResetFraction {
		return false
	}
	if shift := s.estimateCameraShift(previousCurve); shift != (image.Point{}) {
		s.luma.curve = *previousCurve
		s.applyCameraShift(shift)
	} else if fraction < params.ResetFraction && !s.modelMismatch && (s.hasDisplacedPerson(people) || !s.isLocalIlluminationChange(newForeground)) {
		s.nextGlobalTestAt = frame.Time + params.RetryDelay
		return false
	}
	s.reinitializeBackground(frame, people)
	s.resetAt, s.masks.BackgroundReset = frame.Time, true
	return true
}

// hasDisplacedPerson reports whether a person's silhouette lost half of its foreground in one frame, as in a fall
// at a low frame rate. The new foreground is then that person.
func (s *Segmenter) hasDisplacedPerson(people []state.PersonFeedback) bool {
	return slices.ContainsFunc(people, func(p state.PersonFeedback) bool {
		return 2*s.masks.Foreground.CountIn(p.Silhouette.Runs...) < s.previousForeground.CountIn(p.Silhouette.Runs...)
	})
}

// isLocalIlluminationChange classifies the pixels that became foreground in one frame. Illumination preserves the background's texture.
// Where the background is too dark to have any, it changes a region with one sign, and the region is wider than a person who enters.
func (s *Segmenter) isLocalIlluminationChange(newForeground *mask.Mask) bool {
	largest := slices.MaxFunc(s.finder.Find(newForeground, 0), func(a, b blob.Blob) int { return a.Area - b.Area })
	brighterArea, previousArea := 0, 0
	for _, r := range largest.Runs {
		if s.luma.difference.pix[centerIndex(r, s.stride)] > kernel.ZeroDifference {
			brighterArea += r.Len()
		}
	}
	neighborhood := largest.Bounds.Inset(-largest.Bounds.Dy() / 2).Intersect(newForeground.Bounds())
	for y := neighborhood.Min.Y; y < neighborhood.Max.Y; y++ {
		previousArea += s.previousForeground.CountIn(mask.Run{Y: int32(y), Left: int32(neighborhood.Min.X), Right: int32(neighborhood.Max.X)})
	}
	hasOneSign := max(brighterArea, largest.Area-brighterArea) > largest.Area*19/20
	isAbrupt := largest.Area > 3*previousArea && 2*largest.Area > newForeground.Count()
	s.runs = newForeground.AppendRuns(s.runs[:0])
	return hasOneSign && isAbrupt && largest.XX > largest.YY || s.matchesBackgroundTexture(s.runs, newForeground.Count())
}

// reinitializeBackground absorbs the frame, except for the previous foreground and for people with a margin for their motion.
// removeGhosts later corrects the stale background around them.
func (s *Segmenter) reinitializeBackground(frame *state.Frame, people []state.PersonFeedback) {
	updateMask := s.scratch
	updateMask.Clear()
	updateMask.FillRect(updateMask.Bounds())
	excludeRuns := func(runs []mask.Run, margin int) {
		for _, r := range runs {
			updateMask.EraseRect(image.Rect(int(r.Left), int(r.Y), int(r.Right), int(r.Y)+1).Add(s.masks.CameraShift).Inset(-margin))
		}
	}
	if s.runs = s.previousForeground.AppendRuns(s.runs[:0]); s.previousForeground.Count() < s.pixelCount()/10 {
		excludeRuns(s.runs, 0)
	}
	for _, p := range people {
		excludeRuns(p.Silhouette.Runs, 1+int(p.Velocity.Len()*min(frame.DeltaTime, 0.2)))
	}
	if s.modelMismatch {
		s.luma.bakeCurve()
		s.cb.bakeCurve()
		s.cr.bakeCurve()
	}
	s.runs = updateMask.AppendRuns(s.runs[:0])
	s.absorbIntoBackground(s.runs)
}
