package nn

// Padding is the treatment of a tensor's borders, as in TensorFlow.
type Padding int

const (
	// Same pads with zeros to an output size of ceil(input/stride). An odd amount has its larger part at the end.
	Same Padding = iota
	// Valid does not pad.
	Valid
	// Centered pads each side with half of an odd window size, rounded down. It equals Same at stride 1.
	Centered
)

// maxWindowSize limits the size and stride of a window.
const maxWindowSize = 64

// Window is the geometry of a sliding-window operator.
type Window struct {
	Height, Width, Stride int
	Padding               Padding
}

func (g *Graph) requireWindow(w Window) {
	g.require(min(w.Height, w.Width, w.Stride) >= 1 && max(w.Height, w.Width, w.Stride) <= maxWindowSize,
		"window size %dx%d and stride %d must be 1 to %d", w.Height, w.Width, w.Stride, maxWindowSize)
}

// getOutputShape returns the number of window positions, with the given channels.
func (w Window) getOutputShape(input Shape, channels int) Shape {
	if w.Padding == Valid {
		input.Height, input.Width = input.Height-w.Height+1, input.Width-w.Width+1
	}
	return Shape{divideRoundingUp(input.Height, w.Stride), divideRoundingUp(input.Width, w.Stride), channels}
}

// region is the padded part of an input that a band of output rows reads.
type region struct {
	height, width   int // with padding
	padTop, padLeft int
	top, bottom     int // input rows top to bottom-1 lie inside
	rows, columns   int // of the output
	inputWidth      int
}

// getRegion returns the region of output rows top to bottom-1.
func (w Window) getRegion(input Shape, top, bottom int) region {
	output := w.getOutputShape(input, 0)
	paddedHeight := w.getPaddedSize(input.Height, output.Height, w.Height)
	r := region{
		height:     (bottom-top-1)*w.Stride + w.Height,
		width:      w.getPaddedSize(input.Width, output.Width, w.Width),
		rows:       bottom - top,
		columns:    output.Width,
		inputWidth: input.Width,
	}
	start := top*w.Stride - (paddedHeight-input.Height)/2
	r.top, r.bottom = max(start, 0), min(start+r.height, input.Height)
	r.padTop, r.padLeft = r.top-start, (r.width-input.Width)/2
	return r
}

// getPaddedSize returns the size of the padded input along one axis.
func (w Window) getPaddedSize(inputSize, outputSize, windowSize int) int {
	if w.Padding == Centered {
		return inputSize + windowSize - 1
	}
	return max((outputSize-1)*w.Stride+windowSize, inputSize)
}

// clearPadding zeroes the pixels of the region that lie outside the input.
func (r region) clearPadding(data []float32, channels int) {
	end := 0
	for y := range r.bottom - r.top {
		start := ((r.padTop+y)*r.width + r.padLeft) * channels
		clear(data[end:start])
		end = start + r.inputWidth*channels
	}
	clear(data[end:])
}

// copyPadded returns the region of input, in *buffer if it needs padding.
func (r region) copyPadded(buffer *[]float32, input *Tensor) []float32 {
	if r.height == r.bottom-r.top && r.width == input.Width {
		return input.getRows(r.top, r.bottom)
	}
	data := resizeBuffer(buffer, r.height*r.width*input.Channels)
	r.clearPadding(data, input.Channels)
	for y := range r.bottom - r.top {
		copy(data[((r.padTop+y)*r.width+r.padLeft)*input.Channels:], input.getRows(r.top+y, r.top+y+1))
	}
	return data
}

// getBandHeight divides height rows, each with a working set of rowSize bytes, into equal bands that fit the L2 cache.
func getBandHeight(height, rowSize int) int {
	const cacheBudget = 256 << 10
	return divideRoundingUp(height, divideRoundingUp(height, max(cacheBudget/rowSize, 1)))
}
