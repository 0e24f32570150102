package store

import (
	"context"
	"encoding/json"
)

// PutScene stores the scene snapshot of the camera with an ID. The snapshot is JSON, and carries its own version.
func (s *Store) PutScene(ctx context.Context, camera string, snapshot json.RawMessage) error {
	return s.putState(ctx, "scene "+camera, snapshot)
}

// Scene returns what PutScene stored, or nil.
func (s *Store) Scene(ctx context.Context, camera string) (snapshot json.RawMessage, err error) {
	err = s.getState(ctx, "scene "+camera, &snapshot)
	return snapshot, err
}
