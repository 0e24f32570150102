package nn

// SliceChannels returns channels start to end-1 of x.
func (g *Graph) SliceChannels(x *Value, start, end int) *Value {
	g.require(start >= 0 && end <= x.channels, "channel range %d:%d must lie within 0:%d", start, end, x.channels)
	return g.addNode(sliceChannels{start, end}, end-start, x)
}

type sliceChannels struct{ start, end int }

func (s sliceChannels) inferShape(inputs []*Tensor) (Shape, error) {
	return Shape{inputs[0].Height, inputs[0].Width, s.end - s.start}, nil
}

func (s sliceChannels) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	for pixel := range output.Height * output.Width {
		copy(output.Pixel(0, pixel), inputs[0].Pixel(0, pixel)[s.start:])
	}
}
