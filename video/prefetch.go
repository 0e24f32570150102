package video

import (
	"context"
	"fmt"
	"time"
)

type result[T any] struct {
	value T
	err   error
}

// callWithContext returns early when ctx is canceled; the blocking call then finishes in the background.
func callWithContext[T any](ctx context.Context, blocking func() (T, error)) (T, error) {
	done := make(chan result[T], 1)
	go func() {
		value, err := blocking()
		done <- result[T]{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}

// prefetcher reads the next frame while the caller works on this one, and makes a blocked read interruptible.
type prefetcher struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	next    chan result[Frame]
	timeout time.Duration
	timer   *time.Timer
}

// newPrefetcher requires a source whose frames stay valid while the next is read. A timeout of 0 disables it.
func newPrefetcher(ctx context.Context, source frameReader, timeout time.Duration) *prefetcher {
	a := &prefetcher{next: make(chan result[Frame]), timeout: timeout}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.timer = time.AfterFunc(time.Hour, func() { a.cancel(newTimeoutError(timeout)) })
	a.timer.Stop()
	go func() {
		for {
			frame, err := source.read()
			select {
			case a.next <- result[Frame]{frame, err}:
			case <-a.ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return a
}

func newTimeoutError(timeout time.Duration) error {
	return fmt.Errorf("timeout: no frame received for %v", timeout)
}

func (a *prefetcher) read() (Frame, error) {
	if a.timeout > 0 {
		a.timer.Reset(a.timeout)
		defer a.timer.Stop()
	}
	select {
	case o := <-a.next:
		return o.value, o.err
	case <-a.ctx.Done():
		return Frame{}, context.Cause(a.ctx)
	}
}

func (a *prefetcher) close() error {
	a.cancel(nil)
	return nil
}
