package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/stance/stance"
)

// PutZones stores the zones drawn for the camera with an ID.
func (s *Store) PutZones(ctx context.Context, camera string, zones []stance.Zone) error {
	defer s.zonesChanged.Store(true)
	return s.putState(ctx, "zones "+camera, zones)
}

// Zones returns what PutZones stored.
func (s *Store) Zones(ctx context.Context, camera string) (zones []stance.Zone, err error) {
	err = s.getState(ctx, "zones "+camera, &zones)
	return zones, err
}

// PutInactiveDurations stores how long each camera has seen no movement.
func (s *Store) PutInactiveDurations(ctx context.Context, durations map[string]time.Duration) error {
	return s.putState(ctx, "quiet", durations)
}

// InactiveDurations returns what PutInactiveDurations stored.
func (s *Store) InactiveDurations(ctx context.Context) (durations map[string]time.Duration, err error) {
	err = s.getState(ctx, "quiet", &durations)
	return durations, err
}

func (s *Store) putState(ctx context.Context, key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.exec(ctx, `REPLACE INTO notes VALUES (?, ?)`, key, string(text))
}

// getState leaves dst alone if nothing is stored.
func (s *Store) getState(ctx context.Context, key string, dst any) error {
	var text []byte
	switch err := s.queryValue(ctx, &text, `SELECT json FROM notes WHERE key = ?`, key); {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	return json.Unmarshal(text, dst)
}

// PutReplay stores the replay of an event, in place of an earlier one.
func (s *Store) PutReplay(ctx context.Context, event int64, replay []byte) error {
	return s.exec(ctx, `REPLACE INTO replays VALUES (?, ?)`, event, replay)
}

// Replay returns what PutReplay stored, or ErrNotFound.
func (s *Store) Replay(ctx context.Context, event int64) (replay []byte, err error) {
	err = s.queryValue(ctx, &replay, `SELECT json FROM replays WHERE event = ?`, event)
	return replay, err
}
