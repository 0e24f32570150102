package temporal

import (
	"math"

	"github.com/stance/stance/internal/pipeline/state"
)

// Indexes of a network's outputs. The first four are the logits of the postures from state.Standing on.
const (
	HeadHeightOutput = iota + 4
	OnFloorOutput
	FellOutput
	CoverageOutput
	OutputCount
)

// Output holds the raw outputs of a network.
type Output [OutputCount]float32

// Decode converts the logits to probabilities.
func (o *Output) Decode() (e state.TemporalEstimate) {
	exp := func(logit float32) float64 { return math.Exp(float64(min(max(logit, -40), 40))) }
	// round drops the last bits, in which math.Exp differs between processors.
	round := func(v float64) float64 { return float64(float32(v)) }
	sigmoid := func(logit float32) float64 { return round(1 / (1 + exp(-logit))) }
	total := 0.0
	for p := state.Standing; p <= state.Lying; p++ {
		e.Postures[p] = exp(o[p-state.Standing])
		total += e.Postures[p]
	}
	for p := range e.Postures {
		e.Postures[p] = round(e.Postures[p] / total)
	}
	e.HeadHeight = 0.6 + float64(0.15*float64(o[HeadHeightOutput]))
	e.OnFloor, e.Fell, e.Coverage = sigmoid(o[OnFloorOutput]), sigmoid(o[FellOutput]), sigmoid(o[CoverageOutput])
	return e
}
