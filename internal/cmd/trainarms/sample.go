package main

import (
	"math"
	"math/bits"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

// sample is an input and its ground truth.
type sample struct {
	arms.Input
	hands   [2]geom.Point
	visible [2]bool
}

func (e *sample) layers() [5]*arms.BitPlane {
	return [...]*arms.BitPlane{&e.Skin, &e.Body, &e.Moving, &e.Changed, &e.Outside}
}

// mirror swaps left and right.
func (e *sample) mirror() {
	for _, layer := range e.layers() {
		for y, row := range layer {
			layer[y] = bits.Reverse64(row) >> (64 - arms.Side)
		}
	}
	e.hands, e.visible = [2]geom.Point{e.hands[1], e.hands[0]}, [2]bool{e.visible[1], e.visible[0]}
	e.hands[0].X, e.hands[1].X = -e.hands[0].X, -e.hands[1].X
}

// computeLoss returns the loss for one arm, and writes its gradients: the cross entropy of the hand's position, distributed
// over the four nearest squares, and the Huber loss of those squares' offsets.
func (e *sample) computeLoss(arm int, a *arms.Activations, gradients arms.FeatureMap) (loss float64) {
	const offsetWeight, huber = 4, 0.2
	var targets [arms.Grid * arms.Grid]float64
	total := 0.0
	for i, square := range a.Squares {
		if offset := e.hands[arm].Sub(arms.SquareCenter(square)).Mul(1 / arms.SquareWidth); e.visible[arm] {
			targets[i] = max(1-math.Abs(offset.X), 0) * max(1-math.Abs(offset.Y), 0)
			total += targets[i]
		}
	}
	probabilities, absent := a.Probabilities(arm)
	for i, square := range a.Squares {
		fraction, gradient := targets[i]/max(total, 1e-9), gradients.At(square)[arm*arms.OutputsPerArm:]
		gradient[arms.LogOdds] = float32(probabilities[i] - fraction)
		if fraction > 0 {
			loss += fraction * math.Log(fraction/probabilities[i])
			residual := a.PredictedPosition(square, arm).Sub(e.hands[arm])
			gradient[arms.OffsetX] = float32(offsetWeight * fraction * min(max(residual.X, -huber), huber))
			gradient[arms.OffsetY] = float32(offsetWeight * fraction * min(max(residual.Y, -huber), huber))
		}
	}
	if total == 0 {
		return -math.Log(absent)
	}
	return loss
}
