package encode

import (
	"cmp"
	"maps"
	"slices"
)

// cluster is a set of regions represented by one rectangle.
type cluster struct {
	track   int
	members []member
	// rectangle covers nearly all of the members; cost is its coverageCost summed over their spans.
	rectangle region
	cost      int
}

type member struct {
	region
	spans int
}

func (r region) area() int { return max(int(r[2]-r[0]), 0) * max(int(r[3]-r[1]), 0) }

// coverageCost counts the blocks of r outside target, plus missCost times the blocks of target outside r.
func (r region) coverageCost(target region) int {
	const missCost = 4
	shared := region{max(r[0], target[0]), max(r[1], target[1]), min(r[2], target[2]), min(r[3], target[3])}.area()
	return r.area() - shared + missCost*(target.area()-shared)
}

// findQuantileIndex sorts members by one side, and returns the index at the given fraction of their spans.
func findQuantileIndex(members []member, side int, fraction float64) int {
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.region[side], b.region[side]) })
	total := 0
	for _, m := range members {
		total += m.spans
	}
	left := fraction * float64(total)
	return slices.IndexFunc(members, func(m member) bool {
		left -= float64(m.spans)
		return left <= 0
	})
}

func newCluster(track int, members []member) cluster {
	g := cluster{track: track, members: slices.Clone(members)}
	for side, fraction := range [...]float64{0.2, 0.2, 0.8, 0.8} { // the quantiles that minimize coverageCost
		g.rectangle[side] = g.members[findQuantileIndex(g.members, side, fraction)].region[side]
	}
	for _, m := range members {
		g.cost += m.spans * g.rectangle.coverageCost(m.region)
	}
	return g
}

// split divides a cluster of at least two members at the median of the side that gives the lowest cost.
func (g cluster) split() (a, b cluster) {
	for side := range g.rectangle {
		middle := findQuantileIndex(g.members, side, 0.5)
		cut := min(middle+1, len(g.members)-1)
		c, d := newCluster(g.track, g.members[:cut]), newCluster(g.track, g.members[cut:])
		if side == 0 || c.cost+d.cost < a.cost+b.cost {
			a, b = c, d
		}
	}
	return a, b
}

// buildROICodebook quantizes the plan's regions to at most limit rectangles, by median cut.
func (p *Plan) buildROICodebook(limit int) (rectangles [trackCount][]region) {
	var clusters []cluster
	for track := range trackCount {
		if members := p.membersOf(track); len(members) > 0 {
			clusters = append(clusters, newCluster(track, members))
		}
	}
	for len(clusters) > 0 && len(clusters) < limit {
		slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(b.cost, a.cost) })
		if clusters[0].cost == 0 {
			break
		}
		a, b := clusters[0].split()
		clusters = append(clusters[1:], a, b)
	}
	for _, g := range clusters {
		rectangles[g.track] = append(rectangles[g.track], g.rectangle)
	}
	return rectangles
}

func (p *Plan) membersOf(track int) (members []member) {
	counts := map[region]int{}
	for i := range p.spans {
		counts[p.spans[i][track]]++
	}
	delete(counts, region{})
	for _, r := range slices.SortedFunc(maps.Keys(counts), func(a, b region) int { return slices.Compare(a[:], b[:]) }) {
		members = append(members, member{r, counts[r]})
	}
	return members
}

// findBestRectangle returns the 1-based index of the lowest-cost rectangle for target, or 0 if none costs less than no rectangle.
func findBestRectangle(rectangles []region, target region) (choice int) {
	minValue := region{}.coverageCost(target)
	for i, r := range rectangles {
		if cost := r.coverageCost(target); cost < minValue {
			choice, minValue = i+1, cost
		}
	}
	return choice
}
