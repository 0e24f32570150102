package nn

// Add returns a + b. The operands have the same shape.
func (g *Graph) Add(a, b *Value) *Value {
	return g.addBinary(weightedSum{weightA: 1, weightB: 1}, a, b)
}

// Subtract returns a - b. The operands have the same shape.
func (g *Graph) Subtract(a, b *Value) *Value {
	return g.addBinary(weightedSum{weightA: 1, weightB: -1}, a, b)
}

type weightedSum struct {
	elementwise
	weightA, weightB float32
}

func (s weightedSum) run(w *workspace, output *Tensor, inputs []*Tensor) {
	w.kernels.WeightedSum(output.Data, inputs[0].Data, inputs[1].Data, s.weightA, s.weightB)
}
