package nn

// PadChannels appends count channels of zeros to x.
func (g *Graph) PadChannels(x *Value, count int) *Value {
	g.require(count >= 0, "channel padding must not be negative, got %d", count)
	return g.addNode(padChannels{count}, x.channels+count, x)
}

type padChannels struct{ count int }

func (p padChannels) inferShape(inputs []*Tensor) (Shape, error) {
	return Shape{inputs[0].Height, inputs[0].Width, inputs[0].Channels + p.count}, nil
}

func (padChannels) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	clear(output.Data)
	for pixel := range output.Height * output.Width {
		copy(output.Pixel(0, pixel), inputs[0].Pixel(0, pixel))
	}
}
