// Package alert decides when an alert is raised, repeated and ended. Each step is an event in the journal,
// so the open alerts can be read back from the store after a restart.
package alert

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/notify"
)

// Manager holds the open alerts. It is safe for concurrent use, and never blocks on I/O.
type Manager struct {
	addEvent func(event.Event) event.Event
	changed  *notify.Signal

	mu       sync.Mutex
	rules    Rules
	alerts   []*alert
	lastTick time.Time
	offline  map[string]*conditionTimer // by camera
	inactive map[string]*conditionTimer
	beds     map[string]*bedMonitor
	absences map[string]*absence
}

type alert struct {
	cause     event.Event  // that raised it
	lastSent  time.Time    // when it was last sent
	fallen    fallenPerson // for a person on the floor
	escalated bool
}

// NewManager returns a Manager that records events with add. It resumes the alerts that the given events raised.
func NewManager(rules Rules, resumed []event.Event, add func(event.Event) event.Event, changed *notify.Signal) *Manager {
	m := &Manager{
		rules: rules, addEvent: add, changed: changed, offline: map[string]*conditionTimer{}, inactive: map[string]*conditionTimer{},
		beds: map[string]*bedMonitor{}, absences: map[string]*absence{},
	}
	for _, cause := range resumed {
		m.alerts = append(m.alerts, &alert{cause: cause, lastSent: cause.Time, fallen: fallenPerson{box: cause.Box}})
	}
	return m
}

// OpenAlerts returns the events that raised the open alerts, oldest first.
func (m *Manager) OpenAlerts() []event.Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	causes := make([]event.Event, len(m.alerts))
	for i, a := range m.alerts {
		causes[i] = a.cause
	}
	return causes
}

// Acknowledge ends the alerts whose cause matches, and reports whether there were any.
func (m *Manager) Acknowledge(matches func(cause *event.Event) bool) (found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range slices.Clone(m.alerts) {
		if matches(&a.cause) {
			m.endAlert(a, a.newEvent(event.Acknowledged, time.Now()))
			found = true
		}
	}
	return found
}

// MarkFalseAlarm records that the alert which cause raised was false, and ends it if it is open. It returns the
// new event's ID.
func (m *Manager) MarkFalseAlarm(cause event.Event) int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := cmp.Or(m.findAlert(func(a *alert) bool { return a.cause.ID == cause.ID }), &alert{cause: cause})
	return m.endAlert(a, a.newEvent(event.FalseAlarm, time.Now())).ID
}

// SendTest sends an event that every output delivers, and which raises no alert.
func (m *Manager) SendTest() event.Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.recordEvent(event.Event{Type: event.Test, Time: time.Now()}, nil)
}

// newEvent returns an event with the alert's camera and zones.
func (a *alert) newEvent(t event.Type, now time.Time) event.Event {
	return event.Event{Type: t, Time: now, Camera: a.cause.Key(), Zones: a.cause.Zones}
}

// recordEvent adds an event, which belongs to a unless that is nil. It replaces the key in e.Camera with the name.
func (m *Manager) recordEvent(e event.Event, a *alert) event.Event {
	var cause *event.Event
	if a != nil {
		cause, e.Alert, e.Escalated, a.lastSent = &a.cause, a.cause.ID, a.escalated, e.Time
	}
	if name := cmp.Or(m.rules.Names[e.Camera], e.Camera); name != e.Camera {
		e.Camera, e.CameraKey = name, e.Camera
	}
	e.Describe(cause)
	return m.addEvent(e)
}

func (m *Manager) raiseAlert(e event.Event) *alert {
	e.Alert = event.NewAlert
	a := &alert{cause: m.recordEvent(e, nil), lastSent: e.Time}
	m.alerts = append(m.alerts, a)
	m.changed.Send()
	return a
}

func (m *Manager) endAlert(a *alert, e event.Event) event.Event {
	e.Ends = true
	e = m.recordEvent(e, a)
	m.alerts = slices.DeleteFunc(m.alerts, func(other *alert) bool { return other == a })
	m.changed.Send()
	return e
}

func (m *Manager) findAlert(matches func(*alert) bool) *alert {
	if i := slices.IndexFunc(m.alerts, matches); i >= 0 {
		return m.alerts[i]
	}
	return nil
}
