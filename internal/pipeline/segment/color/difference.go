package color

import (
	"math"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/state"
)

// detectChanges fits the tone curve, and thresholds the differences into changed and masks.Motion.
// The noise and the thresholds are updated if estimateNoise is set, or if the illumination changed.
func (s *Segmenter) detectChanges(frame *state.Frame, estimateNoise bool) {
	params := &s.params.GlobalChange
	s.samplePoints.selectBackground(s.previousForeground)
	curveChanged := s.luma.curve.fit(s.samplePoints.readLevels(&s.luma, lumaIndex))
	if s.luma.curve.lastChange > params.IlluminationStep {
		s.illuminationStableAt = frame.Time + params.SettleTime
	}
	s.masks.IlluminationChanging = frame.Time < s.illuminationStableAt
	estimateNoise = estimateNoise || curveChanged || frame.HasColor != s.hasColor
	s.luma.computeDifference()
	if estimateNoise {
		s.luma.noiseStddev = s.samplePoints.estimateNoise(&s.luma, lumaIndex)
		brightness := s.samplePoints.meanBrightness(&s.luma)
		s.thresholds.update(&s.luma, brightness, &s.params.Threshold)
		// Noise is uncorrelated between frames, so a persistent difference is an error of the model.
		s.modelMismatch = s.luma.noiseStddev > params.MismatchNoise &&
			s.luma.noiseStddev > 3*s.samplePoints.medianDistance(s.luma.difference.pix, s.previousDifference.pix)
		s.masks.Dark = brightness < s.params.Threshold.DarkBrightness
	}
	s.computeChromaDistance(frame, estimateNoise)
	for y := range s.size.Y {
		i := y * s.stride
		kernel.ThresholdChange(s.luma.difference.pix[i:][:s.stride], s.changed.Words[i/64:], s.masks.Motion.Words[i/64:], s.previousDifference.pix[i:],
			s.luma.background.pix[i:], s.chromaDistance[y/2*(s.stride/2):], &s.thresholds.change, s.thresholds.motion)
	}
	s.changed.ClearPadding()
	s.masks.Motion.ClearPadding()
}

func (s *Segmenter) computeChromaDistance(frame *state.Frame, estimateNoise bool) {
	if s.hasColor && !frame.HasColor {
		clear(s.chromaDistance)
	}
	if s.hasColor = frame.HasColor; !s.hasColor {
		return
	}
	for _, c := range [...]*channel{&s.cb, &s.cr} {
		if !s.chromaInitialized {
			copy(c.background.pix, c.current)
		}
		if estimateNoise {
			c.curve.fit(s.samplePoints.readLevels(c, chromaIndex))
		}
		c.computeDifference()
		if estimateNoise {
			c.noiseStddev = s.samplePoints.estimateNoise(c, chromaIndex)
		}
	}
	s.chromaInitialized = true
	params := &s.params.Threshold
	tolerance := roundToByte(params.ChromaFloor + params.ChromaSigmas*(s.cb.noiseStddev+s.cr.noiseStddev)/2)
	kernel.ComputeChromaDistance(s.blurredChromaDistance.pix, s.cb.difference.pix, s.cb.background.pix, s.cr.difference.pix, s.cr.background.pix,
		params.ShadowChromaGain, tolerance)
	above, row, below := s.blurredChromaDistance.window(0)
	kernel.SubtractContrast(s.chromaDistance, above, row, below, params.ChromaBlurGain)
}

// thresholds are in luma levels. The tables are indexed by the background's level / 16.
type thresholds struct {
	change [16]byte // the minimum difference of a changed pixel
	shadow [16]byte // the maximum difference from a shadow or a patch of light
	edge   byte     // the minimum gradient of the difference at a contour
	motion byte     // the minimum change of the difference between frames
}

// update takes the frame's mean brightness above black. The floors scale with it, because a dim image has less contrast.
func (t *thresholds) update(luma *channel, brightness float64, params *ThresholdParams) {
	floorScale := min(max(brightness/80, 0.4), 1)
	addNoise := func(floor, sigmas float64) byte { return roundToByte(math.Hypot(floor, sigmas*luma.noiseStddev)) }
	for i := range t.change {
		level := max(float64(luma.curve.forward[16*i+8])-resize.Black, 0)
		t.change[i] = addNoise(params.ChangeFloor*floorScale+params.WeberFraction*level, params.ChangeSigmas)
		t.shadow[i] = roundToByte(params.ShadowFraction * level)
	}
	t.edge, t.motion = addNoise(params.EdgeFloor*floorScale, params.EdgeSigmas), addNoise(params.MotionFloor*floorScale, params.MotionSigmas)
}

func roundToByte(v float64) byte { return byte(min(max(math.Round(v), 0), 255)) }
