package box

import (
	"cmp"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/kalman"
)

// What a cell of an appearance scores, against 1 for a cell that is visible with its own color.
const (
	backgroundPenalty = 0.8  // over the background
	occluderPenalty   = 0.3  // over what has never been foreground, and may hide the person
	coveredScore      = 0.15 // behind another member
)

// observeGroup is the filter's mode for people who share a region. From the nearest to the farthest, each member without
// a fresh pose is searched for in what those in front leave visible, and is drawn to the region's sides that are theirs.
func observeGroup(s *step, r *region) {
	const (
		minVisible, minSearchVisible = 0.12, 0.35 // fractions of the person
		maxOverhang                  = 0.15       // long sides
	)
	slices.SortStableFunc(r.members, func(a, b *track) int { return cmp.Compare(b.predicted.Bottom, a.predicted.Bottom) })
	for i, t := range r.members {
		if t.Box = t.predicted; !t.hasFreshPose(s) {
			t.Box = t.searchInGroup(s, t.usualBoxAt(s, t.predicted.Foot()), r.members[:i])
		}
	}
	alignOutermostMembers(s, r)
	for i, t := range r.members {
		t.Occluded = true
		if t.hasFreshPose(s) {
			t.SeenAt, t.Box = s.frame.Time, widen(s, t.Box, t.Box.Center().X)
			t.Occluded = slices.ContainsFunc(r.members, func(other *track) bool { return other != t && other.Confirmed() })
			continue
		}
		_, visible := t.scoreBox(s, t.Box, r.members[:i])
		if visible > minVisible && (t.MissCount < s.params.MaxGroupMisses || !state.IsTall(t.Box) || t.hasAlert) {
			t.SeenAt = s.frame.Time
		}
		if t.HasKeypoints && visible < minSearchVisible { // the constant velocity is a better estimate
			t.Box = t.predicted
			continue
		}
		noise, overhang := s.params.GroupNoise/max(visible, 0.2), maxOverhang*t.size()
		if inside := t.Box.ShiftInto(r.box.Expand(overhang, overhang)); inside != t.Box && !s.isAtBorder(r.box) {
			t.Box, noise = inside, s.params.SilhouetteNoise
		}
		t.filter.Update(kalman.Body, t.Box, noise*t.size())
	}
}

// searchInGroup climbs from start to the box that best matches the track's appearance.
func (t *track) searchInGroup(s *step, start geom.Box, inFront []*track) geom.Box {
	const driftRate, distancePenalty = 0.3, 0.03 // long sides per second; per squared standard deviation
	const minVisible = 0.3                       // with less, the person may be elsewhere in the group
	stddev := t.filter.PositionStddev().Add(geom.Point{X: driftRate * t.size() * min(t.hiddenTime(s), 1)})
	best, bestScore := start, math.Inf(-1)
	evaluate := func(box geom.Box) (visible float64) {
		d := box.Center().Sub(start.Center())
		score, visible := t.scoreBox(s, box, inFront)
		if score -= distancePenalty * (d.X*d.X/(stddev.X*stddev.X) + 2*d.Y*d.Y/(stddev.Y*stddev.Y)); score > bestScore {
			best, bestScore = box, score
		}
		return visible
	}
	if evaluate(start) < minVisible {
		for x := t.region.box.Left + start.Width()/3; x < t.region.box.Right; x += max(start.Width()/2, 1) {
			if dx := x - start.Center().X; math.Abs(dx) < start.Height() {
				evaluate(start.Translate(geom.Point{X: dx}))
			}
		}
	}
	for _, fraction := range [...]float64{0.12, 0.06, 0.03} {
		length := fraction * t.size()
		for _, d := range [...]geom.Point{{X: length}, {Y: length / 2}} {
			from := best
			evaluate(from.Translate(d))
			evaluate(from.Translate(d.Mul(-1)))
		}
	}
	return best
}

// scoreBox scores the track's appearance in box, up to 1, and returns the fraction of the person that would be visible there.
func (t *track) scoreBox(s *step, box geom.Box, inFront []*track) (score, visible float64) {
	g := newGrid(s, box)
	var covered [gridRows]uint8 // a bit for each column
	for _, other := range inFront {
		g.markCovered(&covered, other.Box.Expand(-0.1*other.Box.Width(), 0))
	}
	sum, visibleSum, total := float32(0), float32(0), float32(1e-3)
	for row, y := range g.y {
		for column, x := range g.x {
			c := &t.appearance[row*gridColumns+column]
			total += c.weight
			switch {
			case x < 0 || y < 0:
			case !s.foregroundHistory.At(x, y):
				sum -= occluderPenalty * c.weight * c.weight
			case !s.masks.Foreground.At(x, y):
				sum -= backgroundPenalty * c.weight * c.weight
			case covered[row]>>column&1 != 0:
				sum += coveredScore * c.weight
			default:
				sum += c.weight * (1 - c.distance(sampleCell(s.frame.Image, x, y)))
				visibleSum += c.weight
			}
		}
	}
	return float64(sum / total), float64(visibleSum / total)
}

// alignOutermostMembers draws the outermost member on each side towards that side of the region.
func alignOutermostMembers(s *step, r *region) {
	const maxGap, gain = 0.25, 0.6 // long sides; fraction of the gap
	for side, axis := range [4]geom.Point{{X: 1}, {Y: 1}, {X: 1}, {Y: 1}} {
		outwards := float64(side/2*2 - 1)
		t := slices.MaxFunc(r.members, func(a, b *track) int {
			return cmp.Compare(outwards*toSides(a.Box)[side], outwards*toSides(b.Box)[side])
		})
		if gap := toSides(r.box)[side] - toSides(t.Box)[side]; math.Abs(gap) < maxGap*t.size() && !t.hasFreshPose(s) {
			t.Box = t.Box.Translate(axis.Mul(gain * gap))
		}
	}
}
