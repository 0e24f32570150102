package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// BucketDuration is the length of an activity bucket. Every time zone is a whole number of them from UTC.
const BucketDuration = 15 * time.Minute

// CarePrefix marks a BucketKey.State that is a care state. The others are postures.
const CarePrefix = "care:"

// BucketKey identifies the counter of one camera and state in one bucket.
type BucketKey struct {
	Start         time.Time
	Camera, State string
}

// Activity is the seconds that one camera spent in each state during one bucket.
type Activity struct {
	Start  time.Time `json:"start"`
	Camera string    `json:"camera"`
	// Seconds is by posture.
	Seconds map[string]int `json:"seconds"`
	// Care is the same time by care state. Earlier releases did not record it.
	Care map[string]int `json:"care"`
}

// AddActivity adds seconds to buckets.
func (s *Store) AddActivity(ctx context.Context, seconds map[BucketKey]int) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for key, n := range seconds {
			_, err := tx.ExecContext(ctx, `INSERT INTO activity VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds`,
				key.Start.UnixMilli(), key.Camera, key.State, n)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Activity returns the buckets that start in [from, to), in order of time and then of camera.
func (s *Store) Activity(ctx context.Context, from, to time.Time) ([]Activity, error) {
	all := []Activity{}
	err := s.read(ctx, func(rows *sql.Rows) error {
		var start int64
		var camera, state string
		var seconds int
		if err := rows.Scan(&start, &camera, &state, &seconds); err != nil {
			return err
		}
		if n := len(all); n == 0 || all[n-1].Start.UnixMilli() != start || all[n-1].Camera != camera {
			all = append(all, Activity{time.UnixMilli(start).UTC(), camera, map[string]int{}, map[string]int{}})
		}
		if careState, isCare := strings.CutPrefix(state, CarePrefix); isCare {
			all[len(all)-1].Care[careState] = seconds
		} else {
			all[len(all)-1].Seconds[state] = seconds
		}
		return nil
	}, `SELECT * FROM activity WHERE start >= ? AND start < ? ORDER BY start, camera`, from.UnixMilli(), to.UnixMilli())
	return all, err
}
