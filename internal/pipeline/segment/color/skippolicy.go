package color

import (
	"math/bits"

	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// updateSkipPolicy lets preprocessing skip the following static frames if this one has no motion.
func (s *Segmenter) updateSkipPolicy(frame *state.Frame) {
	s.masks.SkipPolicy = state.SkipPolicy{}
	if hasSolidBlocks(s.masks.Motion) || s.masks.IlluminationChanging || frame.Time < s.params.LongStaticTime {
		return
	}
	s.masks.Motion.Clear()
	duration := s.params.OccupiedSkipTime
	if s.masks.Foreground.Empty() {
		duration = s.params.EmptySkipTime
	}
	s.masks.SkipPolicy = state.SkipPolicy{Until: frame.Time + duration, Level: roundToByte(1.3 * float64(s.thresholds.motion))}
}

// hasSolidBlocks reports whether m has minBlockCount 2x2 blocks of set pixels, which noise rarely produces.
func hasSolidBlocks(m *mask.Mask) bool {
	const minBlockCount = 4
	below, blockCount := m.Words[m.Stride:], 0
	for i, w := range m.Words[:len(below)] {
		if w &= below[i]; w != 0 {
			if blockCount += bits.OnesCount64(w & (w >> 1)); blockCount >= minBlockCount {
				return true
			}
		}
	}
	return false
}
