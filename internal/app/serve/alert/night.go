package alert

import (
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

const (
	// settleSeconds is how long someone lies in bed before they count as a sleeper.
	settleSeconds = 10.0
	// exitSeconds is how long someone stands, while a sleeper is missing from the bed, before that is an exit.
	exitSeconds = 2.0
)

// BedObservation is one frame of a camera, for the night alerts.
type BedObservation struct {
	// Seconds is the video time since the previous frame.
	Seconds                   float64
	InBedCount, StandingCount int
}

// bedMonitor counts the sleepers of one room. A sleeper who vanishes, as under a blanket, is still counted.
type bedMonitor struct {
	sleeperCount           int
	settleTimer, exitTimer float64
}

func (b *bedMonitor) update(o BedObservation) (settled, exited bool) {
	if b.settleTimer += o.Seconds; o.InBedCount <= b.sleeperCount {
		b.settleTimer = 0
	}
	if b.exitTimer += o.Seconds; o.InBedCount >= b.sleeperCount || o.StandingCount == 0 {
		b.exitTimer = 0
	}
	if settled, exited = b.settleTimer >= settleSeconds, b.exitTimer >= exitSeconds; settled || exited {
		*b = bedMonitor{sleeperCount: o.InBedCount}
	}
	return settled, exited
}

// absence is the time out of bed that began with an exit at night.
type absence struct {
	start  time.Time
	raised bool
}

// ObserveBed records exits from bed at night, and returns to bed.
func (m *Manager) ObserveBed(camera string, now time.Time, o BedObservation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch settled, exited := getOrCreate(m.beds, camera).update(o); {
	case settled: // in any room, since someone may move from the sofa to the bed
		m.endAbsences(now)
	case exited && m.rules.Night.Contains(now):
		m.absences[camera] = &absence{start: now}
		if e := (event.Event{Type: event.LeftBed, Time: now, Camera: camera}); m.rules.Night.LeftBed {
			m.raiseAlert(e)
		} else {
			m.recordEvent(e, nil)
		}
	}
}

func (m *Manager) endAbsences(now time.Time) {
	isNightAlert := func(a *alert) bool { return a.cause.Type == event.LeftBed || a.cause.Type == event.NotReturned }
	for a := m.findAlert(isNightAlert); a != nil; a = m.findAlert(isNightAlert) {
		delete(m.absences, a.cause.Key())
		m.endAlert(a, a.newEvent(event.BackInBed, now))
	}
	for camera := range m.absences {
		m.recordEvent(event.Event{Type: event.BackInBed, Time: now, Camera: camera}, nil)
	}
	clear(m.absences)
}

// checkAbsences ends an absence with the night, because someone who is still up has started their day.
func (m *Manager) checkAbsences(now time.Time) {
	limit := time.Duration(m.rules.Night.ReturnWithin)
	for camera, a := range m.absences {
		if !m.rules.Night.Contains(now) || !now.Before(m.rules.Night.NextEnd(a.start)) {
			delete(m.absences, camera)
		} else if limit > 0 && !a.raised && now.Sub(a.start) >= limit {
			a.raised = true
			m.raiseAlert(event.Event{Type: event.NotReturned, Time: now, Camera: camera})
		}
	}
}
