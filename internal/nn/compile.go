package nn

import (
	"errors"
	"slices"

	"github.com/stance/stance/internal/nn/microkernel"
)

// Options are the parameters of Compile.
type Options struct {
	Inputs  []*Value // any values; the nodes before them are not computed
	Outputs []*Value

	// Calibration is nil, or a typical value of each input. It makes the 1x1 convolutions before and after a ReLU6 use
	// integers. It gives only their inputs' channel means, so other inputs cannot saturate.
	Calibration []*Tensor
	// Patches computes single pixels. The input is then a column of patches, each of the size of the one
	// convolution kernel above 1x1 on the path to each output, and an output has one row per patch.
	Patches bool
	// Kernels is the instruction set, by default the fastest.
	Kernels *microkernel.Set
}

// Program is a compiled graph. It is immutable, so any number of sessions can share it.
type Program struct {
	kernels       *microkernel.Set
	inputChannels []int
	steps         []step // step i computes tensor len(inputChannels)+i
	outputs       []int  // tensor indexes
	bufferCount   int
}

type step struct {
	operator operator
	inputs   []int // tensor indexes
	buffer   int
}

// compiler holds a private copy of the graph, which the passes rewrite.
type compiler struct {
	Options
	nodes    []*Value // without Inputs, in topological order
	useCount map[*Value]int

	workspace      workspace
	decoded        []float32    // the weights of the layer being packed
	samples        [2][]float32 // the tensors inside a bottleneck
	sampleElements int          // of all samples so far
}

// Compile fuses the nodes that the outputs depend on, packs their weights and assigns their buffers.
func (g *Graph) Compile(options Options) (*Program, error) {
	if g.err != nil {
		return nil, g.err
	}
	if options.Kernels == nil {
		options.Kernels = getDefaultKernels()
	}
	return compile(options)
}

func compile(options Options) (*Program, error) {
	c := &compiler{Options: options}
	c.workspace.kernels = c.Kernels
	if err := c.copyGraph(); err != nil {
		return nil, err
	}
	if c.Patches {
		if err := c.convertToPatches(); err != nil {
			return nil, err
		}
	}
	c.fuse()
	if err := c.packNodes(); err != nil {
		return nil, err
	}
	return c.buildProgram(), nil
}

// sortNodes lists and counts the uses of the nodes between Inputs and Outputs.
func (c *compiler) sortNodes() {
	c.nodes, c.useCount = nil, map[*Value]int{}
	var visit func(*Value)
	visit = func(node *Value) {
		if c.useCount[node]++; c.useCount[node] > 1 || slices.Contains(c.Inputs, node) {
			return
		}
		for _, input := range node.inputs {
			visit(input)
		}
		c.nodes = append(c.nodes, node)
	}
	for _, output := range c.Outputs {
		visit(output)
	}
}

// copyGraph replaces the nodes with copies, so that a graph can be compiled more than once.
func (c *compiler) copyGraph() error {
	c.sortNodes()
	copies := map[*Value]*Value{}
	getCopies := func(values []*Value) (result []*Value) {
		for _, value := range values {
			result = append(result, copies[value])
		}
		return result
	}
	for _, input := range c.Inputs {
		copies[input] = &Value{channels: input.channels}
	}
	for _, node := range c.nodes {
		op := node.operator
		if op == nil {
			return errors.New("an output depends on an input that Options.Inputs does not list")
		}
		if original, ok := op.(*convolution); ok {
			op = new(*original)
		}
		copies[node] = &Value{operator: op, inputs: getCopies(node.inputs), channels: node.channels}
	}
	c.Inputs, c.Outputs = getCopies(c.Inputs), getCopies(c.Outputs)
	c.sortNodes()
	return nil
}

// buildProgram gives each node a buffer whose previous tensor has no uses left. That is independent of the input size.
func (c *compiler) buildProgram() *Program {
	p := &Program{kernels: c.Kernels}
	indexes := map[*Value]int{}
	for i, input := range c.Inputs {
		indexes[input] = i
		p.inputChannels = append(p.inputChannels, input.channels)
	}
	var freeBuffers []int
	for i, node := range c.nodes {
		indexes[node] = len(c.Inputs) + i
		s := step{operator: node.operator, buffer: p.bufferCount}
		if last := len(freeBuffers) - 1; last >= 0 {
			s.buffer, freeBuffers = freeBuffers[last], freeBuffers[:last]
		} else {
			p.bufferCount++
		}
		for _, input := range node.inputs {
			s.inputs = append(s.inputs, indexes[input])
			if c.useCount[input]--; c.useCount[input] == 0 && input.operator != nil {
				freeBuffers = append(freeBuffers, p.steps[indexes[input]-len(c.Inputs)].buffer)
			}
		}
		p.steps = append(p.steps, s)
	}
	for _, output := range c.Outputs {
		p.outputs = append(p.outputs, indexes[output])
	}
	return p
}
