package state

// Posture is how a body is held.
type Posture int

// The postures.
const (
	Unknown Posture = iota
	Standing
	Sitting
	Squatting
	Lying
	PostureCount
)

func (p Posture) String() string {
	return [...]string{"unknown", "standing", "sitting", "squatting", "lying"}[p]
}

// PostureEstimate is the output of the posture classifier for one person.
type PostureEstimate struct {
	Posture Posture
	// Belief[Unknown] is the conflict between the sources. The masses sum to 1.
	Belief [PostureCount]float64
}

// Surface is what supports a person who sits or lies.
type Surface string

// The surfaces.
const (
	UnknownSurface Surface = ""
	Floor          Surface = "floor"
	Furniture      Surface = "furniture"
)

// AlertState is the output of the fall detector for one person.
type AlertState struct {
	// Fallen holds from a Fall event, and Down from a Down event, until Recovered.
	Fallen, Down bool
	Surface      Surface
	// NeedsInference is set while a suspected fall or a pending alert needs fresh keypoints.
	NeedsInference bool
}

// Active reports whether an alert is open.
func (a AlertState) Active() bool { return a.Fallen || a.Down }
