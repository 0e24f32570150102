package nn

// Multiply returns the elementwise product of a and b. The operands have the same shape.
func (g *Graph) Multiply(a, b *Value) *Value { return g.addBinary(multiply{}, a, b) }

type multiply struct{ elementwise }

func (multiply) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	for i, value := range inputs[0].Data {
		output.Data[i] = value * inputs[1].Data[i]
	}
}
