package alert

import (
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

// maxTickInterval keeps a system suspend from counting as observed time.
const maxTickInterval = 5 * time.Second

// CameraState is the input of Tick for one camera.
type CameraState struct {
	Key    string
	Online bool
	Moved  time.Time
}

// conditionTimer measures how long an alert condition has held. Each occurrence raises one alert.
type conditionTimer struct {
	elapsed time.Duration
	raised  bool
}

func getOrCreate[T any](byCamera map[string]*T, camera string) *T {
	if byCamera[camera] == nil {
		byCamera[camera] = new(T)
	}
	return byCamera[camera]
}

// Tick raises and repeats the alerts that depend on time. Call it about once a second.
func (m *Manager) Tick(now time.Time, cameras []CameraState) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lastTick.IsZero() {
		m.lastTick = now
	}
	elapsed := min(now.Sub(m.lastTick), maxTickInterval)
	var home CameraState
	for _, camera := range cameras {
		m.checkOffline(now, elapsed, camera)
		m.checkInactivity(now, elapsed, camera)
		if home.Online = home.Online || camera.Online; camera.Moved.After(home.Moved) {
			home.Moved = camera.Moved
		}
	}
	m.checkInactivity(now, elapsed, home)
	m.lastTick = now
	m.checkAbsences(now)
	for _, a := range m.alerts {
		switch age := now.Sub(a.cause.Time); {
		case a.cause.IsNotice():
		case !a.escalated && m.rules.EscalateAfter > 0 && age >= m.rules.EscalateAfter:
			a.escalated = true
			m.recordEvent(a.newEvent(event.Escalated, now), a)
		case now.Sub(a.lastSent).Abs() >= m.reminderInterval(age): // Abs handles a clock that was set back
			m.recordEvent(a.newEvent(event.Reminder, now), a)
		}
	}
}

// reminderInterval slows reminders down after an hour, so that one alert cannot use up a push service's quota for the day.
func (m *Manager) reminderInterval(age time.Duration) time.Duration {
	if age > time.Hour {
		return max(m.rules.Repeat, 15*time.Minute)
	}
	return m.rules.Repeat
}

// checkOffline subtracts online time from offline time, so that a flapping camera raises an alert too.
func (m *Manager) checkOffline(now time.Time, elapsed time.Duration, camera CameraState) {
	offline := getOrCreate(m.offline, camera.Key)
	if !camera.Online {
		offline.elapsed += elapsed
		m.raiseOnTimeout(offline, m.rules.OfflineAfter, event.Event{Type: event.Offline, Time: now, Camera: camera.Key})
		return
	}
	online := event.Event{Type: event.Online, Time: now, Camera: camera.Key}
	if offline.elapsed = max(offline.elapsed-elapsed, 0); offline.raised && m.findByType(event.Offline, camera.Key) == nil {
		// The alert was acknowledged. This event tells the next run that the outage is over.
		m.recordEvent(online, nil)
	}
	if offline.raised {
		*offline = conditionTimer{}
	}
	m.endByType(event.Offline, online)
}

// checkInactivity counts only the time for which the camera is online.
func (m *Manager) checkInactivity(now time.Time, elapsed time.Duration, camera CameraState) {
	inactive := getOrCreate(m.inactive, camera.Key)
	switch limit := m.rules.InactiveAfter[camera.Key]; {
	case camera.Moved.After(m.lastTick):
		*inactive = conditionTimer{}
		m.endByType(event.Inactive, event.Event{Type: event.Active, Time: now, Camera: camera.Key})
	case camera.Online && limit > 0:
		inactive.elapsed += elapsed
		m.raiseOnTimeout(inactive, limit, event.Event{Type: event.Inactive, Time: now, Camera: camera.Key})
	}
}

// raiseOnTimeout raises e once the timer reaches limit, unless such an alert is open from before a restart.
func (m *Manager) raiseOnTimeout(s *conditionTimer, limit time.Duration, e event.Event) {
	if s.elapsed >= limit && !s.raised {
		if s.raised = true; m.findByType(e.Type, e.Camera) == nil {
			m.raiseAlert(e)
		}
	}
}

// endByType ends with e the camera's alert of type cause, if one is open.
func (m *Manager) endByType(cause event.Type, e event.Event) {
	if a := m.findByType(cause, e.Camera); a != nil {
		m.endAlert(a, e)
	}
}

func (m *Manager) findByType(cause event.Type, camera string) *alert {
	return m.findAlert(func(a *alert) bool { return a.cause.Type == cause && a.cause.Key() == camera })
}

// InactiveDurations is the time without movement of each camera that has not yet raised its alert, to be given to SetInactiveDurations after a restart.
func (m *Manager) InactiveDurations() map[string]time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	durations := map[string]time.Duration{}
	for camera, s := range m.inactive {
		if s.elapsed > 0 && !s.raised {
			durations[camera] = s.elapsed
		}
	}
	return durations
}

// SetInactiveDurations resumes from InactiveDurations.
func (m *Manager) SetInactiveDurations(durations map[string]time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for camera, length := range durations {
		m.inactive[camera] = &conditionTimer{elapsed: length}
	}
}
