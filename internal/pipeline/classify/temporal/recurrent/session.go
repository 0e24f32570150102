package recurrent

import (
	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/nn/microkernel"
)

// MaxActivation bounds the magnitude of the inputs of each layer.
const MaxActivation = 16

// Compile returns the program of one step. kernels may be nil for the fastest. All kernels give identical results.
func (w *Weights) Compile(kernels *microkernel.Set) (*nn.Program, error) {
	var g nn.Graph
	apply := func(layer Layer, x *nn.Value) *nn.Value {
		split := layer.Inputs * layer.Outputs
		return g.FullyConnected(x, layer.Outputs, nn.Float32s(layer.Values[:split]), nn.Float32s(layer.Values[split:]))
	}
	input, state := g.Input(w.InputSize), g.Input(w.StateSize)
	embedding := g.ReLU(apply(w.Layers[0], quantize(&g, input)))
	joined := g.Concatenate(embedding, state, g.SliceChannels(input, w.InputSize-w.SkipSize, w.InputSize))
	hidden := g.ReLU(apply(w.Layers[1], quantize(&g, joined)))
	head := apply(w.Layers[2], quantize(&g, hidden))

	gate := g.Affine(g.Softsign(g.SliceChannels(head, 0, w.StateSize)), []float32{0.5}, []float32{0.5})
	candidate := g.Softsign(g.SliceChannels(head, w.StateSize, 2*w.StateSize))
	nextState := g.Add(state, g.Multiply(gate, g.Subtract(candidate, state)))
	output := g.SliceChannels(head, 2*w.StateSize, head.Channels())
	return g.Compile(nn.Options{Inputs: []*nn.Value{input, state}, Outputs: []*nn.Value{output, nextState}, Kernels: kernels})
}

// quantize rounds x to a multiple of 1/256 within ±MaxActivation, by adding and subtracting an offset at which that is
// the precision of float32. Its product with a 12-bit weight is then exact, so a fused multiply-add changes no result.
func quantize(g *nn.Graph, x *nn.Value) *nn.Value {
	const offset = 3 << 14
	shifted := g.Clamp(g.Affine(x, []float32{1}, []float32{offset}), offset-MaxActivation, offset+MaxActivation)
	return g.Affine(shifted, []float32{1}, []float32{-offset})
}

// Step runs a session of a program from Compile, and updates state, which starts as zeros.
// The output is valid until the next step.
func Step(session *nn.Session, state, input []float32) (output []float32) {
	copy(session.ResizeInput(0, 1, 1), input)
	copy(session.ResizeInput(1, 1, 1), state)
	if err := session.Run(); err != nil {
		panic("recurrent: " + err.Error()) // Run fails only on image sizes, and these are 1x1
	}
	copy(state, session.Output(1).Data)
	return session.Output(0).Data
}
