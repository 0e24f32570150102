// Package limb labels the head, torso, hands and feet of each person, from depth or from the silhouette alone.
package limb

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
	"github.com/stance/stance/internal/pipeline/segment/floor"
	"github.com/stance/stance/internal/pipeline/state"
)

// DepthLabeler labels the parts of people in depth maps. The zero value is ready.
type DepthLabeler struct {
	// Mirrored is set when the image is a mirror image.
	Mirrored bool
	// ByExtrema labels the geodesic extrema alone, as the paper does, without the forest.
	ByExtrema bool

	states state.PerTrack[depthState]
	skeleton
	accumulator  forest.HoughAccumulator
	jointTracker jointTracker
	output       []state.Body
}

// depthState is the state of one track.
type depthState struct {
	joints    [forest.JointCount]jointState
	recession recession
	up        geom.Point
}

// jointState is a joint's state in the previous frame.
type jointState struct {
	found     bool
	position  geom.Point // pixels
	velocity  geom.Point // pixels a second
	z         float64
	labeledAt float64 // when it was last found without tracking
}

// Label returns each person's parts, medial axis and heights. skinParts are those that skin color found.
func (l *DepthLabeler) Label(frame *state.Frame, masks *state.Masks, tracks *state.Tracks, skinParts []state.Parts) []state.Body {
	l.states.RemoveEnded(tracks)
	l.output = state.Resize(l.output, tracks)
	for i, p := range tracks.People {
		f, body := l.states.Get(p.ID), &l.output[i]
		*body = state.Body{Parts: skinParts[i], Axis: body.Axis[:0]}
		if masks.Floor.Known() {
			body.Stature, body.Elevation = floor.Measure(frame.Depth, masks.Floor, &p.Silhouette)
		}
		l.grid.FromDepth(&p.Silhouette, frame.Depth)
		if len(l.grid.Body) < params.MinBodyCells {
			*f = depthState{}
			clear(body.Parts[state.Head:])
			body.SilhouetteParts = body.Parts
			continue
		}
		l.build()
		for _, c := range l.graph.Axis {
			body.Axis = append(body.Axis, l.grid.ToPixels(c.Center()))
		}
		var expected estimates
		for j, previous := range f.joints {
			expected[j] = estimate{position: l.grid.ToCells(previous.position.Add(previous.velocity.Mul(frame.DeltaTime * params.VelocityRetention))), found: previous.found}
		}
		for j, g := range l.estimateJoints(p, body.Parts[state.Face], f, &expected) {
			l.updateJoint(frame, &f.joints[j], g, expected[j].position)
		}
		f.recession.update(l.grid.Distance, frame.DeltaTime)
		l.writeParts(&body.Parts, f)
		body.SilhouetteParts = body.Parts
	}
	return l.output
}

func (l *DepthLabeler) estimateJoints(p *state.Track, face state.Part, f *depthState, expected *estimates) (g estimates) {
	if l.ByExtrema {
		f.up = estimateUpVector(p, face, f.up)
		return l.label(f.up)
	}
	l.accumulator.Accumulate(&l.grid)
	for j := range forest.JointCount {
		g[j] = l.selectPeak(&l.accumulator, j, expected[j], g[forest.Head])
	}
	return g
}

// updateJoint uses the estimate g if it is confident, else the tracked position, else g regardless.
func (l *DepthLabeler) updateJoint(frame *state.Frame, previous *jointState, g estimate, predicted geom.Point) {
	if g.confident {
		previous.labeledAt = frame.Time
	} else if previous.found && frame.Time-previous.labeledAt < params.TrackingTimeout {
		if matched, ok := l.jointTracker.track(frame, previous); ok {
			g = estimate{position: reconcile(&l.grid, l.grid.ToCells(matched), predicted), found: true}
		}
	}
	if !g.found {
		previous.found = false
		return
	}
	cell := l.grid.Nearest(g.position)
	if cell.Center().Dist(g.position) > params.MaxBodyDistance {
		previous.found = false
		return
	}
	if !l.grid.Covers(g.position) {
		g.position = cell.Center()
	}
	position := l.grid.ToPixels(g.position)
	if previous.velocity = (geom.Point{}); previous.found && frame.DeltaTime > 0 {
		previous.velocity = position.Sub(previous.position).Mul(1 / frame.DeltaTime)
	}
	previous.found, previous.position, previous.z = true, position, l.grid.Depth(cell)
}

// writeParts stores the joints in parts. A face or hand that only skin color found is kept, and gets its depth.
func (l *DepthLabeler) writeParts(parts *state.Parts, f *depthState) {
	fromSkin := *parts
	clear(parts[state.Head:])
	swapped := l.Mirrored != (f.recession.isReceding() && !parts[state.Face].Found)
	for j, previous := range f.joints {
		if previous.found {
			parts[partNameOf(forest.Joint(j), swapped)] = state.Part{Found: true, Center: previous.position, Z: previous.z}
		}
	}
	for _, name := range [...]state.PartName{state.Face, state.LeftHand, state.RightHand} {
		part := fromSkin[name]
		if part.Found && (name == state.Face || canAddHand(parts, name, part.Center, l.height*l.grid.CellPixels)) {
			part.Z = l.grid.Depth(l.grid.Nearest(l.grid.ToCells(part.Center)))
			parts[name] = part
		}
	}
}

// partNameOf is the part for a joint, or for its opposite.
func partNameOf(j forest.Joint, swapped bool) state.PartName {
	if swapped {
		j = j.Opposite()
	}
	return state.Head + state.PartName(j)
}

// canAddHand reports whether the named hand is missing and the other hand is not already at position.
func canAddHand(parts *state.Parts, name state.PartName, position geom.Point, height float64) bool {
	const minHandDistance = 0.12 // body heights
	other := parts[state.LeftHand+state.RightHand-name]
	return !parts[name].Found && (!other.Found || other.Center.Dist(position) > minHandDistance*height)
}

// recession detects a person who walks away, and so faces away from the camera, which one depth map hardly shows.
type recession struct {
	smoothedDistance float64 // distance, smoothed
	offset           float64 // the distance minus smoothedDistance, in mm
}

func (g *recession) update(distance, seconds float64) {
	const lag = 1.0 // seconds
	if g.smoothedDistance == 0 {
		g.smoothedDistance = distance
	}
	g.smoothedDistance += (distance - g.smoothedDistance) * seconds / (lag + seconds)
	g.offset = distance - g.smoothedDistance
}

// isReceding requires more than one step backwards.
func (g *recession) isReceding() bool { return g.offset > params.RecessionDistance }
