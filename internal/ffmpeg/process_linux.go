package ffmpeg

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// bufferSize is limited because the pipes of one user share 64 MiB.
const bufferSize = 512 << 10

// newProcessAttributes starts ffmpeg in its own process group, which Ctrl-C does not reach.
// The kernel kills it if this process dies.
func newProcessAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// GrowPipe lets a pipe hold whole frames, which saves a context switch for every 64 KiB.
func GrowPipe(pipe *os.File) {
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, bufferSize) })
	}
}

// newOutputPipe creates the pipe for ffmpeg's output. A socket moves images with a third less work than a pipe.
func newOutputPipe() (parentEnd, childEnd *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	_ = unix.SetsockoptInt(fds[1], unix.SOL_SOCKET, unix.SO_SNDBUF, bufferSize)
	_ = unix.SetNonblock(fds[0], true) // Go's runtime keeps polling a thread that blocks
	return os.NewFile(uintptr(fds[0]), "ffmpeg"), os.NewFile(uintptr(fds[1]), "ffmpeg"), nil
}
