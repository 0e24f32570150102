package color

import (
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/state"
)

// maxCurveGain is the gain above which the background's levels are too coarsely quantized for the current frame.
const maxCurveGain = 1.5

// updateBackground applies the running median to the static pixels outside the foreground and people.
func (s *Segmenter) updateBackground(frame *state.Frame, people []state.PersonFeedback) {
	if s.luma.curve.gain() > maxCurveGain {
		s.luma.bakeCurve()
		s.noiseTimer.deadline = 0
	}
	s.updatePixelNoise(people)
	s.absorbAbandonedObjects(frame, people)

	updateMask := s.scratch
	copy(updateMask.Words, s.masks.Foreground.Words)
	updateMask.Dilate(2)
	for i, w := range s.history.longStatic.Words {
		updateMask.Words[i] = w &^ updateMask.Words[i]
	}
	erasePeople(updateMask, people, 0)
	s.luma.updateMedian(updateMask.Words)
	if s.hasColor && s.updateTimer.fireCount%2 == 0 {
		subsampleToChroma(s.chromaUpdateMask, updateMask)
		s.cb.updateMedian(s.chromaUpdateMask)
		s.cr.updateMedian(s.chromaUpdateMask)
	}
}

// updatePixelNoise raises the threshold of pixels that fluctuate continually, except on static foreground and people.
func (s *Segmenter) updatePixelNoise(people []state.PersonFeedback) {
	updateMask := s.scratch
	for i, w := range s.masks.Foreground.Words {
		updateMask.Words[i] = ^(w & s.history.longStatic.Words[i])
	}
	erasePeople(updateMask, people, 0.1)
	decrement := byte(0)
	if s.updateTimer.fireCount%4 == 0 { // the estimate rises four times as fast as it falls, so it converges to a high quantile
		decrement = 1
	}
	kernel.UpdateNoise(s.pixelNoise, s.luma.difference.pix, updateMask.Words, decrement)
}

// absorbAbandonedObjects absorbs the foreground outside people that was static for a whole AbsorbPeriod.
func (s *Segmenter) absorbAbandonedObjects(frame *state.Frame, people []state.PersonFeedback) {
	candidates := s.history.absorbCandidates
	candidates.And(s.history.shortStatic)
	if !s.absorbTimer.poll(frame.Time, s.params.AbsorbPeriod) {
		return
	}
	candidates.And(s.masks.Foreground)
	erasePeople(candidates, people, 0.1)
	s.runs = candidates.AppendRuns(s.runs[:0])
	s.absorbIntoBackground(s.runs)
	s.masks.Foreground.Erase(s.runs...)
	copy(candidates.Words, s.masks.Foreground.Words)
	erasePeople(candidates, people, 0.1)
}

// erasePeople clears each person's box from m, expanded by margin times its height.
func erasePeople(m *mask.Mask, people []state.PersonFeedback, margin float64) {
	for _, p := range people {
		m.EraseRect(p.Box.Expand(margin*p.Box.Height(), margin*p.Box.Height()).Rect())
	}
}

// absorbIntoBackground replaces the background with the current frame in runs, extended by one pixel at each end.
func (s *Segmenter) absorbIntoBackground(runs []mask.Run) {
	for _, r := range runs {
		y, left, right := int(r.Y), max(int(r.Left)-1, 0), min(int(r.Right)+1, s.size.X)
		s.luma.replaceBackground(y*s.stride+left, y*s.stride+right)
		copy(s.previousDifference.pix[y*s.stride+left:], s.luma.difference.pix[y*s.stride:][left:right])
		if rowStart := y / 2 * (s.stride / 2); s.hasColor {
			s.cb.replaceBackground(rowStart+left/2, rowStart+(right+1)/2)
			s.cr.replaceBackground(rowStart+left/2, rowStart+(right+1)/2)
		}
	}
}

// subsampleToChroma packs every second pixel of every second row into dst, which then has the layout of a chroma plane.
func subsampleToChroma(dst []uint64, m *mask.Mask) {
	clear(dst)
	wordIndex := 0
	for y := 0; y < m.Height; y += 2 {
		for _, w := range m.Row(y) {
			w &= 0x5555555555555555
			w = (w | w>>1) & 0x3333333333333333
			w = (w | w>>2) & 0x0f0f0f0f0f0f0f0f
			w = (w | w>>4) & 0x00ff00ff00ff00ff
			w = (w | w>>8) & 0x0000ffff0000ffff
			dst[wordIndex/2] |= (w | w>>16) & 0xffffffff << (wordIndex % 2 * 32)
			wordIndex++
		}
	}
}
