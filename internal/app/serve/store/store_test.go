package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stance/stance/internal/app/serve/event"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestFilesArePrivateUnderAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b+c&d?e#f%20é.db")
	must(t, openStore(t, path).PutReplay(t.Context(), 1, []byte("{}")))
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		must(t, err)
		if info.Size() == 0 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has %d bytes and the mode %v", file, info.Size(), info.Mode())
		}
	}
}

func TestNewerFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	s := openStore(t, path)
	must(t, s.exec(t.Context(), fmt.Sprint("PRAGMA user_version = ", schemaVersion+1)))
	must(t, s.Close())
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "newer stance") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkHistory reads a care home's month. A new alert waits for the connection during any read.
func BenchmarkHistory(b *testing.B) {
	s, ctx := openStore(b, filepath.Join(b.TempDir(), "db")), b.Context()
	events := make([]event.Event, 1000)
	for first := int64(1); first < 500_000; first += int64(len(events)) {
		for i := range events {
			events[i] = event.Event{ID: first + int64(i), Type: event.Posture, Camera: fmt.Sprint(i % 32), Message: "Someone is sitting in the living room."}
		}
		must(b, s.Save(ctx, events, nil))
	}
	for name, q := range map[string]Query{
		"latest":       {},
		"rare-types":   {Types: []event.Type{event.Fall, event.Down, event.Test}},
		"common-types": {Types: []event.Type{event.Posture, event.Enter}},
		"camera-falls": {Camera: "7", Types: []event.Type{event.Fall, event.Down}},
		"camera-alert": {Camera: "7", Alerts: true},
		"alerts":       {Alerts: true, Before: 400_000},
	} {
		q.Limit = 50
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Events(ctx, q)
				must(b, err)
			}
		})
	}
}
