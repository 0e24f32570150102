package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
)

const pageSize = 4096

func assertHasZone(t *testing.T, s *Store) {
	t.Helper()
	if zones, err := s.Zones(t.Context(), "hall"); err != nil || len(zones) != 1 || zones[0].Name != "Bed" {
		t.Errorf("the zones are %+v, %v", zones, err)
	}
}

// newBackedUpStore has a zone and event 1 in its backup, and the later event 2 only in the file.
func newBackedUpStore(t *testing.T) *Store {
	s, ctx := openStore(t, filepath.Join(t.TempDir(), "db")), t.Context()
	must(t, s.PutZones(ctx, "hall", []stance.Zone{{Name: "Bed"}}))
	must(t, s.Save(ctx, []event.Event{{ID: 1, Type: event.Enter}}, nil))
	must(t, s.Backup(ctx))
	must(t, s.Save(ctx, []event.Event{{ID: 2, Type: event.Fall, Alert: 2}}, nil))
	must(t, s.CheckDamage(ctx))
	return s
}

func TestAnyZeroedPageIsReportedKeptAndRecovered(t *testing.T) {
	original := newBackedUpStore(t)
	var eventsPage int
	must(t, original.queryValue(t.Context(), &eventsPage, `SELECT rootpage FROM sqlite_schema WHERE name = 'events'`))
	must(t, original.Close())
	content, err := os.ReadFile(original.path)
	must(t, err)
	backup, err := os.ReadFile(original.path + backupSuffix)
	must(t, err)
	for page := 1; page <= len(content)/pageSize; page++ {
		t.Run(fmt.Sprint(page), func(t *testing.T) {
			path, damaged := filepath.Join(t.TempDir(), "db"), bytes.Clone(content)
			clear(damaged[(page-1)*pageSize:][:pageSize])
			must(t, errors.Join(os.WriteFile(path, damaged, 0o600), os.WriteFile(path+backupSuffix, backup, 0o600)))
			s := openStore(t, path)
			assertHasZone(t, s)
			if page == 1 || page == eventsPage {
				assertEventIDs(t, s, 1)
			} else {
				assertEventIDs(t, s, 1, 2)
			}
			if kept, _ := os.ReadFile(s.findDamagedFile()); s.CheckDamage(t.Context()) == nil || !bytes.Equal(kept, damaged) {
				t.Error("the damaged file was not reported, or not kept unchanged")
			}
		})
	}
}

func TestErasedFileIsRestored(t *testing.T) {
	for name, erase := range map[string]func(string) error{"deleted": os.Remove, "emptied": func(path string) error { return os.Truncate(path, 0) }} {
		for _, whileOpen := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", whileOpen), func(t *testing.T) {
				s := newBackedUpStore(t)
				if !whileOpen {
					must(t, s.Close())
				}
				if must(t, erase(s.path)); !whileOpen {
					s = openStore(t, s.path)
				}
				if s.CheckDamage(t.Context()) == nil {
					t.Error("no damage was reported")
				}
				assertHasZone(t, s)
			})
		}
	}
}

func TestDamagedFileAndBackupGiveAnEmptyStore(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "db"), bytes.Repeat([]byte("not a database "), 100)
	must(t, errors.Join(os.WriteFile(path, text, 0o600), os.WriteFile(path+backupSuffix, text, 0o600)))
	s := openStore(t, path)
	assertEventIDs(t, s)
	if s.CheckDamage(t.Context()) == nil {
		t.Error("no damage was reported")
	}
}

func TestVersion1FileMigratesWhole(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "db"), t.Context()
	schema, err := migrations.ReadFile("migrations/1.sql")
	must(t, err)
	db, err := driver.Open(path)
	must(t, err)
	must(t, runTransaction(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, string(schema)+`PRAGMA user_version = 1;
			INSERT INTO events VALUES (7, 7, 'fall', 'Hall', 7, 0, '{"id": 7, "type": "fall", "alert": 7}');
			INSERT INTO outputs VALUES ('mqtt', 5);
			INSERT INTO replays VALUES (7, x'7b7d');
			INSERT INTO activity VALUES (1900000000000, 'Hall', 'lying', 30);
			INSERT INTO notes VALUES ('zones hall', '[{"name": "Bed"}]')`)
		return err
	}))
	must(t, db.Close())

	s := openStore(t, path)
	assertEventIDs(t, s, 7)
	assertHasZone(t, s)
	progress, progressErr := s.Progress(ctx, "mqtt")
	replay, replayErr := s.Replay(ctx, 7)
	activity, activityErr := s.Activity(ctx, expired.AddDate(-1, 0, 0), now)
	must(t, errors.Join(progressErr, replayErr, activityErr, s.CheckDamage(ctx)))
	if progress.AlertCursor != 5 || progress.RoutineCursor != 5 || string(replay) != "{}" || len(activity) != 1 {
		t.Errorf("progress %+v, replay %s, activity %+v", progress, replay, activity)
	}
}
