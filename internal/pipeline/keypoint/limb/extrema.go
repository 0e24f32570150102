package limb

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
)

// maxLimbEnds is the number of extrema: the head, hands and feet, and two more for elbows or knees.
const maxLimbEnds = 7

// Lengths in body heights.
const (
	tipToCenter  = 0.02  // from the end of the axis to the center of a hand or foot
	headDistance = 0.40  // from the centroid to the head
	headRadius   = 0.045 // about
	wristRadius  = 0.035 // at most, with a sleeve
)

// estimate is a joint's position according to a labeler, in cells.
type estimate struct {
	position geom.Point
	// A joint that is found but not confident is tracked instead, if possible.
	found, confident bool
}

// estimates assume that the person faces the camera.
type estimates [forest.JointCount]estimate

// skeleton is a person's grid, medial axis and geodesic extrema. The zero value is ready, and reuses its memory.
type skeleton struct {
	grid   geodesic.Grid
	graph  geodesic.Graph
	height float64 // of the person when standing, in cells
	ends   []limbEnd
}

// limbEnd is a geodesic extremum.
type limbEnd struct {
	geodesic.Extremum
	position geom.Point // the center of the hand or foot, if it is one
	assigned bool
}

// EstimateHeight is the standing height of a body of some area, in any pose.
func EstimateHeight(area int) float64 { return float64(2.1 * math.Sqrt(float64(area))) }

// build finds the axis and the ends of the grid, which must not be empty.
func (k *skeleton) build() {
	k.graph.Build(&k.grid)
	k.height, k.ends = EstimateHeight(len(k.grid.Body)), k.ends[:0]
	for _, e := range k.graph.Extrema(maxLimbEnds) {
		k.ends = append(k.ends, limbEnd{Extremum: e, position: k.graph.WalkInward(e, tipToCenter*k.height).Center()})
	}
}

// label assigns the ends by their position around the centroid (Brandão et al., section 3.5). The paper needs a
// T-pose. Here an end must also have its part's thickness and distance, so any pose yields its visible parts.
// up is the unit vector towards the head.
func (k *skeleton) label(up geom.Point) (g estimates) {
	const chestFraction = 1.0 / 3 // of the distance from the centroid to the head
	center := k.graph.Center.Center()
	g[forest.Torso] = newConfidentEstimate(center)
	if head := k.assignBest(func(e *limbEnd) float64 { return k.scoreHead(e, up) }); head != nil {
		position := k.findHeadCenter(head)
		g[forest.Head], g[forest.Torso] = newConfidentEstimate(position), newConfidentEstimate(center.Add(position.Sub(center).Mul(chestFraction)))
	}
	first := k.assignBest(func(e *limbEnd) float64 { return k.scoreFoot(e, up, nil) })
	second := k.assignBest(func(e *limbEnd) float64 { return k.scoreFoot(e, up, first) })
	k.assignSides(g[forest.LeftFoot:], up, first, second)
	first = k.assignBest(k.scoreHand)
	k.assignSides(g[forest.LeftHand:], up, first, k.assignBest(k.scoreHand))
	return g
}

func newConfidentEstimate(position geom.Point) estimate { return estimate{position, true, true} }

// assignBest marks and returns the unassigned end with the highest score, or nil if none is above 0.
func (k *skeleton) assignBest(scoreEnd func(*limbEnd) float64) (best *limbEnd) {
	maxScore := 0.0
	for i := range k.ends {
		if e := &k.ends[i]; !e.assigned {
			if score := scoreEnd(e); score > maxScore {
				best, maxScore = e, score
			}
		}
	}
	if best != nil {
		best.assigned = true
	}
	return best
}

// toBodyCoordinates returns the offset of p from the centroid in body heights, along up and to the person's left.
func (k *skeleton) toBodyCoordinates(p geom.Point, up geom.Point) (above, left float64) {
	d := p.Sub(k.graph.Center.Center())
	return (float64(d.X*up.X) + float64(d.Y*up.Y)) / k.height, (float64(d.Y*up.X) - float64(d.X*up.Y)) / k.height
}

// findHeadCenter skips the spur of the axis that runs from the center of the head to its outline.
func (k *skeleton) findHeadCenter(e *limbEnd) geom.Point {
	spur := min(k.graph.ThinLength(e.Extremum, headRadius*k.height), 2.0/3*headRadius*k.height)
	return k.graph.WalkInward(e.Extremum, spur).Center()
}

// scoreHead favors an end directly above the centroid, and penalizes a long thin one, which is a raised arm.
func (k *skeleton) scoreHead(e *limbEnd, up geom.Point) float64 {
	above, left := k.toBodyCoordinates(e.position, up)
	thin := max(k.graph.ThinLength(e.Extremum, wristRadius*k.height)/k.height-headRadius, 0)
	return min(above, headDistance) - float64(1.5*math.Abs(left)) - (thin + thin)
}

func (k *skeleton) scoreFoot(e *limbEnd, up geom.Point, other *limbEnd) float64 {
	if e.Length < params.MinLegLength*k.height || other != nil && other.position.Dist(e.position) < params.MinFootDistance*k.height {
		return 0
	}
	above, _ := k.toBodyCoordinates(e.position, up)
	return -above - params.MinFootDrop
}

// scoreHand rejects an elbow or a hip, which the body surrounds on several sides.
func (k *skeleton) scoreHand(e *limbEnd) float64 {
	const maxEnclosure = 0.2
	if e.BranchLength < params.MinArmLength*k.height {
		return 0
	}
	return maxEnclosure - k.graph.Enclosure(e.Tip, int(params.HandClearance*k.height)+1)
}

// assignSides stores up to two ends in the left and right slots, by their side of the body.
func (k *skeleton) assignSides(slots []estimate, up geom.Point, first, second *limbEnd) {
	if first == nil {
		return
	}
	leftOffset := func(e *limbEnd) float64 {
		if e == nil {
			return 0
		}
		_, left := k.toBodyCoordinates(e.position, up)
		return left
	}
	if leftOffset(first) < leftOffset(second) {
		first, second = second, first
	}
	for side, e := range [...]*limbEnd{first, second} {
		if e != nil {
			slots[side] = newConfidentEstimate(e.position)
		}
	}
}
