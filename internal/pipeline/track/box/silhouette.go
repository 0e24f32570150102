package box

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// distributeRuns gives each member the region's pixels in and near their box, the nearest person first.
// It appends the rest to unclaimed.
func distributeRuns(s *step, r *region, unclaimed []mask.Run) []mask.Run {
	for _, t := range r.members {
		margin := t.trimMargin(s)
		if len(r.members) > 1 {
			margin = min(margin, 0.05*t.size())
		}
		t.runs, t.claim = t.runs[:0], t.Box.Expand(margin, margin).Rect()
	}
	for _, run := range r.Runs {
		unclaimed = distributeRun(run, r.members, unclaimed)
	}
	for _, t := range r.members {
		t.Silhouette = blob.Measure(t.runs)
	}
	return unclaimed
}

func distributeRun(run mask.Run, members []*track, unclaimed []mask.Run) []mask.Run {
	if run.Left >= run.Right {
		return unclaimed
	}
	for i, t := range members {
		left, right := max(run.Left, int32(t.claim.Min.X)), min(run.Right, int32(t.claim.Max.X))
		if y := int(run.Y); y >= t.claim.Min.Y && y < t.claim.Max.Y && left < right {
			unclaimed = distributeRun(mask.Run{Y: run.Y, Left: run.Left, Right: left}, members[i+1:], unclaimed)
			t.runs = append(t.runs, mask.Run{Y: run.Y, Left: left, Right: right})
			return distributeRun(mask.Run{Y: run.Y, Left: right, Right: run.Right}, members[i+1:], unclaimed)
		}
	}
	return append(unclaimed, run)
}

// completion is a silhouette segmented from the keypoints, for a person whom the foreground covers only in part.
type completion struct {
	runs   []mask.Run // empty if none is needed
	center geom.Point // of the pose's box at the time
	active bool       // in this frame
}

// completeSilhouette adds the body that the keypoints imply, for a person who is in the background model or matches it.
func (k *Tracker) completeSilhouette(t *track) {
	s, c := &k.step, &t.completion
	if t.detected {
		c.runs, c.center = c.runs[:0], t.pose.Box.Center()
		// Over their own image in the background model, a person's foreground is mostly there but full of holes.
		minCoverage := s.params.MinCoverage + (0.97-s.params.MinCoverage)*t.UnknownBackgroundFraction
		if t.evidence.sum > 0 && k.body.Coverage(s.masks.Foreground, &t.pose) < minCoverage {
			c.runs = k.body.Segment(c.runs, s.frame.Image, &t.pose)
		}
	}
	if c.active = len(c.runs) > 0 && t.Confirmed() && t.hasFreshPose(s); !c.active {
		return
	}
	union := k.getRefinedBuffer()
	union.Clear()
	union.Fill(t.runs...)
	shift := t.pose.Box.Center().Sub(c.center)
	offset := geom.Box{Left: shift.X, Top: shift.Y}.Rect().Min
	for _, run := range c.runs {
		union.FillRect(image.Rect(int(run.Left), int(run.Y), int(run.Right), int(run.Y)+1).Add(offset))
	}
	if s.masks.Ignored != nil {
		union.AndNot(s.masks.Ignored)
	}
	t.runs = union.AppendRuns(t.runs[:0])
	t.Silhouette = blob.Measure(t.runs)
}

func (k *Tracker) getRefinedBuffer() *mask.Mask {
	if k.refined == nil {
		k.refined = mask.New(k.step.masks.Foreground.Width, k.step.masks.Foreground.Height)
	}
	return k.refined
}

// refineMasks returns the input masks, with the completed silhouettes added to a copy of the foreground if there are any.
func (k *Tracker) refineMasks() *state.Masks {
	masks := k.step.masks
	for _, t := range k.lifecycle.Tracks {
		if !t.completion.active {
			continue
		}
		if masks != &k.refinedMasks {
			copy(k.getRefinedBuffer().Words, masks.Foreground.Words)
			k.refinedMasks, masks = *masks, &k.refinedMasks
			masks.Foreground = k.refined
		}
		masks.Foreground.Fill(t.runs...)
	}
	return masks
}
