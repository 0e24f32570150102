// Package skin classifies skin by color. Colors are YCbCr in video range (luma 16..235).
package skin

import (
	"fmt"
	"image/color"
	"math"
	"strings"
)

// Model is the color distribution of one person's skin. A new one is generic, and accepts any skin tone.
type Model interface {
	// Fit is the log of the likelihood of c over the likelihood at the decision threshold. It is positive for skin.
	Fit(c color.YCbCr) float64
	// Adapt moves the model towards a face color that was observed for the given seconds.
	Adapt(face color.YCbCr, seconds float64)
	// Reset restores the generic model.
	Reset()
}

// FullAdaptation is the seconds for Model.Adapt that complete the adaptation.
const FullAdaptation = 1e3

func adaptationAlpha(seconds float64) float64 {
	return 1 - math.Exp(-seconds/params.AdaptationTimeConstant)
}

func lerp(a, b, alpha float64) float64 { return a + (b-a)*alpha }

// Kind names a model.
type Kind string

// The kinds of model.
const (
	Adaptive     Kind = "adaptive"
	Rectangle    Kind = "rectangle"
	Mahalanobis  Kind = "mahalanobis"
	Chromaticity Kind = "chromaticity"
)

// Parse returns the Kind of a name. The empty name means Adaptive.
func Parse(name string) (Kind, error) {
	switch kind := Kind(strings.ToLower(name)); kind {
	case "":
		return Adaptive, nil
	case Adaptive, Rectangle, Mahalanobis, Chromaticity:
		return kind, nil
	}
	return "", fmt.Errorf("skin model %q: use %s, %s, %s or %s", name, Adaptive, Rectangle, Mahalanobis, Chromaticity)
}

// New returns a generic model.
func (k Kind) New() Model {
	var m Model
	switch k {
	case Rectangle:
		m = new(rectangle)
	case Mahalanobis:
		m = &gaussian{space: newCbCrSpace()}
	case Chromaticity:
		m = &gaussian{space: newRGSpace()}
	default:
		m = new(toneModel)
	}
	m.Reset()
	return m
}
