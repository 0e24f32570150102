package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

// Save stores events, and the progress of the named outputs, in one transaction.
func (s *Store) Save(ctx context.Context, events []event.Event, outputs map[string]Progress) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for i := range events {
			e := &events[i]
			text, err := json.Marshal(e)
			if err != nil {
				return err
			}
			if _, err := insert.ExecContext(ctx, e.ID, e.Time.UnixMilli(), string(e.Type), e.Key(), e.Alert, e.Ends, string(text)); err != nil {
				return err
			}
		}
		for name, progress := range outputs {
			if err := saveProgress(ctx, tx, name, progress); err != nil {
				return err
			}
		}
		return nil
	})
}

// LastID is the highest ID that was stored or delivered, or 0.
func (s *Store) LastID(ctx context.Context) (id int64, err error) {
	err = s.queryValue(ctx, &id, `SELECT max(coalesce((SELECT max(id) FROM events), 0), coalesce((SELECT max(max(delivered, coalesce(alert_cursor, 0))) FROM outputs), 0))`)
	return id, err
}

// Query selects events. Fields left at zero select everything.
type Query struct {
	// After and Before bound the ID, and are themselves left out.
	After, Before int64
	// From and To bound the time, To exclusively.
	From, To time.Time
	// Camera is the camera's key.
	Camera string
	Types  []event.Type
	// Alerts selects the events that belong to an alert.
	Alerts bool
	// NonRoutine selects the events that belong to an alert, and tests.
	NonRoutine bool
	// OldestFirst reverses the default order.
	OldestFirst bool
	// Limit is required.
	Limit int
}

// Matches reports whether Events would select e.
func (q *Query) Matches(e *event.Event) bool {
	return e.ID > q.After && (q.Before == 0 || e.ID < q.Before) && (q.Camera == "" || e.Key() == q.Camera) &&
		!e.Time.Before(q.From) && (q.To.IsZero() || e.Time.Before(q.To)) &&
		(len(q.Types) == 0 || slices.Contains(q.Types, e.Type)) && (!q.Alerts || e.Alert != 0) && (!q.NonRoutine || !e.IsRoutine())
}

// Events returns the selected events, newest first.
func (s *Store) Events(ctx context.Context, q Query) ([]event.Event, error) {
	clauses, args := `id > ?1`, []any{q.After}
	if q.Before != 0 {
		clauses, args = clauses+` AND id < ?`, append(args, q.Before)
	}
	if !q.From.IsZero() {
		clauses, args = clauses+` AND time >= ?`, append(args, q.From.UnixMilli())
	}
	if !q.To.IsZero() {
		clauses, args = clauses+` AND time < ?`, append(args, q.To.UnixMilli())
	}
	if q.Camera != "" {
		clauses, args = clauses+` AND camera = ?`, append(args, q.Camera)
	}
	if len(q.Types) > 0 {
		clauses += ` AND type IN (?` + strings.Repeat(`, ?`, len(q.Types)-1) + `)`
		for _, t := range q.Types {
			args = append(args, string(t))
		}
	}
	if q.Alerts {
		clauses += ` AND alert > 0`
	}
	if q.NonRoutine { // a union uses both indexes, where OR would scan the table
		clauses += ` AND id IN (SELECT id FROM events WHERE alert > 0 AND id > ?1 UNION SELECT id FROM events WHERE type = 'test' AND id > ?1)`
	}
	clauses += ` ORDER BY id`
	if !q.OldestFirst {
		clauses += ` DESC`
	}
	return s.queryEvents(ctx, clauses+` LIMIT ?`, append(args, q.Limit)...)
}

// openAlertCondition selects the events that raised an alert which nothing has ended.
const openAlertCondition = `alert > 0 AND alert = id AND NOT EXISTS (SELECT 1 FROM events AS later WHERE later.alert > 0 AND later.alert = events.id AND later.ends)`

// OpenAlerts returns the events that raised the open alerts, oldest first.
func (s *Store) OpenAlerts(ctx context.Context) ([]event.Event, error) {
	return s.queryEvents(ctx, openAlertCondition+` ORDER BY id`)
}

// LatestEvents returns, for each camera, the newest event that has one of types.
func (s *Store) LatestEvents(ctx context.Context, types []event.Type) ([]event.Event, error) {
	list, err := json.Marshal(types)
	if err != nil {
		return nil, err
	}
	return s.queryEvents(ctx, `id IN (SELECT max(id) FROM events INDEXED BY events_by_type WHERE type IN (SELECT value FROM json_each(?)) GROUP BY camera)`, string(list))
}

// DeleteHistory deletes the events and the activity of the camera with a key. Prune then deletes its replays.
func (s *Store) DeleteHistory(ctx context.Context, camera string) error {
	return errors.Join(s.exec(ctx, `DELETE FROM events WHERE camera = ?`, camera), s.exec(ctx, `DELETE FROM activity WHERE camera = ?`, camera))
}

// EventsByID returns those of the given events that are stored, oldest first.
func (s *Store) EventsByID(ctx context.Context, ids []int64) ([]event.Event, error) {
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	return s.queryEvents(ctx, `id IN (SELECT value FROM json_each(?)) ORDER BY id`, string(list))
}

func (s *Store) queryEvents(ctx context.Context, clauses string, args ...any) ([]event.Event, error) {
	var events []event.Event
	err := s.read(ctx, func(rows *sql.Rows) error {
		var text []byte
		var e event.Event
		if err := errors.Join(rows.Scan(&text), json.Unmarshal(text, &e)); err != nil {
			return err
		}
		events = append(events, e)
		return nil
	}, `SELECT json FROM events WHERE `+clauses, args...)
	return events, err
}
