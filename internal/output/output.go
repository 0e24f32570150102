// Package output serializes analysis results as text, images and video.
package output

import (
	"cmp"
	"errors"
	"io"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// Writer receives every frame with its result, in order. Both are valid only during the call.
type Writer interface {
	Write(frame video.Frame, result *stance.Result) error
	// Close finalizes the output and closes the underlying writer.
	Close() error
}

// All is a Writer that forwards to each of its elements.
type All []Writer

// Write stops at the first error.
func (all All) Write(frame video.Frame, result *stance.Result) error {
	for _, w := range all {
		if err := w.Write(frame, result); err != nil {
			return err
		}
	}
	return nil
}

// Close closes every writer, and returns the first error.
func (all All) Close() (err error) {
	for _, w := range all {
		err = cmp.Or(err, w.Close())
	}
	return err
}

// Frames is a source of frames, such as a *video.Source. It ends with io.EOF.
type Frames interface{ Read() (video.Frame, error) }

// Copy analyzes every frame of source and writes the results. It closes nothing.
func Copy(w Writer, analyzer *stance.Analyzer, source Frames) error {
	var result stance.Result
	for {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			return err
		}
		if err := w.Write(frame, &result); err != nil {
			return err
		}
	}
}

// Closing returns a Writer that writes nothing, and closes c.
func Closing(c io.Closer) Writer { return closing{c} }

type closing struct{ io.Closer }

func (closing) Write(video.Frame, *stance.Result) error { return nil }

// WriterFunc adapts a function to a Writer whose Close does nothing.
type WriterFunc func(video.Frame, *stance.Result) error

func (f WriterFunc) Write(frame video.Frame, result *stance.Result) error { return f(frame, result) }

// Close does nothing.
func (WriterFunc) Close() error { return nil }

// Each adapts a function of the result to a Writer.
type Each func(*stance.Result)

func (each Each) Write(_ video.Frame, result *stance.Result) error {
	each(result)
	return nil
}

// Close does nothing.
func (Each) Close() error { return nil }
