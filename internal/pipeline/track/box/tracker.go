// Package box tracks people in color video by their boxes. It follows Girondel et al.: overlap tracking of the
// foreground with merges and splits, and a Kalman filter with face pursuit. Detections of the pose network start and
// verify tracks, and overrule the foreground while they are fresh.
package box

import (
	"slices"

	"github.com/stance/stance/internal/algo/hungarian"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
	"github.com/stance/stance/internal/pipeline/track/skeleton"
)

// Tracker tracks the people of one video.
type Tracker struct {
	params    Params
	lifecycle lifecycle.Manager[track, *track]
	heights   heightEstimator
	step      step

	historyClearedAt float64
	refinedMasks     state.Masks
	refined          *mask.Mask // refinedMasks.Foreground

	// Buffers.
	regions   regionFinder
	solver    hungarian.Solver
	body      skeleton.BodySegmenter
	rows      []*track
	costs     []float64
	matched   []bool
	unclaimed []mask.Run
}

// step holds the inputs of one Update, and the scene knowledge that every track reads.
type step struct {
	frame       *state.Frame
	masks       *state.Masks
	params      *Params
	hasDetector bool
	perspective state.Perspective
	// backgroundSetAt is when the background model was last initialized, or could last not be seen.
	backgroundSetAt float64
	// foregroundHistory is where foreground has lately been. The rest may be furniture that people pass behind.
	foregroundHistory *mask.Mask
}

func (s *step) activeArea() geom.Box { return geom.BoxOf(s.masks.ActiveArea) }

// isAtBorder reports whether box touches the edge of the image.
func (s *step) isAtBorder(box geom.Box) bool {
	const margin = 3 // pixels, which morphology and blur may remove
	return box.IoA(s.activeArea().Expand(-margin, -margin)) < 1
}

// NewTracker returns a tracker without tracks.
func NewTracker(params Params) *Tracker { return &Tracker{params: params} }

// Update follows everyone into frame. It also returns masks with the silhouettes of still people added to the foreground.
func (k *Tracker) Update(frame *state.Frame, masks *state.Masks, detections *state.Detections, feedback *state.Feedback) (*state.Tracks, *state.Masks) {
	s := &k.step
	s.frame, s.masks, s.params, s.hasDetector = frame, masks, &k.params, detections.Enabled
	if masks.BackgroundReset || masks.Dark || !s.hasDetector {
		s.backgroundSetAt = frame.Time
	}
	k.lifecycle.BeginFrame(frame.Time, &k.params.Lifecycle)
	if !frame.Skipped || len(k.lifecycle.Tracks) > 0 || len(detections.People) > 0 {
		k.updateForegroundHistory()
		for _, t := range k.lifecycle.Tracks {
			t.hasAlert = t.hasAlert || slices.Contains(feedback.NewAlerts, t.ID)
			t.predict(s, feedback.Find(t.ID))
		}
		k.applyDetections(detections)
		k.applyForeground()
		k.heights.fit(&s.perspective, s.activeArea().Height())
		k.updateIdentities()
		k.lifecycle.RemoveExpired(func(t *track) lifecycle.Retention { return t.retention(s) })
		for _, t := range k.lifecycle.Tracks {
			k.completeSilhouette(t)
		}
		k.lifecycle.UpdateContacts(func(older, newer *track, _ bool) bool { return older.region != nil && older.region == newer.region })
	}
	for _, t := range k.lifecycle.Tracks {
		t.publish(s)
	}
	tracks := k.lifecycle.Publish(func(t *track) bool { return t.isReported(s) })
	tracks.Perspective = s.perspective
	return tracks, k.refineMasks()
}

func (k *Tracker) updateForegroundHistory() {
	const period = 300 // seconds, after which a passing light no longer counts
	s := &k.step
	if s.foregroundHistory == nil {
		s.foregroundHistory = mask.New(s.masks.Foreground.Width, s.masks.Foreground.Height)
	}
	if s.frame.Time-k.historyClearedAt > period {
		k.historyClearedAt = s.frame.Time
		s.foregroundHistory.Clear()
	}
	if !s.frame.Skipped {
		s.foregroundHistory.Or(s.masks.Foreground)
	}
}

// assign pairs the selected tracks with columns at the least total cost. The result is parallel to k.rows.
func (k *Tracker) assign(columnCount int, maxCost float64, selected func(*track) bool, cost func(t *track, column int) float64) []int {
	k.rows, k.costs = k.rows[:0], k.costs[:0]
	for _, t := range k.lifecycle.Tracks {
		if selected(t) && !t.Removed() {
			k.rows = append(k.rows, t)
			for column := range columnCount {
				k.costs = append(k.costs, cost(t, column))
			}
		}
	}
	return k.solver.Solve(k.costs, len(k.rows), columnCount, maxCost)
}

// isOverlapped reports whether another person covers much of where t is predicted, or lies largely inside it.
func (k *Tracker) isOverlapped(t *track) bool {
	const minCovered, minInside = 0.3, 0.43
	return slices.ContainsFunc(k.lifecycle.Tracks, func(other *track) bool {
		return other != t && other.Confirmed() && other.isInView(&k.step) &&
			(t.predicted.IoA(other.predicted) > minCovered || other.predicted.IoA(t.predicted) > minInside)
	})
}

// createTrack starts a tentative track on box.
func (k *Tracker) createTrack(box geom.Box) *track {
	continuesAnimal := slices.ContainsFunc(k.lifecycle.Tracks, func(other *track) bool {
		return !other.Confirmed() && other.evidence.arrivedLow && computeContainment(box, other.Box) > 0.5
	})
	t := k.lifecycle.Create()
	t.initialize(&k.step, box)
	t.evidence.arrivedLow = continuesAnimal
	return t
}
