package tflite

import (
	"slices"

	"github.com/stance/stance/internal/nn"
)

// Values of the schema's BuiltinOperator.
const (
	opAdd            = 0
	opConvolution    = 3
	opDepthwise      = 4
	opDequantize     = 6
	opFullyConnected = 9
	opLogistic       = 14
	opMaxPool        = 17
	opReshape        = 22
	opResizeBilinear = 23
	opPad            = 34
	opMean           = 40
	opStridedSlice   = 45
	opPReLU          = 54
)

// node is one operator. The fields of options are read by their index in that operator's table of the schema.
type node struct {
	inputs  [4]int // tensor indexes; -1 if absent
	output  int
	options table
}

func (im *importer) convertOperator(operator table, codes []table) {
	n := node{inputs: [4]int{-1, -1, -1, -1}, options: operator.readTable(operatorOptions)}
	copy(n.inputs[:], operator.readInts(operatorInputs))
	outputs := operator.readInts(operatorOutputs)
	if !im.require(len(outputs) == 1, "an operator must have 1 output, got %d", len(outputs)) {
		return
	}
	n.output = outputs[0]
	entry := im.getTable("operator code", codes, operator.readInt(operatorCodeIndex))
	switch code := max(entry.readByte(codeDeprecatedBuiltin), entry.readInt(codeBuiltin)); code {
	case opDequantize:
		im.dequantized[n.output] = n.inputs[0]
	case opPad:
		im.values[n.output] = im.convertPad(n)
	case opConvolution, opDepthwise:
		im.values[n.output] = operand{value: im.convertConvolution(n, code == opDepthwise)}
	default:
		im.values[n.output] = operand{value: im.convertUnpadded(n, code)}
	}
}

func (im *importer) convertUnpadded(n node, code int) *nn.Value {
	g, x := im.graph, im.getValue(n.inputs[0])
	switch code {
	case opAdd:
		return im.addActivation(g.Add(x, im.getValue(n.inputs[1])), n.options.readByte(0))
	case opFullyConnected:
		im.readShape(n.inputs[0], 2)
		count := im.readShape(n.inputs[1], 2)[0]
		return im.addActivation(g.FullyConnected(x, count, im.readWeights(n.inputs[1], count), im.readWeights(n.inputs[2], 1)), n.options.readByte(0))
	case opLogistic:
		return g.Sigmoid(x)
	case opMaxPool:
		return im.addActivation(g.MaxPool(x, im.readWindow(n, n.options.readInt(4), n.options.readInt(3))), n.options.readByte(5))
	case opMean:
		axes := im.readInts(n.inputs[1], 2)
		im.require(slices.Equal(axes, []int{1, 2}), "MEAN must have the axes [1 2], got %v", axes)
		return g.Mean(x)
	case opPReLU:
		return g.PReLU(x, im.readWeights(n.inputs[1], 1).Values())
	case opReshape:
		from, to := im.readShape(n.inputs[0], 4), im.readShape(n.output, 2)
		im.require(slices.Equal(from, []int{1, 1, 1, to[1]}), "RESHAPE must turn one pixel into a vector, got %v to %v", from, to)
		return x
	case opResizeBilinear:
		from, to := im.readShape(n.inputs[0], 4), im.readInts(n.inputs[1], 2)
		factor := to[0] / from[1]
		im.require(to[0] == factor*from[1] && to[1] == factor*from[2] && n.options.readByte(2) == 0,
			"RESIZE_BILINEAR must have one integer factor and no align_corners, got %v to %v", from, to)
		return g.ResizeBilinear(x, factor, n.options.readByte(3) != 0)
	case opStridedSlice:
		return im.convertSlice(n, x)
	default:
		im.require(false, "builtin operator %d is not supported", code)
		return x
	}
}

// addActivation applies a value of the schema's ActivationFunctionType.
func (im *importer) addActivation(x *nn.Value, activation int) *nn.Value {
	const none, relu, relu6 = 0, 1, 3
	switch activation {
	case relu:
		return im.graph.ReLU(x)
	case relu6:
		return im.graph.ReLU6(x)
	default:
		im.require(activation == none, "fused activation %d is not supported", activation)
		return x
	}
}

// readWindow reads padding, stride_w and stride_h, which start the options of convolutions and pooling.
func (im *importer) readWindow(n node, height, width int) nn.Window {
	w := nn.Window{Height: height, Width: width, Stride: n.options.readInt(1)}
	im.require(n.options.readInt(2) == w.Stride, "strides must be equal, got %d and %d", n.options.readInt(2), w.Stride)
	if n.options.readByte(0) != 0 {
		w.Padding = nn.Valid
	}
	return w
}

func (im *importer) convertConvolution(n node, isDepthwise bool) *nn.Value {
	x, shape := im.getOperand(n.inputs[0]), im.readShape(n.inputs[1], 4)
	w, bias := im.readWindow(n, shape[1], shape[2]), im.readWeights(n.inputs[2], 1)
	if x.padding > 0 {
		im.require(w.Padding == nn.Valid && w.Height == 2*x.padding+1 && w.Width == w.Height,
			"a padding of %d must precede a VALID convolution of size %d, got %dx%d", x.padding, 2*x.padding+1, w.Height, w.Width)
		w.Padding = nn.Centered
	}
	var y *nn.Value
	activationField := 3 // the two dilations follow it
	if isDepthwise {
		y, activationField = im.graph.DepthwiseConvolution(x.value, w, im.readWeights(n.inputs[1], 1), bias), 4
	} else {
		y = im.graph.Convolution(x.value, w, shape[0], im.readWeights(n.inputs[1], shape[0]), bias)
	}
	dilation := max(n.options.readInt(activationField+1), n.options.readInt(activationField+2))
	im.require(dilation <= 1, "dilation must be 1, got %d", dilation)
	return im.addActivation(y, n.options.readByte(activationField))
}

func (im *importer) convertPad(n node) operand {
	x, amounts := im.getValue(n.inputs[0]), im.readInts(n.inputs[1], 8)
	if p := amounts[2]; p > 0 && slices.Equal(amounts, []int{0, 0, p, p, p, p, 0, 0}) {
		return operand{x, p}
	}
	im.require(slices.Equal(amounts[:7], make([]int, 7)), "PAD must append channels or pad all four sides equally, got %v", amounts)
	return operand{value: im.graph.PadChannels(x, amounts[7])}
}

func (im *importer) convertSlice(n node, x *nn.Value) *nn.Value {
	const maskCount = 5
	shape, begin, end, strides := im.readShape(n.inputs[0], 4), im.readInts(n.inputs[1], 4), im.readInts(n.inputs[2], 4), im.readInts(n.inputs[3], 4)
	for field := range maskCount {
		im.require(n.options.readInt(field) == 0, "STRIDED_SLICE must have no masks")
	}
	im.require(slices.Equal(begin[:3], []int{0, 0, 0}) && slices.Equal(end[:3], shape[:3]) && slices.Equal(strides, []int{1, 1, 1, 1}),
		"STRIDED_SLICE must select a range of channels, got %v to %v with strides %v", begin, end, strides)
	return im.graph.SliceChannels(x, begin[3], end[3])
}
