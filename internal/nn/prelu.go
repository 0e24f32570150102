package nn

import "slices"

// PReLU returns max(x, 0) + slopes·min(x, 0), with one slope per channel.
func (g *Graph) PReLU(x *Value, slopes []float32) *Value {
	const minChunkSize = 512 // elements per kernel call
	var op prelu
	if g.require(len(slopes) == x.channels && len(slopes) > 0, "PReLU must have %d slopes, got %d", x.channels, len(slopes)) {
		op.slopes = slices.Repeat(slopes, divideRoundingUp(minChunkSize, len(slopes)))
	}
	return g.addNode(op, x.channels, x)
}

type prelu struct {
	elementwise
	slopes []float32 // repeated for several pixels
}

func (p prelu) run(w *workspace, output *Tensor, inputs []*Tensor) {
	for start := 0; start < len(output.Data); start += len(p.slopes) {
		w.kernels.PReLU(output.Data[start:min(start+len(p.slopes), len(output.Data))], inputs[0].Data[start:], p.slopes)
	}
}
