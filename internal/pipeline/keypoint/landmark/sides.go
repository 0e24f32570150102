package landmark

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// Sides index the hands, and are offsets from the body's left landmarks.
const left, right = 0, 1

// getKnuckles returns the middle of a hand's knuckles according to the body's landmarks.
func (p *person) getKnuckles(side int) geom.Point {
	return interpolate(p.body.points[bodyLeftIndex+side].Point, p.body.points[bodyLeftPinky+side].Point, 1.0/3)
}

// measureWristDistance returns the mean distance of a hand's wrist and knuckles from the body's of one side, in hand lengths.
func (p *person) measureWristDistance(h *hand, side int) float64 {
	sum := h.points[handWrist].Dist(p.body.points[bodyLeftWrist+side].Point) + h.points[handMiddle].Dist(p.getKnuckles(side))
	return sum / 2 / (handLength * p.getHeight())
}

// measureSideCost returns the evidence against a hand being that of side.
func (p *person) measureSideCost(h *hand, side int) float64 {
	otherSideProbability := [...]float64{left: h.rightProbability, right: 1 - h.rightProbability}[side]
	return p.measureWristDistance(h, side) + params.HandednessWeight*otherSideProbability
}

// removeDuplicateHand leaves a hand that both sides found to the likelier one, and returns the other side.
func (p *person) removeDuplicateHand() (side int, isRemoved bool) {
	l, r := &p.hands[left], &p.hands[right]
	maxDistance := params.DuplicateDistance * handLength * p.getHeight()
	if math.Abs(l.rightProbability-r.rightProbability) < 0.5 { // two hands that overlap have opposite shapes
		maxDistance *= 1.5
	}
	if !l.coincidesWith(&r.part, maxDistance) {
		return 0, false
	}
	if p.measureSideCost(l, left) < p.measureSideCost(r, right) {
		side = right
	}
	p.hands[side].isFound = false
	return side, true
}

// assignSides swaps the sides if the evidence is clear, and removes a hand that is on no arm.
func (p *person) assignSides() {
	const swapMargin = 0.3 // per hand; favors the previous assignment
	gain := 0.0
	for side := range p.hands {
		if h := &p.hands[side]; h.isFound {
			gain += p.measureSideCost(h, side) - p.measureSideCost(h, 1-side) - swapMargin
		}
	}
	if gain > 0 {
		p.hands[left], p.hands[right] = p.hands[right], p.hands[left]
	}
	for side := range p.hands {
		h := &p.hands[side]
		h.isFound = h.isFound && p.measureWristDistance(h, side) <= params.MaxWristDistance
	}
}
