package state

// EventType names something that happened.
type EventType string

// The types of event.
const (
	Enter         EventType = "enter"
	Leave         EventType = "leave"
	Merge         EventType = "merge"
	Split         EventType = "split"
	PostureChange EventType = "posture"
	Fall          EventType = "fall"
	Down          EventType = "down"
	Recovered     EventType = "recovered"
)

// Event is something that happened to a person in this frame.
type Event struct {
	Type   EventType
	Person int
	// Other is the second person of a merge or split.
	Other int
	// Posture is the new posture of a PostureChange.
	Posture Posture
}
