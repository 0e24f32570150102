package journal

import (
	"context"
	"slices"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/app/serve/usererror"
)

var errStoreTimeout = usererror.New("the disk does not answer")

// batchSize is the maximum number of events in one read or write.
const batchSize = 256

// Published returns a channel that is closed when there are new events to read.
func (j *Journal) Published() <-chan struct{} { return j.published.Next() }

// WaitUntilPublished returns when the event with an ID can be read, or ctx has ended.
func (j *Journal) WaitUntilPublished(ctx context.Context, id int64) {
	for published := j.Published(); j.Latest() < id && ctx.Err() == nil; published = j.Published() {
		select {
		case <-published:
		case <-ctx.Done():
		}
	}
}

// Latest is the ID of the newest event that can be read.
func (j *Journal) Latest() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.released
}

// Events returns the selected events, from memory and the store. With an error, it returns those in memory.
func (j *Journal) Events(ctx context.Context, q store.Query) ([]event.Event, error) {
	var recent []event.Event
	j.mu.Lock()
	floor := j.floor
	for i, end := j.indexAfter(q.After), j.indexAfter(j.released); i < end; i++ {
		if q.Matches(&j.recent[i]) {
			recent = append(recent, j.recent[i])
		}
	}
	j.mu.Unlock()

	var older []event.Event
	var err error
	if q.After < floor && (q.OldestFirst || len(recent) < q.Limit) {
		if q.Before == 0 || q.Before > floor {
			q.Before = floor + 1
		}
		if older, err = j.store.Events(ctx, q); err != nil {
			older = nil
		}
	}
	var all []event.Event
	if q.OldestFirst {
		all = slices.Concat(older, recent)
	} else {
		slices.Reverse(recent)
		all = slices.Concat(recent, older)
	}
	return all[:min(len(all), q.Limit)], err
}

// After returns the next events above id, oldest first. If the store cannot be read, it skips to those in memory.
func (j *Journal) After(ctx context.Context, id int64) []event.Event {
	events, err := j.Events(context.WithoutCancel(ctx), store.Query{After: id, OldestFirst: true, Limit: batchSize})
	if err != nil {
		j.Health.Report(err)
	}
	return events
}

// SetProgress schedules the progress of the named output to be stored with the next batch of events.
func (j *Journal) SetProgress(output string, progress store.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unsavedProgress[output] = progress
	j.progressed.Send()
}
