package depth

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	segment "github.com/stance/stance/internal/pipeline/segment/depth"
	"github.com/stance/stance/internal/pipeline/segment/floor"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
)

// track follows one object. It is tentative until isPerson holds.
type track struct {
	lifecycle.Entry
	runs     []mask.Run // the memory of Silhouette
	position geom.Vec3  // mm; measured, or predicted while occluded
	velocity geom.Vec3  // mm/s
	area     float64    // m², when last outside a group

	solid        bool      // it has a person's area and stands out from the background
	origin       geom.Vec3 // the position at which it became solid
	shapeSeconds float64   // for how long it has shown a head and shoulders
	alertActive  bool
	object       *segment.Object // associated in this frame, or nil
}

// predict advances the track to the frame's time at constant velocity.
func (t *track) predict(frame *state.Frame) {
	if t.object = nil; frame.Time-t.SeenAt > params.CoastTime || t.alertActive {
		t.velocity, t.Velocity = geom.Vec3{}, geom.Point{}
	}
	step := min(frame.DeltaTime, params.CoastTime)
	t.position, t.Box = t.position.Add(t.velocity.Mul(step)), t.Box.Translate(t.Velocity.Mul(step))
	t.Silhouette, t.Occluded = blob.Blob{}, true
}

// associationCost is the distance to o as a fraction of the gate radius, plus half their relative difference in area.
func (t *track) associationCost(o *segment.Object, now float64) float64 {
	offset := o.Position.Sub(t.position)
	offset.Y /= 2 // the center moves vertically when the legs are occluded
	cost := offset.Len() / (params.GateRadius + float64(params.MaxSpeed*min(now-t.SeenAt, params.CoastTime)))
	if cost > 1 {
		return math.Inf(1)
	}
	return cost + math.Abs(o.Area-t.area)/(2*(o.Area+t.area))
}

// update corrects the track with t.runs as its silhouette, measured at position.
func (t *track) update(now float64, position geom.Vec3) {
	t.Silhouette = blob.Measure(t.runs)
	box := t.Silhouette.Box()
	if elapsed := now - t.SeenAt; elapsed > 0 {
		gain := 1 / (params.VelocityTimeConstant + elapsed)
		t.velocity = t.velocity.Add(position.Sub(t.position).Mul(gain))
		t.Velocity = t.Velocity.Add(box.Center().Sub(t.Box.Center()).Mul(gain))
	}
	t.position, t.SeenAt, t.Box = position, now, box
}

// isPerson tests a tentative track that has an object in this frame. A presegmented map holds only people.
func (t *track) isPerson(frame *state.Frame, masks *state.Masks) bool {
	d := frame.Depth
	t.solid = t.area >= params.MinPersonArea && (masks.Presegmented || !segment.IsFragmented(t.runs) && segment.StandsOut(t.runs, d))
	if !t.solid {
		t.origin = geom.Vec3{}
		return false
	}
	if t.origin == (geom.Vec3{}) {
		t.origin = t.position
	}
	if masks.Floor.Known() {
		if top, _ := floor.Measure(d, masks.Floor, &t.Silhouette); top < params.MinPersonHeight {
			return false
		}
	}
	t.accumulateShape(frame)
	return masks.Presegmented || t.shapeSeconds >= params.ShapeTime ||
		t.position.Sub(t.origin).Len() > params.MinTravel && t.area < params.MaxPersonArea
}

// accumulateShape counts the time with a head and shoulders. One frame alone never reaches ShapeTime.
func (t *track) accumulateShape(frame *state.Frame) {
	if t.shapeSeconds < params.ShapeTime && segment.HasHeadAndShoulders(t.runs, t.position.Z, frame.Depth.Camera) {
		t.shapeSeconds += min(frame.DeltaTime, params.ShapeTime/2)
	}
}

// updateScore sets Score from the shape evidence. It falls to half while the person is not visible.
func (t *track) updateScore(now float64) {
	evidence := params.MinScore + (params.MaxScore-params.MinScore)*min(t.shapeSeconds/params.ShapeTime, 1)
	t.Score = evidence * (1 - min((now-t.SeenAt)/params.CoastTime, 1)/2)
}

func (t *track) isAtBorder(d *state.Depth) bool {
	b, width, height := t.Box, float64(d.Width), float64(d.Height)
	return b.Left < params.BorderMargin*width || b.Right > (1-params.BorderMargin)*width || b.Top >= height/2 && b.Bottom >= height
}

func (t *track) retention(d *state.Depth) lifecycle.Retention {
	switch {
	case t.alertActive:
		return lifecycle.Pinned
	case t.isAtBorder(d):
		return lifecycle.AtBorder
	default:
		return lifecycle.Normal
	}
}

// isInView is false for a person who has left the image, or has been occluded for longer than CoastTime.
func (t *track) isInView(frame *state.Frame) bool {
	return t.object != nil || t.alertActive || frame.Time-t.SeenAt <= params.CoastTime && !t.isAtBorder(frame.Depth)
}
