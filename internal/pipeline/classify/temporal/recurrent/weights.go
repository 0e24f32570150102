// Package recurrent defines a small gated recurrent network, and runs it on package nn. One step is
//
//	embedding = relu(W₁·input)
//	hidden    = relu(W₂·[embedding, state, the last SkipSize inputs])
//	[gate, candidate, output] = W₃·hidden
//	state += (1+softsign(gate))/2 · (softsign(candidate) - state)
package recurrent

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Architecture holds the sizes of a network.
type Architecture struct {
	InputSize, SkipSize, EmbeddingSize, HiddenSize, StateSize, OutputSize int
}

// Layer is an affine map. Row i of Values belongs to input i, and a last row holds the biases.
type Layer struct {
	Inputs, Outputs int
	Values          []float32
}

// Weights holds the parameters of a network.
type Weights struct {
	Architecture
	// Values is the storage of all Layers.
	Values []float32
	Layers [3]Layer
}

// NewWeights returns zero weights.
func (a Architecture) NewWeights() *Weights {
	w := &Weights{Architecture: a, Layers: [3]Layer{
		{Inputs: a.InputSize, Outputs: a.EmbeddingSize},
		{Inputs: a.EmbeddingSize + a.StateSize + a.SkipSize, Outputs: a.HiddenSize},
		{Inputs: a.HiddenSize, Outputs: 2*a.StateSize + a.OutputSize},
	}}
	var offsets [len(w.Layers) + 1]int
	for i, layer := range w.Layers {
		offsets[i+1] = offsets[i] + (layer.Inputs+1)*layer.Outputs
	}
	w.Values = make([]float32, offsets[len(w.Layers)])
	for i := range w.Layers {
		w.Layers[i].Values = w.Values[offsets[i]:offsets[i+1]]
	}
	return w
}

// The stored form is header, then each weight as a little-endian int16 in units of 1/weightScale.
const (
	header      = "stance network 1\n"
	weightScale = 2048
	// maxWeightUnits limits a weight to 12 significant bits; see quantize.
	maxWeightUnits = 1<<12 - 1
)

// Encode returns the stored form.
func (w *Weights) Encode() []byte {
	data := []byte(header)
	for _, value := range w.Values {
		units := min(max(math.Round(float64(value)*weightScale), -maxWeightUnits), maxWeightUnits)
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(units)))
	}
	return data
}

// Decode reads the stored form.
func (a Architecture) Decode(data []byte) (*Weights, error) {
	w := a.NewWeights()
	if expected := len(header) + 2*len(w.Values); len(data) != expected || string(data[:len(header)]) != header {
		return nil, fmt.Errorf("a stored network must have %d bytes and the header %q, got %d bytes", expected, header, len(data))
	}
	for i := range w.Values {
		w.Values[i] = float32(int16(binary.LittleEndian.Uint16(data[len(header)+2*i:]))) / weightScale
	}
	return w, nil
}
