package action

import (
	"slices"

	"github.com/stance/stance/internal/pipeline/state"
)

// Labeler classifies each person's pose with a trained model.
type Labeler struct {
	Model    *Model
	Mirrored bool

	states state.PerTrack[personState]
	output []string
}

// extractors holds one track's state for each kind of features.
type extractors struct{ silhouette, keypoints featureExtractor }

type personState struct {
	extractors
	votes []float64 // by class
}

// Classify returns the pose of each person, or "" when none fits.
func (l *Labeler) Classify(frame *state.Frame, tracks *state.Tracks, bodies []state.Body) []string {
	l.output = state.Resize(l.output, tracks)
	l.states.RemoveEnded(tracks)
	labels := l.Model.Labels
	for i, p := range tracks.People {
		person, class := l.states.Get(p.ID), len(labels)
		var v Vector
		if l.Model.Keypoints != nil && p.HasKeypoints {
			person.keypoints.extractFromKeypoints(&v, frame.Time, p, l.Mirrored)
			class = l.Model.Keypoints.classify(v)
		} else if person.silhouette.extractFromSilhouette(&v, frame, p, &bodies[i].SilhouetteParts, l.Mirrored) {
			class = l.Model.classify(v)
		}
		if person.votes == nil {
			person.votes = make([]float64, len(labels)+1)
			person.votes[class] = 1
		}
		for c, vote := range person.votes {
			person.votes[c] = lowPass(vote, 0, frame.DeltaTime, params.VoteTimeConstant)
		}
		person.votes[class] += lowPass(0, 1, frame.DeltaTime, params.VoteTimeConstant)
		l.output[i] = ""
		if best := slices.Index(person.votes, slices.Max(person.votes)); best < len(labels) {
			l.output[i] = labels[best]
		}
	}
	return l.output
}
