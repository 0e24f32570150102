// Package fall raises the alerts: Fall, Down and Recovered.
package fall

import (
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// Detector is the stage that raises and ends alerts.
type Detector struct {
	Params Params
	// Threshold is the minimum of TemporalEstimate.Fell for a fall.
	Threshold float64
	// DownAfter is the time on the floor that raises Down, in seconds.
	DownAfter float64

	people []*personState // in order of appearance, including those who are out of sight
	output []state.AlertState
	events []state.Event
}

// Input holds the outputs of the earlier stages. The slices are parallel to Tracks.People.
type Input struct {
	Frame     *state.Frame
	Masks     *state.Masks
	Tracks    *state.Tracks
	Bodies    []state.Body
	Estimates []state.TemporalEstimate
	Postures  []state.PostureEstimate
	Supports  []state.Support
}

type personState struct {
	// Track is a copy from the last frame in view. Its silhouette's runs are valid only while isVisible.
	state.Track
	state.AlertState
	isVisible, hasEnded bool
	createdAt, seenAt   float64
	firstBox            geom.Box

	cues    cues
	history history
	size    sizeCheck
	site    alertSite
	// The time for which each cue has held, less a multiple of the time for which it has not.
	fallTime, lowTime, upTime float64
}

// Detect returns the alert state of each person, and the Fall, Down and Recovered events.
func (d *Detector) Detect(in *Input) ([]state.AlertState, []state.Event) {
	d.output, d.events = state.Resize(d.output, in.Tracks), d.events[:0]
	d.updatePeople(in)
	for _, person := range d.people {
		d.updateTimers(in.Frame, person)
		if person.Active() {
			d.updateOpenAlert(in.Frame, person)
		}
		d.raiseAlerts(in.Frame, person)
	}
	for i, track := range in.Tracks.People {
		person := d.findPerson(track.ID)
		d.output[i] = person.AlertState
		d.output[i].NeedsInference = d.needsInference(person)
		d.output[i].Surface = person.reportSurface(in.Supports[i].Surface, in.Postures[i].Posture)
	}
	return d.output, d.events
}

// updatePeople adds new people, reads the cues of the visible ones, and drops those who left without an open alert.
func (d *Detector) updatePeople(in *Input) {
	for _, person := range d.people {
		person.isVisible = false
	}
	for i, track := range in.Tracks.People {
		person := d.findPerson(track.ID)
		if person == nil {
			person = &personState{firstBox: track.Box, createdAt: in.Frame.Time, seenAt: in.Frame.Time}
			d.people = append(d.people, person)
		}
		if person.Track = *track; track.Silhouette.Area > 0 {
			person.isVisible, person.seenAt = true, in.Frame.Time
			d.updateCues(person, observation{in.Frame, &in.Bodies[i], &in.Estimates[i], in.Postures[i].Posture, in.Supports[i], in.Tracks.Perspective, in.Masks.ActiveArea})
			person.cues.isUp = person.cues.isUp && (!person.Active() || person.hasLeftSite(in.Masks.Foreground))
		}
	}
	for _, event := range in.Tracks.Events {
		if person := d.findPerson(event.Person); person != nil && event.Type == state.Leave {
			person.hasEnded = true
		}
	}
	d.people = slices.DeleteFunc(d.people, func(p *personState) bool { return p.hasEnded && !p.Active() })
}

func (d *Detector) findPerson(id int) *personState {
	if i := slices.IndexFunc(d.people, func(p *personState) bool { return p.ID == id }); i >= 0 {
		return d.people[i]
	}
	return nil
}

// updateTimers integrates the cues. Those of someone out of sight keep their last values, but nobody recovers unseen.
func (d *Detector) updateTimers(frame *state.Frame, p *personState) {
	const maxStep = 1 // seconds; nothing is known about a longer gap in the video
	step := min(frame.DeltaTime, maxStep)
	integrate := func(seconds *float64, holds bool, decayRate float64) {
		if holds {
			*seconds += step
		} else {
			*seconds = max(*seconds-float64(decayRate*step), 0)
		}
	}
	integrate(&p.fallTime, p.cues.hasFallen && (p.isVisible || p.cues.isCertain), 2)
	integrate(&p.lowTime, p.cues.isLow || p.Fallen, 2)
	integrate(&p.upTime, p.cues.isUp && p.isVisible, 4)
	if p.upTime = min(p.upTime, d.Params.RecoveryDelay); hasReached(p.upTime, d.Params.RecoveryDelay) && !p.Active() {
		p.fallTime, p.lowTime = 0, 0
	}
}

// hasReached allows for the rounding in a sum of steps.
func hasReached(seconds, limit float64) bool { return seconds >= limit-1e-6 }

// needsInference holds from the first sign of a fall, and shortly before Down, until the alert.
func (d *Detector) needsInference(p *personState) bool {
	isPending := func(seconds, from, limit float64) bool {
		return seconds > from && seconds < limit+2*d.Params.ConfirmationTime
	}
	return !p.Fallen && isPending(p.fallTime, 0, d.Params.FallDelay) ||
		!p.Down && p.cues.isLow && isPending(p.lowTime, d.DownAfter-d.Params.ConfirmationTime, d.DownAfter)
}

// isDue reports whether a timer has reached its limit, and the cues behind it rest on a fresh inference of an intact
// frame. An alert waits for that no longer than ConfirmationTime, because the person may be out of sight.
func (d *Detector) isDue(frame *state.Frame, p *personState, seconds, limit float64) bool {
	isConfirmed := !frame.Corrupt && (!p.HasKeypoints || frame.Time-p.InferredAt <= d.Params.ConfirmationTime)
	return hasReached(seconds, limit) && isConfirmed || hasReached(seconds, limit+d.Params.ConfirmationTime)
}

func (d *Detector) raiseAlerts(frame *state.Frame, p *personState) {
	isPerson := !p.HasKeypoints || p.Score >= d.Params.MinTrackScore
	raisesFall := !p.Fallen && p.cues.hasFallen && isPerson && d.isDue(frame, p, p.fallTime, d.Params.FallDelay)
	raisesDown := !p.Down && (p.cues.isLow || p.Fallen) && d.isDue(frame, p, p.lowTime, d.DownAfter)
	if !raisesFall && !raisesDown || !p.Active() && (p.size.isImplausible() || slices.ContainsFunc(d.people, p.duplicatesAlert)) {
		return
	}
	if !p.Active() {
		p.site = alertSite{openedAt: frame.Time, box: p.Box, runs: p.site.runs[:0]}
		p.updateSite()
	}
	if raisesFall {
		p.Fallen = true
		d.events = append(d.events, state.Event{Type: state.Fall, Person: p.ID})
	}
	if raisesDown {
		p.Down = true
		d.events = append(d.events, state.Event{Type: state.Down, Person: p.ID})
	}
}

// reportSurface returns the surface for the output, where a fall implies the floor.
func (p *personState) reportSurface(estimated state.Surface, posture state.Posture) state.Surface {
	switch {
	case posture == state.Standing:
		return state.UnknownSurface
	case p.Fallen && !p.cues.isUp:
		return state.Floor
	case posture == state.Sitting || posture == state.Lying || estimated == state.Floor:
		return estimated
	}
	return state.UnknownSurface
}
