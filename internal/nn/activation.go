package nn

import "math"

// Softsign returns x / (1+|x|).
func (g *Graph) Softsign(x *Value) *Value {
	return g.addActivation(x, func(v float32) float32 { return v / (1 + max(v, -v)) })
}

// Sigmoid returns 1 / (1+exp(-x)).
func (g *Graph) Sigmoid(x *Value) *Value { return g.addActivation(x, Sigmoid) }

// Tanh returns the hyperbolic tangent of x.
func (g *Graph) Tanh(x *Value) *Value {
	return g.addActivation(x, func(v float32) float32 { return float32(math.Tanh(float64(v))) })
}

// Sigmoid converts a logit to a probability.
func Sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

func (g *Graph) addActivation(x *Value, function func(float32) float32) *Value {
	return g.addNode(activation{function: function}, x.channels, x)
}

// activation applies a scalar function, which suits small tensors.
type activation struct {
	elementwise
	function func(float32) float32
}

func (a activation) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	for i, value := range inputs[0].Data {
		output.Data[i] = a.function(value)
	}
}
