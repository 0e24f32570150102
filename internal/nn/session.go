package nn

import "github.com/stance/stance/internal/nn/microkernel"

// Session runs a program on one goroutine. Its buffers grow to the largest input so far, after which it does not
// allocate.
type Session struct {
	program   *Program
	tensors   []Tensor    // the inputs, then the output of each step
	operands  [][]*Tensor // the inputs of each step
	buffers   [][]float32
	workspace workspace
}

// workspace is the kernels, and the temporary memory that operators use during one step.
type workspace struct {
	kernels *microkernel.Set
	stages  [3]stage // the convolutions of a bottleneck
	scratch []float32
}

// NewSession returns a session without buffers.
func (p *Program) NewSession() *Session {
	s := &Session{
		program:   p,
		tensors:   make([]Tensor, len(p.inputChannels)+len(p.steps)),
		operands:  make([][]*Tensor, len(p.steps)),
		buffers:   make([][]float32, p.bufferCount),
		workspace: workspace{kernels: p.kernels},
	}
	for i, step := range p.steps {
		for _, index := range step.inputs {
			s.operands[i] = append(s.operands[i], &s.tensors[index])
		}
	}
	return s
}

// ResizeInput sets the size of an input, and returns its data for the caller to fill. index refers to
// Options.Inputs. The data persists from run to run while the size stays the same.
func (s *Session) ResizeInput(index, height, width int) []float32 {
	input := &s.tensors[index]
	input.Shape = Shape{height, width, s.program.inputChannels[index]}
	return resizeBuffer(&input.Data, input.Size())
}

// InferShapes sets the shapes of the outputs without computing them, and returns the error that Run would.
func (s *Session) InferShapes() error {
	inputs, outputs := s.tensors[:len(s.program.inputChannels)], s.tensors[len(s.program.inputChannels):]
	for i := range inputs {
		if err := inputs[i].validate(); err != nil {
			return err
		}
	}
	for i, step := range s.program.steps {
		var err error
		if outputs[i].Shape, err = inferValidShape(step.operator, s.operands[i]); err != nil {
			return err
		}
	}
	return nil
}

func inferValidShape(op operator, inputs []*Tensor) (Shape, error) {
	shape, err := op.inferShape(inputs)
	if err != nil {
		return shape, err
	}
	return shape, shape.validate()
}

// Run computes the outputs. It fails only if the sizes of the inputs do not suit the graph.
func (s *Session) Run() error {
	if err := s.InferShapes(); err != nil {
		return err
	}
	for i, step := range s.program.steps {
		output := &s.tensors[len(s.program.inputChannels)+i]
		output.Data = resizeBuffer(&s.buffers[step.buffer], output.Size())
		step.operator.run(&s.workspace, output, s.operands[i])
	}
	return nil
}

// Output returns the tensor of Options.Outputs[index], which is valid until the next run.
func (s *Session) Output(index int) *Tensor { return &s.tensors[s.program.outputs[index]] }
