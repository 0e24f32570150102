package closeup

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
)

// findKeypointHands accepts a wrist with a low score only where there is skin, since the network also estimates hidden wrists.
func (s *Stage) findKeypointHands(p *personState) {
	const minSkinFraction = 0.1
	bounds := geom.BoxOf(s.cells.bounds())
	for side, wrist := range [...]int{state.RightWrist, state.LeftWrist} {
		hand := parts.HandCenter(&p.Keypoints, wrist)
		center := hand.Mul(1.0 / cellSide)
		onSkin := fractionIn(s.objectPlane, geom.BoxAround(center, p.width, p.width)) > minSkinFraction
		if onSkin { // the hand may be partly outside the image
			center = geom.BoxAround(center, 1, 1).ShiftInto(bounds).Center()
		}
		found := hand.Score >= params.HighHandScore || hand.Score >= params.MinHandScore && onSkin
		p.hands[side] = arms.Hand{
			Found:    found && bounds.Contains(center) && !s.isIgnored(center),
			Position: center.Sub(p.center).Mul(1 / p.width),
		}
	}
}

// findSkinHands runs the arms network on the object plane.
func (s *Stage) findSkinHands(frame *state.Frame, person *personState) {
	const minPeriod = 1.0 / 40 // seconds between runs of the network
	switch {
	case !frame.HasColor:
		person.hands = [2]arms.Hand{}
	case frame.Time >= person.handsAt+minPeriod || person.handsAt == 0:
		f := arms.NewSampler(person.center, person.width, s.cells.bounds().Size())
		view := arms.Input{
			Skin: f.Sample(s.objectPlane), Body: f.Sample(s.silhouette), Outside: f.Outside,
			Moving: f.Sample(s.changeDetector.moving), Changed: f.Sample(s.changeDetector.changed),
		}
		for y, cells := range view.Body { // without the skin of other people
			view.Skin[y] &= cells
		}
		if person.matchError < params.UnoccludedMatchError { // the face is not occluded, so any change there is its own motion
			for x, y := range geom.Points(arms.CellsIn(geom.Box{Left: -0.4, Top: -0.6, Right: 0.4, Bottom: 0.4})) {
				view.Changed[y] &^= 1 << x
			}
		}
		person.hands, person.handsAt = person.armTracker.Update(&view, frame.Time-person.handsAt), frame.Time
	}
}

// locateParts sets the person's Box, and returns their parts, in pixels.
func (s *Stage) locateParts(person *personState) state.Parts {
	part := func(box geom.Box) state.Part {
		box = box.Scale(cellSide)
		return state.Part{Found: true, Center: box.Center(), Box: box}
	}
	p := &person.Track
	found := state.Parts{state.Face: part(person.box()), state.Head: part(person.boxInCells(-0.6, -0.95, 0.6, 0.65))}
	p.Box = p.Silhouette.Box().Union(found[state.Head].Box)
	if p.HasKeypoints {
		p.Box = p.Box.Union(person.propagator.Box.Intersect(geom.BoxOf(s.masks.ActiveArea)))
	}
	// A person who faces the camera has their right arm on the image's left.
	names := [...]state.PartName{state.RightHand, state.LeftHand}
	if s.mirrored {
		names[0], names[1] = names[1], names[0]
	}
	for side, hand := range person.hands {
		if hand.Found {
			center := person.toCells(hand.Position)
			found[names[side]] = state.Part{Found: true, Center: center.Mul(cellSide), Box: s.handBox(center, person.width).Scale(cellSide)}
		}
	}
	return found
}

// handBox bounds the skin within a finger's length of center.
func (s *Stage) handBox(center geom.Point, faceWidth float64) geom.Box {
	const fist, spread = 0.6, 1.4 // face widths
	region := s.cells.clip(geom.BoxAround(center, spread*faceWidth, spread*faceWidth))
	low, high := image.Pt(int(center.X), int(center.Y)), image.Pt(int(center.X), int(center.Y))
	for x, y := range geom.Points(region) {
		if s.objectPlane.At(x, y) {
			low, high = image.Pt(min(low.X, x), min(low.Y, y)), image.Pt(max(high.X, x+1), max(high.Y, y+1))
		}
	}
	return geom.BoxAround(center, fist*faceWidth, fist*faceWidth).Union(geom.BoxOf(image.Rectangle{Min: low, Max: high}))
}
