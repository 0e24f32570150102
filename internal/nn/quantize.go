package nn

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/nn/microkernel"
)

// encoding maps the level of channel k of a quantized activation to center[k] + (level-zeroPoints[k])·step·rowScale.
//
// center is near the channel's mean, and its product with the weights is computed once, in float32. The means are up
// to seven times the standard deviations, so this removes most of the rounding error of weights and activations.
type encoding struct {
	step       float32
	center     []float32
	zeroPoints []uint8
}

// getRowEncoding returns the encoding of [microkernel.Set.QuantizeRows].
func getRowEncoding(kernels *microkernel.Set, sample *Tensor) encoding {
	return encoding{
		step:       1.0 / (microkernel.ZeroPoint - 1),
		center:     computeChannelMeans(kernels, make([]float32, sample.Channels), sample),
		zeroPoints: slices.Repeat([]uint8{microkernel.ZeroPoint}, sample.Channels),
	}
}

// getReLU6Encoding returns the encoding in which the levels span 0 to 6.
func getReLU6Encoding(kernels *microkernel.Set, sample *Tensor) encoding {
	e := encoding{step: relu6.high / microkernel.MaxLevel, center: computeChannelMeans(kernels, make([]float32, sample.Channels), sample)}
	for k, mean := range e.center {
		e.zeroPoints = append(e.zeroPoints, uint8(math.Round(float64(mean/e.step))))
		e.center[k] = float32(e.zeroPoints[k]) * e.step
	}
	return e
}

// packQuantized packs a 1x1 convolution for inputs in the given encoding.
func (c *convolution) packQuantized(compiler *compiler, input encoding) {
	kernels := compiler.Kernels
	weights := c.weights.decode(kernels, &compiler.decoded)
	bias := make([]float32, c.outputChannels)
	copy(bias, c.bias.Values())
	for k, value := range input.center {
		kernels.WeightedSum(bias, bias, weights[k*c.outputChannels:], 1, value)
	}
	c.packBias(bias)

	size := c.inputChannels * panelWidth
	packed := resizeBuffer(new([]int8), len(c.panels)*size)
	zeroPointProduct := newProductPanel(input.zeroPoints)
	for i := range c.panels {
		p := &c.panels[i]
		p.bytes = packed[i*size:][:size]
		// The unused channels of the last panel get the weights that follow; their outputs are discarded.
		kernels.QuantizeWeights(p.bytes, &p.scales, weights[i*panelWidth:], c.outputChannels)
		zeroPointProduct.WeightBytes = p.bytes
		kernels.MultiplyBytes(zeroPointProduct)
		for channel, product := range zeroPointProduct.Destination {
			p.scales[channel] *= input.step
			p.initialSums[channel] = -int32(product)
		}
	}
	c.weights, c.center = Constant{}, input.center
}

// newProductPanel returns the operands for the unscaled product of one row of levels with a panel of weights.
func newProductPanel(levels []uint8) *microkernel.Panel {
	return &microkernel.Panel{
		SourceBytes: levels, SourceOffsets: []int32{0}, Depth: len(levels), RowScales: []float32{1},
		InitialSums: new([panelWidth]int32), Bias: new([panelWidth]float32),
		Scales: (*[panelWidth]float32)(slices.Repeat([]float32{1}, panelWidth)),
		Min:    unbounded.low, Max: unbounded.high,
		Destination: make([]float32, panelWidth), DestinationOffsets: []int32{0},
	}
}
