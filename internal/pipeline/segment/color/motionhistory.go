package color

import (
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
)

// tickDuration is the unit of motionHistory.staticAge, in seconds.
const tickDuration = 0.04

// motionHistory records the time since each pixel last moved.
type motionHistory struct {
	staticAge               []byte     // in ticks
	moved                   *mask.Mask // since the last call of advanceTo
	shortStatic, longStatic *mask.Mask // static for ShortStaticTime, and for LongStaticTime
	absorbCandidates        *mask.Mask // the foreground that has been static since the last check for abandoned objects
	tickCount               int        // the time of the last call of advanceTo
}

func (s *Segmenter) newMotionHistory() motionHistory {
	return motionHistory{
		staticAge: make([]byte, s.stride*s.size.Y),
		moved:     s.newMask(), shortStatic: s.newMask(), longStatic: s.newMask(), absorbCandidates: s.newMask(),
	}
}

func (h *motionHistory) advanceTo(now float64, params *Params) {
	tickCount := int(now/tickDuration + 0.5)
	kernel.UpdateStaticAge(h.staticAge, h.moved.Words, h.shortStatic.Words, h.longStatic.Words, byte(min(tickCount-h.tickCount, 255)),
		roundToByte(params.ShortStaticTime/tickDuration), roundToByte(params.LongStaticTime/tickDuration))
	h.tickCount = tickCount
	h.moved.Clear()
}

// meanStaticTime is the mean time since b's pixels moved, in seconds. It saturates at 255 ticks.
func (h *motionHistory) meanStaticTime(b *blob.Blob) float64 {
	sum := 0
	for _, r := range b.Runs {
		sum += r.Len() * int(h.staticAge[centerIndex(r, h.moved.Stride*64)])
	}
	return tickDuration * float64(sum) / float64(b.Area)
}
