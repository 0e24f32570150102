package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	// maxClockStep is the largest change of the wall clock between two calls of Prune that is accepted at once.
	maxClockStep = 48 * time.Hour
	// clockConfirmation is the uptime after which a larger change is accepted.
	clockConfirmation = 24 * time.Hour
	// minValidTime is 2020-01-01 in Unix milliseconds. An earlier time comes from a clock that was never set.
	minValidTime = 1_577_836_800_000
)

// retentionClock is the last accepted wall time, and the uptime for which the wall clock has disagreed with it.
type retentionClock struct {
	Time        time.Time     `json:"time"`
	Unconfirmed time.Duration `json:"unconfirmed"`
}

// deleteExpired deletes 1000 events at a time, because a new alert waits for the connection meanwhile.
// ?1 is the cutoff, and ?2 to ?3 is the range of valid times. An event with an invalid time expires with the
// first valid event after it. An event that ends an alert outlasts the one that raised it, or the alert would reopen.
const deleteExpired = `DELETE FROM events WHERE id IN (SELECT id FROM events
	WHERE (time >= ?2 AND time < ?1 OR (time < ?2 OR time > ?3) AND id < ?4)
	AND NOT (` + openAlertCondition + `)
	AND NOT (ends AND EXISTS (SELECT 1 FROM events AS cause WHERE cause.id = events.alert))
	AND (alert = 0 OR id <= coalesce((SELECT min(coalesce(alert_cursor, delivered)) FROM outputs), id)
		AND id NOT IN (SELECT value FROM outputs, json_each(outputs.pending)))
	LIMIT 1000)`

// Prune deletes what is older than retention at the wall time now, except alerts that are open or undelivered.
// uptime is the monotonic time since the previous call. After a jump of the wall clock it deletes nothing
// until the new time has been confirmed.
func (s *Store) Prune(ctx context.Context, now time.Time, uptime, retention time.Duration) error {
	var clock retentionClock
	if err := s.getState(ctx, "clock", &clock); err != nil {
		return err
	}
	clock.Unconfirmed += uptime
	if !clock.Time.IsZero() && now.Sub(clock.Time).Abs() > maxClockStep && clock.Unconfirmed < clockConfirmation {
		return s.putState(ctx, "clock", clock)
	}
	cutoff := now.Add(-retention).UnixMilli()
	var lastExpiredID int64
	err := s.queryValue(ctx, &lastExpiredID, `SELECT coalesce(max(id), 0) FROM events INDEXED BY events_by_time WHERE time >= ? AND time < ?`, minValidTime, cutoff)
	for deleted := int64(1); deleted > 0 && err == nil; {
		err = s.write(ctx, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, deleteExpired, cutoff, minValidTime, now.Add(maxClockStep).UnixMilli(), lastExpiredID)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	return errors.Join(
		// A replay can be stored before its event, so the newest ones are kept.
		s.exec(ctx, `DELETE FROM replays WHERE event NOT IN (SELECT id FROM events) AND (event < ? OR event < (SELECT max(id) FROM events))`, cutoff),
		s.exec(ctx, `DELETE FROM activity WHERE start < ?`, cutoff),
		s.putState(ctx, "clock", retentionClock{Time: now}))
}
