package camera

import (
	"slices"

	"github.com/stance/stance"
)

// CareState is a person's situation in a carer's terms.
type CareState string

// The care states.
const (
	Up      CareState = "up"
	Sitting CareState = "sitting"
	// InBed includes a sofa.
	InBed   CareState = "in_bed"
	OnFloor CareState = "on_floor"
	// NotVisible is the state of a place without people.
	NotVisible CareState = "not_visible"
)

// CareStates lists every state, the most urgent first.
func CareStates() []CareState { return []CareState{OnFloor, InBed, Sitting, Up, NotVisible} }

// Person is the state of a tracked person.
type Person struct {
	ID      int            `json:"id"`
	Posture stance.Posture `json:"posture"`
	Care    CareState      `json:"care"`
	Fallen  bool           `json:"fallen"`
	Zones   []string       `json:"zones,omitempty"`
	Pose    string         `json:"pose,omitempty"`
}

func isSamePerson(a, b Person) bool {
	return a.ID == b.ID && a.Posture == b.Posture && a.Care == b.Care && a.Fallen == b.Fallen && a.Pose == b.Pose && slices.Equal(a.Zones, b.Zones)
}

// LowestPosture returns the posture closest to the floor among people, or "" if there are none.
func LowestPosture(people []Person) stance.Posture {
	for _, posture := range []stance.Posture{stance.Lying, stance.Squatting, stance.Sitting, stance.Standing, stance.Unknown} {
		if slices.ContainsFunc(people, func(p Person) bool { return p.Posture == posture }) {
			return posture
		}
	}
	return ""
}

// SummarizeCare returns the most urgent care state among people.
func SummarizeCare(people []Person) CareState {
	for _, state := range CareStates() {
		if slices.ContainsFunc(people, func(p Person) bool { return p.Care == state }) {
			return state
		}
	}
	return NotVisible
}

// describePeople converts the people of a result. previous is its return value for the frame before.
func describePeople(results []stance.Person, previous []Person, zones []stance.Zone) []Person {
	people := make([]Person, len(results))
	for i := range results {
		p := &results[i]
		previousState := Up
		if j := slices.IndexFunc(previous, func(other Person) bool { return other.ID == p.ID }); j >= 0 {
			previousState = previous[j].Care
		}
		inRestZone := slices.ContainsFunc(zones, func(z stance.Zone) bool { return z.Kind == stance.Rest && slices.Contains(p.Zones, z.Name) })
		people[i] = Person{p.ID, p.Posture, classifyCare(p, inRestZone, previousState), p.Fallen || p.Down, slices.Clone(p.Zones), p.Pose}
	}
	return people
}

// classifyCare counts lying on an unknown surface as on the floor, as the down alert does.
func classifyCare(p *stance.Person, inRestZone bool, previous CareState) CareState {
	switch {
	case p.Fallen || p.Down:
		return OnFloor
	case p.Posture == stance.Lying && (inRestZone || p.Surface == stance.Furniture):
		return InBed
	case p.Posture == stance.Lying, p.Posture == stance.Sitting && p.Surface == stance.Floor && !inRestZone:
		return OnFloor
	case p.Posture == stance.Sitting:
		return Sitting
	case p.Posture == stance.Unknown:
		return previous
	default:
		return Up
	}
}
