package store

import (
	"context"
	"database/sql"
	"encoding/json"
)

// Progress is the delivery state of one output. An event is finished if it is at or below the cursor of its
// kind and not in Pending.
type Progress struct {
	// AlertCursor is for the events that Query.NonRoutine selects, and RoutineCursor for all others.
	AlertCursor, RoutineCursor int64
	Pending                    []int64
}

func saveProgress(ctx context.Context, tx *sql.Tx, output string, progress Progress) error {
	pending, err := json.Marshal(append([]int64{}, progress.Pending...))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `REPLACE INTO outputs (name, delivered, alert_cursor, pending) VALUES (?, ?, ?, ?)`,
		output, progress.RoutineCursor, progress.AlertCursor, string(pending))
	return err
}

// Progress returns what Save stored for output, or ErrNotFound.
func (s *Store) Progress(ctx context.Context, output string) (progress Progress, err error) {
	var pending []byte
	err = s.withDB(ctx, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, `SELECT delivered, coalesce(alert_cursor, delivered), pending FROM outputs WHERE name = ?`, output).
			Scan(&progress.RoutineCursor, &progress.AlertCursor, &pending)
	})
	if err == nil {
		err = json.Unmarshal(pending, &progress.Pending)
	}
	return progress, err
}

// KeepOutputs deletes the progress of all other outputs, so that one which is added again gets no old alerts.
func (s *Store) KeepOutputs(ctx context.Context, names []string) error {
	list, err := json.Marshal(append([]string{}, names...))
	if err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM outputs WHERE name NOT IN (SELECT value FROM json_each(?))`, string(list))
}
