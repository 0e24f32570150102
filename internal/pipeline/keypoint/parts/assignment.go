package parts

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// Weights of the rank lists, from the paper.
const (
	plainWeight    = 1
	sameSideWeight = 2
	closestWeight  = 3
)

// assignment assigns one person's skin patches to parts, in one frame.
type assignment struct {
	*personState
	sampler    *sampler
	patches    []patch
	unassigned patchSet
	frame      *state.Frame
	foreground *mask.Mask
	// hasKeypoints is set when the skeleton will resolve crossed arms.
	hasKeypoints bool
}

// selectFace ranks the oval patches on the head by size, height and distance from the previous face.
func (c *assignment) selectFace() *patch {
	largest, uppermost, closest := rankList{weight: plainWeight}, rankList{weight: plainWeight}, rankList{}
	if c.face.isRecent(c.frame.Time) {
		closest.weight = closestWeight
	}
	var candidates patchSet
	headArea, last := headWidth*headHeight*c.height*c.height, c.head.Add(c.face.offset)
	for i := range c.patches {
		p := &c.patches[i]
		if p.center.Dist(c.head) > 0.75*headHeight*c.height {
			continue
		}
		c.unassigned &^= 1 << i // ears and neck cannot be hands
		// A face in contact with a hand is not oval, but it overlaps the previous face.
		if p.area > 0.15*headArea && p.area < 3*headArea && (closest.weight > 0 && p.box.Contains(last) || IsFaceShaped(p.cells)) {
			candidates |= 1 << i
		}
		largest.keys[i], uppermost.keys[i], closest.keys[i] = -p.area, -dot(p.center, c.up), p.center.Dist(last)
	}
	i := selectByRank(candidates, &largest, &uppermost, &closest)
	if i < 0 {
		return nil
	}
	p := &c.patches[i]
	box := p.box.Intersect(c.headBox().Expand(0.03*c.height, 0.03*c.height)) // without the neck
	nape := dot(box.Center().Sub(c.head), c.up) < -0.27*headHeight*c.height
	if box.Empty() || nape || p.area > 0.8*headArea && c.personSkinModel.isBlond(c.sampler.meanColor(c.frame.Image, p)) {
		return nil
	}
	c.parts[state.Face] = state.Part{Found: true, Center: box.Center(), Box: box}
	c.face.update(box.Center().Sub(c.head), c.frame.Time)
	return p
}

// excludeHair removes the patches that are long blond hair or a nape, when no face is visible.
func (c *assignment) excludeHair() {
	for i := range c.patches {
		p := &c.patches[i]
		from := p.center.Sub(c.head).Mul(1 / c.height)
		onSpine := math.Abs(dot(from, c.rightVector())) < 0.08 && from.Len() < 0.25
		if onSpine || from.Len() < 0.33 && c.personSkinModel.isBlond(c.sampler.meanColor(c.frame.Image, p)) {
			c.unassigned &^= 1 << i
		}
	}
}

// excludeSmallPatches removes thin patches, which appear where two other colors blend, and those far smaller than the largest.
func (c *assignment) excludeSmallPatches() {
	largest := 0.0
	for i := range c.patches {
		if p := &c.patches[i]; c.unassigned.has(i) {
			largest = max(largest, p.area)
			thickness := p.area / max(p.box.Width(), p.box.Height())
			if thickness < 0.35*wristWidth*c.height || p.area < 0.2*min(largest, headWidth*headHeight*c.height*c.height) {
				c.unassigned &^= 1 << i
			}
		}
	}
}

// selectHands assigns both hands. leftSide is 1 if the left shoulder is on the side of rightVector, and -1 otherwise.
func (c *assignment) selectHands(leftSide float64) {
	c.excludeSmallPatches()
	sides := [2]float64{leftSide, -leftSide}
	var candidates [2]handCandidate
	for hand, side := range sides {
		candidates[hand] = c.rankHandCandidates(hand, side, c.unassigned)
	}
	if candidates[0].patch >= 0 && candidates[0].patch == candidates[1].patch {
		c.resolveConflict(&candidates, sides)
	}
	if c.areSidesSwapped(candidates, leftSide) {
		candidates[0], candidates[1], c.hands[0], c.hands[1] = candidates[1], candidates[0], c.hands[1], c.hands[0]
	}
	for hand, p := range candidates {
		if p.patch >= 0 {
			size := handLength * c.height
			c.parts[state.LeftHand+state.PartName(hand)] = state.Part{Found: true, Center: p.position, Box: geom.BoxAround(p.position, size, size)}
			c.hands[hand].update(p.position.Sub(c.head), c.frame.Time)
		}
	}
}

