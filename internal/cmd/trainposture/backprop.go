package main

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/muon"
	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/kernel/wide"
	"github.com/stance/stance/internal/pipeline/classify/temporal/recurrent"
)

const layerCount = len(recurrent.Weights{}.Layers)

// trainer fits a network by backpropagation through time.
type trainer struct {
	weights, gradient *recurrent.Weights
	optimizers        [layerCount]muon.Optimizer
	// transposed holds the weights of the inputs that receive a gradient, for the second and third layer.
	transposed [layerCount][]float32

	// For each layer, step after step: its inputs, and the gradient of the loss at its outputs.
	inputs, deltas [layerCount][]float32
	heads          []float32 // the last layer's outputs, step after step

	state, stateDelta, joinedDelta, columns []float32
}

// newTrainer starts from random weights.
func newTrainer(architecture recurrent.Architecture, random rng.Source) *trainer {
	const laneCount = 8 // wide.MulAdd is fast for multiples of this
	w := architecture.NewWeights()
	for k, gain := range [layerCount]float64{2, 2, 0.5} {
		layer := w.Layers[k]
		for i := range layer.Inputs * layer.Outputs {
			layer.Values[i] = float32(random.Normal(0, math.Sqrt(gain/float64(layer.Inputs))))
		}
	}
	head := w.Layers[2]
	for i := range w.StateSize { // gates that start nearly closed give long time constants
		head.Values[head.Inputs*head.Outputs+i] = -6 * float32(i) / float32(w.StateSize)
	}
	t := &trainer{
		weights: w, gradient: architecture.NewWeights(),
		state: make([]float32, w.StateSize), stateDelta: make([]float32, w.StateSize),
		joinedDelta: make([]float32, (w.EmbeddingSize+w.StateSize+laneCount-1)/laneCount*laneCount),
	}
	t.transposeWeights()
	return t
}

func (t *trainer) transposeWeights() {
	for k, inputCount := range [layerCount]int{0, len(t.joinedDelta), t.weights.HiddenSize} {
		layer := t.weights.Layers[k]
		t.transposed[k] = t.transposed[k][:0]
		for j := range layer.Outputs {
			for i := range inputCount {
				t.transposed[k] = append(t.transposed[k], layer.Values[i*layer.Outputs+j])
			}
		}
	}
}

func getRow(matrix []float32, index, width int) []float32 { return matrix[index*width:][:width] }

// resize returns n values, which are not cleared, in the memory of s if they fit.
func resize(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }

// addGradient adds the gradient of one sequence of inputs. For each step, loss sets the gradient at the output.
func (t *trainer) addGradient(inputs []float32, loss func(step int, output, gradient []float32)) {
	w := t.weights
	stepCount, headSize := len(inputs)/w.InputSize, w.Layers[2].Outputs
	for k, layer := range w.Layers {
		t.inputs[k], t.deltas[k] = resize(t.inputs[k], stepCount*layer.Inputs), resize(t.deltas[k], stepCount*layer.Outputs)
		clear(t.deltas[k])
	}
	copy(t.inputs[0], inputs)
	t.heads = resize(t.heads, stepCount*headSize)
	clear(t.state)
	clear(t.stateDelta)
	for step := range stepCount {
		t.forward(step)
		loss(step, getRow(t.heads, step, headSize)[2*w.StateSize:], getRow(t.deltas[2], step, headSize)[2*w.StateSize:])
	}
	for step := stepCount - 1; step >= 0; step-- {
		t.backward(step)
	}
	for k := range layerCount {
		t.accumulateLayer(k, stepCount)
	}
}

