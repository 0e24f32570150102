package serve

import (
	"cmp"
	"context"

	"github.com/stance/stance/internal/app/serve/camera"
)

// loadScene gives a camera the floor, furniture and perspective that it had learned before the restart.
func (s *Service) loadScene(ctx context.Context, c *camera.Camera) {
	snapshot, err := s.store.Scene(ctx, c.Status().ID)
	s.reportLoadError(err)
	c.SetScene(snapshot)
}

func (s *Service) saveScene(ctx context.Context, c *camera.Camera) error {
	if snapshot := c.Scene(); snapshot != nil {
		return s.store.PutScene(ctx, c.Status().ID, snapshot)
	}
	return nil
}

func (s *Service) saveScenes(ctx context.Context) (err error) {
	for _, c := range s.cameras.All() {
		err = cmp.Or(err, s.saveScene(ctx, c))
	}
	return err
}
