package tfjs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stance/stance/internal/nn"
)

// converter translates one kind of node. x is its first input, and operands names the others.
type converter struct {
	minOperands int
	convert     func(im *Importer, n *node, x *nn.Value, operands []string) (*nn.Value, error)
}

func getConverter(operator string) (converter, bool) {
	switch operator {
	case "Conv2D", "_FusedConv2D", "DepthwiseConv2dNative", "FusedDepthwiseConv2dNative":
		return converter{1, (*Importer).convertConvolution}, true
	case "Add", "AddV2", "BiasAdd", "Sub", "Mul":
		return converter{1, (*Importer).convertArithmetic}, true
	case "ResizeBilinear":
		return converter{1, (*Importer).convertResize}, true
	case "Cast", "Identity", "Relu", "Relu6":
		return converter{0, (*Importer).convertUnary}, true
	}
	return converter{}, false
}

func (im *Importer) convertNode(n *node) (*nn.Value, error) {
	c, ok := getConverter(n.Operator)
	if !ok {
		return nil, fmt.Errorf("operator %q is unsupported", n.Operator)
	}
	// A name that starts with ^ is a control dependency, which carries no data.
	inputs := slices.DeleteFunc(slices.Clone(n.Inputs), func(name string) bool { return strings.HasPrefix(name, "^") })
	if len(inputs) <= c.minOperands {
		return nil, fmt.Errorf("operator %s needs %d inputs, got %d", n.Operator, c.minOperands+1, len(inputs))
	}
	if format := n.Attributes.DataFormat.String; len(format) > 0 && string(format) != "NHWC" {
		return nil, fmt.Errorf("data_format %q is unsupported", format)
	}
	x, err := im.Import(inputs[0])
	if err != nil {
		return nil, err
	}
	return c.convert(im, n, x, inputs[1:])
}

func (im *Importer) convertUnary(n *node, x *nn.Value, _ []string) (*nn.Value, error) {
	if n.Operator != "Cast" {
		return im.applyUnary(n.Operator, x)
	}
	if target := n.Attributes.DestinationType.Type; target != "DT_FLOAT" {
		return nil, fmt.Errorf("a cast to %q is unsupported", target)
	}
	return x, nil
}

func (im *Importer) applyUnary(operator string, x *nn.Value) (*nn.Value, error) {
	switch operator {
	case "Identity":
		return x, nil
	case "Relu":
		return im.graph.ReLU(x), nil
	case "Relu6":
		return im.graph.ReLU6(x), nil
	}
	return nil, fmt.Errorf("fused operator %q is unsupported", operator)
}

func (im *Importer) convertConvolution(n *node, x *nn.Value, operands []string) (*nn.Value, error) {
	weights, shape, err := im.getConstant(operands[0])
	if err != nil {
		return nil, err
	}
	if len(shape) != 4 || shape[2] != x.Channels() {
		return nil, fmt.Errorf("kernel shape must be [height width %d outputs], got %v", x.Channels(), shape)
	}
	window, err := parseWindow(&n.Attributes, shape[0], shape[1])
	if err != nil {
		return nil, err
	}
	var bias nn.Constant
	fused := n.Attributes.FusedOperators.List.Strings
	if len(fused) > 0 && string(fused[0]) == "BiasAdd" && len(operands) > 1 {
		if bias, _, err = im.getConstant(operands[1]); err != nil {
			return nil, err
		}
		fused = fused[1:]
	}
	if strings.Contains(n.Operator, "Depthwise") {
		x = im.graph.DepthwiseConvolution(x, window, weights, bias)
	} else {
		x = im.graph.Convolution(x, window, shape[3], weights, bias)
	}
	for _, operator := range fused {
		if x, err = im.applyUnary(string(operator), x); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func parseWindow(a *attributes, height, width int) (nn.Window, error) {
	padding, ok := map[string]nn.Padding{"SAME": nn.Same, "VALID": nn.Valid}[string(a.Padding.String)]
	if !ok {
		return nn.Window{}, fmt.Errorf("padding %q is unsupported", a.Padding.String)
	}
	if dilations := a.Dilations.List.Integers; slices.ContainsFunc(dilations, func(d string) bool { return d != "1" }) {
		return nn.Window{}, fmt.Errorf("dilations %q are unsupported", dilations)
	}
	strides := a.Strides.List.Integers
	if len(strides) != 4 || strides[1] != strides[2] {
		return nn.Window{}, fmt.Errorf("strides must be [1 n n 1], got %q", strides)
	}
	stride, err := strconv.Atoi(strides[1])
	return nn.Window{Height: height, Width: width, Stride: stride, Padding: padding}, err
}

func (im *Importer) convertArithmetic(n *node, x *nn.Value, operands []string) (*nn.Value, error) {
	if _, ok := im.weights[operands[0]]; ok {
		return im.convertAffine(n.Operator, x, operands[0])
	}
	y, err := im.Import(operands[0])
	if err != nil {
		return nil, err
	}
	switch n.Operator {
	case "Sub":
		return im.graph.Subtract(x, y), nil
	case "Mul":
		return im.graph.Multiply(x, y), nil
	}
	return im.graph.Add(x, y), nil
}

// convertAffine translates arithmetic whose second operand is a weight.
func (im *Importer) convertAffine(operator string, x *nn.Value, name string) (*nn.Value, error) {
	constant, shape, err := im.getConstant(name)
	if err != nil {
		return nil, err
	}
	if len(shape) > 0 && shape[len(shape)-1] != constant.Len() {
		return nil, fmt.Errorf("constant operand must vary only by channel, got shape %v", shape)
	}
	values := constant.Values()
	switch operator {
	case "Mul":
		return im.graph.Affine(x, values, []float32{0}), nil
	case "Sub":
		for i := range values {
			values[i] = -values[i]
		}
	}
	return im.graph.Affine(x, []float32{1}, values), nil
}

// convertResize accepts the form of Keras's UpSampling2D, whose size is the input's shape times a constant.
func (im *Importer) convertResize(n *node, x *nn.Value, operands []string) (*nn.Value, error) {
	if n.Attributes.AlignCorners.Bool {
		return nil, errors.New("align_corners is unsupported")
	}
	if size := im.nodes[operands[0]]; size != nil && size.Operator == "Mul" && len(size.Inputs) == 2 {
		if w := im.weights[size.Inputs[1]]; w != nil && w.getStoredType() == "int32" && len(w.data) == 8 && slices.Equal(w.data[:4], w.data[4:]) {
			return im.graph.ResizeBilinear(x, int(binary.LittleEndian.Uint32(w.data)), n.Attributes.HalfPixelCenters.Bool), nil
		}
	}
	return nil, errors.New("the size must be the input's height and width times one integer")
}
