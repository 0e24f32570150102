package nn

import "fmt"

// panelWeights is the parameters of panelWidth output channels, in the layout of [microkernel.Panel].
type panelWeights struct {
	bias, scales [panelWidth]float32
	initialSums  [panelWidth]int32
	floats       []float32
	bytes        []int8
}

// packer is an operator with weights, which it converts to the kernels' layout once.
type packer interface {
	// pack receives the first input's values for Options.Calibration, or nil without calibration.
	pack(c *compiler, sample *Tensor) error
}

// maxSampleElements limits the memory of calibration to 64 MB, whatever the graph.
const maxSampleElements = 1 << 24

// packNodes packs the operators in order. With calibration it runs each, to give the next its sample.
func (c *compiler) packNodes() error {
	samples := map[*Value]*Tensor{}
	for i, input := range c.Inputs {
		if c.Calibration == nil {
			break
		}
		if i >= len(c.Calibration) || c.Calibration[i].Channels != input.channels {
			return fmt.Errorf("Options.Calibration[%d] must be a tensor with %d channels", i, input.channels)
		}
		samples[input] = &Tensor{c.Calibration[i].Shape, Float32s(c.Calibration[i].Data).Values()}
	}
	for _, node := range c.nodes {
		var inputs []*Tensor
		for _, input := range node.inputs {
			inputs = append(inputs, samples[input])
		}
		if op, ok := node.operator.(packer); ok {
			if err := op.pack(c, inputs[0]); err != nil {
				return err
			}
		}
		if c.Calibration != nil {
			var err error
			if samples[node], err = c.evaluate(node.operator, new([]float32), inputs...); err != nil {
				return err
			}
		}
	}
	return nil
}

// evaluate runs a packed operator on samples, with its output in *buffer.
func (c *compiler) evaluate(op operator, buffer *[]float32, samples ...*Tensor) (*Tensor, error) {
	shape, err := inferValidShape(op, samples)
	if err != nil {
		return nil, err
	}
	if c.sampleElements += shape.Size(); c.sampleElements > maxSampleElements {
		return nil, fmt.Errorf("the tensors of the calibration input must have at most %d elements in total", maxSampleElements)
	}
	output := &Tensor{shape, resizeBuffer(buffer, shape.Size())}
	op.run(&c.workspace, output, samples)
	return output, nil
}

func (c *convolution) pack(compiler *compiler, sample *Tensor) error {
	if c.isQuantized {
		c.packQuantized(compiler, getRowEncoding(compiler.Kernels, sample))
	} else {
		c.packBias(c.bias.Values())
		c.packFloats(c.weights.decode(compiler.Kernels, &compiler.decoded))
	}
	return nil
}

// packBias creates the panels. bias may be empty.
func (c *convolution) packBias(bias []float32) {
	c.panels, c.bias = make([]panelWeights, divideRoundingUp(c.outputChannels, panelWidth)), Constant{}
	for channel, value := range bias {
		c.panels[channel/panelWidth].bias[channel%panelWidth] = value
	}
}

func (c *convolution) packFloats(weights []float32) {
	size := c.getDepth() * panelWidth
	packed := resizeBuffer(new([]float32), len(c.panels)*size)
	for i := range c.panels {
		c.panels[i].floats = packed[i*size:][:size]
		for k := range c.getDepth() {
			copy(c.panels[i].floats[k*panelWidth:][:panelWidth], weights[k*c.outputChannels+i*panelWidth:(k+1)*c.outputChannels])
		}
	}
	c.weights = Constant{}
}

// scaleOutput multiplies the weights and the bias of a packed float32 convolution by factor.
func (c *convolution) scaleOutput(factor float32) {
	for i := range c.panels {
		for _, values := range [][]float32{c.panels[i].floats, c.panels[i].bias[:]} {
			for k := range values {
				values[k] *= factor
			}
		}
	}
}
