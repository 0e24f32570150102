// Package notify has the signaling, retry and health primitives that the components of the service share.
package notify

import (
	"context"
	"sync"
	"time"
)

// Signal broadcasts a change to any number of listeners, and never blocks the sender.
// The zero value is ready.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Send closes. Take it before reading the state that it guards.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Send wakes the listeners.
func (s *Signal) Send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// RunPeriodically calls do at each interval until ctx ends.
func RunPeriodically(ctx context.Context, interval time.Duration, do func(now time.Time)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do(time.Now())
		}
	}
}

// Backoff spaces out retries. The maximum delay is short because an alert may be pending. The zero value is ready.
type Backoff struct{ delay time.Duration }

const (
	minRetryDelay = 200 * time.Millisecond
	maxRetryDelay = 3 * time.Second
)

// Wait sleeps twice as long as the last time, and reports whether ctx is still live.
func (b *Backoff) Wait(ctx context.Context) bool {
	b.delay = min(max(2*b.delay, minRetryDelay), maxRetryDelay)
	return Sleep(ctx, b.delay)
}

// Reset makes the next wait short again.
func (b *Backoff) Reset() { b.delay = 0 }