// forward computes the step that package recurrent defines, and keeps its activations.
func (t *trainer) forward(step int) {
	w := t.weights
	apply := func(k int, dst []float32) {
		layer := w.Layers[k]
		copy(dst, layer.Values[layer.Inputs*layer.Outputs:])
		wide.MulAdd(dst, getRow(t.inputs[k], step, layer.Inputs), layer.Values)
	}
	joined, hidden := getRow(t.inputs[1], step, w.Layers[1].Inputs), getRow(t.inputs[2], step, w.HiddenSize)
	head := getRow(t.heads, step, w.Layers[2].Outputs)
	apply(0, joined[:w.EmbeddingSize])
	applyReLU(joined[:w.EmbeddingSize])
	copy(joined[w.EmbeddingSize:], t.state)
	copy(joined[w.EmbeddingSize+w.StateSize:], getRow(t.inputs[0], step, w.InputSize)[w.InputSize-w.SkipSize:])
	apply(1, hidden)
	applyReLU(hidden)
	apply(2, head)
	for i := range t.state {
		t.state[i] += (1 + softsign(head[i])) / 2 * (softsign(head[w.StateSize+i]) - t.state[i])
	}
}

// backward turns the gradient of the state after a step into that before it, and fills in the step's deltas.
func (t *trainer) backward(step int) {
	w := t.weights
	joined, head := getRow(t.inputs[1], step, w.Layers[1].Inputs), getRow(t.heads, step, w.Layers[2].Outputs)
	headDelta, hiddenDelta := getRow(t.deltas[2], step, len(head)), getRow(t.deltas[1], step, w.HiddenSize)
	for i, delta := range t.stateDelta {
		g, c := softsign(head[i]), softsign(head[w.StateSize+i])
		gate := (1 + g) / 2
		headDelta[i] = delta * (c - joined[w.EmbeddingSize+i]) * (1 - abs(g)) * (1 - abs(g)) / 2
		headDelta[w.StateSize+i] = delta * gate * (1 - abs(c)) * (1 - abs(c))
		t.stateDelta[i] = delta * (1 - gate)
	}
	wide.MulAdd(hiddenDelta, headDelta, t.transposed[2])
	maskInactive(hiddenDelta, getRow(t.inputs[2], step, w.HiddenSize))
	clear(t.joinedDelta)
	wide.MulAdd(t.joinedDelta, hiddenDelta, t.transposed[1])
	maskInactive(t.joinedDelta[:w.EmbeddingSize], joined)
	copy(getRow(t.deltas[0], step, w.EmbeddingSize), t.joinedDelta)
	for i := range t.stateDelta {
		t.stateDelta[i] += t.joinedDelta[w.EmbeddingSize+i]
	}
}

// accumulateLayer adds Σ input·deltaᵀ over the steps to a layer's gradient.
func (t *trainer) accumulateLayer(k, stepCount int) {
	layer := t.gradient.Layers[k]
	t.columns = resize(t.columns, stepCount*(layer.Inputs+1))
	for step := range stepCount {
		for i, value := range getRow(t.inputs[k], step, layer.Inputs) {
			t.columns[i*stepCount+step] = value
		}
		t.columns[layer.Inputs*stepCount+step] = 1
	}
	for i := range layer.Inputs + 1 {
		wide.MulAdd(getRow(layer.Values, i, layer.Outputs), getRow(t.columns, i, stepCount), t.deltas[k])
	}
}

// update applies and clears the accumulated gradient.
func (t *trainer) update(learningRate float64) {
	for k, layer := range t.weights.Layers {
		t.optimizers[k].Step(layer.Values, t.gradient.Layers[k].Values, layer.Outputs, learningRate)
	}
	t.transposeWeights()
}

// applyReLU uses the sign bit, because a branch could not be predicted.
func applyReLU(values []float32) {
	for i, value := range values {
		bits := math.Float32bits(value)
		values[i] = math.Float32frombits(bits &^ uint32(int32(bits)>>31))
	}
}

// maskInactive zeroes the deltas of the units whose activation is 0.
func maskInactive(deltas, activations []float32) {
	for i, delta := range deltas {
		deltas[i] = math.Float32frombits(math.Float32bits(delta) & uint32(-int32(math.Float32bits(activations[i]))>>31))
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func softsign(v float32) float32 { return v / (1 + abs(v)) }
