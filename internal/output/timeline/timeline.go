// Package timeline aggregates the results of a video into posture intervals for each person.
package timeline

import (
	"cmp"
	"slices"

	"github.com/stance/stance"
)

// State is a posture, or Fallen.
type State string

// Fallen replaces the posture from a fall or down event until the person recovers.
const Fallen State = "fallen"

// States lists every state, in the order of legends and tables.
func States() []State {
	return []State{State(stance.Standing), State(stance.Sitting), State(stance.Squatting), State(stance.Lying), Fallen, State(stance.Unknown)}
}

// StateOf is the state that a person is in.
func StateOf(p *stance.Person) State {
	if p.Fallen || p.Down {
		return Fallen
	}
	return State(p.Posture)
}

// Span is a time in view in one state, in seconds.
type Span struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	State State   `json:"state"`
}

// Person is the history of one id.
type Person struct {
	ID int `json:"id"`
	// Spans are in order, and never empty.
	Spans []Span `json:"spans"`
}

// First is when the person was first seen.
func (p *Person) First() float64 { return p.Spans[0].Start }

// Last is when the person was last seen.
func (p *Person) Last() float64 { return p.Spans[len(p.Spans)-1].End }

// Seconds is the time spent in each state.
func (p *Person) Seconds() map[State]float64 {
	seconds := make(map[State]float64)
	for _, s := range p.Spans {
		seconds[s.State] += s.End - s.Start
	}
	return seconds
}

// VisibleSeconds is the time in view, in seconds.
func (p *Person) VisibleSeconds() (seconds float64) {
	for _, s := range p.Spans {
		seconds += s.End - s.Start
	}
	return seconds
}

// Event is an event with its time.
type Event struct {
	Time float64 `json:"time"`
	stance.Event
}

// Timeline is the history of a video. The zero value is empty. Its size is proportional to the number of state changes.
type Timeline struct {
	Frames int `json:"frames"`
	// Seconds is the time of the last frame.
	Seconds float64 `json:"seconds"`
	// MaxPeople is the greatest number in view at once.
	MaxPeople int `json:"most_people"`
	// People are sorted by ID.
	People []Person `json:"people"`
	Events []Event  `json:"events"`
}

// Add takes the next result.
func (t *Timeline) Add(r *stance.Result) {
	for i := range r.People {
		p, state := t.findOrAddPerson(r.People[i].ID), StateOf(&r.People[i])
		last := len(p.Spans) - 1
		contiguous := last >= 0 && p.Spans[last].End == t.Seconds
		if contiguous {
			p.Spans[last].End = r.Time
		}
		if !contiguous || p.Spans[last].State != state {
			p.Spans = append(p.Spans, Span{r.Time, r.Time, state})
		}
	}
	for _, e := range r.Events {
		t.Events = append(t.Events, Event{r.Time, e})
	}
	t.Frames++
	t.Seconds, t.MaxPeople = r.Time, max(t.MaxPeople, len(r.People))
}

func (t *Timeline) findOrAddPerson(id int) *Person {
	i, found := slices.BinarySearchFunc(t.People, id, func(p Person, id int) int { return cmp.Compare(p.ID, id) })
	if !found {
		t.People = slices.Insert(t.People, i, Person{ID: id})
	}
	return &t.People[i]
}

// DropBefore removes the spans and events that ended before the given time.
func (t *Timeline) DropBefore(before float64) {
	for i := range t.People {
		t.People[i].Spans = slices.DeleteFunc(t.People[i].Spans, func(s Span) bool { return s.End < before })
	}
	t.People = slices.DeleteFunc(t.People, func(p Person) bool { return len(p.Spans) == 0 })
	t.Events = slices.DeleteFunc(t.Events, func(e Event) bool { return e.Time < before })
}

// Times lists when events of one type happened.
func (t *Timeline) Times(of stance.EventType) (times []float64) {
	for _, e := range t.Events {
		if e.Type == of {
			times = append(times, e.Time)
		}
	}
	return times
}
