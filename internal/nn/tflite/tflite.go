// Package tflite imports TensorFlow Lite models with float32 activations and a batch size of 1.
package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stance/stance/internal/nn"
)

// Field indexes in TensorFlow Lite's schema.fbs, by table.
const (
	modelOperatorCodes, modelSubgraphs, modelBuffers                    = 1, 2, 4
	subgraphTensors, subgraphInputs, subgraphOutputs, subgraphOperators = 0, 1, 2, 3
	operatorCodeIndex, operatorInputs, operatorOutputs, operatorOptions = 0, 1, 2, 4
	codeDeprecatedBuiltin, codeBuiltin                                  = 0, 3
	tensorShape, tensorType, tensorBuffer, tensorSparsity               = 0, 1, 2, 6
	bufferData                                                          = 0
)

// maxOperatorCount limits the recursion of Compile.
const maxOperatorCount = 4096

// Model is an imported model.
type Model struct {
	// Graph refers to the file's data until it is compiled.
	Graph      nn.Graph
	Input      *nn.Value
	InputShape nn.Shape
	// Outputs are in the file's order.
	Outputs []*nn.Value
}

// importer holds the state of Import. After an error its methods return placeholders, and err keeps the first error.
type importer struct {
	graph            *nn.Graph
	tensors, buffers []table
	values           map[int]operand // by tensor index
	dequantized      map[int]int     // from the output of DEQUANTIZE to its input
	// weightBudget is the bytes of constants that may still be read, since operators can share a buffer.
	weightBudget int
	err          error
}

// operand is a computed tensor. padding is the pixels that a PAD added on each side, which the consumer applies.
type operand struct {
	value   *nn.Value
	padding int
}

// Import converts a .tflite file that has one image as its input.
func Import(data []byte) (*Model, error) {
	if len(data) < 8 || string(data[4:8]) != "TFL3" {
		return nil, errors.New("not a TensorFlow Lite model: the identifier TFL3 is missing")
	}
	buffer, m := &flatBuffer{data: data}, &Model{}
	im := &importer{graph: &m.Graph, values: map[int]operand{}, dequantized: map[int]int{}, weightBudget: 2 * len(data)}
	err := im.convertModel(m, table{buffer, buffer.dereference(0)})
	if buffer.isCorrupt {
		err = fmt.Errorf("the TensorFlow Lite model is truncated or corrupt: an offset exceeds its %d bytes", len(data))
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (im *importer) convertModel(m *Model, root table) error {
	subgraphs, codes := root.readTables(modelSubgraphs), root.readTables(modelOperatorCodes)
	if len(subgraphs) != 1 {
		return fmt.Errorf("the model must have 1 subgraph, got %d", len(subgraphs))
	}
	subgraph := subgraphs[0]
	im.tensors, im.buffers = subgraph.readTables(subgraphTensors), root.readTables(modelBuffers)
	inputs, operators := subgraph.readInts(subgraphInputs), subgraph.readTables(subgraphOperators)
	if len(inputs) != 1 || len(operators) > maxOperatorCount {
		return fmt.Errorf("the model must have 1 input and at most %d operators, got %d and %d", maxOperatorCount, len(inputs), len(operators))
	}
	shape := im.readShape(inputs[0], 4)
	m.InputShape, m.Input = nn.Shape{Height: shape[1], Width: shape[2], Channels: shape[3]}, im.graph.Input(shape[3])
	im.values[inputs[0]] = operand{value: m.Input}
	if err := cmp.Or(im.err, im.graph.Err()); err != nil {
		return fmt.Errorf("input: %w", err)
	}
	for i, operator := range operators {
		im.convertOperator(operator, codes)
		if err := cmp.Or(im.err, im.graph.Err()); err != nil {
			return fmt.Errorf("operator %d: %w", i, err)
		}
	}
	for _, index := range subgraph.readInts(subgraphOutputs) {
		m.Outputs = append(m.Outputs, im.getValue(index))
	}
	return im.err
}

// require records an error unless condition holds, and returns condition.
func (im *importer) require(condition bool, format string, arguments ...any) bool {
	if !condition && im.err == nil {
		im.err = fmt.Errorf(format, arguments...)
	}
	return condition
}

// getTable returns tables[index], or a table without fields.
func (im *importer) getTable(kind string, tables []table, index int) table {
	if im.require(index >= 0 && index < len(tables), "%s index must be 0 to %d, got %d", kind, len(tables)-1, index) {
		return tables[index]
	}
	return table{}
}

// readShape returns the rank positive dimensions of a tensor.
func (im *importer) readShape(index, rank int) []int {
	shape := im.getTable("tensor", im.tensors, index).readInts(tensorShape)
	if im.require(len(shape) == rank && slices.Min(shape) > 0, "tensor %d must have %d positive dimensions, got %v", index, rank, shape) {
		return shape
	}
	return slices.Repeat([]int{1}, rank)
}

func (im *importer) getOperand(index int) operand {
	x, ok := im.values[index]
	if im.require(ok, "tensor %d must be the output of an earlier operator", index) {
		return x
	}
	return operand{value: im.graph.Input(1)}
}

func (im *importer) getValue(index int) *nn.Value {
	x := im.getOperand(index)
	im.require(x.padding == 0, "tensor %d has spatial padding, which only a convolution supports", index)
	return x.value
}
