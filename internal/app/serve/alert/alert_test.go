package alert

import (
	"fmt"
	"testing"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/notify"
)

// fixture drives a Manager with a simulated clock.
type fixture struct {
	*Manager
	t        *testing.T
	now      time.Time
	camera   CameraState
	recorded []event.Type
}

func newFixture(t *testing.T, inactiveAfter time.Duration, resumed ...event.Event) *fixture {
	h := &fixture{t: t, now: time.Unix(1000, 0), camera: CameraState{Key: "Hall", Online: true}}
	rules := Rules{Repeat: 2 * time.Minute, OfflineAfter: time.Minute, InactiveAfter: map[string]time.Duration{"Hall": inactiveAfter}}
	h.Manager = NewManager(rules, resumed, func(e event.Event) event.Event {
		if e.ID = h.now.Unix(); e.Alert == event.NewAlert {
			e.Alert = e.ID
		}
		h.recorded = append(h.recorded, e.Type)
		return e
	}, new(notify.Signal))
	return h
}

// advance simulates the given seconds with people in view.
func (h *fixture) advance(seconds int, people ...stance.Person) {
	for range seconds {
		h.observeFrame(people)
	}
}

func (h *fixture) observeFrame(people []stance.Person, events ...stance.Event) {
	h.now = h.now.Add(time.Second)
	h.Observe("Hall", h.now, &stance.Result{Time: float64(h.now.Unix()), People: people, Events: events})
	h.Tick(h.now, []CameraState{h.camera})
}

func (h *fixture) assertEvents(types string, open int) {
	h.t.Helper()
	if got := fmt.Sprint(h.recorded); got != "["+types+"]" || len(h.OpenAlerts()) != open {
		h.t.Fatalf("recorded %s with %d open alerts, expected [%s] with %d", got, len(h.OpenAlerts()), types, open)
	}
	h.recorded = nil
}

func newLyingPerson(id int) stance.Person {
	return stance.Person{ID: id, Box: stance.Box{100, 200, 150, 40}, Posture: stance.Lying}
}

func newStandingPerson(id int) stance.Person {
	return stance.Person{ID: id, Box: stance.Box{150, 90, 40, 150}, Posture: stance.Standing}
}

func (h *fixture) observeEvent(what stance.EventType, p stance.Person) {
	h.observeFrame([]stance.Person{p}, stance.Event{Type: what, Person: p.ID})
}

func TestFallRepeatsUntilThePersonIsUp(t *testing.T) {
	h := newFixture(t, 0)
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.advance(59, newLyingPerson(1))
	h.observeEvent(stance.Down, newLyingPerson(1))
	h.advance(250, newLyingPerson(1))
	h.assertEvents("fall down reminder reminder", 1)
	h.observeEvent(stance.Recovered, newStandingPerson(1))
	h.advance(300, newStandingPerson(1))
	h.assertEvents("recovered", 0)
}

func TestRemindersSlowDownAfterAnHour(t *testing.T) {
	h := newFixture(t, 0)
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.advance(24*3600, newLyingPerson(1))
	if want := 1 + 30 + 23*4; len(h.recorded) != want {
		t.Errorf("%d messages in a day, expected %d", len(h.recorded), want)
	}
}

func TestAVisitorDoesNotEndAFall(t *testing.T) {
	h := newFixture(t, 0)
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.advance(10, newLyingPerson(1), newStandingPerson(2))
	h.advance(10, newStandingPerson(2)) // the one on the floor is no longer tracked
	h.advance(10, newStandingPerson(3))
	h.observeEvent(stance.Recovered, newStandingPerson(3))
	h.assertEvents("fall recovered", 1)
	h.Acknowledge(func(*event.Event) bool { return true })
	h.assertEvents("acknowledged", 0)
}

func TestAFallStaysWithTheBodyWhenIDsAreSwapped(t *testing.T) {
	h := newFixture(t, 0)
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.advance(5, newLyingPerson(1), newStandingPerson(2))
	swapped := newLyingPerson(2)
	swapped.Fallen = true
	h.advance(10, newStandingPerson(1), swapped)
	h.assertEvents("fall", 1)
	h.observeEvent(stance.Recovered, newStandingPerson(2))
	h.assertEvents("recovered", 0)
}

func TestResumedAlertIsAssociatedByPosition(t *testing.T) {
	h := newFixture(t, 0, event.Event{ID: 5, Alert: 5, Type: event.Fall, Camera: "Hall", Person: 1, Box: newLyingPerson(1).Box, Time: time.Unix(999, 0)})
	h.advance(10, newStandingPerson(1))
	h.assertEvents("", 1)
	h.advance(3, newLyingPerson(2))
	h.advance(3, newStandingPerson(2))
	h.assertEvents("recovered", 0)
}

func TestOfflineCameraAlertsOnce(t *testing.T) {
	h := newFixture(t, 0)
	h.camera.Online = false
	h.advance(59)
	h.assertEvents("", 0)
	h.advance(600)
	h.assertEvents("offline", 1)
	h.camera.Online = true
	h.advance(1)
	h.assertEvents("online", 0)
}

func TestFlappingCameraRaisesAlert(t *testing.T) {
	h := newFixture(t, 0)
	for i := range 80 {
		h.camera.Online = i%10 == 0
		h.advance(1)
	}
	h.assertEvents("offline", 1)
}

func TestInactivityCountsOnlineTimeAndSurvivesRestart(t *testing.T) {
	before := newFixture(t, 100*time.Second)
	before.advance(60)
	before.camera.Online = false
	before.advance(50)
	before.assertEvents("", 0)

	h := newFixture(t, 100*time.Second)
	h.SetInactiveDurations(before.InactiveDurations())
	h.advance(45)
	h.assertEvents("inactive", 1)
	h.camera.Moved = h.now.Add(time.Second / 2)
	h.advance(1)
	h.assertEvents("active", 0)
}
