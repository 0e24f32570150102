package muon

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestStepMinimizesQuadraticLoss(t *testing.T) {
	const rows, columns, stepCount = 12, 8, 200
	random := rand.New(rand.NewPCG(1, 1))
	target, weights, gradient := make([]float32, rows*columns), make([]float32, rows*columns), make([]float32, rows*columns)
	for i := range target {
		target[i] = random.Float32() - 0.5
	}
	var o Optimizer
	for step := range stepCount {
		for i := range gradient {
			gradient[i] += weights[i] - target[i]
		}
		o.Step(weights, gradient, columns, 0.05*float64(stepCount-step)/stepCount)
	}
	for i := range weights {
		if math.Abs(float64(weights[i]-target[i])) > 0.01 {
			t.Fatalf("weight %d is %v, expected %v", i, weights[i], target[i])
		}
	}
}
