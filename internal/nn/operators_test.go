package nn

import (
	"math"
	"testing"
)

const floatTolerance = 1e-4

var pointwise = Window{Height: 1, Width: 1, Stride: 1}

func (f *fixture) pickShape() Shape { return Shape{f.pick(1, 9), f.pick(1, 9), f.pick(1, 40)} }

func (f *fixture) pickWindow(input Shape) Window {
	w := Window{Height: f.pick(1, 5), Width: f.pick(1, 5), Stride: f.pick(1, 3)}
	if w.Height <= input.Height && w.Width <= input.Width && f.pick(0, 1) == 0 {
		w.Padding = Valid
	} else if f.pick(0, 1) == 0 {
		w.Padding = Centered
	}
	return w
}

func TestConvolution(t *testing.T) {
	forEachFixture(t, 60, func(f *fixture) {
		shape := f.pickShape()
		x := f.addInput(shape)
		f.check(floatTolerance, f.addConvolution(x, f.pickWindow(shape), f.pick(1, 40)), f.addConvolution(x, f.pickWindow(shape), depthwise))
	})
}

func TestConvolutionFusesResidualAndClamp(t *testing.T) {
	forEachFixture(t, 30, func(f *fixture) {
		x := f.addInput(f.pickShape())
		y := f.addConvolution(x, Window{Height: 3, Width: 3, Stride: 1}, f.pick(0, 1)*x.Channels())
		if session := f.check(floatTolerance, f.addReLU6(f.addSum(x, y))); len(session.program.steps) != 1 {
			f.Errorf("seed %d: got %d steps, expected 1", f.seed, len(session.program.steps))
		}
		// An intermediate value that is also an output, and a sum after the clamp, must keep their meaning.
		f.check(floatTolerance, y, f.addReLU6(y), f.addSum(f.addReLU6(f.addConvolution(x, pointwise, x.Channels())), x))
	})
}

func (f *fixture) addBottleneck(x *Value, window Window, expandedChannels int) *Value {
	expanded := f.addReLU6(f.addConvolution(x, pointwise, expandedChannels))
	projected := f.addConvolution(f.addReLU6(f.addConvolution(expanded, window, depthwise)), pointwise, x.Channels())
	if f.expected[projected].Shape == f.expected[x].Shape {
		return f.addSum(x, projected)
	}
	return projected
}

func TestBottleneck(t *testing.T) {
	forEachFixture(t, 40, func(f *fixture) {
		shape := f.pickShape()
		if session := f.check(floatTolerance, f.addBottleneck(f.addInput(shape), f.pickWindow(shape), f.pick(1, 50))); len(session.program.steps) != 1 {
			f.Errorf("seed %d: got %d steps, expected 1", f.seed, len(session.program.steps))
		}
	})
}

func TestLargeTensorsAreComputedInBands(t *testing.T) {
	forEachFixture(t, 2, func(f *fixture) {
		x, window := f.addInput(Shape{23, 700, 5}), Window{Height: 3, Width: 3, Stride: 1 + int(f.seed)}
		f.check(floatTolerance, f.addBottleneck(x, window, 17), f.addConvolution(x, window, 3), f.addConvolution(x, window, depthwise))
	})
}

// The outputs have a standard deviation of about 1.5. The input's large channel means must not add to the error.
func TestQuantizedBottleneckIsCloseToFloat(t *testing.T) {
	forEachFixture(t, 20, func(f *fixture) {
		shape := Shape{f.pick(3, 9), f.pick(3, 9), 8 * f.pick(1, 6)}
		x, sample := f.addInput(shape), &Tensor{shape, f.generateValues(shape.Size(), 1)}
		means := f.generateValues(shape.Channels, 8)
		for i := range sample.Data {
			sample.Data[i] += means[i%shape.Channels]
			f.expected[x].Data[i] += means[i%shape.Channels]
		}
		f.options.Calibration = []*Tensor{sample}
		session := f.check(0.2, f.addBottleneck(x, f.pickWindow(shape), 8*f.pick(1, 12)), f.addReLU6(f.addConvolution(x, pointwise, f.pick(1, 40))))
		if b := session.program.steps[0].operator.(*bottleneck); !b.expand.isQuantized || !b.project.isQuantized {
			f.Errorf("seed %d: the 1x1 convolutions are not quantized", f.seed)
		}
	})
}

