package limb

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
)

// selectPeak chooses among the forest's peaks for joint j. The forest often confuses a hip with a hanging hand,
// so a peak in front of the body is favored.
func (k *skeleton) selectPeak(accumulator *forest.HoughAccumulator, j forest.Joint, expected, head estimate) (best estimate) {
	maxScore := 0.0
	for _, peak := range accumulator.Peaks(j, params.MinPeakFraction) {
		position, support := peak.Position, peak.Support
		if j >= forest.LeftHand && (!head.found || head.position.Dist(position) > 1.5*headRadius*k.height) { // the head is an end too, and often nearest
			limbEnd, proximity := k.findNearestEnd(position)
			position, support = position.Add(limbEnd.Sub(position).Mul(proximity/2)), support*(1+float64(params.EndBonus*proximity))
			if j <= forest.RightHand {
				support *= 1 + float64(params.ProtrusionBonus*k.computeProtrusion(position))
			}
		}
		score := support
		if expected.found {
			score *= 1 + float64(params.PredictionBonus*computeProximity(expected.position, position))
		}
		if score > maxScore {
			best, maxScore = estimate{position, support >= params.MinSupport, support >= params.ConfidentSupport}, score
		}
	}
	return best
}

// findNearestEnd returns an end and its proximity to p, 0..1, which is lower for a short branch.
func (k *skeleton) findNearestEnd(p geom.Point) (position geom.Point, proximity float64) {
	for _, e := range k.ends {
		b := min(e.BranchLength/params.FullBranchLength, 1)
		if n := computeProximity(e.position, p) * b * b; n > proximity {
			position, proximity = e.position, n
		}
	}
	return position, proximity
}

// computeProtrusion rises from 0 to 1 with the distance of p in front of the body's median depth.
func (k *skeleton) computeProtrusion(p geom.Point) float64 {
	if !k.grid.Covers(p) {
		return 0
	}
	return min(max(k.grid.Distance-k.grid.Depth(k.grid.Nearest(p)), 0)/params.FullProtrusion, 1)
}

// computeProximity is 1/(1+(d/ProximityRadius)⁴) for the distance d between a and b.
func computeProximity(a, b geom.Point) float64 {
	d := a.Dist(b) / params.ProximityRadius
	return 1 / (1 + float64(d*d*d*d))
}
