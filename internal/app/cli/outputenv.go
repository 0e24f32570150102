package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/video"
)

// outputEnv is what an output needs to know about the run, and creates its destination.
type outputEnv struct {
	ctx       context.Context
	stdout    io.Writer
	info      video.Info
	options   stance.Options
	analyzer  *stance.Analyzer
	osc       osc.Options
	rle       bool   // the JSON includes masks
	mediaPath string // the input as the user knows it; see analysisRun

	encoderCtx context.Context // outlives ctx, so that an interrupted run can finalize its videos
	started    bool            // a result has been written
	created    pendingFile     // the destination of the output being opened
}

// isUnbounded reports whether the input runs until it is stopped, so a reader may be waiting for each result.
// A file is bounded even if its duration is unknown.
func (e *outputEnv) isUnbounded() bool { return e.info.Duration == 0 && e.mediaPath == "" }

// create returns the pending replacement of path, or standard output for "-".
func (e *outputEnv) create(path string) (io.WriteCloser, error) {
	if path == "-" {
		return stdoutWriter{e}, nil
	}
	return e.createFile(path)
}

func (e *outputEnv) createFile(path string) (*atomicfile.File, error) {
	file, err := atomicfile.Create(path)
	if err == nil {
		e.created = file
	}
	return file, err
}

// createLog is create for line-oriented text. With an unbounded input, a new file is written in place,
// so that it can be followed while it grows and survives a power failure.
func (e *outputEnv) createLog(path string) (io.WriteCloser, error) {
	if e.isUnbounded() && path != "-" {
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			e.created = logFile{file, e}
			return file, nil
		}
	}
	return e.create(path)
}

func (e *outputEnv) createSequence(dir string, format atomicfile.SequenceFormat) (*atomicfile.Sequence, error) {
	files, err := atomicfile.CreateSequence(dir, format)
	if err == nil {
		e.created = files
	}
	return files, err
}

// createVideo returns a writer of YUV4MPEG2 that stores it in the format of path's extension.
func (e *outputEnv) createVideo(path string, formats videoFormats) (io.WriteCloser, error) {
	codec := formats[lowerExtension(path)]
	if codec == nil {
		return e.create(path)
	}
	file, err := e.createFile(path)
	if err != nil {
		return nil, err
	}
	return output.NewEncoder(e.encoderCtx, path, file, *codec)
}

var errStdoutClosed = errors.New("standard output was closed")

// stdoutWriter leaves standard output open, and writes nothing in a run that produced no result.
type stdoutWriter struct{ env *outputEnv }

func (w stdoutWriter) Write(p []byte) (int, error) {
	if !w.env.started {
		return len(p), nil
	}
	n, err := w.env.stdout.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errStdoutClosed
	}
	return n, err
}

func (stdoutWriter) Close() error { return nil }

// logFile is a pendingFile that is already at its destination.
type logFile struct {
	file *os.File
	env  *outputEnv
}

func (logFile) Replaces() bool { return false }
func (logFile) Commit() error  { return nil }

func (f logFile) Discard() {
	if !f.env.started {
		_ = f.file.Close()
		_ = os.Remove(f.file.Name())
	}
}
