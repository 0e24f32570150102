package skin

import (
	"math"
)

// Histogram holds a weight for each color bin.
type Histogram struct {
	weights [binCount]float32
	total   float64
}

// Add counts a color.
func (h *Histogram) Add(b Bin, weight float32) {
	h.weights[b] += weight
	h.total += float64(weight)
}

// Clear empties the histogram.
func (h *Histogram) Clear() {
	clear(h.weights[:])
	h.total = 0
}

// Decay multiplies every weight by factor.
func (h *Histogram) Decay(factor float32) {
	for i, w := range &h.weights {
		if w *= factor; w < 1e-6 { // denormal numbers are slow
			w = 0
		}
		h.weights[i] = w
	}
	h.total *= float64(factor)
}

// smoothedFraction is the fraction of the total in bin b, smoothed by (1 2 1) along each axis.
func (h *Histogram) smoothedFraction(b Bin) float64 {
	line := func(at Bin) float32 { return h.weights[at-1] + 2*h.weights[at] + h.weights[at+1] }
	plane := func(at Bin) float32 { return line(at-chromaBins) + 2*line(at) + line(at+chromaBins) }
	const lumaStride = chromaBins * chromaBins
	return float64(plane(b-lumaStride)+2*plane(b)+plane(b+lumaStride)) / 64 / max(h.total, 1)
}

// LikelihoodRatio gives the odds that a color is skin in one image: its likelihood on the people over its
// likelihood elsewhere. A wall of nearly skin color thus narrows the skin class, and a blue one widens it.
// Call Invalidate after changing any field.
type LikelihoodRatio struct {
	Table
	// Models has one model per person. Skin and NonSkin count pixels whose class is known.
	Models        []Model
	Skin, NonSkin Histogram
	// unseenDensity is the likelihood, per cubic unit, of a color that is not in NonSkin.
	unseenDensity float64
}

// NewLikelihoodRatio returns an empty ratio. Only the Adaptive kind uses the histograms:
// the papers' models decide alone, as published.
func NewLikelihoodRatio(kind Kind) *LikelihoodRatio {
	c := &LikelihoodRatio{unseenDensity: 1e-7}
	if c.compute = c.bestFit; kind == Adaptive {
		c.compute = c.logOdds
	}
	return c
}

// RestrictToModels lets NonSkin only remove colors from those that the models accept.
// Use it when NonSkin covers little of the image.
func (c *LikelihoodRatio) RestrictToModels() *LikelihoodRatio {
	c.unseenDensity = params.ThresholdDensity
	return c
}

// ModelTable returns the table of the models alone.
func (c *LikelihoodRatio) ModelTable() *Table { return &Table{compute: c.bestFit} }

func (c *LikelihoodRatio) bestFit(b Bin) float64 {
	sample, _ := SharedQuantizer().describe(b)
	best := math.Inf(-1)
	for _, m := range c.Models {
		best = max(best, m.Fit(sample))
	}
	return best
}

func (c *LikelihoodRatio) logOdds(b Bin) float64 {
	const negligible = -7
	const histogramWeight = 0.6 // the weight of Skin, against Models, in the skin likelihood
	sample, volume := SharedQuantizer().describe(b)
	var skin float64
	for _, m := range c.Models {
		if fit := m.Fit(sample); fit > negligible {
			skin += math.Exp(fit) * params.ThresholdDensity * volume / float64(len(c.Models))
		}
	}
	switch {
	case skin == 0 && c.Skin.total == 0:
		return negligible
	case len(c.Models) == 0:
		skin = c.Skin.smoothedFraction(b)
	case c.Skin.total > 0:
		skin = lerp(skin, c.Skin.smoothedFraction(b), histogramWeight)
	}
	return math.Log((skin + 1e-12) / (c.NonSkin.smoothedFraction(b) + c.unseenDensity*volume))
}
