package nn

import (
	"fmt"
	"slices"
)

// Concatenate joins the channels of values that have the same height and width.
func (g *Graph) Concatenate(values ...*Value) *Value {
	channels := 0
	for _, value := range values {
		channels += value.channels
	}
	return g.addNode(concatenate{}, channels, slices.Clone(values)...)
}

type concatenate struct{}

func (concatenate) inferShape(inputs []*Tensor) (Shape, error) {
	shape := inputs[0].Shape
	for _, input := range inputs[1:] {
		if input.Height != shape.Height || input.Width != shape.Width {
			return shape, fmt.Errorf("concatenated tensors must have the same height and width, got %v and %v", inputs[0].Shape, input.Shape)
		}
		shape.Channels += input.Channels
	}
	return shape, nil
}

func (concatenate) run(_ *workspace, output *Tensor, inputs []*Tensor) {
	dst := output.Data
	for pixel := range output.Height * output.Width {
		for _, input := range inputs {
			dst = dst[copy(dst, input.Pixel(0, pixel)):]
		}
	}
}
