// Package delivery is the durable priority queue between the journal and one destination. It decides what to
// send next and when to retry; a Sender only transmits. docs/serve.md describes the policy.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/journal"
	"github.com/stance/stance/internal/app/serve/store"
)

const (
	// routineWindow is how many routine events are loaded at a time. All other undelivered events are in memory.
	routineWindow = 256
	// preemptAfter is how long a new alert waits for a request that is in flight.
	preemptAfter = time.Second
	// pollInterval bounds a wait, so that a failed read is retried and entries are reclassified.
	pollInterval = time.Minute
)

// Options describes a destination.
type Options struct {
	// Name identifies the destination in the store.
	Name string
	// Accepts selects the events to send; nil selects all.
	Accepts func(*event.Event) bool
	// BatchSize is the maximum number of messages in one call of the Sender; 0 means 1.
	BatchSize int
	// LimitReminders keeps reminders within the daily quota of a push service.
	LimitReminders bool
	// StalePerDay limits the stale messages sent in a day, to leave quota for new alerts; 0 is unlimited.
	StalePerDay int
}

// Sender transmits messages in order, and returns one error or nil for each. It must return when ctx ends.
type Sender func(ctx context.Context, messages []Message) []error

// Source is what the queues of a service share.
type Source struct {
	Journal *journal.Journal
	Store   *store.Store
	// OpenAlerts returns the events that raised the open alerts.
	OpenAlerts func() []event.Event
}

// Queue holds the events that one destination has not accepted yet. One goroutine uses it at a time.
type Queue struct {
	source                     Source
	options                    Options
	alertCursor, routineCursor int64
	// volatile is set if the stored progress could not be read. It is then not overwritten, so a restart resumes it.
	volatile bool
	scheduler

	receipt atomic.Pointer[Receipt]
}

// Receipt says what a destination has accepted in this run.
type Receipt struct {
	LastDelivery time.Time `json:"last_delivery,omitzero"`
	// LastTest is the ID of the newest test that was delivered.
	LastTest int64 `json:"last_test,omitempty"`
}

// Receipt may be called from any goroutine.
func (q *Queue) Receipt() Receipt { return *cmp.Or(q.receipt.Load(), &Receipt{}) }

func (q *Queue) updateReceipt(delivered *Message) {
	receipt := Receipt{time.Now(), q.Receipt().LastTest}
	if delivered.Type == event.Test {
		receipt.LastTest = max(receipt.LastTest, delivered.ID)
	}
	q.receipt.Store(&receipt)
}

// Reconfigure adapts a stopped queue to changed settings of its destination. Its events are due again at once.
func (q *Queue) Reconfigure(options Options) {
	entries := q.entries
	q.options, q.scheduler = options, newScheduler(options)
	for _, e := range entries {
		q.enqueue(&e.event)
	}
	q.receipt.Store(nil)
	q.saveProgress()
}

// Open resumes the named queue; a new one starts empty. With an error it returns a queue of new events only.
func (s Source) Open(ctx context.Context, options Options) (*Queue, error) {
	q := &Queue{source: s, options: options, scheduler: newScheduler(options)}
	progress, err := s.Store.Progress(ctx, options.Name)
	var pending []event.Event
	if err == nil {
		pending, err = s.Store.EventsByID(ctx, progress.Pending)
	}
	if err != nil {
		latest := s.Journal.Latest()
		progress = store.Progress{AlertCursor: latest, RoutineCursor: latest}
	}
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	q.alertCursor, q.routineCursor, q.volatile = progress.AlertCursor, progress.RoutineCursor, err != nil
	for i := range pending {
		q.enqueue(&pending[i])
	}
	q.saveProgress()
	return q, err
}

// Run delivers until ctx ends. After each attempt it calls report with the destination's current error, or nil.
func (q *Queue) Run(ctx context.Context, send Sender, report func(error)) {
	for ctx.Err() == nil {
		published := q.source.Journal.Published()
		q.loadAlerts(ctx)
		moreRoutine := !q.hasNewAlert() && q.loadRoutine(ctx)
		batch, wait := q.selectBatch(time.Now(), max(q.options.BatchSize, 1))
		if len(batch) > 0 {
			q.sendBatch(ctx, send, batch)
			report(q.currentError())
		} else if !moreRoutine {
			select {
			case <-ctx.Done():
			case <-published:
			case <-time.After(min(wait, pollInterval)):
			}
		}
	}
}

// sendBatch records the result of each message. A new alert cancels a slow request, which is repeated later.
func (q *Queue) sendBatch(ctx context.Context, send Sender, batch []*entry) {
	messages := make([]Message, len(batch))
	for i, e := range batch {
		messages[i], e.attempted = newMessage(e), true
	}
	sendCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan []error, 1)
	go func() { done <- send(sendCtx, messages) }()
	ticker := time.NewTicker(preemptAfter)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if q.loadAlerts(ctx); batch[0].class != openClass && q.hasNewAlert() {
				cancel()
			}
		case results := <-done:
			entryCount := len(q.entries)
			for i, err := range results {
				if err == nil {
					q.recordSuccess(time.Now(), batch[i], messages[i].ID)
					q.updateReceipt(&messages[i])
				} else if sendCtx.Err() == nil {
					q.recordFailure(time.Now(), batch[i], err)
				}
			}
			if len(q.entries) != entryCount {
				q.saveProgress()
			}
			return
		}
	}
}

// loadAlerts enqueues all new events that are not routine, and reclassifies the entries.
func (q *Queue) loadAlerts(ctx context.Context) {
	latest := q.source.Journal.Latest()
	if latest > q.alertCursor {
		events, err := q.source.Journal.Events(context.WithoutCancel(ctx),
			store.Query{After: q.alertCursor, Before: latest + 1, NonRoutine: true, OldestFirst: true, Limit: math.MaxInt32})
		if err != nil { // new alerts are sent from memory, and a restart sends the unreadable ones
			q.source.Journal.Health.Report(err)
			q.volatile = true
		}
		for i := range events {
			q.enqueue(&events[i])
		}
		q.alertCursor = latest
		q.saveProgress()
	}
	q.classify(time.Now(), q.source.OpenAlerts())
}

// loadRoutine enqueues the next routine events if the window has space, and reports whether it read any event.
func (q *Queue) loadRoutine(ctx context.Context) bool {
	if q.countRoutine() >= routineWindow {
		return false
	}
	events := q.source.Journal.After(ctx, q.routineCursor)
	for i := range events {
		if q.routineCursor = events[i].ID; events[i].IsRoutine() {
			q.enqueue(&events[i])
		}
	}
	if len(events) > 0 {
		q.saveProgress()
	}
	return len(events) > 0
}

// enqueue adds e if the destination accepts it. A reminder replaces the previous one of its alert.
func (q *Queue) enqueue(e *event.Event) {
	if q.options.Accepts != nil && !q.options.Accepts(e) {
		return
	}
	if e.Type == event.Reminder {
		isPrevious := func(other *entry) bool { return other.event.Type == event.Reminder && other.event.Alert == e.Alert }
		if i := slices.IndexFunc(q.entries, isPrevious); i >= 0 {
			q.entries[i].event = *e
			return
		}
	}
	q.entries = append(q.entries, &entry{event: *e, class: routineClass})
}

func (q *Queue) saveProgress() {
	if q.volatile {
		return
	}
	pending := make([]int64, len(q.entries))
	for i, e := range q.entries {
		pending[i] = e.event.ID
	}
	q.source.Journal.SetProgress(q.options.Name, store.Progress{AlertCursor: q.alertCursor, RoutineCursor: q.routineCursor, Pending: pending})
}
