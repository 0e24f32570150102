package arms

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
)

// Probabilities is the softmax of one arm's log odds: over Squares, and for the hand's absence.
func (a *Activations) Probabilities(arm int) (probabilities [Grid * Grid]float64, absent float64) {
	const maxLogOdds = 20 // beyond which numbers would overflow or turn subnormal
	sum := 1.0
	for i, square := range a.Squares {
		probabilities[i] = math.Exp(min(max(float64(a.Output(square, arm)[LogOdds]), -maxLogOdds), maxLogOdds))
		sum += probabilities[i]
	}
	for i := range a.Squares {
		probabilities[i] /= sum
	}
	return probabilities, 1 / sum
}

// PredictedPosition is the position of an arm's hand according to one square.
func (a *Activations) PredictedPosition(square, arm int) geom.Point {
	out := a.Output(square, arm)
	return SquareCenter(square).Add(geom.Point{X: float64(out[OffsetX]), Y: float64(out[OffsetY])})
}

// A hand's candidates are its absence, and then a few positions by falling probability.
const (
	absent         = 0
	candidateCount = 4
)

// candidate is one hypothesis for a hand.
type candidate struct {
	position, velocity geom.Point
	probability        float64
}

// findCandidates clusters the squares by their predicted positions.
func (a *Activations) findCandidates(arm int) (found [candidateCount]candidate) {
	const mergeRadius = 0.55 // face widths
	probabilities, absentProbability := a.Probabilities(arm)
	found[absent].probability = absentProbability
	for n := absent + 1; n < candidateCount; n++ {
		maxProbability, c := slices.Max(probabilities[:]), &found[n]
		if maxProbability == 0 {
			break
		}
		center := a.PredictedPosition(a.Squares[slices.Index(probabilities[:], maxProbability)], arm)
		for i, square := range a.Squares {
			if probabilities[i] < maxProbability/1000 {
				continue
			}
			if position := a.PredictedPosition(square, arm); position.Dist(center) < mergeRadius {
				c.position, c.probability, probabilities[i] = c.position.Add(position.Mul(probabilities[i])), c.probability+probabilities[i], 0
			}
		}
		c.position = c.position.Mul(1 / c.probability)
	}
	return found
}
