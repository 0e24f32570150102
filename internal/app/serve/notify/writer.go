package notify

import (
	"bytes"
	"io"
	"time"
)

// asyncWriteCount is how many writes an AsyncWriter buffers.
const asyncWriteCount = 1024

// AsyncWriter never blocks or fails, so a log pipe whose reader has stalled or exited cannot stop an alert.
// It drops writes while its buffer is full.
type AsyncWriter struct {
	// writes carries nil to end the goroutine.
	writes chan []byte
	done   chan struct{}
}

// NewAsyncWriter returns a writer to w. Call Close to flush it.
func NewAsyncWriter(w io.Writer) *AsyncWriter {
	a := &AsyncWriter{make(chan []byte, asyncWriteCount), make(chan struct{})}
	go func() {
		defer close(a.done)
		for p := <-a.writes; p != nil; p = <-a.writes {
			_, _ = w.Write(p) // a failure of the log cannot be logged
		}
	}()
	return a
}

func (a *AsyncWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		select {
		case a.writes <- bytes.Clone(p):
		default:
		}
	}
	return len(p), nil
}

// Close waits up to a second for the buffered writes.
func (a *AsyncWriter) Close() {
	timeout := time.After(time.Second)
	select {
	case a.writes <- nil:
	case <-timeout:
		return
	}
	select {
	case <-a.done:
	case <-timeout:
	}
}
