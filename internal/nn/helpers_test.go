package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance/internal/nn/microkernel"
)

// fixture builds a graph and, beside it, computes the expected tensors from the operators' definitions.
type fixture struct {
	Graph
	*testing.T
	rng      *rand.Rand
	seed     uint64
	options  Options
	expected map[*Value]*Tensor
}

// forEachFixture runs test with each supported kernel set and seedCount seeds.
func forEachFixture(t *testing.T, seedCount uint64, test func(f *fixture)) {
	for _, kernels := range microkernel.Supported() {
		t.Run(kernels.Name, func(t *testing.T) {
			for seed := range seedCount {
				test(&fixture{T: t, rng: rand.New(rand.NewPCG(seed, 1)), seed: seed, options: Options{Kernels: kernels}, expected: map[*Value]*Tensor{}})
			}
		})
	}
}

// pick returns an integer from low to high.
func (f *fixture) pick(low, high int) int { return low + f.rng.IntN(high-low+1) }

func (f *fixture) generateValues(count int, stddev float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(f.rng.NormFloat64() * stddev)
	}
	return values
}

func (f *fixture) addInput(shape Shape) *Value {
	input := f.Input(shape.Channels)
	f.options.Inputs = append(f.options.Inputs, input)
	return f.define(input, shape, func(int, int, int) float32 { return float32(f.rng.NormFloat64()) })
}

// define sets the expected elements of value, and returns it.
func (f *fixture) define(value *Value, shape Shape, element func(y, x, c int) float32) *Value {
	tensor := &Tensor{shape, make([]float32, shape.Size())}
	for i := range tensor.Data {
		tensor.Data[i] = element(i/shape.Channels/shape.Width, i/shape.Channels%shape.Width, i%shape.Channels)
	}
	f.expected[value] = tensor
	return value
}

// defineElementwise defines value as function(a, b).
func (f *fixture) defineElementwise(value, a, b *Value, function func(a, b float32) float32) *Value {
	first, second := f.expected[a], f.expected[b]
	return f.define(value, first.Shape, func(y, x, c int) float32 { return function(first.Pixel(y, x)[c], second.Pixel(y, x)[c]) })
}

func (f *fixture) addSum(a, b *Value) *Value {
	return f.defineElementwise(f.Add(a, b), a, b, func(a, b float32) float32 { return a + b })
}

func (f *fixture) addReLU6(x *Value) *Value {
	return f.defineElementwise(f.ReLU6(x), x, x, func(v, _ float32) float32 { return min(max(v, 0), 6) })
}

// measureAxis returns the output size and the leading padding of a window along one axis.
func measureAxis(w Window, inputSize, windowSize int) (size, padding int) {
	size = (inputSize-1)/w.Stride + 1
	switch w.Padding {
	case Valid:
		return (inputSize-windowSize)/w.Stride + 1, 0
	case Centered:
		return size, (windowSize - 1) / 2
	default:
		return size, max((size-1)*w.Stride+windowSize-inputSize, 0) / 2
	}
}

// depthwise stands for the output channel count of a depthwise convolution.
const depthwise = 0

func (f *fixture) addConvolution(x *Value, w Window, outputChannels int) *Value {
	input := f.expected[x]
	groupChannels, channels := input.Channels, outputChannels
	if outputChannels == depthwise {
		groupChannels, channels = 1, input.Channels
	}
	depth := w.Height * w.Width * groupChannels
	weights, bias := f.generateValues(depth*channels, 1/math.Sqrt(float64(depth))), f.generateValues(channels, 1)
	var value *Value
	if outputChannels == depthwise {
		value = f.DepthwiseConvolution(x, w, Float32s(weights), Float32s(bias))
	} else {
		value = f.Convolution(x, w, channels, Float32s(weights), Float32s(bias))
	}
	height, padTop := measureAxis(w, input.Height, w.Height)
	width, padLeft := measureAxis(w, input.Width, w.Width)
	return f.define(value, Shape{height, width, channels}, func(y, x, c int) float32 {
		sum := bias[c]
		for tap := range w.Height * w.Width {
			row, column := y*w.Stride+tap/w.Width-padTop, x*w.Stride+tap%w.Width-padLeft
			if row < 0 || row >= input.Height || column < 0 || column >= input.Width {
				continue
			}
			pixel := input.Pixel(row, column)
			if outputChannels == depthwise {
				pixel = pixel[c : c+1]
			}
			for k, v := range pixel {
				sum += v * weights[(tap*groupChannels+k)*channels+c]
			}
		}
		return sum
	})
}

func (f *fixture) compile(outputs ...*Value) *Session {
	f.Helper()
	f.options.Outputs = outputs
	program, err := f.Compile(f.options)
	if err != nil {
		f.Fatalf("seed %d: %v", f.seed, err)
	}
	session := program.NewSession()
	for i, input := range f.options.Inputs {
		tensor := f.expected[input]
		copy(session.ResizeInput(i, tensor.Height, tensor.Width), tensor.Data)
	}
	return session
}

// check compiles and runs the graph, and compares the outputs. Before the second run it fills all temporary memory
// with NaN, which shows any use of a stale element.
func (f *fixture) check(tolerance float64, outputs ...*Value) *Session {
	f.Helper()
	session := f.compile(outputs...)
	for range 2 {
		w := &session.workspace
		for _, buffer := range append([][]float32{w.scratch, w.stages[0].padded, w.stages[2].padded}, session.buffers...) {
			for i := range cap(buffer) {
				buffer[:cap(buffer)][i] = float32(math.NaN())
			}
		}
		if err := session.Run(); err != nil {
			f.Fatalf("seed %d: %v", f.seed, err)
		}
	}
	for i, output := range outputs {
		actual, expected := session.Output(i), f.expected[output]
		if actual.Shape != expected.Shape || len(actual.Data) != len(expected.Data) {
			f.Fatalf("seed %d: output %d has shape %v, expected %v", f.seed, i, actual.Shape, expected.Shape)
		}
		for k, value := range actual.Data {
			if !(math.Abs(float64(value-expected.Data[k])) <= tolerance) {
				f.Fatalf("seed %d: element %d of output %d (%v) is %v, expected %v", f.seed, k, i, actual.Shape, value, expected.Data[k])
			}
		}
	}
	return session
}