func TestElementwiseOperators(t *testing.T) {
	forEachFixture(t, 10, func(f *fixture) {
		shape := f.pickShape()
		a, b := f.addInput(shape), f.addInput(shape)
		for value, function := range map[*Value]func(a, b float32) float32{
			f.Add(a, b):        func(a, b float32) float32 { return a + b },
			f.Subtract(a, b):   func(a, b float32) float32 { return a - b },
			f.Multiply(a, b):   func(a, b float32) float32 { return a * b },
			f.ReLU(a):          func(a, _ float32) float32 { return max(a, 0) },
			f.Clamp(a, -1, .5): func(a, _ float32) float32 { return min(max(a, -1), .5) },
			f.Softsign(a):      func(a, _ float32) float32 { return a / float32(1+math.Abs(float64(a))) },
			f.Sigmoid(a):       func(a, _ float32) float32 { return float32(1+math.Tanh(float64(a)/2)) / 2 },
			f.Tanh(a):          func(a, _ float32) float32 { return float32(1 - 2/(math.Exp(2*float64(a))+1)) },
		} {
			f.check(floatTolerance, f.defineElementwise(value, a, b, function))
		}
	})
}

func TestAffine(t *testing.T) {
	forEachFixture(t, 10, func(f *fixture) {
		shape := f.pickShape()
		input, scales, offsets := f.addInput(shape), f.generateValues(shape.Channels, 1), f.generateValues(shape.Channels, 1)
		output := f.Affine(f.Affine(input, []float32{2}, offsets), scales, []float32{3})
		f.check(floatTolerance, f.define(output, shape, func(y, x, c int) float32 {
			return (2*f.expected[input].Pixel(y, x)[c]+offsets[c])*scales[c] + 3
		}))
	})
}

func TestConcatenateAndSliceChannels(t *testing.T) {
	forEachFixture(t, 10, func(f *fixture) {
		shape := f.pickShape()
		input, split := f.addInput(shape), f.pick(0, shape.Channels-1)
		rotated := f.SliceChannels(f.Concatenate(input, input), split, split+shape.Channels)
		f.check(0, f.define(rotated, shape, func(y, x, c int) float32 { return f.expected[input].Pixel(y, x)[(c+split)%shape.Channels] }))
	})
}

func TestMaxPool(t *testing.T) {
	forEachFixture(t, 40, func(f *fixture) {
		shape := f.pickShape()
		input, w := f.addInput(shape), f.pickWindow(shape)
		height, padTop := measureAxis(w, shape.Height, w.Height)
		width, padLeft := measureAxis(w, shape.Width, w.Width)
		f.check(0, f.define(f.MaxPool(input, w), Shape{height, width, shape.Channels}, func(y, x, c int) float32 {
			maximum := unbounded.low
			for tap := range w.Height * w.Width {
				row, column := y*w.Stride+tap/w.Width-padTop, x*w.Stride+tap%w.Width-padLeft
				if row >= 0 && row < shape.Height && column >= 0 && column < shape.Width {
					maximum = max(maximum, f.expected[input].Pixel(row, column)[c])
				}
			}
			return maximum
		}))
	})
}

func TestPReLUMeanAndPadChannels(t *testing.T) {
	forEachFixture(t, 20, func(f *fixture) {
		shape, padding := f.pickShape(), f.pick(0, 20)
		input, slopes := f.addInput(shape), f.generateValues(shape.Channels, 1)
		values := f.expected[input]
		f.check(floatTolerance,
			f.define(f.PReLU(input, slopes), shape, func(y, x, c int) float32 {
				return max(values.Pixel(y, x)[c], 0) + slopes[c]*min(values.Pixel(y, x)[c], 0)
			}),
			f.define(f.Mean(input), Shape{1, 1, shape.Channels}, func(_, _, c int) (mean float32) {
				for pixel := range shape.Height * shape.Width {
					mean += values.Pixel(0, pixel)[c] / float32(shape.Height*shape.Width)
				}
				return mean
			}),
			f.define(f.PadChannels(input, padding), Shape{shape.Height, shape.Width, shape.Channels + padding}, func(y, x, c int) float32 {
				if c >= shape.Channels {
					return 0
				}
				return values.Pixel(y, x)[c]
			}))
	})
}

// Bilinear interpolation reproduces a linear function, except where it replicates the border.
func TestResizeBilinear(t *testing.T) {
	forEachFixture(t, 20, func(f *fixture) {
		shape, factor, shift := f.pickShape(), f.pick(1, 4), float32(f.pick(0, 1))/2
		ramp := func(y, x float32, c int) float32 { return y - 3*x + float32(c) }
		locate := func(index, size int) float32 {
			return min(max((float32(index)+shift)/float32(factor)-shift, 0), float32(size-1))
		}
		input := f.define(f.addInput(shape), shape, func(y, x, c int) float32 { return ramp(float32(y), float32(x), c) })
		f.check(floatTolerance, f.define(f.ResizeBilinear(input, factor, shift > 0), Shape{factor * shape.Height, factor * shape.Width, shape.Channels},
			func(y, x, c int) float32 { return ramp(locate(y, shape.Height), locate(x, shape.Width), c) }))
	})
}
