package nn

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestCompileRejectsInvalidGraphs(t *testing.T) {
	zeros := func(count int) Constant { return Float32s(make([]float32, count)) }
	for message, build := range map[string]func(g *Graph, x *Value) *Value{
		"must have 12 weights, got 11": func(g *Graph, x *Value) *Value { return g.FullyConnected(x, 4, zeros(11), zeros(4)) },
		"must have 4 biases, got 3":    func(g *Graph, x *Value) *Value { return g.FullyConnected(x, 4, zeros(12), zeros(3)) },
		"stride 0 must be 1 to": func(g *Graph, x *Value) *Value {
			return g.DepthwiseConvolution(x, Window{Height: 1, Width: 1}, zeros(3), zeros(0))
		},
		"channel count must be 1 to":      func(g *Graph, x *Value) *Value { return g.SliceChannels(x, 2, 1) },
		"range 0:4 must lie within 0:3":   func(g *Graph, x *Value) *Value { return g.SliceChannels(x, 0, 4) },
		"channel count, got 3 and 6":      func(g *Graph, x *Value) *Value { return g.Add(x, g.Concatenate(x, x)) },
		"must have 1 or 3 values, got 2":  func(g *Graph, x *Value) *Value { return g.Affine(x, []float32{1, 2}, []float32{0}) },
		"resize factor must be 1 to":      func(g *Graph, x *Value) *Value { return g.ResizeBilinear(x, 1000, true) },
		"Options.Inputs does not list":    func(g *Graph, x *Value) *Value { return g.Add(x, g.Input(3)) },
		"same shape, got 96x96x3 and 192": func(g *Graph, x *Value) *Value { return g.Add(x, g.ResizeBilinear(x, 2, true)) },
		"elements in total":               func(g *Graph, x *Value) *Value { return g.ResizeBilinear(x, 32, true) },
	} {
		var g Graph
		x, shape := g.Input(3), Shape{96, 96, 3}
		_, err := g.Compile(Options{Inputs: []*Value{x}, Outputs: []*Value{build(&g, x)}, Calibration: []*Tensor{{shape, make([]float32, shape.Size())}}})
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, expected %q", err, message)
		}
	}
}

func TestRunRejectsUnsuitableSizes(t *testing.T) {
	forEachFixture(t, 1, func(f *fixture) {
		a, b := f.addInput(Shape{4, 4, 2}), f.addInput(Shape{2, 2, 2})
		session := f.compile(f.Concatenate(f.addConvolution(a, Window{Height: 3, Width: 3, Stride: 1, Padding: Valid}, 2), b))
		for size, message := range map[int]string{0: "shape 0x0x2", 2: "shape 0x0x2", 5: "same height and width"} {
			session.ResizeInput(0, size, size)
			if err := session.Run(); err == nil || !strings.Contains(err.Error(), message) {
				f.Errorf("size %d: got error %v, expected %q", size, err, message)
			}
		}
	})
}

func TestPatchesGiveTheCenterPixel(t *testing.T) {
	forEachFixture(t, 5, func(f *fixture) {
		const patchCount = 7
		x, window := f.addInput(Shape{3 * patchCount, 3, f.pick(1, 30)}), Window{Height: 3, Width: 3, Stride: 1}
		output := f.addConvolution(f.addReLU6(f.addConvolution(x, window, depthwise)), pointwise, 5)
		dense := f.expected[output]
		f.options.Patches = true
		f.check(floatTolerance, f.define(output, Shape{patchCount, 1, 5}, func(y, _, c int) float32 { return dense.Pixel(3*y+1, 1)[c] }))

		f.options.Outputs = []*Value{f.addConvolution(output, window, 1)}
		if _, err := f.Compile(f.options); err == nil {
			f.Error("got no error for a second 3x3 convolution")
		}
	})
}

func TestIsFinite(t *testing.T) {
	largest := slices.Repeat([]byte{0xff, 0xfb}, 7)
	if !Float16s(largest).IsFinite() || !Float32s([]float32{-math.MaxFloat32}).IsFinite() {
		t.Error("the finite value of largest magnitude is rejected")
	}
	for i := 1; i < len(largest); i += 2 {
		data := slices.Clone(largest)
		if data[i] = 0x7c; Float16s(data).IsFinite() {
			t.Errorf("a half-precision NaN at byte %d is accepted", i)
		}
	}
	for _, value := range []float64{math.Inf(-1), math.NaN()} {
		if Float32s([]float32{0, float32(value)}).IsFinite() {
			t.Errorf("%v is accepted", value)
		}
	}
}

func BenchmarkFullyConnected(b *testing.B) {
	const inputs, outputs = 296, 192
	var g Graph
	x := g.Input(inputs)
	y := g.FullyConnected(x, outputs, Float32s(slices.Repeat([]float32{0.5}, inputs*outputs)), Constant{})
	program, err := g.Compile(Options{Inputs: []*Value{x}, Outputs: []*Value{y}})
	if err != nil {
		b.Fatal(err)
	}
	session := program.NewSession()
	session.ResizeInput(0, 1, 1)
	for b.Loop() {
		if err := session.Run(); err != nil {
			b.Fatal(err)
		}
	}
}
