package color

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// postprocessMask removes shadows and small blobs from the foreground. Its opening and closing replace further sweeps of the random field.
func (s *Segmenter) postprocessMask(people []state.PersonFeedback) {
	foreground := s.masks.Foreground
	s.trimSoftShadows(foreground)
	foreground.OpenClose(1, 2)
	blobs := s.finder.Find(foreground, 0)
	for i := range blobs {
		if b := &blobs[i]; float64(b.Area) < s.params.MinBlobFraction*float64(s.pixelCount()) || s.isIlluminationPatch(people, b) {
			foreground.Erase(b.Runs...)
		} else {
			s.trimShadowBesideFeet(foreground, b)
			s.trimShadowBelowFeet(foreground, b)
		}
	}
}

// isIlluminationPatch reports whether b is a patch of light or shadow outside people.
func (s *Segmenter) isIlluminationPatch(people []state.PersonFeedback, b *blob.Blob) bool {
	return float64(b.Area) > s.params.MinTextureFraction*float64(s.pixelCount()) && findOwner(people, b) == nil && s.matchesBackgroundTexture(b.Runs, b.Area)
}

// trimSoftShadows removes soft shadow pixels from both ends of each run. A shadow has no edge toward the background,
// whereas gray clothes lie within a contour.
func (s *Segmenter) trimSoftShadows(foreground *mask.Mask) {
	for _, sp := range s.field.spans {
		start, end := sp.start/64, (sp.start+sp.length)/64
		row, soft, forward := foreground.Words[start:end], s.field.softShadow.Words[start:end], s.scratch.Words[start:end]
		var carry uint64
		for i, w := range row {
			forward[i], carry = fillFromSeeds(w&^soft[i], w, carry)
		}
		carry = 0
		for i, w := range slices.Backward(row) {
			var backward uint64
			backward, carry = fillFromSeeds(bits.Reverse64(w&^soft[i]), bits.Reverse64(w), carry)
			row[i] = forward[i] & bits.Reverse64(backward)
		}
	}
}

// fillFromSeeds returns the bits of each run of w from its lowest seed upward, by carry propagation.
func fillFromSeeds(seeds, w, carryIn uint64) (filled, carry uint64) {
	sum, carry := bits.Add64(w, seeds, carryIn)
	return w&^sum | seeds, carry
}

// trimShadowBesideFeet removes hard shadows from the lower part of b: shadow pixels that have no foreground a shin's length above them.
func (s *Segmenter) trimShadowBesideFeet(foreground *mask.Mask, b *blob.Blob) {
	const lowerFraction, shinFraction = 0.42, 0.15 // of b's height
	height := float64(b.Bounds.Dy())
	minY, shinLength := b.Bounds.Max.Y-int(lowerFraction*height), int32(shinFraction*height)
	first := sort.Search(len(b.Runs), func(i int) bool { return int(b.Runs[i].Y) >= minY })
	for _, r := range b.Runs[first:] {
		row, above, shadow := foreground.Row(int(r.Y)), foreground.Row(int(r.Y-shinLength)), s.field.shadow.Row(int(r.Y))
		for i := r.Left >> 6; i<<6 < r.Right; i++ {
			leg := above[i] | above[i]<<1 | above[i]>>1
			row[i] &^= r.Bits(i) & shadow[i] &^ leg
		}
	}
}

// trimShadowBelowFeet erodes shadow pixels from the bottom of b up to knee height: the shadow between the feet and in front of them.
func (s *Segmenter) trimShadowBelowFeet(foreground *mask.Mask, b *blob.Blob) {
	kneeY := b.Bounds.Max.Y - b.Bounds.Dy()/4
	for _, r := range slices.Backward(b.Runs) {
		if int(r.Y) < kneeY {
			return
		}
		if int(r.Y)+1 == foreground.Height {
			continue
		}
		row, below, shadow := foreground.Row(int(r.Y)), foreground.Row(int(r.Y)+1), s.field.shadow.Row(int(r.Y))
		for i := r.Left >> 6; i<<6 < r.Right; i++ {
			row[i] &^= r.Bits(i) & shadow[i] &^ below[i]
		}
	}
}
