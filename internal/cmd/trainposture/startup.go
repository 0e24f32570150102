package main

import (
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/synth"
)

// startup models the errors for someone in the first frame, who is part of the background model. They are missing where
// a garment still covers its first position, and leave a ghost where they no longer are, until it is removed.
type startup struct {
	garmentMasks       [garmentCount]*mask.Mask
	ghost              *mask.Mask // the part that remains
	revealed           *mask.Mask // where movement has shown the body all the same
	texture            *mask.Mask // where cloth that has moved differs from itself
	removalProbability float64    // of the ghost, at each step
	revealRadius       int        // how far movement shows the body around it, in pixels
	overlap            float64    // the fraction of the body that is on the ghost
}

// addToBackground puts a body into the background model.
func (s *segmenter) addToBackground(b *synth.Body) {
	s.drawGarments(b)
	u := &startup{ghost: s.newMask(), revealed: s.newMask(), texture: s.samplePatches(int(s.Skewed(0, 500)), 0.035), removalProbability: s.Uniform(0.15, 1), revealRadius: s.IntN(5)}
	if s.Bernoulli(0.1) {
		u.removalProbability = 0.01
	}
	u.ghost.Or(s.truth)
	for i, garmentMask := range s.garmentMasks {
		u.garmentMasks[i] = s.newMask()
		u.garmentMasks[i].Or(garmentMask)
	}
	s.startup = u
}

func (s *segmenter) applyStartup() {
	u := s.startup
	copy(s.scratch.Words, u.ghost.Words)
	s.scratch.And(s.truth)
	if u.overlap = float64(s.scratch.Count()) / float64(s.truth.Count()+1); u.ghost.Count() == 0 {
		s.startup = nil
		return
	}
	if s.Bernoulli(u.removalProbability) {
		u.ghost.And(s.truth)
	}
	s.foreground.Or(u.ghost)
	for i := range s.scratch.Words {
		var same uint64
		for garment, garmentMask := range s.garmentMasks {
			same |= garmentMask.Words[i] & u.garmentMasks[garment].Words[i]
		}
		s.scratch.Words[i] = s.foreground.Words[i] &^ (same & u.ghost.Words[i])
	}
	copy(u.revealed.Words, s.scratch.Words)
	u.revealed.Open(1)
	u.revealed.Dilate(1 + u.revealRadius)
	if u.overlap < 0.85 {
		u.revealed.Or(u.texture)
	}
	u.revealed.And(s.foreground)
	for i, ghost := range u.ghost.Words {
		s.foreground.Words[i] = u.revealed.Words[i] | s.foreground.Words[i]&^ghost
	}
	if u.overlap > 0.9 { // the rim that breathing leaves is too thin to be seen
		s.foreground.Open(1)
	}
}
