package nn

import (
	"slices"

	"github.com/stance/stance/internal/nn/microkernel"
)

// Mean returns the mean of each channel over all pixels, as a vector.
func (g *Graph) Mean(x *Value) *Value { return g.addNode(mean{}, x.channels, x) }

type mean struct{}

func (mean) inferShape(inputs []*Tensor) (Shape, error) { return Shape{1, 1, inputs[0].Channels}, nil }

func (mean) run(w *workspace, output *Tensor, inputs []*Tensor) {
	computeChannelMeans(w.kernels, output.Data, inputs[0])
}

// computeChannelMeans fills means, and returns it.
func computeChannelMeans(kernels *microkernel.Set, means []float32, t *Tensor) []float32 {
	clear(means)
	for pixel := range slices.Chunk(t.Data, t.Channels) {
		kernels.WeightedSum(means, means, pixel, 1, 1/float32(t.Height*t.Width))
	}
	return means
}
