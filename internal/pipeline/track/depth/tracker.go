// Package depth tracks the objects of depth maps by their 3D position, so people who overlap in the image stay distinct.
package depth

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/hungarian"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	segment "github.com/stance/stance/internal/pipeline/segment/depth"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
)

// Tracker is the depth motion model. The zero value is ready, and reuses its memory.
type Tracker struct {
	manager lifecycle.Manager[track, *track]

	solver   hungarian.Solver
	selected []*track // the rows of costs, or the result of findMembers
	costs    []float64
}

// Update associates the objects of a frame with the tracks.
func (k *Tracker) Update(frame *state.Frame, masks *state.Masks, objects []segment.Object, feedback *state.Feedback) *state.Tracks {
	k.manager.BeginFrame(frame.Time, &params.Lifecycle)
	for _, t := range k.manager.Tracks {
		if person := feedback.Find(t.ID); person != nil {
			t.alertActive = person.Alert.Active()
		}
		t.predict(frame)
	}
	k.associate(frame.Time, objects, true)
	for _, t := range k.manager.Tracks {
		if t.Confirmed() && t.object == nil && t.isInView(frame) {
			k.joinGroup(t, objects)
		}
	}
	k.associate(frame.Time, objects, false)
	for i := range objects {
		k.updateMembers(frame, &objects[i])
	}
	for _, t := range k.manager.Tracks {
		switch {
		case t.object == nil:
		case t.Confirmed():
			t.accumulateShape(frame)
		case t.isPerson(frame, masks):
			k.manager.Confirm(t, nil)
		}
		t.updateScore(frame.Time)
	}
	k.manager.RemoveExpired(func(t *track) lifecycle.Retention { return t.retention(frame.Depth) })
	k.manager.UpdateContacts(func(older, newer *track, merged bool) bool {
		return older.isInView(frame) && newer.isInView(frame) && updateOcclusion(older, newer, merged)
	})
	return k.publish(frame)
}

// associate assigns the free objects to the confirmed or to the tentative tracks, at minimum total cost.
func (k *Tracker) associate(now float64, objects []segment.Object, confirmed bool) {
	k.selected, k.costs = k.selected[:0], k.costs[:0]
	for _, t := range k.manager.Tracks {
		if t.Confirmed() != confirmed {
			continue
		}
		k.selected = append(k.selected, t)
		for i := range objects {
			cost := math.Inf(1)
			if !slices.ContainsFunc(k.manager.Tracks, func(other *track) bool { return other.object == &objects[i] }) {
				cost = t.associationCost(&objects[i], now)
			}
			k.costs = append(k.costs, cost)
		}
	}
	for row, column := range k.solver.Solve(k.costs, len(k.selected), len(objects), params.MaxCost) {
		if column != hungarian.None {
			k.selected[row].object = &objects[column]
		}
	}
}

// findMembers returns the tracks that are associated with o. The result is valid until the next call.
func (k *Tracker) findMembers(o *segment.Object) []*track {
	k.selected = k.selected[:0]
	for _, t := range k.manager.Tracks {
		if t.object == o {
			k.selected = append(k.selected, t)
		}
	}
	return k.selected
}

// joinGroup associates t with another track's object, if that is near and has grown enough to contain t.
func (k *Tracker) joinGroup(t *track, objects []segment.Object) {
	for i := range objects {
		o := &objects[i]
		members, unexplained := k.findMembers(o), o.Area
		for _, member := range members {
			unexplained -= member.area
		}
		if len(members) > 0 && unexplained > params.MinGroupGrowth*t.area && o.Position.Sub(t.position).Len() < params.GroupRadius {
			t.object = o
			return
		}
	}
}

// updateMembers corrects the tracks of o, or starts a tentative track if it has none.
func (k *Tracker) updateMembers(frame *state.Frame, o *segment.Object) {
	var t *track
	switch members := k.findMembers(o); len(members) {
	case 0:
		t = k.manager.Create()
		*t = track{Entry: t.Entry, runs: t.runs, position: o.Position, object: o}
	case 1:
		t = members[0]
	default:
		splitGroup(frame, o, members)
		return
	}
	t.runs, t.area, t.Occluded = append(t.runs[:0], o.Runs...), o.Area, false
	t.update(frame.Time, o.Position)
}

// splitGroup assigns each pixel of o to the member whose predicted position is nearest in X and Z.
func splitGroup(frame *state.Frame, o *segment.Object, members []*track) {
	for _, t := range members {
		t.runs = t.runs[:0]
	}
	d := frame.Depth
	for _, run := range o.Runs {
		for x := run.Left; x < run.Right; x++ {
			owner := findNearest(members, d.Point(int(x), int(run.Y)))
			owner.runs = segment.AppendRun(owner.runs, mask.Run{Y: run.Y, Left: x, Right: x + 1})
		}
	}
	for _, t := range members {
		var sum geom.Vec3
		pixels := 0
		for _, run := range t.runs {
			sum, pixels = sum.Add(d.Point(int(run.Left+run.Right)/2, int(run.Y)).Mul(float64(run.Len()))), pixels+run.Len()
		}
		if pixels < params.MinMemberPixels {
			t.object = nil
			continue
		}
		t.update(frame.Time, sum.Mul(1/float64(pixels)))
	}
}

func findNearest(tracks []*track, p geom.Vec3) (nearest *track) {
	minDistance := math.Inf(1)
	for _, t := range tracks {
		if d := (geom.Point{X: p.X - t.position.X, Y: p.Z - t.position.Z}).Len(); d < minDistance {
			nearest, minDistance = t, d
		}
	}
	return nearest
}

// updateOcclusion marks the farther of two people as occluded if they overlap, and reports whether they are in contact.
// Once merged, any overlap counts as contact.
func updateOcclusion(near, far *track, merged bool) bool {
	if near.position.Z > far.position.Z {
		near, far = far, near
	}
	overlap := far.Box.IoA(near.Box)
	if far.object != nil && far.object == near.object || overlap > params.MergeOverlap {
		far.Occluded = true
		return true
	}
	return merged && overlap > 0
}

func (k *Tracker) publish(frame *state.Frame) *state.Tracks {
	tracks := k.manager.Publish(func(t *track) bool { return t.isInView(frame) })
	tracks.Tentative = tracks.Tentative[:0]
	for _, t := range k.manager.Tracks {
		if !t.Confirmed() && t.solid && frame.Time-t.CreatedAt < params.TentativeProtectionTime {
			tracks.Tentative = append(tracks.Tentative, &t.Track)
		}
	}
	return tracks
}
