// Package lifecycle issues track IDs, ends tracks after their timeouts, re-identifies lost ones, and emits
// the Enter, Leave, Merge and Split events. The box, depth and close-up motion models all run on it.
package lifecycle

import (
	"slices"

	"github.com/stance/stance/internal/pipeline/state"
)

// Params holds a motion model's timeouts, in seconds.
type Params struct {
	// TentativeTimeout ends an unconfirmed track that has not been seen for this long.
	TentativeTimeout float64
	// BorderTimeout does the same for a confirmed track at the image border, and LostTimeout for one inside the image.
	BorderTimeout, LostTimeout float64
	// SplitDelay is how long two people must be apart for a Split, so that swinging arms cause no events.
	SplitDelay float64
}

// Entry is the part of a track that the lifecycle manages. A motion model embeds it.
type Entry struct {
	state.Track
	// CreatedAt is when the track began. The motion model sets SeenAt whenever it observes the track.
	CreatedAt, SeenAt float64

	partnerID int     // the person of the last Merge, until the Split
	contactAt float64 // when the two were last in contact
	removed   bool
}

// Confirmed reports whether the track has an ID. Until then it is tentative, and is not reported.
func (e *Entry) Confirmed() bool { return e.ID != 0 }

// Removed reports whether the track has ended. It leaves Manager.Tracks in the next RemoveExpired.
func (e *Entry) Removed() bool { return e.removed }

func (e *Entry) entry() *Entry { return e }

// Manager holds the tracks of one motion model. T embeds Entry, and P is *T.
type Manager[T any, P interface {
	*T
	entry() *Entry
}] struct {
	// Tracks are ordered by creation time.
	Tracks []P

	params *Params
	now    float64
	lastID int
	pool   []P
	output state.Tracks
}

// BeginFrame starts the frame at time now. The zero Manager is ready for it.
func (m *Manager[T, P]) BeginFrame(now float64, params *Params) {
	m.now, m.params, m.output.Events = now, params, m.output.Events[:0]
}

// Create appends a tentative track. It may recycle one that has ended: only its Entry is reset,
// so that the motion model can reuse its buffers.
func (m *Manager[T, P]) Create() (track P) {
	if n := len(m.pool); n > 0 {
		track, m.pool = m.pool[n-1], m.pool[:n-1]
	} else {
		track = new(T)
	}
	*track.entry() = Entry{CreatedAt: m.now, SeenAt: m.now}
	m.Tracks = append(m.Tracks, track)
	return track
}

// Confirm gives a tentative track an ID. It takes over the ID of the confirmed track that was not seen in this
// frame and has the smallest distance below 1, and returns that track, which ends without an event.
// If there is none, or distance is nil, it issues a new ID with an Enter event and returns nil.
func (m *Manager[T, P]) Confirm(track P, distance func(lost P) float64) (predecessor P) {
	minDistance := 1.0
	for _, lost := range m.Tracks {
		if e := lost.entry(); distance != nil && e.Confirmed() && e.SeenAt < m.now {
			if d := distance(lost); d < minDistance {
				predecessor, minDistance = lost, d
			}
		}
	}
	if predecessor != nil {
		m.TransferID(predecessor, track)
		return predecessor
	}
	m.lastID++
	track.entry().ID = m.lastID
	m.emit(state.Enter, m.lastID, 0)
	return nil
}

// TransferID continues the person of one track in another, and ends the first. If the second had an ID, that ID leaves.
func (m *Manager[T, P]) TransferID(from, to P) {
	m.Revoke(to)
	source, target := from.entry(), to.entry()
	target.ID, target.partnerID, target.contactAt = source.ID, source.partnerID, source.contactAt
	source.ID, source.removed = 0, true
}

// Revoke makes a track tentative again, with a Leave event if it was confirmed.
func (m *Manager[T, P]) Revoke(track P) {
	if e := track.entry(); e.Confirmed() {
		m.emit(state.Leave, e.ID, 0)
		e.ID, e.partnerID = 0, 0
	}
}

// Remove ends a track, with a Leave event if it was confirmed.
func (m *Manager[T, P]) Remove(track P) {
	m.Revoke(track)
	track.entry().removed = true
}

// Retention selects the timeout of a track that is not seen.
type Retention int

// The kinds of retention.
const (
	// Normal is LostTimeout, or TentativeTimeout for a tentative track.
	Normal Retention = iota
	// AtBorder is BorderTimeout, or TentativeTimeout for a tentative track.
	AtBorder
	// Pinned never expires.
	Pinned
)

// RemoveExpired ends the tracks whose timeout has passed, and drops all ended tracks from Tracks.
func (m *Manager[T, P]) RemoveExpired(retention func(P) Retention) {
	m.Tracks = slices.DeleteFunc(m.Tracks, func(track P) bool {
		e := track.entry()
		if !e.removed && !m.hasExpired(e, retention(track)) {
			return false
		}
		m.Remove(track)
		m.pool = append(m.pool, track)
		return true
	})
}

func (m *Manager[T, P]) hasExpired(e *Entry, retention Retention) bool {
	timeout := m.params.LostTimeout
	switch {
	case retention == Pinned:
		return false
	case !e.Confirmed():
		timeout = m.params.TentativeTimeout
	case retention == AtBorder:
		timeout = m.params.BorderTimeout
	}
	return m.now-e.SeenAt > timeout
}

// UpdateContacts emits one Merge when a person comes into contact with someone of a lower ID, and one Split when they part.
// inContact gets the lower ID first, and whether the two have already merged, which allows hysteresis.
func (m *Manager[T, P]) UpdateContacts(inContact func(older, newer P, merged bool) bool) {
	for _, track := range m.Tracks {
		e, lowestID := track.entry(), 0
		for _, other := range m.Tracks {
			id := other.entry().ID
			if id == 0 || id >= e.ID || !inContact(other, track, id == e.partnerID) {
				continue
			}
			if id == e.partnerID {
				e.contactAt = m.now
			}
			if lowestID == 0 || id < lowestID {
				lowestID = id
			}
		}
		if e.partnerID != 0 && m.now-e.contactAt > m.params.SplitDelay {
			m.emit(state.Split, e.ID, e.partnerID)
			e.partnerID = 0
		}
		if e.partnerID == 0 && lowestID != 0 {
			m.emit(state.Merge, e.ID, lowestID)
			e.partnerID, e.contactAt = lowestID, m.now
		}
	}
}

// Publish returns the confirmed tracks for which inView holds as People, the others as Unreported, and the events of this frame.
func (m *Manager[T, P]) Publish(inView func(P) bool) *state.Tracks {
	m.output.People, m.output.Unreported = m.output.People[:0], m.output.Unreported[:0]
	for _, track := range m.Tracks {
		if e := track.entry(); e.Confirmed() && inView(track) {
			m.output.People = append(m.output.People, &e.Track)
		} else {
			m.output.Unreported = append(m.output.Unreported, &e.Track)
		}
	}
	slices.SortFunc(m.output.People, func(a, b *state.Track) int { return a.ID - b.ID })
	return &m.output
}

func (m *Manager[T, P]) emit(eventType state.EventType, id, otherID int) {
	m.output.Events = append(m.output.Events, state.Event{Type: eventType, Person: id, Other: otherID})
}
