package alert

import (
	"slices"
	"time"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/event"
)

// Rules holds the alert timeouts. Cameras are identified by config.Camera.Key throughout this package.
type Rules struct {
	Repeat, OfflineAfter time.Duration
	// EscalateAfter is 0 if there is no second contact.
	EscalateAfter time.Duration
	// InactiveAfter is by camera; the empty key means all cameras together. A missing key disables the alert.
	InactiveAfter map[string]time.Duration
	Night         config.Night
	// Names has the current name of each camera.
	Names map[string]string
}

// SetRules replaces the rules. It ends the alerts that only concern a removed camera's state.
func (m *Manager) SetRules(rules Rules) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for camera := range m.rules.Names {
		if _, exists := rules.Names[camera]; !exists {
			for _, cause := range []event.Type{event.Offline, event.Inactive} {
				m.endByType(cause, event.Event{Type: event.Acknowledged, Time: time.Now(), Camera: camera})
			}
			delete(m.offline, camera)
			delete(m.inactive, camera)
			delete(m.absences, camera)
		}
	}
	m.rules = rules
}

// ResetTracks must be called when a camera's track IDs start again, so that a new person is not taken for one who fell.
func (m *Manager) ResetTracks(camera string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.alerts {
		if a.isFallOn(camera) {
			a.fallen = fallenPerson{box: a.fallen.box}
		}
	}
}

// DiscardAlerts drops a camera's open alerts without an event, for a camera whose history is being deleted.
func (m *Manager) DiscardAlerts(camera string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.alerts = slices.DeleteFunc(m.alerts, func(a *alert) bool { return a.cause.Key() == camera })
	m.changed.Send()
}

// ResumedTypes lists the groups of event types whose latest event for each camera Resume needs.
func ResumedTypes() [][]event.Type {
	return [][]event.Type{{event.Offline, event.Online}, {event.LeftBed, event.NotReturned, event.BackInBed}}
}

// Resume restores from stored events what the open alerts do not tell: outages that have been reported, absences
// from bed, and escalations.
func (m *Manager) Resume(events []event.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range events {
		_, cameraExists := m.rules.Names[e.Key()]
		switch {
		case e.Type == event.Escalated:
			if a := m.findAlert(func(a *alert) bool { return a.cause.ID == e.Alert }); a != nil {
				a.escalated = true
			}
		case cameraExists && e.Type == event.Offline:
			m.offline[e.Key()] = &conditionTimer{raised: true}
		case cameraExists && e.Type == event.LeftBed:
			m.absences[e.Key()] = &absence{start: e.Time}
		}
	}
}
