package ffmpeg

import (
	"os"
	"syscall"
)

// detached keeps Ctrl-C from ffmpeg.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Widen does nothing: only Linux lets a pipe grow.
func Widen(*os.File) {}

// channel carries ffmpeg's output.
func channel() (ours, theirs *os.File, err error) { return os.Pipe() }
