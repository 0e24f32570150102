//go:build unix && !linux

package ffmpeg

import (
	"os"
	"syscall"
)

// newProcessAttributes starts ffmpeg in its own process group, which Ctrl-C does not reach.
func newProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// GrowPipe does nothing: only Linux lets a pipe grow.
func GrowPipe(*os.File) {}

// newOutputPipe creates the pipe for ffmpeg's output.
func newOutputPipe() (parentEnd, childEnd *os.File, err error) { return os.Pipe() }
