package nn

import "slices"

// Affine returns x·scale + offset. scale and offset each have one value, or one per channel.
func (g *Graph) Affine(x *Value, scale, offset []float32) *Value {
	broadcast := func(values []float32) []float32 {
		if len(values) == 1 && g.err == nil {
			return slices.Repeat(values, x.channels)
		}
		g.require(len(values) == x.channels, "constant operand must have 1 or %d values, got %d", x.channels, len(values))
		return slices.Clone(values)
	}
	return g.addNode(&affine{scale: broadcast(scale), offset: broadcast(offset)}, x.channels, x)
}

type affine struct {
	elementwise
	scale, offset []float32
}

// compose returns the operator that applies a, then next.
func (a *affine) compose(next *affine) *affine {
	result := &affine{scale: slices.Clone(next.scale), offset: slices.Clone(next.offset)}
	for c, scale := range next.scale {
		result.scale[c] *= a.scale[c]
		result.offset[c] += scale * a.offset[c]
	}
	return result
}

func (a *affine) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	channels := len(a.scale)
	for start := 0; start < len(inputs[0].Data); start += channels {
		src, dst, offset := inputs[0].Data[start:][:channels], output.Data[start:][:channels], a.offset[:channels]
		for c, scale := range a.scale {
			dst[c] = src[c]*scale + offset[c]
		}
	}
}
