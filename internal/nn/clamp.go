package nn

import "math"

// ReLU returns max(x, 0).
func (g *Graph) ReLU(x *Value) *Value { return g.Clamp(x, 0, unbounded.high) }

// ReLU6 returns min(max(x, 0), 6).
func (g *Graph) ReLU6(x *Value) *Value { return g.Clamp(x, relu6.low, relu6.high) }

// Clamp returns min(max(x, low), high).
func (g *Graph) Clamp(x *Value, low, high float32) *Value {
	return g.addNode(clamp{low: low, high: high}, x.channels, x)
}

type clamp struct {
	elementwise
	low, high float32
}

var (
	unbounded = clamp{low: -math.MaxFloat32, high: math.MaxFloat32}
	relu6     = clamp{low: 0, high: 6}
)

func (c clamp) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	for i, value := range inputs[0].Data {
		// The builtins min and max also order NaN and signed zeros, which makes them several times slower.
		if value < c.low {
			value = c.low
		} else if value > c.high {
			value = c.high
		}
		output.Data[i] = value
	}
}
