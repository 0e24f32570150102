package serve_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/synth"
)

const downAfter = 3 // seconds

// newSceneCamera returns a camera that plays a scene up to its last second, and repeats that.
func newSceneCamera(t *testing.T, scene *synth.Scene, options ...string) *rtspCamera {
	seconds := int(scene.Duration())
	c := &rtspCamera{t: t, address: "127.0.0.1:0", frames: splitFrames(encode(scene, 256, 192, rate, seconds, append(options, "-g", fmt.Sprint(rate))...))}
	c.start(fastInterval)
	return c
}

// startBedroom starts the service, and plays the whole of cam's scene to it.
func startBedroom(t *testing.T, cam *rtspCamera) *service {
	s := newService(t, "cameras: [{name: Room, down_after: %ds, %s}]", downAfter, cam.detectorSettings()).start()
	s.waitForFrames("room")
	cam.loopSecond.Store(int64(len(cam.frames)/rate - 1))
	return s
}

func (s *service) waitForLyingPerson() {
	s.t.Helper()
	waitUntil(s.t, "a lying person", func() bool {
		people := s.getCamera("room").People
		return len(people) == 1 && people[0].Posture == stance.Lying
	})
}

// waitPastDownAfter waits for well over downAfter seconds of video.
func (s *service) waitPastDownAfter() {
	for range downAfter + 1 {
		s.waitForFrames("room")
	}
}

func newBedroom() (*synth.Scene, *synth.Actor) {
	scene := synth.New().AddFurniture(synth.Bed(0.3, 4.8), synth.Cabinet(-2, 5.5))
	return scene, scene.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 3.6).WalkTo(0.3, 3.6)
}

func TestSleeperRaisesNoAlertAfterRestart(t *testing.T) {
	t.Parallel()
	scene, sleeper := newBedroom()
	sleeper.WalkTo(0.3, 4.05).Turn(synth.FacingCamera).Sit().Wait(1).Recline(synth.Right, synth.BedHeight).Wait(2)
	cam := newSceneCamera(t, scene)
	s := startBedroom(t, cam)
	s.waitForLyingPerson()
	s.waitPastDownAfter()
	s.stop()

	s.start().waitForLyingPerson()
	s.waitPastDownAfter()
	if history := s.getHistory(); slices.ContainsFunc(history, func(e event.Event) bool { return e.OnFloor() }) {
		t.Errorf("the sleeper raised an alert: %+v", history)
	}
	s.stop()

	// In a changed view the stored bed means nothing, and someone who lies on an unknown surface raises down.
	s.configure("cameras: [{name: Room, down_after: %ds, flip: true, %s}]", downAfter, cam.detectorSettings())
	s.start().waitForAlert(event.Down)
}

func TestPersonOnFloorRaisesDownAgainAfterRestart(t *testing.T) {
	t.Parallel()
	scene, person := newBedroom()
	person.Fall(synth.Forward).Wait(2)
	s := startBedroom(t, newSceneCamera(t, scene))
	alert := s.waitForAlert(event.Fall)
	s.assertStatus(http.StatusNoContent, fmt.Sprintf("POST /api/alerts/%d/acknowledge", alert.ID), "")
	s.stop()

	s.start().waitForLyingPerson()
	if again := s.waitForAlert(event.Down); again.ID == alert.ID {
		t.Errorf("expected a new alert, got %+v", again)
	}
}

func TestRotatedCameraShowsInStatus(t *testing.T) {
	t.Parallel()
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 4).WalkTo(1.8, 4).WalkTo(-1.5, 4).Wait(2)
	s := startBedroom(t, newSceneCamera(t, scene, "-vf", "transpose=clock"))
	waitUntil(t, "the rotation warning", func() bool { return s.getCamera("room").LooksRotated })
	if problems := s.getProblems(); !strings.Contains(problems, "Room") {
		t.Errorf("the page shows the problems %q", problems)
	}
}