// areSidesSwapped reports whether each hand hangs by the other's hip, where crossed arms do not reach.
func (c *assignment) areSidesSwapped(candidates [2]handCandidate, leftSide float64) bool {
	const waist = 0.33 // below the head
	left, correct := candidates[0].position.Sub(c.head).Mul(1/c.height), candidates[1].position.Sub(c.head).Mul(1/c.height)
	return candidates[0].patch >= 0 && candidates[1].patch >= 0 && max(dot(left, c.up), dot(correct, c.up)) < -waist &&
		leftSide*dot(correct.Sub(left), c.rightVector()) > 0.8*shoulderSpan
}

// handCandidate is a patch index, or -1, and the hand's position on that patch.
type handCandidate struct {
	patch    int
	position geom.Point
	// cost is lower for the hand that fits the patch better.
	cost float64
}

// resolveConflict handles two hands that selected one patch. The one with the higher cost takes another patch.
// If there is none and it was already there, both keep the patch, since hands in contact form one.
func (c *assignment) resolveConflict(candidates *[2]handCandidate, sides [2]float64) {
	loser := 0
	if candidates[0].cost <= candidates[1].cost {
		loser = 1
	}
	contested := candidates[loser]
	if !c.hasKeypoints && c.resolveCrossedArms(candidates, sides) {
		return
	}
	candidates[loser] = c.rankHandCandidates(loser, sides[loser], c.unassigned&^(1<<contested.patch))
	const twoHandsArea = 0.8 * handLength * wristWidth
	if candidates[loser].patch < 0 && contested.cost < 1.5*handLength && c.patches[contested.patch].area > twoHandsArea*c.height*c.height {
		// The patch's center belongs to neither hand, so each follows its prediction.
		candidates[loser] = contested
		for hand := range candidates {
			if partHistory := &c.hands[hand]; partHistory.isRecent(c.frame.Time) {
				candidates[hand].position = c.patches[contested.patch].clampInside(c.head.Add(partHistory.predict(c.frame.Time)), handLength*c.height/3)
			}
		}
	}
}

// rankHandCandidates selects among the allowed patches that have the size of a hand or arm and are within arm's length.
func (c *assignment) rankHandCandidates(hand int, side float64, allowed patchSet) handCandidate {
	const largestArm = 0.045 // of the height squared
	largest, outermost, closest := rankList{weight: plainWeight}, rankList{weight: plainWeight}, rankList{}
	partHistory, outwards := &c.hands[hand], c.rightVector().Mul(side)
	if partHistory.isRecent(c.frame.Time) {
		closest.weight = closestWeight
		if dot(partHistory.offset, outwards) > 0 {
			outermost.weight = sameSideWeight
		}
	}
	var positions [maxPatches]geom.Point
	shoulder, last := c.shoulder(side), c.head.Add(partHistory.predict(c.frame.Time))
	for i := range c.patches {
		p := &c.patches[i]
		if !allowed.has(i) || p.area > largestArm*c.height*c.height || p.center.Dist(shoulder) > armLength*c.height {
			allowed &^= 1 << i
			continue
		}
		// The hand is the end of a bare arm that is farther from the shoulder.
		a, b := c.sampler.findEnds(p, handLength*c.height)
		if positions[i] = a; b.Dist(shoulder) > a.Dist(shoulder) {
			positions[i] = b
		}
		largest.keys[i], outermost.keys[i], closest.keys[i] = -p.area, -dot(p.center, outwards), positions[i].Dist(last)
	}
	i := selectByRank(allowed, &largest, &outermost, &closest)
	if i < 0 {
		return handCandidate{patch: -1}
	}
	cost := closest.keys[i] / c.height
	if closest.weight == 0 { // without a history, the cost depends on the side alone
		cost = 0.3 - 0.5*dot(c.patches[i].center.Sub(c.head), outwards)/c.height
	}
	return handCandidate{i, positions[i], cost}
}
