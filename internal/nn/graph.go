// Package nn is the inference engine. A [Graph] describes a network, [Graph.Compile] turns it into an immutable
// [Program], and a [Session] runs that on one goroutine. Channel counts are fixed by the graph; height and width may
// change on every run. docs/engine.md describes the design.
package nn

import "fmt"

// InstructionSet returns the name of the kernels that programs use by default: "avx512-vnni", "avx2", "neon-sdot",
// "neon" or "portable".
func InstructionSet() string { return getDefaultKernels().Name }

// maxChannels limits the channels of a value.
const maxChannels = 1 << 20

// operator is one kind of node. Each has a file, with the Graph method that adds it.
type operator interface {
	// inferShape returns the output's shape. The inputs have shapes, but no data yet.
	inferShape(inputs []*Tensor) (Shape, error)
	// run fills output, which shares no memory with inputs. It must not modify the operator.
	run(w *workspace, output *Tensor, inputs []*Tensor)
}

// Value is the output of a node.
type Value struct {
	operator operator
	inputs   []*Value
	channels int
}

// Channels returns the number of channels.
func (v *Value) Channels() int { return v.channels }

// Graph builds a network. The zero value is ready. After an invalid argument its methods still return values, and
// Err and Compile report the first error.
type Graph struct{ err error }

// Err returns the first error.
func (g *Graph) Err() error { return g.err }

// require records an error unless condition holds, and returns condition.
func (g *Graph) require(condition bool, format string, arguments ...any) bool {
	if !condition && g.err == nil {
		g.err = fmt.Errorf(format, arguments...)
	}
	return condition
}

func (g *Graph) addNode(op operator, channels int, inputs ...*Value) *Value {
	g.require(channels >= 1 && channels <= maxChannels, "channel count must be 1 to %d, got %d", maxChannels, channels)
	return &Value{operator: op, inputs: inputs, channels: channels}
}

// Input returns a value that the caller provides for each run.
func (g *Graph) Input(channels int) *Value { return g.addNode(nil, channels) }
