package color

import (
	"image"
	"math"

	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/kernel"
)

const samplePointCount = 512

// samplePoints are the fixed pixels on which illumination, noise and camera shifts are estimated.
type samplePoints struct {
	all, background []samplePoint // background are those outside the foreground
	levels          []levelPair
}

// samplePoint holds a pixel's index in a luma plane, in a chroma plane, and in samplePoints.all.
type samplePoint [3]int32

// Indexes of samplePoint.
const (
	lumaIndex = iota
	chromaIndex
	listIndex
)

// newSamplePoints uses a golden-ratio lattice, which does not alias with periodic textures as a grid does.
func newSamplePoints(size image.Point, stride int) samplePoints {
	all := make([]samplePoint, samplePointCount)
	for i := range all {
		_, fraction := math.Modf(float64(i) * math.Phi)
		x, y := int(fraction*float64(size.X)), i*size.Y/samplePointCount
		all[i] = samplePoint{int32(y*stride + x), int32(y/2*(stride/2) + x/2), int32(i)}
	}
	return samplePoints{all, make([]samplePoint, samplePointCount), make([]levelPair, samplePointCount)}
}

func (p *samplePoints) selectBackground(foreground *mask.Mask) {
	selected, count := p.background[:samplePointCount], 0
	for _, point := range p.all {
		selected[count] = point
		count += int(^foreground.Words[point[lumaIndex]>>6] >> (point[lumaIndex] & 63) & 1)
	}
	p.background = selected[:count]
}

// readLevels returns c's levels at the background points, valid until the next call. indexKind is lumaIndex or chromaIndex.
// The background levels have hysteresis. Otherwise the running median, and not the tone curve, would follow a gradual
// illumination change, and the background behind a static person would become stale.
func (p *samplePoints) readLevels(c *channel, indexKind int) []levelPair {
	const hysteresis = 2 // levels
	levels, background, current := p.levels[:len(p.background)], c.background.pix, c.current
	for i := range levels {
		index, latched := p.background[i][indexKind], &c.latchedBackground[p.background[i][listIndex]]
		if abs(int(*latched)-int(background[index])) > hysteresis {
			*latched = background[index]
		}
		levels[i] = levelPair{*latched, current[index]}
	}
	return levels
}

// estimateNoise returns the standard deviation of c's difference, from its median absolute deviation.
func (p *samplePoints) estimateNoise(c *channel, indexKind int) float64 {
	const sigmaPerMedian = 1.4826 // for a normal distribution
	var histogram magnitudeHistogram
	for i := range p.background {
		histogram.add(int(c.difference.pix[p.background[i][indexKind]]) - kernel.ZeroDifference)
	}
	return sigmaPerMedian * histogram.median(len(p.background))
}

// meanBrightness is the frame's mean level above black.
func (p *samplePoints) meanBrightness(luma *channel) float64 {
	sum := 0
	for _, point := range p.all {
		sum += int(luma.current[point[lumaIndex]])
	}
	return float64(sum)/samplePointCount - resize.Black
}

// medianDistance is the median absolute difference of two luma planes.
func (p *samplePoints) medianDistance(a, b []byte) float64 {
	var histogram magnitudeHistogram
	for _, point := range p.all {
		histogram.add(int(a[point[lumaIndex]]) - int(b[point[lumaIndex]]))
	}
	return histogram.median(samplePointCount)
}

// magnitudeHistogram counts differences by their absolute value.
type magnitudeHistogram [256]uint16

func (h *magnitudeHistogram) add(difference int) { h[byte(abs(difference))]++ }

// median takes the number of differences that were added, and interpolates within the median's bin.
func (h *magnitudeHistogram) median(total int) float64 {
	remaining := float64(total) / 2
	for magnitude, count := range h {
		if float64(count) > remaining {
			low := max(float64(magnitude)-0.5, 0)
			return low + (float64(magnitude)+0.5-low)*remaining/float64(count)
		}
		remaining -= float64(count)
	}
	return 0
}
