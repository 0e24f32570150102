package serve

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/settings"
	"github.com/stance/stance/video"
)

// cameraTask is a running camera and the settings that it was started with.
type cameraTask struct {
	*camera.Camera
	settings config.Camera
	stop     func()
}

// canContinue reports whether next differs from the camera's settings in nothing but the name.
func (t *cameraTask) canContinue(next config.Camera) bool {
	next.Name = t.settings.Name
	return reflect.DeepEqual(next, t.settings)
}

// updateCameras starts, restarts and stops cameras to match all. The others are not interrupted.
func (s *Service) updateCameras(ctx context.Context, all []config.Camera) {
	for key, task := range s.cameraTasks {
		i := slices.IndexFunc(all, func(c config.Camera) bool { return c.Key() == key })
		if i >= 0 && task.canContinue(all[i]) {
			continue
		}
		task.stop()
		delete(s.cameraTasks, key)
		s.alerts.ResetTracks(key)
		s.reportStoreError(s.saveScene(ctx, task.Camera))
		if i >= 0 && all[i].Rotate != task.settings.Rotate {
			s.reportStoreError(s.rotateZones(ctx, all[i].ID(), all[i].Rotate-task.settings.Rotate))
		}
	}
	cameras := make([]*camera.Camera, len(all))
	for i, c := range all {
		if s.cameraTasks[c.Key()] == nil {
			created := s.newCamera(ctx, c)
			s.cameraTasks[c.Key()] = &cameraTask{created, c, startTasks(ctx, created.Run)}
		}
		cameras[i] = s.cameraTasks[c.Key()].Camera
		cameras[i].SetName(c.Name)
	}
	s.cameras.Set(cameras)
}

func (s *Service) newCamera(ctx context.Context, cameraConfig config.Camera) *camera.Camera {
	key := cameraConfig.Key()
	c := camera.New(cameraConfig, camera.Hooks{
		Observe: func(arrived time.Time, r *stance.Result) []int64 { return s.alerts.Observe(key, arrived, r) },
		Sample: func(arrived time.Time, seconds float64, people []camera.Person) {
			s.activity.Add(key, arrived, seconds, people)
			s.alerts.ObserveBed(key, arrived, newBedObservation(seconds, people))
		},
		Replay: s.queueReplay, Changed: &s.changed, Log: s.Log,
	})
	drawn, err := s.store.Zones(ctx, cameraConfig.ID())
	s.reportLoadError(err)
	var kept []stance.Zone
	for _, zone := range drawn { // one that has since been copied into the settings file is dropped
		if with := append(slices.Clone(kept), zone); c.CheckZones(with) == nil {
			kept = with
		}
	}
	c.SetZones(kept)
	s.loadScene(ctx, c)
	return c
}

func newBedObservation(seconds float64, people []camera.Person) alert.BedObservation {
	observation := alert.BedObservation{Seconds: seconds}
	for _, p := range people {
		if p.Care == camera.InBed {
			observation.InBedCount++
		} else if p.Posture == stance.Standing {
			observation.StandingCount++
		}
	}
	return observation
}

// rotateZones keeps the drawn zones on their objects when the image is rotated clockwise by angle.
func (s *Service) rotateZones(ctx context.Context, cameraID string, angle video.Rotation) error {
	zones, err := s.store.Zones(ctx, cameraID)
	if err != nil {
		return err
	}
	for range (angle + 360) % 360 / 90 {
		for _, zone := range zones {
			for i, p := range zone.Points {
				zone.Points[i] = [2]float64{1 - p[1], p[0]}
			}
		}
	}
	return s.store.PutZones(ctx, cameraID, zones)
}

// isDemo reports whether the demo scene stands in for a first camera.
func (s *Service) isDemo() bool {
	cameras := s.cameras.All()
	return len(cameras) == 1 && cameras[0].Status().Key == settings.DemoKey
}

// deleteDemoHistory keeps the demo's falls out of a real history.
func (s *Service) deleteDemoHistory(ctx context.Context) {
	s.alerts.DiscardAlerts(settings.DemoKey)
	_ = s.activity.Flush(ctx) // a failure of the store recurs below
	s.reportStoreError(s.journal.DeleteHistory(ctx, settings.DemoKey))
}
