package state

import (
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
)

// Tracks is the output of tracking. Each later stage returns a slice that is parallel to People.
type Tracks struct {
	// People are the confirmed tracks in view, by rising ID.
	People []*Track
	// Tentative are the unconfirmed tracks that may yet prove to be people. Only the depth tracker reports them.
	Tentative []*Track
	// Unreported are the tracks that are tentative, with ID 0, or lost. Only the inference scheduler reads them.
	Unreported []*Track
	// Perspective is learned from upright people. It stays zero with depth.
	Perspective Perspective
	// Events are this frame's Enter, Leave, Merge and Split.
	Events []Event
}

// Track is one person in one frame.
type Track struct {
	ID int
	// Box is measured, or estimated while Occluded.
	Box geom.Box
	// Silhouette is the person's part of the foreground, perhaps in several components.
	// It is empty when they are fully occluded.
	Silhouette blob.Blob
	// Velocity is in pixels per second.
	Velocity geom.Point
	// Occluded is set in a group, and while the person is not visible.
	Occluded bool
	// UnknownBackgroundFraction is the fraction of Box, 0..1, whose background has never been seen.
	// It is positive for a person who was in view when the background model was initialized.
	UnknownBackgroundFraction float64

	// Score is the confidence that this is a person, 0..1.
	Score float64
	// HasKeypoints is false without the pose network.
	HasKeypoints bool
	// Keypoints follow the person on every frame. Their scores decay while the network does not find a moving person.
	Keypoints Keypoints
	// DetectedAt is the time of the latest inference that found the person, and DetectionScore its score.
	DetectedAt, DetectionScore float64
	// InferredAt is the time of the latest inference that covered Box, whether or not it found the person.
	InferredAt float64
	// InferenceCount is the number of such inferences, and MissCount that of the latest in a row that did not find the person.
	InferenceCount, MissCount int
	// Activity is the fraction of Box that moved, summed over the frames since InferredAt.
	Activity float64
}

// PerTrack stores a stage's own state for each track ID. The zero value is ready.
type PerTrack[State any] struct{ byID map[int]*State }

// Get returns the state of a track, which starts as the zero value.
func (m *PerTrack[State]) Get(id int) *State {
	state := m.byID[id]
	if state == nil {
		if m.byID == nil {
			m.byID = map[int]*State{}
		}
		state = new(State)
		m.byID[id] = state
	}
	return state
}

// RemoveEnded deletes the state of the tracks that ended in this frame. Call it on every frame.
func (m *PerTrack[State]) RemoveEnded(tracks *Tracks) {
	for _, e := range tracks.Events {
		if e.Type == Leave {
			delete(m.byID, e.Person)
		}
	}
}

// Resize returns a stage's output slice with one element for each person, reusing the memory of outputs.
// The elements keep their earlier contents.
func Resize[Output any](outputs []Output, tracks *Tracks) []Output {
	return slices.Grow(outputs[:0], len(tracks.People))[:len(tracks.People)]
}
