package journal

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
)

func newJournal(t *testing.T, path string) *Journal {
	s, err := store.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return New(t.Context(), s, slog.New(slog.DiscardHandler))
}

func (j *Journal) flush(ctx context.Context) {
	for more := true; more; {
		more = j.save(ctx)
	}
}

func sameIDs(a, b event.Event) bool { return a.ID == b.ID }

func TestQueriesSpanMemoryAndStore(t *testing.T) {
	j, random := newJournal(t, filepath.Join(t.TempDir(), "db")), rand.New(rand.NewPCG(1, 1))
	var all []event.Event
	for i := range 3 * cachedEventCount {
		all = append(all, j.Add(event.Event{Type: event.Types()[random.IntN(3)], Camera: string(rune('a' + random.IntN(3))), Alert: random.Int64N(2)}))
		if i%100 == 0 {
			j.flush(t.Context())
		}
	}
	j.flush(t.Context())
	if j.floor == 0 {
		t.Fatal("all events are still in memory")
	}
	for range 200 {
		bound := func() int64 { return random.Int64N(2) * all[random.IntN(len(all))].ID }
		q := store.Query{
			After: bound(), Before: bound(), Camera: []string{"", "a"}[random.IntN(2)], Types: event.Types()[:random.IntN(3)],
			Alerts: random.IntN(2) == 0, OldestFirst: random.IntN(2) == 0, Limit: 1 + random.IntN(300),
		}
		expected := slices.DeleteFunc(slices.Clone(all), func(e event.Event) bool { return !q.Matches(&e) })
		if !q.OldestFirst {
			slices.Reverse(expected)
		}
		if got, err := j.Events(t.Context(), q); err != nil || !slices.EqualFunc(got, expected[:min(len(expected), q.Limit)], sameIDs) {
			t.Fatalf("%+v: %d events of %d, %v", q, len(got), len(expected), err)
		}
	}
}

func TestEventsWaitForTheStore(t *testing.T) {
	j := newJournal(t, filepath.Join(t.TempDir(), "db"))
	j.Add(event.Event{Type: event.Fall})
	if early := j.After(t.Context(), 0); len(early) != 0 {
		t.Errorf("sent before it was stored: %+v", early)
	}
	j.flush(t.Context())
	if len(j.After(t.Context(), 0)) != 1 {
		t.Error("it was not sent")
	}
}

func TestWithoutAStoreMemoryIsBoundedAndAlertsGoLast(t *testing.T) {
	j := newJournal(t, filepath.Join(t.TempDir(), "missing", "db"))
	fall := j.Add(event.Event{Type: event.Fall, Alert: event.NewAlert})
	for range maxUnstoredEvents + 50 {
		j.Add(event.Event{Type: event.Posture})
	}
	j.flush(t.Context())
	if first := j.After(t.Context(), 0)[0]; first.ID != fall.ID || len(j.recent) != maxUnstoredEvents || j.Health.Problem() == "" {
		t.Errorf("%d events from %+v on; the problem is %q", len(j.recent), first, j.Health.Problem())
	}
}
