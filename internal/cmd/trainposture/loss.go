package main

import (
	"fmt"
	"math"

	"github.com/stance/stance/internal/pipeline/classify/temporal"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth/activity"
)

// target is the ground truth of one step. The zero value stands for a track that is no person.
type target struct {
	posture              state.Posture
	headHeight, coverage float64 // as in state.TemporalEstimate
	label                activity.Label
	inTransition         bool // between two postures, of which posture is the nearer
	isAmbiguous          bool // bent double or on all fours, so the posture is a matter of definition
}

// postureWeights offset the scripts' class imbalance: people sit and lie far more than in these short episodes.
var postureWeights = [state.PostureCount]float64{state.Standing: 0.45, state.Sitting: 1.3, state.Squatting: 1.1, state.Lying: 1.6}

// computeGradient sets the gradient of the loss: cross-entropy for the classes, and Huber's loss for the head's height.
func (t *target) computeGradient(output, gradient *temporal.Output, accuracy *metrics) {
	const headTolerance = 0.1
	estimate := output.Decode()
	if t.posture != state.Unknown {
		weight := postureWeights[t.posture]
		if t.inTransition || t.isAmbiguous {
			weight /= 6
		} else {
			accuracy.postures[t.posture].add(estimate.Postures[t.posture] > 0.5)
		}
		for p := state.Standing; p <= state.Lying; p++ {
			gradient[p-state.Standing] = float32(weight * estimate.Postures[p])
		}
		gradient[t.posture-state.Standing] -= float32(weight)
	}
	if t.headHeight > 0 {
		gradient[temporal.HeadHeightOutput] = float32(0.3 * min(max((estimate.HeadHeight-t.headHeight)/headTolerance, -1), 1))
		accuracy.headHeight.add(math.Abs(estimate.HeadHeight-t.headHeight) < headTolerance)
	}
	gradient[temporal.CoverageOutput] = float32(estimate.Coverage - t.coverage)
	if truth := t.label.OnFloor; truth != activity.Ambiguous {
		gradient[temporal.OnFloorOutput] = float32(estimate.OnFloor - float64(truth))
		accuracy.onFloor[truth].add(estimate.OnFloor > 0.5 == (truth == activity.True))
	}
	if truth := t.label.Fell; truth != activity.Ambiguous {
		gradient[temporal.FellOutput] = float32(1.5 * (estimate.Fell - float64(truth)))
		accuracy.fell[truth].add(estimate.Fell > 0.5 == (truth == activity.True))
	}
}

// metrics holds the recall of each class.
type metrics struct {
	postures      [state.PostureCount]recall
	headHeight    recall
	onFloor, fell [2]recall
}

func (m metrics) String() string {
	return fmt.Sprintf("postures %v, head height %v, on floor %v, fell %v", m.postures[state.Standing:], m.headHeight, m.onFloor, m.fell)
}

type recall struct{ correct, total int }

func (r *recall) add(isCorrect bool) {
	r.total++
	if isCorrect {
		r.correct++
	}
}

func (r recall) String() string { return fmt.Sprintf("%.3f", float64(r.correct)/float64(r.total)) }
