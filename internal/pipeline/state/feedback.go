package state

import "github.com/stance/stance/internal/geom"

// Feedback holds every value that flows backwards through the pipeline.
// The pipeline fills it after a frame, and earlier stages read it on the next one.
type Feedback struct {
	// SkipPolicy goes from segmentation to preprocessing.
	SkipPolicy SkipPolicy
	// People are those who were in view.
	People []PersonFeedback
	// Tentative goes from the depth tracker to segmentation, which keeps these tracks out of the background model.
	Tentative []*Track
	// Unreported goes from the tracker to the inference scheduler, which verifies tentative tracks and searches for lost ones.
	Unreported []*Track
	// NewAlerts are the IDs for which a Fall or Down was raised. It tells the tracker to keep a person who was out of view by then.
	NewAlerts []int
}

// PersonFeedback is what earlier stages need to know about a person.
type PersonFeedback struct {
	// Track goes to segmentation, which keeps the person out of the background model, and to the inference scheduler.
	*Track
	// Face goes from the part locator to the tracker's face pursuit. It is empty when no face was found.
	Face geom.Box
	// Posture goes to the tracker, which keeps a lying person for longer.
	Posture Posture
	// Alert goes to segmentation and the tracker, which never drop a person with an open alert,
	// and to the inference scheduler.
	Alert AlertState
}

// Find returns the entry of a track ID, or nil if that person was not in view.
func (f *Feedback) Find(id int) *PersonFeedback {
	for i := range f.People {
		if f.People[i].ID == id {
			return &f.People[i]
		}
	}
	return nil
}
