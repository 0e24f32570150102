package landmark

import (
	"slices"

	"github.com/stance/stance/internal/geom"
)

const (
	// Indexes of the wrist, and of the knuckles of three fingers.
	handWrist, handIndex, handMiddle, handRing = 0, 5, 9, 13
	// handLength is in body heights.
	handLength = 0.11
)

// hand is a part with the network's estimate of its side.
type hand struct {
	part
	rightProbability float64
	knuckles         geom.Point // according to the previous frame's body
}

// updateHands follows each hand from its previous landmarks, and searches at the body's wrist for one that is missing.
func (s *Stage) updateHands(p *person) {
	if handLength*p.getHeight()*s.source.scale.Y < params.MinHandSize {
		p.hands[left].isFound, p.hands[right].isFound = false, false
		return
	}
	s.forBothHands(p, (*Stage).followHand)
	p.removeDuplicateHand()
	p.assignSides()
	s.forBothHands(p, (*Stage).searchMissingHand)
	// Where hands touch, both crops can show the same one best. The other may be found once that is erased.
	if side, isRemoved := p.removeDuplicateHand(); isRemoved {
		s.searchHand(p, side, p.estimateHandRegion(side), &p.hands[1-side])
		p.removeDuplicateHand()
	}
	p.assignSides()
	for side := range p.hands {
		p.hands[side].knuckles = p.getKnuckles(side)
	}
}

// forBothHands calls step for the two sides concurrently. It must write only that side's hand and networks.
func (s *Stage) forBothHands(p *person, step func(s *Stage, p *person, side int)) {
	s.handPerson, s.handStep = p, step
	s.rightHandTask.start()
	step(s, p, left)
	s.rightHandTask.wait()
}

func (s *Stage) searchMissingHand(p *person, side int) {
	if h, r := &p.hands[side], p.estimateHandRegion(side); !h.isFound && !h.isUnchanged(&s.source, r) {
		s.searchHand(p, side, r, nil)
	}
}

// followHand crops at the previous landmarks, moved with the body's hand if that is fast.
func (s *Stage) followHand(p *person, side int) {
	const minShift = 0.3 // hand lengths; the body's landmarks are too noisy for less
	h := &p.hands[side]
	if !h.isFound || h.isUnchanged(&s.source, h.region) {
		return
	}
	r := h.region
	if shift := p.getKnuckles(side).Sub(h.knuckles); shift.Len() > minShift*handLength*p.getHeight() {
		r.center = r.center.Add(shift)
	}
	s.inferHand(p, side, r, nil, params.MinPresence)
}

func (p *person) estimateHandRegion(side int) region {
	knuckles := p.getKnuckles(side)
	up := knuckles.Sub(p.body.points[bodyLeftWrist+side].Point)
	return newRegion(knuckles, up, max(2*up.Len(), 0.8*handLength*p.getHeight())).adjust(0.1, 2.7)
}

// searchHand lets the small recrop network refine r for the landmark network.
func (s *Stage) searchHand(p *person, side int, r region, erased *hand) {
	isNearImage := func(r region) bool { return s.source.bounds.Expand(0.15*r.size, 0.15*r.size).Contains(r.center) }
	visibility := p.body.points[bodyLeftWrist+side].Score
	if visibility < params.MinWristVisibility || !isNearImage(region{center: p.getKnuckles(side), size: r.size}) {
		return
	}
	n := &s.recropNetworks[side]
	n.run(&s.source, r, erased)
	v := n.getOutput(0)
	center := n.toImage(v[0], v[1])
	up := center.Sub(n.toImage(v[2], v[3]))
	if refined := newRegion(center, up, 2*up.Len()).adjust(0.1, 1); isNearImage(refined) {
		minPresence := params.MinPresence
		if visibility >= params.ClearWristVisibility && erased == nil {
			minPresence = params.MinConfirmedPresence
		}
		s.inferHand(p, side, refined, erased, minPresence)
	}
	p.hands[side].recordSample(&s.source, r)
}

// inferHand accepts a presence below Params.MinPresence only for a hand that is inside the image and fits the arm.
func (s *Stage) inferHand(p *person, side int, r region, erased *hand, minPresence float64) {
	const depthScale = 2.5 // as in MediaPipe's graph
	n, h := &s.handNetworks[side], &p.hands[side]
	n.run(&s.source, r, erased)
	h.recordSample(&s.source, r)
	presence := float64(n.getOutput(1)[0])
	h.points = slices.Grow(h.points[:0], HandCount)[:HandCount]
	n.decodePoints(h.points, 3, depthScale, presence)
	h.region, h.rightProbability = getHandRegion(h.points), float64(n.getOutput(2)[0])
	insideCount := 0
	for _, point := range h.points {
		if s.source.bounds.Contains(point.Point) {
			insideCount++
		}
	}
	switch {
	case 2*insideCount < HandCount:
		minPresence = params.MinBorderPresence
	case p.measureSideCost(h, side) > params.MaxConfirmedCost:
		minPresence = params.MinPresence
	}
	h.isFound = presence >= minPresence && insideCount > 0 && h.region.size >= 1
}

// getHandRegion encloses the palm and the first joints, which move less than the fingertips.
func getHandRegion(points []Point) region {
	var palm [12]Point
	for i, index := range [...]int{0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18} {
		palm[i] = points[index]
	}
	knuckles := interpolate(interpolate(points[handIndex].Point, points[handRing].Point, 0.5), points[handMiddle].Point, 0.5)
	return encloseRegion(palm[:], knuckles.Sub(points[handWrist].Point)).adjust(0.1, 2)
}
