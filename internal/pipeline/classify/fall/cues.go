package fall

import (
	"image"

	"github.com/stance/stance/internal/pipeline/state"
)

// cues are the conclusions from one frame.
type cues struct {
	isLow      bool // on the floor, or lying on an unknown surface
	hasFallen  bool // and got there by a fall
	hasPlunged bool // the silhouette alone shows that fall
	isCertain  bool // of the fall, enough to raise the alert if the person disappears
	isUp       bool // standing, or on furniture
}

// observation holds the outputs of the earlier stages for one visible person.
type observation struct {
	frame    *state.Frame
	body     *state.Body
	estimate *state.TemporalEstimate
	posture  state.Posture
	state.Support
	perspective state.Perspective
	activeArea  image.Rectangle
}

func (d *Detector) updateCues(p *personState, o observation) {
	hasDepth := o.body.Elevation > 0
	switch {
	case hasDepth:
		p.cues = d.measureCues(p, o)
	case o.frame.Corrupt && !o.estimate.Updated:
		return
	default:
		p.cues = d.estimateCues(p, o)
	}
	switch hasRolledOut := p.history.rest.update(&d.Params, p, o); {
	case o.InRestZone:
		p.cues = cues{isUp: true}
	case hasRolledOut && !hasDepth:
		p.cues = cues{isLow: true, hasFallen: true, isCertain: true}
	}
}

// measureCues uses a depth camera's heights.
func (d *Detector) measureCues(p *personState, o observation) cues {
	elevation, isLow := o.body.Elevation, o.Surface == state.Floor
	descent := p.history.elevation.update(o.frame.Time, elevation, 1) - elevation
	rollDescent := p.history.recentElevation.update(o.frame.Time, elevation, d.Params.DepthRollTime) - elevation
	return cues{
		isLow: isLow, isCertain: true,
		hasFallen: isLow && (p.cues.hasFallen || descent > d.Params.DepthDescent || rollDescent > d.Params.DepthRollDescent),
		isUp:      elevation > d.Params.MinSeatElevation && (o.body.Stature > d.Params.MinSeatStature || o.posture == state.Lying),
	}
}

// estimateCues uses the temporal classifier.
func (d *Detector) estimateCues(p *personState, o observation) (c cues) {
	e, h := o.estimate, &p.history
	h.updateAppearance(p, o)
	if e.Updated {
		p.size.update(&d.Params, p, o)
	}
	c = d.estimateFall(p, o)
	c.isLow = c.hasFallen || h.wasComplete && d.mayBeOnFloor(p, o)
	c.isUp = !c.isLow && e.HeadHeight > state.SeatedHeadHeight && e.OnFloor < 0.2 && e.Coverage > state.FragmentCoverage
	return c
}

// estimateFall sets the cues of a fall.
func (d *Detector) estimateFall(p *personState, o observation) (c cues) {
	e, h := o.estimate, &p.history
	c.isCertain = e.Fell > (1+d.Threshold)/2
	// A person's part of a group is a poor silhouette.
	canBegin := h.hasDescended(&d.Params, p, o.frame.Time) && e.Coverage > state.FragmentCoverage && (c.isCertain || !p.Occluded)
	c.hasPlunged = h.isPlunging(&d.Params, p, o) || p.cues.hasPlunged && e.HeadHeight < state.SeatedHeadHeight
	if c.hasPlunged {
		c.hasFallen = e.Fell > d.Threshold*d.Params.PlungeThresholdScale
	} else {
		c.hasFallen = h.wasComplete && e.Fell > d.Threshold && (p.cues.hasFallen || canBegin)
	}
	c.hasFallen = c.hasFallen && !h.isHeadStillHigh(&d.Params, p)
	return c
}

// mayBeOnFloor reports whether someone is on the floor, or lies on an unknown surface.
func (d *Detector) mayBeOnFloor(p *personState, o observation) bool {
	const borderMargin, minAspect = 3, 1.5 // pixels; height over width
	if o.Surface != state.UnknownSurface || o.posture != state.Lying {
		return o.Surface == state.Floor && o.posture != state.Standing
	}
	// The networks are trained to give both values as 0 for an animal, which the pose network may take for a person.
	isAnimal := max(o.estimate.OnFloor, o.estimate.Coverage) < d.Params.MinPersonEvidence
	// What remains of someone who has stepped out by the side is a tall strip.
	isAtSide := p.Box.Left < float64(o.activeArea.Min.X+borderMargin) || p.Box.Right > float64(o.activeArea.Max.X-borderMargin)
	return !isAnimal && (!isAtSide || p.Box.Height() < minAspect*p.Box.Width())
}
