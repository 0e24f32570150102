package main

import (
	"math"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/classify/temporal"
	"github.com/stance/stance/internal/pipeline/classify/temporal/recurrent"
)

const testStepCount = 6

func newTestTrainer() (t *trainer, inputs []float32) {
	random := rng.New(1)
	for range testStepCount * temporal.KeypointArchitecture.InputSize {
		inputs = append(inputs, random.Float32()-0.5)
	}
	return newTrainer(temporal.KeypointArchitecture, random), inputs
}

// runTrainer returns the first output of the last step, and adds its gradient times scale.
func runTrainer(t *trainer, inputs []float32, scale float32) (last float64) {
	t.addGradient(inputs, func(step int, output, gradient []float32) {
		if step == testStepCount-1 {
			last, gradient[0] = float64(output[0]), scale
		}
	})
	return last
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const stepSize = 1e-4
	trainer, inputs := newTestTrainer()
	runTrainer(trainer, inputs, 1)
	for k, layer := range trainer.gradient.Layers {
		before, expected := runTrainer(trainer, inputs, 0), 0.0
		for i, g := range layer.Values {
			trainer.weights.Layers[k].Values[i] += stepSize * g
			expected += stepSize * float64(g*g)
		}
		if actual := runTrainer(trainer, inputs, 0) - before; math.Abs(actual/expected-1) > 0.03 {
			t.Errorf("layer %d: the output rose by %g, expected %g", k, actual, expected)
		}
	}
}

func TestEngineMatchesTrainer(t *testing.T) {
	trainer, inputs := newTestTrainer()
	weights, err := temporal.KeypointArchitecture.Decode(trainer.weights.Encode())
	if err != nil {
		t.Fatal(err)
	}
	program, err := weights.Compile(nil)
	if err != nil {
		t.Fatal(err)
	}
	session, state, actual := program.NewSession(), make([]float32, weights.StateSize), 0.0
	for step := range testStepCount {
		actual = float64(recurrent.Step(session, state, getRow(inputs, step, weights.InputSize))[0])
	}
	if expected := runTrainer(trainer, inputs, 0); math.Abs(actual-expected) > 0.01 {
		t.Errorf("the engine computes %g, and the trainer %g", actual, expected)
	}
}
