// Package posture classifies standing, sitting, squatting and lying, after Girondel et al.: several
// sources of evidence are fused by belief theory, and their conflict is "unknown".
package posture

import "github.com/stance/stance/internal/pipeline/state"

// Params holds the tunable values of the Classifier.
type Params struct {
	// The reliability of each source at its best, 0..1.
	// The measurements of one silhouette, or of one skeleton, fail together, so each counts for little.
	NetworkReliability, FallReliability, KeypointReliability    float64
	DistanceReliability, ElongationReliability, LeanReliability float64
	PerspectiveReliability, StatureReliability                  float64
	// TruncatedConfidence and OccludedConfidence discount the silhouette's sources at the image border and in a group.
	TruncatedConfidence, OccludedConfidence float64
	// Priors weight the networks' postures: a low, compact figure squats or lies more often in real
	// rooms than in the training data.
	Priors [state.PostureCount]float64

	// SwitchThreshold is the accumulated lead in belief at which the label changes.
	SwitchThreshold float64
	// ConflictWeight scales the lead of Unknown, because the sources disagree briefly in any transition.
	ConflictWeight float64
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{
		NetworkReliability: 0.95, FallReliability: 0.8, KeypointReliability: 0.5,
		DistanceReliability: 0.15, ElongationReliability: 0.15, LeanReliability: 0.25,
		PerspectiveReliability: 0.25, StatureReliability: 0.8,
		TruncatedConfidence: 0.3, OccludedConfidence: 0.3,
		Priors:          [state.PostureCount]float64{state.Standing: 1, state.Sitting: 1, state.Squatting: 2, state.Lying: 3},
		SwitchThreshold: 0.4, ConflictWeight: 0.25,
	}
}

// Classifier is the stage that fuses the sources.
type Classifier struct {
	Params Params

	people state.PerTrack[personState]
	output []state.PostureEstimate
	events []state.Event
}

type personState struct {
	state.PostureEstimate
	started   bool
	reference standingReference
	leads     [state.PostureCount]float64 // each posture's belief above that of the label, accumulated
}

// Classify returns the posture of each person, and the PostureChange events.
func (c *Classifier) Classify(frame *state.Frame, tracks *state.Tracks, bodies []state.Body, estimates []state.TemporalEstimate) ([]state.PostureEstimate, []state.Event) {
	c.people.RemoveEnded(tracks)
	c.output, c.events = state.Resize(c.output, tracks), c.events[:0]
	for i, track := range tracks.People {
		person := c.people.Get(track.ID)
		if estimates[i].Updated {
			e := evidence{&c.Params, track, &estimates[i], &person.reference, tracks.Perspective, bodies[i].Stature, 0}
			e.confidence = e.computeSilhouetteConfidence(frame.Size())
			person.Belief = e.fuse()
			person.reference.update(&e, person.Posture)
			if person.updateLabel(&c.Params) {
				c.events = append(c.events, state.Event{Type: state.PostureChange, Person: track.ID, Posture: person.Posture})
			}
		} else if !person.started {
			person.Belief[state.Unknown] = 1
		}
		c.output[i] = person.PostureEstimate
	}
	return c.output, c.events
}

// updateLabel switches to the posture whose lead in belief has accumulated, as in Page's CUSUM test, and reports whether
// the label changed. A clear change takes one step and an uncertain one many, so that the label does not flicker.
func (p *personState) updateLabel(params *Params) bool {
	previous, best := p.Posture, p.Posture
	for posture, mass := range p.Belief {
		lead := mass - p.Belief[previous]
		if state.Posture(posture) == state.Unknown {
			lead *= params.ConflictWeight
			mass *= params.ConflictWeight
		}
		p.leads[posture] = max(p.leads[posture]+float64(lead), 0)
		if !p.started {
			p.leads[posture] = params.SwitchThreshold + float64(mass)
		}
		if p.leads[posture] >= params.SwitchThreshold && p.leads[posture] > p.leads[best] {
			best = state.Posture(posture)
		}
	}
	if !p.started || p.leads[best] > 0 {
		clear(p.leads[:])
	}
	p.Posture, p.started = best, true
	return best != previous
}
