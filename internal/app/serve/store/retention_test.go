package store

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

const (
	day       = 24 * time.Hour
	retention = 30 * day
)

var (
	now     = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	expired = now.Add(-retention - day)
)

func assertEventIDs(t *testing.T, s *Store, expected ...int64) {
	t.Helper()
	events, err := s.Events(t.Context(), Query{OldestFirst: true, Limit: 100})
	must(t, err)
	if !slices.EqualFunc(events, expected, func(e event.Event, id int64) bool { return e.ID == id }) {
		t.Fatalf("stored %+v, expected the IDs %v", events, expected)
	}
}

func TestPruneKeepsOpenAndUndeliveredAlerts(t *testing.T) {
	s, ctx := openStore(t, filepath.Join(t.TempDir(), "db")), t.Context()
	events := []event.Event{
		{ID: 1, Type: event.Enter},
		{ID: 2, Type: event.Fall, Alert: 2}, {ID: 3, Type: event.Recovered, Alert: 2, Ends: true},
		{ID: 4, Type: event.Fall, Alert: 4},
		{ID: 5, Type: event.Fall, Alert: 5}, {ID: 6, Type: event.Recovered, Alert: 5, Ends: true},
		{ID: 7, Type: event.Offline, Alert: 7}, {ID: 8, Type: event.Online, Alert: 7, Ends: true},
		{ID: 9, Type: event.Leave},
	}
	for i := range events {
		events[i].Time = expired
	}
	must(t, s.Save(ctx, events, map[string]Progress{"slow": {AlertCursor: 6}, "rejecting": {AlertCursor: 9, Pending: []int64{5}}}))
	must(t, errors.Join(s.PutReplay(ctx, 2, []byte("{}")), s.PutReplay(ctx, 4, []byte("{}"))))
	must(t, s.Prune(ctx, now, 0, retention))

	assertEventIDs(t, s, 4, 5, 6, 7, 8)
	if open, _ := s.OpenAlerts(ctx); len(open) != 1 || open[0].ID != 4 {
		t.Errorf("the open alerts are %+v", open)
	}
	if _, err := s.Replay(ctx, 2); err == nil {
		t.Error("the replay of a deleted fall was kept")
	}
	_, err := s.Replay(ctx, 4)
	must(t, err)
}

func TestPruneHandlesEventsFromAWrongClock(t *testing.T) {
	s, ctx := openStore(t, filepath.Join(t.TempDir(), "db")), t.Context()
	future := now.AddDate(50, 0, 0)
	id := future.UnixMilli() // IDs never decrease, so they stay in the future
	var events []event.Event
	for i, eventTime := range []time.Time{future, time.Unix(60, 0), expired, future, time.Unix(60, 0), now.Add(-day)} {
		events = append(events, event.Event{ID: id + int64(i), Type: event.Enter, Time: eventTime})
	}
	must(t, s.Save(ctx, events, nil))
	must(t, s.Prune(ctx, now, 0, retention))
	assertEventIDs(t, s, id+3, id+4, id+5)
}

func TestPruneWaitsAfterAClockJump(t *testing.T) {
	s, ctx := openStore(t, filepath.Join(t.TempDir(), "db")), t.Context()
	must(t, s.Save(ctx, []event.Event{{ID: 1, Type: event.Enter, Time: now}}, nil))
	later := now.AddDate(1, 0, 0)
	for _, clock := range []time.Time{now, later, time.Unix(0, 0), now, later} {
		must(t, s.Prune(ctx, clock, 10*time.Hour, retention))
		assertEventIDs(t, s, 1)
	}
	must(t, s.Prune(ctx, later, 14*time.Hour, retention))
	assertEventIDs(t, s)
}
