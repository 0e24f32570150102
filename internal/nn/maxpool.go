package nn

// MaxPool returns the maximum of each channel in each position of a window. Padding takes no part in it.
func (g *Graph) MaxPool(x *Value, window Window) *Value {
	g.requireWindow(window)
	return g.addNode(maxPool{window}, x.channels, x)
}

type maxPool struct{ Window }

func (p maxPool) inferShape(inputs []*Tensor) (Shape, error) {
	return p.getOutputShape(inputs[0].Shape, inputs[0].Channels), nil
}

// run reduces the rows of the window to one, and then its columns.
func (p maxPool) run(w *workspace, output *Tensor, inputs []*Tensor) {
	input, channels := inputs[0], output.Channels
	rowMaxima := resizeBuffer(&w.scratch, input.Width*channels)
	for y := range output.Height {
		r := p.getRegion(input.Shape, y, y+1)
		w.reduceMaximum(rowMaxima, input.getRows(r.top, r.bottom))
		for x := range output.Width {
			left := x*p.Stride - r.padLeft
			w.reduceMaximum(output.Pixel(y, x), rowMaxima[max(left, 0)*channels:min(left+p.Width, input.Width)*channels])
		}
	}
}

// reduceMaximum sets dst to the elementwise maximum of the chunks of src that have its length.
func (w *workspace) reduceMaximum(dst, src []float32) {
	w.kernels.Maximum(dst, src, src[len(src)-len(dst):])
	for start := len(dst); start < len(src)-len(dst); start += len(dst) {
		w.kernels.Maximum(dst, dst, src[start:])
	}
}
