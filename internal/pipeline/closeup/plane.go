package closeup

import (
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/state"
)

// evenOdds is a probability of 0.5 in a plane of log odds.
const evenOdds = 128

// Log odds of skin that are added for a cell that differs from the reference, one that does not, and one on a face.
const changedOdds, unchangedOdds, faceOdds = skin.OddsUnit / 2, -9 * skin.OddsUnit / 8, 2 * skin.OddsUnit

// findObjectPlane finds the face-and-hands object plane: the skin patches that move, or moved into place.
func (s *Stage) findObjectPlane(frame *state.Frame) {
	if !frame.HasColor {
		s.objectPlane.Clear()
		return
	}
	s.findSkin(frame.Time)
	width := float64(min(s.cells.width, s.cells.height)) / 8
	if len(s.people) > 0 {
		width = s.people[0].width
	}
	s.removeThinLines(width)
	s.fillHoles(s.skin, 0.12*width*width)
	s.skin.AndNot(s.ignored)
	s.scratch.Clear()
	patches := s.finder.Find(s.skin, int(0.05*width*width)+1)
	for i := range patches {
		if !s.isFaceOrHand(&patches[i]) {
			continue
		}
		s.scratch.Fill(patches[i].Runs...)
		for _, person := range s.people {
			if !person.HasKeypoints && !person.isLost(frame.Time) {
				person.snapToPatch(&patches[i], s.cells, frame.Time)
			}
		}
	}
	s.objectPlane, s.scratch = s.scratch, s.objectPlane
}

// findSkin classifies the cells by color and change. An unchanged cell can be skin only on or near a body,
// which excludes a wall of skin color.
func (s *Stage) findSkin(now float64) {
	c, odds := s.cells, s.cells.odds
	for y := range c.height {
		s.colors.skin.Lookup(c.row(odds, y), c.bins[y*c.stride:], evenOdds)
		clear(odds[y*c.stride+c.width : (y+1)*c.stride])
	}
	kernel.AddBias(odds, s.changeDetector.changed.Words, changedOdds, 256+unchangedOdds)
	allowed := s.scratch
	allowed.Clear()
	allowed.Or(s.changeDetector.changed)
	allowed.Or(s.changeDetector.moving)
	allowed.Dilate(1)
	allowed.Or(s.objectPlane)
	for _, person := range s.people {
		if person.isLost(now) {
			continue
		}
		for x, y := range geom.Points(c.clip(person.boxInCells(-0.38, -0.5, 0.38, 0.55))) {
			odds[y*c.stride+x] += faceOdds
		}
		allowed.FillRect(person.boxInCells(-0.6, -0.8, 0.6, 1.5).Rect())
		if person.Silhouette.Area == 0 { // the track is new
			allowed.FillRect(person.handRestBox().Rect())
		}
	}
	allowed.Or(s.bodies)
	c.markLikely(s.skin)
	s.skin.And(allowed)
}

// removeThinLines removes the skin-colored lines where two other colors blend, except around known hands, for their fingers.
func (s *Stage) removeThinLines(faceWidth float64) {
	if faceWidth < 12 { // a wrist would be a line too
		return
	}
	copy(s.scratch.Words, s.skin.Words)
	s.scratch.Open(1)
	for _, person := range s.people {
		s.scratch.FillRect(person.box().Rect())
		for _, hand := range person.hands {
			if hand.Found {
				s.scratch.FillRect(geom.BoxAround(person.toCells(hand.Position), 1.5*person.width, 1.5*person.width).Rect())
			}
		}
	}
	s.skin.And(s.scratch)
}

// isFaceOrHand classifies a skin patch. The paper requires change on 80% of it. Here change persists for
// a second, and MinChangedFraction is lower, so that a hand that pauses is kept.
func (s *Stage) isFaceOrHand(patch *blob.Blob) bool {
	if float64(s.changeDetector.recentlyMoved.CountIn(patch.Runs...)) >= params.MinChangedFraction*float64(patch.Area) {
		onTorso := func(person *personState) bool { return patch.Box().IoU(person.boxInCells(-1.5, -0.6, 1.5, 7)) > 0 }
		return slices.ContainsFunc(s.people, onTorso) || !s.changeDetector.isShadow(s.cells, patch)
	}
	return slices.ContainsFunc(s.people, func(person *personState) bool {
		box := patch.Box()
		for _, hand := range person.hands {
			if hand.Found && box.Expand(0.2*person.width, 0.2*person.width).Contains(person.toCells(hand.Position)) {
				return true
			}
		}
		// Hands may be static from the first frame on.
		return box.Contains(person.center) || person.handRestBox().Contains(patch.Centroid) && float64(patch.Area) > 0.15*person.width*person.width
	})
}

// handRestBox is the region in which static hands are expected.
func (h *head) handRestBox() geom.Box { return h.boxInCells(-2, 1, 2, 6.5) }

// fillHoles sets the unset components of m that are smaller than area.
func (s *Stage) fillHoles(m *mask.Mask, area float64) {
	invert(m)
	gaps := s.finder.Find(m, 1)
	invert(m)
	for i := range gaps {
		if float64(gaps[i].Area) < area {
			m.Fill(gaps[i].Runs...)
		}
	}
}

// fractionIn is the fraction of a box that is set.
func fractionIn(m *mask.Mask, box geom.Box) float64 {
	r, count := box.Rect().Intersect(m.Bounds()), 0
	for y := r.Min.Y; y < r.Max.Y; y++ {
		count += m.CountIn(mask.Run{Y: int32(y), Left: int32(r.Min.X), Right: int32(r.Max.X)})
	}
	return float64(count) / box.Area()
}
