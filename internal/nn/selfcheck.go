package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/stance/stance/internal/nn/microkernel"
)

var getDefaultKernels = sync.OnceValue(func() *microkernel.Set { return selectKernels(microkernel.Supported()[0]) })

// selectKernels returns candidate, or its fallback if the two disagree on a small graph.
func selectKernels(candidate *microkernel.Set) *microkernel.Set {
	// The outputs are about 1. A different rounding of one quantized activation changes an output by up to 0.01.
	const tolerance = 0.04
	isClose := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }
	if candidate.Fallback == nil {
		return candidate
	}
	for _, isQuantized := range []bool{false, true} {
		actual, expected := runCheckGraph(candidate, isQuantized), runCheckGraph(candidate.Fallback, isQuantized)
		if actual == nil || !slices.EqualFunc(actual, expected, isClose) {
			return candidate.Fallback
		}
	}
	return candidate
}

// runCheckGraph returns the output of a convolution and a bottleneck with a residual, or nil after an error. Its 63
// pixels need every tile size, and its channel counts leave partial panels and groups.
func runCheckGraph(kernels *microkernel.Set, isQuantized bool) []float32 {
	const height, width, channels, expandedChannels = 7, 9, 24, 72
	rng := rand.New(rand.NewPCG(1, 1))
	generateValues := func(count, depth int) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(rng.NormFloat64() / math.Sqrt(float64(depth)))
		}
		return values
	}
	generateWeights := func(depth, outputChannels int) Constant { return Float32s(generateValues(depth*outputChannels, depth)) }

	var g Graph
	window := Window{Height: 3, Width: 3, Stride: 1}
	input := g.Input(3)
	stem := g.Convolution(input, window, channels, generateWeights(27, channels), generateWeights(1, channels))
	x := g.ReLU6(g.FullyConnected(stem, expandedChannels, generateWeights(channels, expandedChannels), generateWeights(1, expandedChannels)))
	x = g.ReLU6(g.DepthwiseConvolution(x, window, generateWeights(9, expandedChannels), generateWeights(1, expandedChannels)))
	x = g.Add(stem, g.FullyConnected(x, channels, generateWeights(expandedChannels, channels), generateWeights(1, channels)))

	sample := &Tensor{Shape{height, width, 3}, generateValues(height*width*3, 1)}
	options := Options{Inputs: []*Value{input}, Outputs: []*Value{x}, Kernels: kernels}
	if isQuantized {
		options.Calibration = []*Tensor{sample}
	}
	program, err := compile(options)
	if err != nil {
		return nil
	}
	session := program.NewSession()
	copy(session.ResizeInput(0, height, width), sample.Data)
	if session.Run() != nil {
		return nil
	}
	return session.Output(0).Data
}
