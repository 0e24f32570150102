// Command stance analyzes people in video from a fixed camera. Run "stance help".
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/stance/stance/internal/app/cli"
	"github.com/stance/stance/internal/fileio/tempfile"
)

func main() {
	// A write to a closed pipe then returns EPIPE, instead of killing the process before it cleans up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(cli.Run(newSignalContext(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// newSignalContext returns a context that the first termination signal cancels.
// The second one ends the process immediately.
func newSignalContext() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	received := make(chan os.Signal, 2)
	signal.Notify(received, signals...)
	go func() {
		defer stop()
		<-received
		<-received
		tempfile.Exit(1)
	}()
	return ctx
}
