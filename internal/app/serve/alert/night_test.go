package alert

import (
	"testing"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/fileio/yamlfile"
)

// newNightFixture starts at a local hour. The night lasts from 22:00 to 06:00, and an absence may last 90 s.
func newNightFixture(t *testing.T, hour, minute int, alertOnExit bool) *fixture {
	h := newFixture(t, 0)
	h.now = time.Date(2030, 1, 1, hour, minute, 0, 0, time.Local)
	h.rules.Night = config.Night{From: 22 * 60, Until: 6 * 60, LeftBed: alertOnExit, ReturnWithin: yamlfile.Duration(90 * time.Second)}
	return h
}

func (h *fixture) advanceBed(camera string, seconds, inBedCount, standingCount int) {
	for range seconds {
		h.advance(1)
		h.ObserveBed(camera, h.now, BedObservation{1, inBedCount, standingCount})
	}
}

func TestAbsenceFromBedRaisesAlertAtNight(t *testing.T) {
	h := newNightFixture(t, 23, 59, false)
	h.advanceBed("Hall", 20, 1, 0)
	h.advanceBed("Hall", 20, 0, 0) // under the blanket
	h.advanceBed("Hall", 1, 0, 1)  // a misclassified frame
	h.advanceBed("Hall", 20, 1, 1) // a visitor
	h.assertEvents("", 0)
	h.advanceBed("Hall", 3, 0, 1)
	h.advanceBed("Hall", 60, 0, 0)
	h.assertEvents("left_bed", 0)
	h.advanceBed("Hall", 160, 0, 0)
	h.assertEvents("not_returned reminder", 1)
	h.advanceBed("Hall", 10, 1, 0)
	h.assertEvents("back_in_bed", 0)
}

func TestOneOfTwoSleepersLeavesAndSettlesInAnotherRoom(t *testing.T) {
	h := newNightFixture(t, 2, 0, true)
	h.advanceBed("Hall", 20, 2, 0)
	h.advanceBed("Hall", 30, 1, 1)
	h.assertEvents("left_bed", 1)
	h.advanceBed("Lounge", 300, 1, 0)
	h.assertEvents("back_in_bed", 0)
}

func TestGettingUpInTheMorningRaisesNoAlert(t *testing.T) {
	for minute, expected := range map[int]string{59: "left_bed", 60: ""} {
		h := newNightFixture(t, 5, minute, false)
		h.advanceBed("Hall", 20, 1, 0)
		h.advanceBed("Hall", 300, 0, 1)
		h.assertEvents(expected, 0)
	}
}

func TestAbsenceIsResumedOnlyWithinItsNight(t *testing.T) {
	for age, expected := range map[time.Duration]string{time.Hour: "not_returned", 24 * time.Hour: ""} {
		h := newNightFixture(t, 2, 0, false)
		h.rules.Names = map[string]string{"Hall": "Hall"}
		h.Resume([]event.Event{{Type: event.LeftBed, Camera: "Hall", Time: h.now.Add(-age)}})
		h.advance(1)
		h.assertEvents(expected, min(len(expected), 1))
	}
}

func TestOnlyAnAlertAboutAPersonEscalates(t *testing.T) {
	h := newFixture(t, 0)
	h.rules.EscalateAfter = 90 * time.Second
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.camera.Online = false
	h.advance(220)
	h.assertEvents("fall offline escalated reminder", 2)
}

func TestOutageAfterAnAcknowledgedOneRaisesAlert(t *testing.T) {
	h := newFixture(t, 0)
	h.rules.Names, h.camera.Online = map[string]string{"Hall": "Hall"}, false
	h.Resume([]event.Event{{Type: event.Offline, Camera: "Hall"}})
	h.advance(100)
	h.camera.Online = true
	h.advance(2)
	h.assertEvents("online", 0)
	h.camera.Online = false
	h.advance(61)
	h.assertEvents("offline", 1)
}

func TestVisitorWithAReusedTrackIDDoesNotEndAFall(t *testing.T) {
	h := newFixture(t, 0)
	h.observeEvent(stance.Fall, newLyingPerson(1))
	h.ResetTracks("Hall")
	h.advance(10, newStandingPerson(1))
	h.assertEvents("fall", 1)
}
