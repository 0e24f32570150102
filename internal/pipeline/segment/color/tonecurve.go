package color

import (
	"math"

	"github.com/stance/stance/internal/kernel"
)

const segmentCount = 16

// toneCurve maps background levels to those of the current frame. One monotonic, piecewise linear curve for the
// whole image compensates exposure, illumination, flicker, white balance and the switch to infrared.
type toneCurve struct {
	knots            [segmentCount + 1]float64 // the output at input 16*i
	base, slope      [segmentCount]byte        // the knots, quantized for the kernels
	forward, inverse [256]byte                 // lookup tables
	inverseValid     bool
	medianResidual   float64 // absolute, in levels
	lastChange       float64 // the mean change of the output in the latest fit, in levels
}

func newIdentityCurve() toneCurve {
	var c toneCurve
	for i := range c.knots {
		c.knots[i] = float64(16 * i)
	}
	c.updateTables()
	return c
}

func (c *toneCurve) updateTables() {
	previousBase, previousSlope := c.base, c.slope
	low := min(max(math.Round(c.knots[0]), 0), 255)
	for i := range segmentCount {
		high := min(max(math.Round(c.knots[i+1]), low), 256, low+255)
		c.base[i], c.slope[i] = byte(min(low, 255)), byte(high-low)
		low = high
	}
	if previousBase != c.base || previousSlope != c.slope {
		for i := range c.forward {
			c.forward[i] = byte(i)
		}
		kernel.ApplyToneCurve(c.forward[:], c.forward[:], &c.base, &c.slope)
		c.inverseValid = false
	}
}

// applyInverse returns the background level whose output is nearest to level.
func (c *toneCurve) applyInverse(level byte) byte {
	if !c.inverseValid {
		input := 0
		for output := range c.inverse {
			for input < 255 && int(c.forward[input])+int(c.forward[input+1]) < 2*output {
				input++
			}
			c.inverse[output] = byte(input)
		}
		c.inverseValid = true
	}
	return c.inverse[level]
}

// levelPair is a background pixel's level in the model and in the current frame.
type levelPair struct{ background, current byte }

// fit adapts the curve to samples, and reports whether the illumination or the noise changed significantly.
// An abrupt change takes several iterations, each with a lower outlier threshold.
func (c *toneCurve) fit(samples []levelPair) (changed bool) {
	const maxIterations, tolerance = 6, 1.5 // the tolerance is in levels
	previousResidual := c.medianResidual
	c.lastChange = 0
	for range maxIterations {
		var residuals magnitudeHistogram
		for i := 0; i < len(samples); i += 4 {
			residuals.add(c.residual(samples[i]))
		}
		c.medianResidual = residuals.median((len(samples) + 3) / 4)
		change := c.adjustKnots(samples, int(3*c.medianResidual)+3)
		if c.lastChange += change; change < tolerance {
			break
		}
		changed = true
	}
	return changed || c.medianResidual > 1.5*previousResidual+0.5
}

func (c *toneCurve) residual(s levelPair) int { return int(s.current) - int(c.forward[s.background]) }

// adjustKnots moves each knot by the mean residual of its samples, ignoring those beyond maxResidual, and returns the mean absolute change.
// Knots with few samples are shrunk toward the least-squares line through all residuals.
func (c *toneCurve) adjustKnots(samples []levelPair, maxResidual int) float64 {
	const priorCount = 12 // the weight of the line, in samples
	const ridge = 30      // regularizes the slope in a low-contrast image, in squared levels
	var counts, residualSums, levelSums [segmentCount + 1]int32
	for _, s := range samples {
		if r := c.residual(s); abs(r) <= maxResidual {
			knot := (int(s.background) + 8) >> 4
			counts[knot]++
			residualSums[knot] += int32(r)
			levelSums[knot] += int32(s.background)
		}
	}
	var n, sumX, sumR, sumXX, sumXR float64
	for i, count := range counts {
		if count > 0 {
			k, x, r := float64(count), float64(levelSums[i]), float64(residualSums[i])
			n, sumX, sumR, sumXX, sumXR = n+k, sumX+x, sumR+r, sumXX+x*x/k, sumXR+x*r/k
		}
	}
	if n < 2*priorCount {
		return 0
	}
	slope := (sumXR - sumX*sumR/n) / (sumXX - sumX*sumX/n + ridge*n)
	intercept, meanChange := (sumR-slope*sumX)/n, 0.0
	var deltas [segmentCount + 1]float64
	for i := range deltas {
		k := float64(counts[i])
		deviation := float64(residualSums[i]) - intercept*k - slope*float64(levelSums[i])
		deltas[i] = intercept + slope*float64(16*i) + deviation/(k+priorCount)
		meanChange += k * math.Abs(deltas[i]) / n
	}
	if meanChange < 0.4+float64(maxResidual)/20 { // within quantization error and noise
		return 0
	}
	for i := range deltas {
		c.knots[i] += deltas[i]
	}
	c.smoothKnots(&counts)
	c.updateTables()
	return meanChange
}

// smoothKnots moves each knot toward the midpoint of its neighbors, the more so the fewer samples it has.
func (c *toneCurve) smoothKnots(counts *[segmentCount + 1]int32) {
	for i := 1; i < segmentCount; i++ {
		midpoint := (c.knots[i-1] + c.knots[i+1]) / 2
		c.knots[i] += (midpoint - c.knots[i]) / float64(2+counts[i])
	}
}

// gain is the curve's slope through the midtones.
func (c *toneCurve) gain() float64 { return (c.knots[11] - c.knots[3]) / 128 }
