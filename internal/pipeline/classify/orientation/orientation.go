// Package orientation recognizes a camera that is on its side, from people who walk while they appear horizontal.
package orientation

import (
	"math"

	"github.com/stance/stance/internal/pipeline/state"
)

// Params holds the tunable values of the Detector. Distances are in body lengths.
type Params struct {
	// MinSpeed is the speed per second, across the body's axis, from which someone walks.
	// An animal or a crawling person is horizontal too, but moves along their axis.
	MinSpeed float64
	// MinElongation is the ratio of a silhouette's axes from which it has a direction.
	MinElongation float64
	// MaxTilt is the largest angle between an upright body and the vertical, or a sideways one and the horizontal, in degrees.
	MaxTilt float64
	// The camera looks rotated once people have walked MinDistance more sideways than upright, and until that is undone.
	MinDistance float64
	// DecayRate is subtracted from that distance each second before then, so that restless sleep does not add up.
	DecayRate float64
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{MinSpeed: 0.15, MinElongation: 2, MaxTilt: 30, MinDistance: 1.5, DecayRate: 0.005}
}

// Detector is the stage that watches the direction of walking bodies.
type Detector struct {
	Params Params

	distance  float64
	isRotated bool
}

// Update reports whether the camera looks rotated. It reads tentative tracks too, because the pose network often misses
// a sideways person.
func (d *Detector) Update(frame *state.Frame, tracks *state.Tracks) bool {
	const maxStep = 0.5 // seconds
	dt := min(frame.DeltaTime, maxStep)
	for _, group := range [...][]*state.Track{tracks.People, tracks.Unreported} {
		for _, track := range group {
			if track.Silhouette.Area > 0 && !track.Occluded && !frame.Corrupt {
				d.distance += float64(dt * d.measureSidewaysSpeed(track))
			}
		}
	}
	if !d.isRotated {
		d.distance -= float64(dt * d.Params.DecayRate)
	}
	d.distance = min(max(d.distance, 0), d.Params.MinDistance)
	d.isRotated = d.distance == d.Params.MinDistance || d.isRotated && d.distance > 0
	return d.isRotated
}

// measureSidewaysSpeed is positive for someone who walks sideways, negative for someone who walks upright, and otherwise 0.
func (d *Detector) measureSidewaysSpeed(track *state.Track) float64 {
	length, width, lean := track.Silhouette.Axes()
	degrees := math.Abs(lean) * 180 / math.Pi
	speedX, speedY := math.Abs(track.Velocity.X)/length, math.Abs(track.Velocity.Y)/length
	switch {
	case length < d.Params.MinElongation*width:
	case degrees > 90-d.Params.MaxTilt && speedY > max(d.Params.MinSpeed, speedX):
		return speedY
	case degrees < d.Params.MaxTilt && speedX > d.Params.MinSpeed:
		return -speedX
	}
	return 0
}
