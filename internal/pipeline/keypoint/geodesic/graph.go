package geodesic

import (
	"math"
	"math/bits"
	"slices"

	"github.com/stance/stance/internal/geom"
)

const (
	// Distances are integers: the 3-4 chamfer for clearance, and twelfths of a cell for geodesic distance.
	sideStep, cornerStep = 3, 4
	costPerCell          = 12
	// maxEdgeLevels is δ: the levels of depth, 100 mm, beyond which two neighboring cells are not joined.
	maxEdgeLevels = 12
	// offAxisPenalty is added for each cell off the medial axis, so paths keep to the axis and bridge its gaps.
	offAxisPenalty = costPerCell / 3
	unreached      = math.MaxUint16
)

// neighborOffsets lists those that share a side first.
var neighborOffsets = [8]Cell{-1, 1, -Stride, Stride, -Stride - 1, -Stride + 1, Stride - 1, Stride + 1}

// Extremum is a point that is far from all others along the body: the end of a limb.
type Extremum struct {
	Tip Cell
	// Length is the geodesic distance to the center, and BranchLength to the path of an earlier extremum, in cells.
	Length, BranchLength float64
}

// Graph joins neighboring cells of a body by their distance in space. The zero value is ready, and reuses its memory.
type Graph struct {
	// Axis is the medial axis: the ridge of the distance transform.
	Axis []Cell
	// Center is the cell nearest to the centroid.
	Center Cell

	grid         *Grid
	edgeCosts    [2][2 * (Outside + 1)]uint16 // by side or corner, and by Outside plus the difference of levels
	clearance    [cellCount]uint8
	penalty      [cellCount]uint8
	distance     [cellCount]uint16
	parentOffset [cellCount]int16 // to the next cell on the shortest path to Center
	queued       [cellCount]bool
	queue        []Cell
	extrema      []Extremum
}

// Build makes the graph of a grid that is not empty, and keeps the grid.
func (g *Graph) Build(grid *Grid) {
	if g.grid == nil {
		g.initEdgeCosts()
	}
	g.grid = grid
	g.computeDistanceTransform()
	g.findAxis()
	var sumX, sumY int
	for _, c := range grid.Body {
		x, y := c.XY()
		sumX, sumY = sumX+x, sumY+y
		g.distance[c] = unreached
	}
	n := float64(len(grid.Body))
	g.Center = g.findTorsoCell(geom.Point{X: float64(sumX)/n + 0.5, Y: float64(sumY)/n + 0.5})
}

func (g *Graph) initEdgeCosts() {
	for corner := range g.edgeCosts {
		for i := range g.edgeCosts[corner] {
			dz := float64(i-Outside) * LevelSize / CellSize
			g.edgeCosts[corner][i] = uint16(float64(costPerCell*math.Sqrt(float64(1+corner)+float64(dz*dz))) + 0.5)
			if i < Outside-maxEdgeLevels || i > Outside+maxEdgeLevels {
				g.edgeCosts[corner][i] = unreached
			}
		}
	}
}

// findTorsoCell returns the cell closest to p, avoiding a hand in front of the torso, which may be disconnected from it.
func (g *Graph) findTorsoCell(p geom.Point) Cell {
	const searchRadius = 4
	center := g.grid.Nearest(p)
	for _, step := range neighborOffsets[:4] {
		if c := center + searchRadius*step; g.grid.Levels[center] < middleLevel-maxEdgeLevels && g.grid.Levels[c] != Outside && g.grid.Levels[c] > g.grid.Levels[center] {
			center = c
		}
	}
	return center
}

// computeDistanceTransform fills clearance with the chamfer distance, in two sweeps.
func (g *Graph) computeDistanceTransform() {
	c, cells := &g.clearance, g.grid.Body
	clear(c[CellAt(-1, -1):CellAt(0, g.grid.Height+1)])
	for _, i := range cells {
		c[i] = min(min(c[i-1], c[i-Stride])+sideStep, min(c[i-Stride-1], c[i-Stride+1])+cornerStep)
	}
	for _, i := range slices.Backward(cells) {
		c[i] = min(c[i], min(c[i+1], c[i+Stride])+sideStep, min(c[i+Stride-1], c[i+Stride+1])+cornerStep)
	}
}

// findAxis is the mean-C threshold: the ridge is where the transform exceeds the mean of the four cells around by C.
func (g *Graph) findAxis() {
	const ridgeThreshold = 3 // four times C
	c := &g.clearance
	g.Axis = g.Axis[:0]
	for _, i := range g.grid.Body {
		g.penalty[i] = offAxisPenalty
		if 4*int(c[i]) >= int(c[i-1])+int(c[i+1])+int(c[i-Stride])+int(c[i+Stride])+ridgeThreshold {
			g.Axis, g.penalty[i] = append(g.Axis, i), 0
		}
	}
}

// Clearance is how many cells lie between the center of c and the first cell outside the body.
func (g *Graph) Clearance(c Cell) float64 { return float64(g.clearance[c]) / sideStep }

