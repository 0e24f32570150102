package fall

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/state"
)

// history is what the cues need to know about earlier frames.
type history struct {
	wasComplete bool    // most of the body has been visible
	hasStood    bool    // and all of it, upright
	footY       float64 // when the person last stood, or 0 if their feet were out of view
	headY       float64 // when the keypoints last showed them standing, or 0

	negatedTop, negatedCenter, height windowMax // of the silhouette
	elevation, recentElevation        windowMax // with depth
	rest                              restHistory
}

func (h *history) updateAppearance(p *personState, o observation) {
	// The hands and newspaper of someone who has been seated since start-up resemble a small body.
	isFragment := p.UnknownBackgroundFraction > 0 && !h.hasStood && 4*p.Silhouette.Bounds.Dy() < o.frame.Size().Y
	isDetected := skeleton.IsCurrent(&p.Track)
	h.wasComplete = h.wasComplete || isDetected || o.estimate.Coverage > state.PartialCoverage && !isFragment
	if o.posture != state.Standing || o.estimate.HeadHeight <= state.UprightHeadHeight {
		return
	}
	if h.footY = p.Box.Bottom; !o.frame.IsAboveBottom(h.footY) {
		h.footY = 0
	}
	h.hasStood = h.hasStood || o.estimate.Coverage > state.FullCoverage && !p.Occluded
	if isDetected && o.estimate.Updated {
		h.headY = skeleton.New(&p.Keypoints).Head.Y
	}
}

// hasDescended reports whether the silhouette has just sunk, or shrunk as in a fall away from a steep camera.
func (h *history) hasDescended(params *Params, p *personState, now float64) bool {
	centerY, height := p.Silhouette.Centroid.Y, float64(p.Silhouette.Bounds.Dy())
	maxHeight := h.height.update(now, height, params.DescentTime)
	descent := h.negatedCenter.update(now, -centerY, params.DescentTime) + centerY
	return descent > params.MinDescent*maxHeight || h.hasStood && height < params.MaxShrinkage*maxHeight
}

// isPlunging applies Params.PlungeDescent to someone who stood in full view.
func (h *history) isPlunging(params *Params, p *personState, o observation) bool {
	box := p.Silhouette.Box()
	earlierTop := -h.negatedTop.update(o.frame.Time, -box.Top, params.PlungeTime)
	height := box.Bottom - earlierTop
	hasFeetInPlace := h.footY > 0 && o.frame.IsAboveBottom(box.Bottom) && math.Abs(box.Bottom-h.footY) < height/8
	return h.hasStood && hasFeetInPlace && o.posture != state.Standing && box.Top-earlierTop > params.PlungeDescent*height
}

// isHeadStillHigh reports whether reliable keypoints show an upright trunk with the head where it was when the person
// stood. Then a decoding error, a shadow or another person has changed the silhouette.
func (h *history) isHeadStillHigh(params *Params, p *personState) bool {
	if h.headY == 0 || !skeleton.IsCurrent(&p.Track) {
		return false
	}
	s := skeleton.New(&p.Keypoints)
	return skeleton.Reliability(min(s.Head.Score, s.Shoulders.Score)) == 1 && s.Head.Y < s.Shoulders.Y && s.Head.Y-h.headY < params.MinHeadDescent*s.Scale
}

// windowMax is the maximum of a signal over a sliding time window, from a few samples.
type windowMax struct {
	values, times [10]float64
	count         int
}

// update adds a sample, and returns the maximum of the last duration seconds. duration is the same in each call.
func (w *windowMax) update(now, value, duration float64) float64 {
	const n = len(w.times)
	if w.count == 0 || now-w.times[(w.count-1)%n] >= duration/float64(n-1) {
		w.values[w.count%n], w.times[w.count%n] = value, now
		w.count++
	}
	for i, sampledAt := range w.times[:min(w.count, n)] {
		if hasReached(duration, now-sampledAt) {
			value = max(value, w.values[i])
		}
	}
	return value
}

// restHistory is when and where someone last lay in a rest zone.
type restHistory struct {
	time         float64
	box          geom.Box // empty unless they have lain ever since
	hasRolledOut bool
}

// update reports whether the person went from lying in a rest zone to lying outside it, lower, without sitting up.
// A sleeper who only turns over at the zone's border does not get lower.
func (r *restHistory) update(params *Params, p *personState, o observation) bool {
	now := o.frame.Time
	switch {
	case o.posture != state.Lying && o.posture != state.Unknown:
		*r = restHistory{}
	case o.InRestZone && (r.box.Empty() || r.hasRolledOut || now-r.time > params.RollTime/2):
		*r = restHistory{time: now, box: p.Box}
	case !o.InRestZone && !r.box.Empty() && now-r.time <= params.RollTime:
		r.hasRolledOut = r.hasRolledOut || p.Box.Center().Y-r.box.Center().Y > params.RollDescent*max(r.box.Width(), r.box.Height())
	}
	return r.hasRolledOut
}
