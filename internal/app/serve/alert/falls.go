package alert

import (
	"cmp"
	"slices"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
)

const (
	// minIoU is the minimum intersection over union at which a lying person is associated with a fall.
	minIoU = 0.3
	// recoverySeconds is how many seconds such a person must stand to count as recovered.
	recoverySeconds = 2.0
)

// fallenPerson associates an alert with a track. A restart, an outage or a lost track breaks the association. Only a new
// track lying at the same position restores it, because a standing person there may be a visitor.
type fallenPerson struct {
	id         int // 0 after a restart
	box        stance.Box
	maxOtherID int // the highest track ID seen in the same frame as the person
	// standingSince is the video time at which the person stood up, or 0.
	standingSince float64
}

// Observe records the events of one frame, and returns the IDs of those that need a replay.
func (m *Manager) Observe(camera string, now time.Time, r *stance.Result) (replays []int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.alerts {
		if a.isFallOn(camera) {
			a.fallen.update(r)
		}
	}
	for _, e := range r.Events {
		if id := m.recordAnalysisEvent(camera, now, e, r); id != 0 {
			replays = append(replays, id)
		}
	}
	// The analysis reports no recovery for someone whose fall it did not see.
	for {
		up := m.findAlert(func(a *alert) bool {
			return a.isFallOn(camera) && a.fallen.standingSince > 0 && r.Time-a.fallen.standingSince >= recoverySeconds
		})
		if up == nil {
			return replays
		}
		m.endAlert(up, newPersonEvent(event.Recovered, camera, now, up.fallen.id, r))
	}
}

func (a *alert) isFallOn(camera string) bool { return a.cause.Key() == camera && a.cause.OnFloor() }

// recordAnalysisEvent records an event of the analysis, and returns its ID if it needs a replay.
func (m *Manager) recordAnalysisEvent(camera string, now time.Time, source stance.Event, r *stance.Result) (replay int64) {
	e := newPersonEvent(event.Type(source.Type), camera, now, source.Person, r)
	a := m.findAlert(func(a *alert) bool { return a.isFallOn(camera) && a.fallen.id == source.Person })
	switch {
	case source.Type == stance.Merge || source.Type == stance.Split:
	case e.OnFloor() && a == nil:
		a = m.raiseAlert(e)
		a.fallen = fallenPerson{id: source.Person, box: e.Box}
		a.fallen.update(r)
		return a.cause.ID
	case e.Type == event.Fall:
		return m.recordEvent(e, a).ID
	case e.Type == event.Down:
		m.recordEvent(e, a)
	case e.Type == event.Recovered && a != nil:
		m.endAlert(a, e)
	default:
		m.recordEvent(e, nil)
	}
	return 0
}

func newPersonEvent(t event.Type, camera string, now time.Time, id int, r *stance.Result) event.Event {
	e := event.Event{Type: t, Time: now, Camera: camera, Person: id}
	if p := findPerson(r, func(p *stance.Person) bool { return p.ID == id }); p != nil {
		e.Posture, e.Zones, e.Box = string(p.Posture), slices.Clone(p.Zones), p.Box
	}
	return e
}

func findPerson(r *stance.Result, matches func(*stance.Person) bool) *stance.Person {
	for i := range r.People {
		if matches(&r.People[i]) {
			return &r.People[i]
		}
	}
	return nil
}

func (f *fallenPerson) update(r *stance.Result) {
	p := findPerson(r, func(p *stance.Person) bool { return p.ID == f.id })
	if p == nil || !p.Fallen && !p.Down { // the tracker may have swapped the ID with that of a helper
		p = cmp.Or(findPerson(r, func(p *stance.Person) bool { return (p.Fallen || p.Down) && computeIoU(p.Box, f.box) >= minIoU }), p)
	}
	if p == nil {
		p = findPerson(r, func(p *stance.Person) bool {
			return p.ID > f.maxOtherID && p.Posture == stance.Lying && computeIoU(p.Box, f.box) >= minIoU
		})
	}
	if p == nil {
		f.standingSince = 0
		return
	}
	f.id, f.maxOtherID = p.ID, max(f.maxOtherID, r.People[len(r.People)-1].ID)
	if p.Posture != stance.Standing || p.Fallen || p.Down || p.Occluded {
		f.standingSince = 0
	} else if f.standingSince == 0 {
		f.standingSince = r.Time
	}
	if p.Posture == stance.Lying {
		f.box = p.Box
	}
}

func computeIoU(a, b stance.Box) float64 {
	common := a.Rect().Intersect(b.Rect())
	shared := common.Dx() * common.Dy()
	return float64(shared) / float64(max(a[2]*a[3]+b[2]*b[3]-shared, 1))
}
