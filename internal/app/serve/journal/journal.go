// Package journal assigns IDs to events, stores them, and only then publishes them to the outputs.
// Add never blocks on the disk or an output. While the store fails, events are published from memory.
package journal

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/store"
)

const (
	// storeTimeout is how long an event waits for a write that neither succeeds nor fails.
	storeTimeout = time.Second
	// saveInterval is the time between attempts to store after a failure, and between saves of the outputs' progress.
	saveInterval = time.Second
	// cachedEventCount recent events stay in memory, so that outputs which keep up never read the disk.
	cachedEventCount = 512
	// maxUnstoredEvents events fit in memory while the store fails. Beyond that the oldest are evicted, alerts last.
	maxUnstoredEvents = 10_000
)

// Journal is safe for concurrent use.
type Journal struct {
	// Health is that of the store.
	Health notify.Health

	store                        *store.Store
	added, published, progressed notify.Signal

	mu     sync.Mutex
	recent []event.Event // all events above floor, by ID
	// IDs: floor <= stored <= released <= last. Outputs see events up to released.
	floor, stored, released, last int64
	unsavedProgress               map[string]store.Progress // by output
	counts                        map[event.Type]int
}

// New continues the journal in s.
func New(ctx context.Context, s *store.Store, log *slog.Logger) *Journal {
	j := &Journal{
		Health: notify.Health{ID: "storage", Component: "Storage", Consequence: "Alerts still go out, but history is lost if stance stops.", Log: log},
		store:  s, unsavedProgress: map[string]store.Progress{}, counts: map[event.Type]int{},
	}
	last, err := s.LastID(ctx)
	j.Health.Report(err)
	j.floor, j.stored, j.released, j.last = last, last, last, last
	return j
}

// Add gives e its ID and queues it.
func (j *Journal) Add(e event.Event) event.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	// Following the clock keeps IDs unique even across a restart that lost unstored events.
	j.last = max(j.last+1, time.Now().UnixMilli())
	e.ID, e.Time = j.last, e.Time.UTC().Truncate(time.Millisecond)
	if e.Alert == event.NewAlert {
		e.Alert = e.ID
	}
	j.recent = append(j.recent, e)
	j.counts[e.Type]++
	j.trim()
	j.added.Send()
	return e
}

func (j *Journal) trim() {
	stored := j.indexAfter(j.stored)
	if stored >= 2*cachedEventCount {
		j.floor = j.recent[stored-cachedEventCount-1].ID
		j.recent = slices.Delete(j.recent, 0, stored-cachedEventCount)
	} else if len(j.recent)-stored > maxUnstoredEvents {
		routine := slices.IndexFunc(j.recent[stored:], func(e event.Event) bool { return e.Alert == 0 || e.Type == event.Reminder })
		evicted := stored + max(routine, 0)
		j.recent = slices.Delete(j.recent, evicted, evicted+1)
	}
}

// indexAfter is the index in recent of the first event above id.
func (j *Journal) indexAfter(id int64) int {
	i, _ := slices.BinarySearchFunc(j.recent, id+1, func(e event.Event, id int64) int { return cmp.Compare(e.ID, id) })
	return i
}

// Run stores events as they come, until ctx ends and the last are stored.
func (j *Journal) Run(ctx context.Context) {
	for {
		added, progressed, ended := j.added.Next(), j.progressed.Next(), ctx.Err() != nil
		if more := j.save(context.WithoutCancel(ctx)); more {
			continue
		}
		if ended {
			return
		}
		if !j.hasUnsaved() {
			select {
			case <-ctx.Done():
			case <-added:
			case <-progressed:
			}
		}
		select {
		case <-ctx.Done():
		case <-added:
		case <-time.After(saveInterval):
		}
	}
}

func (j *Journal) hasUnsaved() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stored < j.last || len(j.unsavedProgress) > 0
}

// save stores one batch, so that a failing attempt costs the same however many events wait.
func (j *Journal) save(ctx context.Context) (more bool) {
	j.mu.Lock()
	waiting := j.recent[j.indexAfter(j.stored):]
	events, progress := slices.Clone(waiting[:min(len(waiting), batchSize)]), j.unsavedProgress
	j.unsavedProgress = map[string]store.Progress{}
	j.mu.Unlock()
	if len(events)+len(progress) == 0 {
		return false
	}
	saved := make(chan error, 1)
	go func() { saved <- j.store.Save(ctx, events, progress) }()
	err := j.waitForSave(saved)
	j.Health.Report(err)

	j.mu.Lock()
	defer j.mu.Unlock()
	if err != nil {
		maps.Copy(progress, j.unsavedProgress) // newer values win
		j.unsavedProgress = progress
		j.release(j.last)
		return false
	}
	if len(events) > 0 {
		j.stored = events[len(events)-1].ID
		j.release(j.stored)
	}
	return len(events) == batchSize
}

// waitForSave waits for the result of a write. After storeTimeout, events are published unstored.
func (j *Journal) waitForSave(saved <-chan error) error {
	for {
		select {
		case err := <-saved:
			return err
		case <-time.After(storeTimeout):
			j.Health.Report(errStoreTimeout)
			j.mu.Lock()
			j.release(j.last)
			j.mu.Unlock()
		}
	}
}

// release lets the outputs see the events up to id. The caller holds mu.
func (j *Journal) release(id int64) {
	if id > j.released {
		j.released = id
		j.published.Send()
	}
}

// DeleteHistory deletes everything that was recorded for the camera with a key.
func (j *Journal) DeleteHistory(ctx context.Context, camera string) error {
	j.mu.Lock()
	j.recent = slices.DeleteFunc(j.recent, func(e event.Event) bool { return e.Key() == camera })
	j.mu.Unlock()
	return j.store.DeleteHistory(ctx, camera)
}

// Counts is the number of events of each type since the start.
func (j *Journal) Counts() map[event.Type]int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.counts)
}
