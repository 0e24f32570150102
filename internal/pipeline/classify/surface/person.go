package surface

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// personState is how a person got to where they are.
type personState struct {
	state.Support
	started                bool
	updatedAt              float64
	floorProbability       float64 // filtered
	uprightTime, lyingTime float64 // in seconds; lyingTime counts since the person last stood
	centerY                float64 // of the silhouette, when Surface was last set
	lastFeet               geom.Point
	seat                   seat
}

func (p *personState) updateHistory(params *Params, o observation) {
	const maxStep = 0.5 // seconds
	if !p.started {
		p.started, p.updatedAt, p.floorProbability = true, o.frame.Time, o.estimate.OnFloor
		return
	}
	dt := min(o.frame.Time-p.updatedAt, maxStep)
	p.updatedAt = o.frame.Time
	p.floorProbability += float64(dt / (dt + params.SmoothingTime) * (o.estimate.OnFloor - p.floorProbability))
	if o.posture == state.Lying {
		p.lyingTime += dt
	} else if o.estimate.Postures[state.Lying] < params.MaxUprightLying && o.estimate.OnFloor < params.MaxUprightOnFloor {
		p.uprightTime += dt
		if o.posture == state.Sitting {
			p.seat.add(o, dt)
		}
	}
}

func (p *personState) setSurface(surface state.Surface, o observation) {
	p.Surface, p.centerY = surface, o.Silhouette.Centroid.Y
}

// measureDescent returns how far the silhouette's center has sunk since Surface was set, in body lengths.
func (p *personState) measureDescent(o observation) float64 {
	length, _, _ := o.Silhouette.Axes()
	return (o.Silhouette.Centroid.Y - p.centerY) / length
}

// seat is a person's mean silhouette while they sat on furniture, since they last stood.
type seat struct{ time, centerY, height float64 }

func (s *seat) add(o observation, dt float64) {
	const maxTime = 10 // seconds, so that a slow slide moves the mean little
	if s.time = min(s.time+dt, maxTime); s.time > 0 {
		s.centerY += float64(dt / s.time * (o.Silhouette.Centroid.Y - s.centerY))
		s.height += float64(dt / s.time * (o.Box.Height() - s.height))
	}
}

// isAtLevel reports whether the person is still about as high as when they sat, like someone who lies back on a bed.
// A fall away from a steep camera also keeps its row in the image, so a possible fall voids this evidence.
func (s *seat) isAtLevel(params *Params, o observation) bool {
	return s.time >= params.MinSeatedTime && o.estimate.Fell < params.MaxSeatFell && o.Silhouette.Centroid.Y-s.centerY < params.MaxSeatDescent*s.height
}
