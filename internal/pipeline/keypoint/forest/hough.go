package forest

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
)

const (
	// Votes are counted in bins of 2x2 cells, with a border for joints beyond the body.
	border      = 8
	binsPerSide = geodesic.MaxSide/2 + 2*border
	// fullWeight is the weight of a leaf whose samples all agree.
	fullWeight = 255
)

// Peak is a local maximum of the votes.
type Peak struct {
	// Position is in cells.
	Position geom.Point
	// Support is the number of cells, of about 1,100 in a body, that would give as many votes if all were certain.
	Support float64
}

// HoughAccumulator counts the votes of one body. The zero value is ready, and reuses its memory.
type HoughAccumulator struct {
	votes         [JointCount][binsPerSide * binsPerSide]int32
	smoothed      [binsPerSide * binsPerSide]int32
	columns, rows int // in use
	rounds        int
	voters        []voter
	peaks         []Peak
}

// Accumulate collects the votes of every fourth body cell in each tree, both unmirrored and mirrored.
func (b *HoughAccumulator) Accumulate(g *geodesic.Grid) {
	b.columns, b.rows, b.rounds = (g.Width+1)/2+2*border, (g.Height+1)/2+2*border, 0
	for j := range b.votes {
		clear(b.votes[j][:b.rows*binsPerSide])
	}
	for data := trees; len(data) > 0; {
		var t tree
		t, data = decodeTree(data)
		for _, side := range [2]int{1, -1} {
			b.selectVoters(g)
			t.descend(b.voters, g.Levels, side)
			b.addVotes(t, side)
			b.rounds++
		}
	}
}

// selectVoters takes one cell of each 2x2 block, a different one in each round.
func (b *HoughAccumulator) selectVoters(g *geodesic.Grid) {
	const parity = geodesic.Stride | 1
	phase := geodesic.Cell(b.rounds&1 | (b.rounds>>1^b.rounds)&1*geodesic.Stride)
	b.voters = b.voters[:0]
	for _, c := range g.Body {
		if c&parity == phase {
			b.voters = append(b.voters, voter{cell: c})
		}
	}
}

func (b *HoughAccumulator) addVotes(t tree, side int) {
	for _, v := range b.voters {
		leaf := (*[LeafSize]byte)(t.leaves[int(v.node&^LeafBit)*LeafSize:])
		x, y := v.cell.XY()
		for j := range JointCount {
			column, row := (x+side*int(int8(leaf[3*j])))>>1+border, (y+int(int8(leaf[3*j+1])))>>1+border
			joint := j
			if side < 0 {
				joint = j.Opposite()
			}
			if uint(column) < binsPerSide && uint(row) < uint(b.rows) {
				b.votes[joint][row*binsPerSide+column] += int32(leaf[3*j+2])
			}
		}
	}
}

// Peaks returns the local maxima for joint j with at least minFraction of the largest one's votes.
// They are valid until the next call.
func (b *HoughAccumulator) Peaks(j Joint, minFraction float64) []Peak {
	votes, smooth := &b.votes[j], &b.smoothed
	maxVotes := b.blur(votes)
	minVotes := max(int32(float64(maxVotes)*minFraction), 1)
	b.peaks = b.peaks[:0]
	for row := 2; row < b.rows-2; row++ {
		for i := row*binsPerSide + 2; i < row*binsPerSide+b.columns-2; i++ {
			v := smooth[i]
			if v < minVotes || v <= max(smooth[i-binsPerSide-1], smooth[i-binsPerSide], smooth[i-binsPerSide+1], smooth[i-1]) ||
				v < max(smooth[i+1], smooth[i+binsPerSide-1], smooth[i+binsPerSide], smooth[i+binsPerSide+1]) {
				continue
			}
			x := float64(i%binsPerSide-border) + 0.5 + interpolatePeak(smooth[i-1], v, smooth[i+1])
			y := float64(row-border) + 0.5 + interpolatePeak(smooth[i-binsPerSide], v, smooth[i+binsPerSide])
			b.peaks = append(b.peaks, Peak{geom.Point{X: 2 * x, Y: 2 * y}, float64(v) / float64(fullWeight*b.rounds)})
		}
	}
	return b.peaks
}

// blur fills b.smoothed with the votes under the kernel (1 2 1)², and returns its maximum.
func (b *HoughAccumulator) blur(votes *[binsPerSide * binsPerSide]int32) (maxVotes int32) {
	for row := 1; row < b.rows-1; row++ {
		above, here, below := votes[(row-1)*binsPerSide:][:b.columns], votes[row*binsPerSide:][:b.columns], votes[(row+1)*binsPerSide:][:b.columns]
		out := b.smoothed[row*binsPerSide-1:][:b.columns]
		var before, last int32
		for x := range here {
			column := above[x] + 2*here[x] + below[x]
			out[x] = before + 2*last + column
			maxVotes = max(maxVotes, out[x])
			before, last = last, column
		}
	}
	return maxVotes
}

// interpolatePeak returns the vertex of the parabola through three values, relative to the middle one.
func interpolatePeak(before, at, after int32) float64 {
	return float64(after-before) / float64(2*(2*at-before-after))
}
