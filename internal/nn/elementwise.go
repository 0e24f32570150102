package nn

// elementwise is embedded in the operators whose one or two inputs have the shape of the output.
type elementwise struct{}

func (elementwise) inferShape(inputs []*Tensor) (Shape, error) {
	return checkResidual(inputs[0].Shape, inputs)
}

func (g *Graph) addBinary(op operator, a, b *Value) *Value {
	g.require(a.channels == b.channels, "operands must have the same channel count, got %d and %d", a.channels, b.channels)
	return g.addNode(op, a.channels, a, b)
}
