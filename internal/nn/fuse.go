package nn

import (
	"errors"
	"slices"
)

// fuse merges nodes into their consumers. A rule rewrites the consumer in place, which leaves the producer unused.
func (c *compiler) fuse() {
	for _, node := range c.nodes {
		switch op := node.operator.(type) {
		case *affine:
			c.fuseAffine(node, op)
		case weightedSum:
			c.fuseResidual(node, op)
		case clamp:
			c.fuseClamp(node, op)
		}
	}
	c.sortNodes()
	if c.Calibration != nil {
		c.selectQuantized()
	}
	for _, node := range c.nodes {
		c.fuseBottleneck(node)
	}
	c.sortNodes()
}

// getFusable returns the operator of value if it is a T and has one use.
func getFusable[T operator](c *compiler, value *Value) (T, bool) {
	op, ok := value.operator.(T)
	return op, ok && c.useCount[value] == 1
}

func (c *compiler) fuseAffine(node *Value, op *affine) {
	if first, ok := getFusable[*affine](c, node.inputs[0]); ok {
		node.operator, node.inputs = first.compose(op), node.inputs[0].inputs
	}
}

// fuseResidual makes the other operand of an addition the second input of a convolution.
func (c *compiler) fuseResidual(node *Value, op weightedSum) {
	for i, input := range node.inputs {
		conv, ok := getFusable[*convolution](c, input)
		if ok && op.weightA == 1 && op.weightB == 1 && conv.clamp == unbounded && len(input.inputs) == 1 {
			node.operator, node.inputs = conv, []*Value{input.inputs[0], node.inputs[1-i]}
			return
		}
	}
}

func (c *compiler) fuseClamp(node *Value, op clamp) {
	if conv, ok := getFusable[*convolution](c, node.inputs[0]); ok && conv.clamp == unbounded {
		conv.clamp = op
		node.operator, node.inputs = conv, node.inputs[0].inputs
	}
}

// selectQuantized marks the 1x1 convolutions next to a ReLU6. They hold nearly all multiply-adds of a MobileNet. The
// others are in the heads, where precision matters more.
func (c *compiler) selectQuantized() {
	for _, node := range c.nodes {
		if conv, ok := node.operator.(*convolution); ok && conv.isPointwise() && conv.inputChannels%8 == 0 {
			producer, ok := node.inputs[0].operator.(*convolution)
			conv.isQuantized = conv.clamp == relu6 || ok && producer.clamp == relu6
		}
	}
}

// fuseBottleneck merges a convolution, a depthwise convolution and a 1x1 convolution.
func (c *compiler) fuseBottleneck(node *Value) {
	project, ok := node.operator.(*convolution)
	if !ok || !project.isPointwise() {
		return
	}
	middle := node.inputs[0]
	depthwise, ok := getFusable[*convolution](c, middle)
	if !ok || !depthwise.isDepthwise || len(middle.inputs) > 1 || project.isQuantized && depthwise.clamp != relu6 {
		return
	}
	first := middle.inputs[0]
	if expand, ok := getFusable[*convolution](c, first); ok && !expand.isDepthwise && len(first.inputs) == 1 {
		node.operator = &bottleneck{expand, depthwise, project}
		node.inputs = slices.Concat(first.inputs, node.inputs[1:])
	}
}

// convertToPatches makes the convolutions that read an input step from patch to patch.
func (c *compiler) convertToPatches() error {
	for _, node := range c.nodes {
		readsInput := slices.ContainsFunc(node.inputs, func(input *Value) bool { return input.operator == nil })
		switch op := node.operator.(type) {
		case *convolution:
			if readsInput && op.Stride == 1 && op.Padding == Same && op.Height == op.Width && op.Height%2 == 1 {
				op.Stride, op.Padding = op.Height, Valid
				continue
			}
			if op.isPointwise() {
				continue
			}
		case clamp, *affine, weightedSum:
			if !readsInput {
				continue
			}
		}
		return errors.New("evaluation on patches needs one convolution with stride 1, followed by pointwise operators")
	}
	return nil
}
