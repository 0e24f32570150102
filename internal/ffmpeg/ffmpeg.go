// Package ffmpeg runs ffmpeg as a subprocess. It finds the program, handles version differences,
// turns its log into one-line errors without secrets, and never leaves it running.
package ffmpeg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Command is one run of ffmpeg.
type Command struct {
	// Args follow the options that set up logging.
	// Other local users can read them, so they must hold no secret.
	Args []string
	// Env holds additional environment variables.
	Env []string
	// URL is the network input, if any. Its secrets are removed from errors.
	URL string
	// Stdin is ffmpeg's "pipe:0". With Feed set instead, Process.Stdin is.
	Stdin io.Reader
	Feed  bool
	// Log, if set, gets each line of the log at level info or worse, from a goroutine of its own.
	// The line is valid during the call, and its secrets are not redacted.
	Log func(line []byte)
}

// Process is a running ffmpeg. End it with Wait or Kill.
type Process struct {
	// Stdout is ffmpeg's "pipe:1".
	Stdout *os.File
	// Stdin is set if Command.Feed was. Wait closes it.
	Stdin io.WriteCloser

	cmd      *exec.Cmd
	errorLog errorLog
	logDone  chan struct{} // closed at the end of the log
	wait     func() error
}

// Find returns the path of ffmpeg, or an error with an installation hint.
func Find() (string, error) {
	path, err := exec.LookPath("ffmpeg")
	if err != nil {
		return "", fmt.Errorf("%w: %s", ErrMissing, installHint())
	}
	return path, nil
}

// ErrMissing reports that ffmpeg is not on PATH.
var ErrMissing = errors.New("ffmpeg is required but not installed")

func installHint() string {
	switch runtime.GOOS {
	case "darwin":
		return "run `brew install ffmpeg`"
	case "windows":
		return "run `winget install Gyan.FFmpeg`"
	}
	for _, m := range [][2]string{{"dnf", "dnf install ffmpeg-free"}, {"pacman", "pacman -S ffmpeg"}, {"apk", "apk add ffmpeg"}, {"zypper", "zypper install ffmpeg"}} {
		if _, err := exec.LookPath(m[0]); err == nil {
			return "run `sudo " + m[1] + "`"
		}
	}
	return "run `sudo apt install ffmpeg`"
}

// File names a local file so that ffmpeg cannot take it for an option or a URL.
func File(path string) string { return "file:" + path }

// Start starts ffmpeg, which is killed when ctx ends. A terminal's Ctrl-C does not reach it,
// so an encoder can still finish its file.
func Start(ctx context.Context, c Command) (*Process, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	args := append([]string{"-hide_banner", "-nostdin", "-nostats", "-loglevel", "repeat+level+info"}, c.Args...)
	p := &Process{cmd: exec.CommandContext(ctx, path, args...), errorLog: newErrorLog(c), logDone: make(chan struct{})}
	p.cmd.Stdin, p.cmd.SysProcAttr = c.Stdin, newProcessAttributes()
	// Debian's ffmpeg may load OpenBLAS, whose idle threads spin for a tenth of a second.
	p.cmd.Env = slices.Concat(os.Environ(), []string{"AV_LOG_FORCE_NOCOLOR=1", "OPENBLAS_NUM_THREADS=1"}, c.Env)
	p.cmd.WaitDelay = 100 * time.Millisecond // c.Stdin may never end
	p.wait = sync.OnceValue(func() error { return p.reap(ctx) })
	log, err := p.start(c.Feed)
	if err != nil {
		return nil, fmt.Errorf("start ffmpeg: %w", err)
	}
	go p.readLog(log, c.Log)
	return p, nil
}

func (p *Process) start(feed bool) (log io.Reader, err error) {
	if log, err = p.cmd.StderrPipe(); err != nil {
		return nil, err
	}
	if feed {
		if p.Stdin, err = p.cmd.StdinPipe(); err != nil {
			return nil, err
		}
	}
	parentEnd, childEnd, err := newOutputPipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	p.Stdout, p.cmd.Stdout = parentEnd, childEnd
	if err = p.cmd.Start(); err != nil {
		_ = parentEnd.Close()
	}
	return log, err
}

func (p *Process) readLog(log io.Reader, handleLine func([]byte)) {
	defer close(p.logDone)
	for lines := bufio.NewReader(log); ; {
		line, _, err := lines.ReadLine() // a very long line is split
		if err != nil {
			return
		}
		p.errorLog.addLine(line)
		if handleLine != nil {
			handleLine(line)
		}
	}
}

// LogDone is closed when ffmpeg has ended and Command.Log has had its last line.
func (p *Process) LogDone() <-chan struct{} { return p.logDone }

// Wait waits for ffmpeg to finish, and returns its reason if it failed, or the context's.
// Read Stdout to its end first. It may be called more than once.
func (p *Process) Wait() error { return p.wait() }

func (p *Process) reap(ctx context.Context) error {
	if p.Stdin != nil {
		_ = p.Stdin.Close()
	}
	<-p.logDone
	err := p.cmd.Wait()
	_ = p.Stdout.Close()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case p.cmd.ProcessState.Exited() && p.LoggedError() != nil:
		return exitError{p.LoggedError()}
	default:
		return fmt.Errorf("ffmpeg: %w", err)
	}
}

// ErrFailed matches an exit with a logged error, as opposed to termination by a signal.
var ErrFailed = errors.New("ffmpeg failed")

type exitError struct{ error }

func (exitError) Is(target error) bool { return target == ErrFailed }

// Kill terminates ffmpeg and waits for it to exit. It does nothing after Wait.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	_ = p.wait()
}

// LoggedError returns the errors that ffmpeg has logged so far, or nil. Some are not fatal.
func (p *Process) LoggedError() error { return p.errorLog.err() }

// ClearLoggedErrors discards the errors logged so far.
func (p *Process) ClearLoggedErrors() {
	p.errorLog.mu.Lock()
	defer p.errorLog.mu.Unlock()
	p.errorLog.first, p.errorLog.last = "", ""
}

// Run runs ffmpeg to its end and returns what it wrote to "pipe:1".
func Run(ctx context.Context, args ...string) ([]byte, error) {
	p, err := Start(ctx, Command{Args: args})
	if err != nil {
		return nil, err
	}
	out, err := io.ReadAll(p.Stdout)
	return out, errors.Join(p.Wait(), err)
}
