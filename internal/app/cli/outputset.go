package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/video"
)

// pendingFile is an output's destination until the run ends. Discard has no effect after Commit.
type pendingFile interface {
	Replaces() bool
	Commit() error
	Discard()
}

// outputSet is the outputs of one run. It replaces existing files only after every output is complete.
type outputSet struct {
	env          *outputEnv
	outputs      []openOutput
	killEncoders context.CancelFunc
}

type openOutput struct {
	path   string
	writer output.Writer
	file   pendingFile // nil for standard output and the network
	err    error
}

// openOutputs opens every target, or none.
func openOutputs(env *outputEnv, ts targets) (*outputSet, error) {
	s := &outputSet{env: env}
	env.encoderCtx, s.killEncoders = context.WithCancel(context.WithoutCancel(env.ctx))
	for _, t := range ts {
		env.created = nil
		writer, err := t.open(t.path, env)
		if err != nil {
			writer = output.All{}
		}
		s.outputs = append(s.outputs, openOutput{path: t.path, writer: writer, file: env.created})
		if err != nil {
			return nil, s.finish(err)
		}
	}
	return s, nil
}

func (s *outputSet) write(frame video.Frame, result *stance.Result) error {
	s.env.started = true
	for i := range s.outputs {
		o := &s.outputs[i]
		if o.err = o.writer.Write(frame, result); o.err != nil {
			return o.err
		}
	}
	return nil
}

// finish ends the run, given the error that stopped the analysis, if any, and returns the run's error.
//
// A complete run commits every file. An unbounded input is complete wherever it ends.
// An interrupted run, or an unbounded one with a failed output, commits only files that replace nothing.
// Any other run commits nothing.
func (s *outputSet) finish(runErr error) error {
	defer s.discard()
	interrupted, unbounded := s.env.ctx.Err() != nil, s.env.isUnbounded()
	complete, keepPartial := runErr == nil || unbounded, interrupted || unbounded
	if interrupted && unbounded && s.env.started {
		runErr = nil // Ctrl-C is the normal end of a live input
	}
	if !s.env.started || !complete && !keepPartial {
		s.killEncoders()
		_ = s.closeWriters() // releases their resources
		return runErr
	}
	outputErr := s.closeWriters()
	err := cmp.Or(runErr, outputErr)
	for _, o := range s.outputs {
		switch {
		case o.file == nil || o.err != nil:
		case complete && outputErr == nil || keepPartial && !o.file.Replaces():
			err = errors.Join(err, o.file.Commit())
		case keepPartial:
			err = errors.Join(err, fmt.Errorf("%s was not replaced, because the run is incomplete", o.path))
		}
	}
	return err
}

// closeWriters returns the first error of any output, including one from write.
func (s *outputSet) closeWriters() (err error) {
	for i := range s.outputs {
		o := &s.outputs[i]
		o.err = cmp.Or(o.err, o.writer.Close())
		err = cmp.Or(err, o.err)
	}
	return err
}

func (s *outputSet) discard() {
	s.killEncoders()
	for _, o := range s.outputs {
		if o.file != nil {
			o.file.Discard()
		}
	}
}
