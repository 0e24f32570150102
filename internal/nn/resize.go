package nn

// maxResizeFactor limits the factor of ResizeBilinear.
const maxResizeFactor = 32

// ResizeBilinear enlarges x by an integer factor. Output pixel i samples the input at i/factor, or with
// halfPixelCenters at (i+0.5)/factor - 0.5.
func (g *Graph) ResizeBilinear(x *Value, factor int, halfPixelCenters bool) *Value {
	g.require(factor >= 1 && factor <= maxResizeFactor, "resize factor must be 1 to %d, got %d", maxResizeFactor, factor)
	return g.addNode(resizeBilinear{factor, halfPixelCenters}, x.channels, x)
}

type resizeBilinear struct {
	factor           int
	halfPixelCenters bool
}

func (r resizeBilinear) inferShape(inputs []*Tensor) (Shape, error) {
	return Shape{inputs[0].Height * r.factor, inputs[0].Width * r.factor, inputs[0].Channels}, nil
}

// findNeighbors returns the input indexes on both sides of an output index, and the weight of the second.
func (r resizeBilinear) findNeighbors(index, inputSize int) (first, second int, weight float32) {
	position := float32(index) / float32(r.factor)
	if r.halfPixelCenters {
		position = max(position+0.5/float32(r.factor)-0.5, 0)
	}
	first = int(position)
	return first, min(first+1, inputSize-1), position - float32(first)
}

func (r resizeBilinear) run(w *workspace, output *Tensor, inputs []*Tensor) {
	input := inputs[0]
	wide := Tensor{Shape: Shape{input.Height, output.Width, input.Channels}}
	wide.Data = resizeBuffer(&w.scratch, wide.Size())
	for x := range output.Width {
		left, right, weight := r.findNeighbors(x, input.Width)
		for y := range input.Height {
			w.kernels.WeightedSum(wide.Pixel(y, x), input.Pixel(y, left), input.Pixel(y, right), 1-weight, weight)
		}
	}
	for y := range output.Height {
		above, below, weight := r.findNeighbors(y, input.Height)
		w.kernels.WeightedSum(output.getRows(y, y+1), wide.getRows(above, above+1), wide.getRows(below, below+1), 1-weight, weight)
	}
}