// Extrema returns up to n accumulative geodesic extrema (Plagemann et al. 2010): each is the axis point
// farthest from the center and from all earlier extrema. Call it once after Build.
//
// The paper adds a zero-cost edge to the extremum alone, so a later one often lies halfway along the same limb.
// Here the whole path gets zero cost.
func (g *Graph) Extrema(n int) []Extremum {
	g.extrema = g.extrema[:0]
	g.distance[g.Center], g.queue = 0, append(g.queue[:0], g.Center)
	for len(g.extrema) < n {
		g.relaxEdges(len(g.extrema) == 0)
		tip, maxDistance := g.Center, uint16(0)
		for _, c := range g.Axis {
			if d := g.distance[c]; d > maxDistance && d != unreached {
				tip, maxDistance = c, d
			}
		}
		if maxDistance == 0 {
			break
		}
		e := Extremum{Tip: tip, BranchLength: float64(maxDistance) / costPerCell}
		g.queue = g.queue[:0]
		for c := tip; c != g.Center; c = g.Parent(c) {
			e.Length += g.stepLength(c)
			if g.distance[c] != 0 {
				g.distance[c], g.queue = 0, append(g.queue, c)
			}
		}
		g.extrema = append(g.extrema, e)
	}
	return g.extrema
}

// relaxEdges propagates shorter distances from the queued cells.
// On a grid, a FIFO queue reaches Dijkstra's result sooner than a heap.
func (g *Graph) relaxEdges(recordParents bool) {
	levels, queue := (*[cellCount]uint8)(g.grid.Levels), g.queue
	for head := 0; head < len(queue); head++ {
		c := queue[head]
		g.queued[c] = false
		base, level := uint32(g.distance[c])+uint32(g.penalty[c]), Outside-int(levels[c])
		side, corner := (*[256]uint16)(g.edgeCosts[0][level:]), (*[256]uint16)(g.edgeCosts[1][level:])
		// The rows above and below and this one, from the cell's upper left neighbor on.
		near, known := (*[2*Stride + 3]uint8)(levels[c-Stride-1:]), (*[2*Stride + 3]uint16)(g.distance[c-Stride-1:])
		shorter := func(edges *[256]uint16, at int) uint32 {
			return (base + uint32(edges[near[at]]) - uint32(known[at])) >> 31
		}
		improved := shorter(side, Stride) | shorter(side, Stride+2)<<1 | shorter(side, 1)<<2 | shorter(side, 2*Stride+1)<<3 |
			shorter(corner, 0)<<4 | shorter(corner, 2)<<5 | shorter(corner, 2*Stride)<<6 | shorter(corner, 2*Stride+2)<<7
		for ; improved != 0; improved &= improved - 1 {
			k := bits.TrailingZeros32(improved) & 7
			next := c + neighborOffsets[k]
			g.distance[next] = uint16(base) + g.edgeCosts[k>>2][level+int(levels[next])]
			if recordParents {
				g.parentOffset[next] = int16(-neighborOffsets[k])
			}
			if !g.queued[next] {
				g.queued[next], queue = true, append(queue, next)
			}
		}
	}
	g.queue = queue
}

// Parent returns the next cell on the shortest path from an extremum to the center.
func (g *Graph) Parent(c Cell) Cell { return c + Cell(g.parentOffset[c]) }

func (g *Graph) stepLength(c Cell) float64 {
	corner := 0
	if step := g.parentOffset[c]; step&1 != 0 && step != 1 && step != -1 {
		corner = 1
	}
	levelDifference := int(g.grid.Levels[c]) - int(g.grid.Levels[g.Parent(c)])
	return float64(g.edgeCosts[corner][Outside+levelDifference]) / costPerCell
}

// WalkInward returns the cell at the given distance from e on its path to the center.
func (g *Graph) WalkInward(e Extremum, cells float64) Cell {
	c := e.Tip
	for ; c != g.Center && cells > 0.5; c = g.Parent(c) {
		cells -= g.stepLength(c)
	}
	return c
}

// ThinLength is the length of the path from e along which the clearance does not exceed the given one.
func (g *Graph) ThinLength(e Extremum, clearance float64) (length float64) {
	for c := e.Tip; c != g.Center && g.Clearance(c) <= clearance; c = g.Parent(c) {
		length += g.stepLength(c)
	}
	return length
}

// Enclosure is the fraction of a square ring around c that lies on the body and not far behind c.
// It is small at a hand, larger at an elbow, and 0.5 at the side of the torso. radius is from 1 to Border.
func (g *Graph) Enclosure(c Cell, radius int) float64 {
	levels := g.grid.Levels
	maxLevel := min(int(levels[c])+maxEdgeLevels, Outside-1)
	at, count := c+Cell(radius)*(-Stride-1), 0
	for _, step := range [...]Cell{1, Stride, -1, -Stride} {
		for range 2 * radius {
			if at += step; int(levels[at]) <= maxLevel {
				count++
			}
		}
	}
	return float64(count) / float64(8*radius)
}
