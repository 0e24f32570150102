package nn

import (
	"fmt"

	"github.com/stance/stance/internal/nn/microkernel"
)

// Convolution returns the 2D convolution of x. weights has the layout [y][x][input channel][output channel], and bias
// may be empty.
func (g *Graph) Convolution(x *Value, window Window, outputChannels int, weights, bias Constant) *Value {
	return g.addConvolution(x, &convolution{Window: window, outputChannels: outputChannels, weights: weights, bias: bias})
}

// DepthwiseConvolution convolves each channel of x with its own kernel. weights has the layout [y][x][channel], and
// bias may be empty.
func (g *Graph) DepthwiseConvolution(x *Value, window Window, weights, bias Constant) *Value {
	return g.addConvolution(x, &convolution{Window: window, outputChannels: x.channels, weights: weights, bias: bias, isDepthwise: true})
}

// FullyConnected returns x·weights + bias for each pixel of x. weights has the layout [input][output].
func (g *Graph) FullyConnected(x *Value, outputChannels int, weights, bias Constant) *Value {
	return g.Convolution(x, Window{Height: 1, Width: 1, Stride: 1}, outputChannels, weights, bias)
}

func (g *Graph) addConvolution(x *Value, c *convolution) *Value {
	c.inputChannels, c.clamp = x.channels, unbounded
	value := g.addNode(c, c.outputChannels, x)
	g.requireWindow(c.Window)
	expected := int64(c.getDepth()) * int64(c.outputChannels)
	g.require(int64(c.weights.Len()) == expected, "convolution must have %d weights, got %d", expected, c.weights.Len())
	g.require(c.bias.Len() == 0 || c.bias.Len() == c.outputChannels, "convolution must have %d biases, got %d", c.outputChannels, c.bias.Len())
	return value
}

// convolution computes clamp(weights*inputs[0] + bias + inputs[1]). The second input is optional.
type convolution struct {
	Window
	inputChannels, outputChannels int
	isDepthwise, isQuantized      bool
	clamp                         clamp
	weights, bias                 Constant // until they are packed
	panels                        []panelWeights
	center                        []float32 // subtracted from the input before it is quantized
}

// getDepth returns the number of products in one output.
func (c *convolution) getDepth() int {
	if c.isDepthwise {
		return c.Height * c.Width
	}
	return c.Height * c.Width * c.inputChannels
}

func (c *convolution) isPointwise() bool {
	return c.Height == 1 && c.Width == 1 && c.Stride == 1 && !c.isDepthwise
}

func (c *convolution) inferShape(inputs []*Tensor) (Shape, error) {
	return checkResidual(c.getOutputShape(inputs[0].Shape, c.outputChannels), inputs)
}

// checkResidual returns shape, and an error if a second input has another one.
func checkResidual(shape Shape, inputs []*Tensor) (Shape, error) {
	if len(inputs) > 1 && inputs[1].Shape != shape {
		return shape, fmt.Errorf("operands must have the same shape, got %v and %v", shape, inputs[1].Shape)
	}
	return shape, nil
}

func (c *convolution) run(w *workspace, output *Tensor, inputs []*Tensor) {
	input, s := inputs[0], &w.stages[0]
	bandHeight := getBandHeight(output.Height, 4*(c.Stride*input.Width*input.Channels+output.Width*output.Channels))
	for top := 0; top < output.Height; top += bandHeight {
		bottom := min(top+bandHeight, output.Height)
		c.bindInput(w.kernels, s, input, top, bottom)
		c.computeBand(w.kernels, s, output, inputs[1:], top, bottom)
	}
}

// stage is the operands of one convolution on one band, and the buffers that they refer to.
type stage struct {
	microkernel.Panel
	input  []float32 // from channel 0
	padded []float32
}

// bindInput sets the source of s to the part of input that output rows top to bottom-1 read.
func (c *convolution) bindInput(kernels *microkernel.Set, s *stage, input *Tensor, top, bottom int) {
	r := c.getRegion(input.Shape, top, bottom)
	c.bindRegion(s, r, input.Channels)
	s.input = r.copyPadded(&s.padded, input)
	if c.isQuantized {
		kernels.QuantizeRows(resizeBuffer(&s.SourceBytes, len(s.input)), resizeBuffer(&s.RowScales, r.rows*r.columns), s.input, c.center)
	}
}

// bindRegion sets the offsets and taps of s for a region whose pixels are pixelStride elements apart.
func (c *convolution) bindRegion(s *stage, r region, pixelStride int) {
	rowStride := r.width * pixelStride
	fillOffsets(&s.SourceOffsets, 0, r.rows, c.Stride*rowStride, r.columns, c.Stride*pixelStride)
	switch {
	case c.isQuantized:
		s.Depth = c.inputChannels
	case c.isDepthwise:
		fillOffsets(&s.Taps, 0, c.Height, rowStride, c.Width, pixelStride)
	default:
		fillOffsets(&s.Taps, 0, c.Height, rowStride, c.Width*c.inputChannels, 1)
	}
}

// computeBand computes output rows top to bottom-1 from the source of s. residual has at most one element.
//
// A partial panel spills into the first channels of the following pixels, so it is computed first.
func (c *convolution) computeBand(kernels *microkernel.Set, s *stage, output *Tensor, residual []*Tensor, top, bottom int) {
	fillOffsets(&s.DestinationOffsets, top*output.Width*output.Channels, 1, 0, (bottom-top)*output.Width, output.Channels)
	for i := range c.panels {
		panel := (i + output.Channels/panelWidth) % len(c.panels)
		channel := panel * panelWidth
		s.Source, s.Destination = s.input, output.Data[channel:]
		if c.isDepthwise {
			s.Source = s.input[channel:]
		}
		if len(residual) > 0 {
			s.Residual = residual[0].Data[channel:]
		}
		c.computePanel(kernels, s, panel)
	}
	s.Residual = nil
}

// computePanel runs the kernel for one panel, whose source and destination are set.
func (c *convolution) computePanel(kernels *microkernel.Set, s *stage, panel int) {
	c.bindWeights(s, panel)
	switch {
	case c.isQuantized:
		kernels.MultiplyBytes(&s.Panel)
	case c.isDepthwise:
		kernels.Depthwise(&s.Panel)
	default:
		kernels.Multiply(&s.Panel)
	}
}

func (c *convolution) bindWeights(s *stage, panel int) {
	p := &c.panels[panel]
	s.Weights, s.WeightBytes, s.Bias, s.Scales, s.InitialSums = p.floats, p.bytes, &p.bias, &p.scales, &p.initialSums
	s.Min, s.Max = c.clamp.low, c.clamp.high
}
