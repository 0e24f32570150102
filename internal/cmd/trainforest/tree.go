package main

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
)

const (
	candidateCount  = 220  // at each split
	maxSplitSamples = 1500 // samples on which the candidates are compared
	voteRadius      = 3.5  // cells within which two offsets count as the same vote
	maxLeafSamples  = 120
)

// thresholds are in levels. The outermost ask only whether a cell is on the body.
var thresholds = [...]int8{-80, -36, -22, -14, -9, -6, -4, -2, -1, 0, 1, 3, 5, 8, 13, 21, 35, 80}

// splitTest is a split without its children.
type splitTest struct {
	offsets   [4]int8
	threshold int8
}

func (q splitTest) steps() (a, b int32) {
	return int32(q.offsets[0]) + geodesic.Stride*int32(q.offsets[1]), int32(q.offsets[2]) + geodesic.Stride*int32(q.offsets[3])
}

// openLeaf is a leaf that could be split.
type openLeaf struct {
	samples []sample
	best    splitTest
	gain    float64 // nats over all its samples
	link    int     // the offset of its parent's child pointer
}

// treeBuilder trains one tree best-first: it always splits the leaf with the highest gain.
type treeBuilder struct {
	rng.Source
	levels []uint8
	bucket [2*math.MaxUint8 + 1]uint8 // by difference of levels: how many thresholds it exceeds
	nLogN  [maxSplitSamples + 1]float64
}

func buildTree(l *dataset, d rng.Source, leaves int) []byte {
	g := &treeBuilder{Source: d, levels: l.levels}
	for i := range g.bucket {
		for _, t := range thresholds {
			if i-math.MaxUint8 > int(t) {
				g.bucket[i]++
			}
		}
	}
	for n := 1; n <= maxSplitSamples; n++ {
		g.nLogN[n] = float64(n) * math.Log(float64(n))
	}
	data := make([]byte, 2)
	openLeaves := []openLeaf{g.newOpenLeaf(l.samples, 0)} // the root's link is overwritten by the count
	for len(openLeaves) < leaves {
		best := 0
		for i := range openLeaves {
			if openLeaves[i].gain > openLeaves[best].gain {
				best = i
			}
		}
		b := openLeaves[best]
		binary.LittleEndian.PutUint16(data[b.link:], uint16(len(openLeaves)-1))
		for _, v := range append(b.best.offsets[:], b.best.threshold, 0, 0, 0, 0) {
			data = append(data, byte(v))
		}
		first, second := g.partition(b.samples, b.best)
		openLeaves[best] = g.newOpenLeaf(first, len(data)-4)
		openLeaves = append(openLeaves, g.newOpenLeaf(second, len(data)-2))
	}
	binary.LittleEndian.PutUint16(data, uint16(len(openLeaves)-1))
	for i, b := range openLeaves {
		binary.LittleEndian.PutUint16(data[b.link:], uint16(i)|forest.LeafBit)
		data = appendLeaf(data, subsample(b.samples, maxLeafSamples))
	}
	return data
}

// subsample returns at most n of the samples, evenly spaced.
func subsample(samples []sample, n int) []sample {
	if len(samples) <= n {
		return samples
	}
	subset := make([]sample, n)
	for i := range subset {
		subset[i] = samples[i*len(samples)/n]
	}
	return subset
}

func (g *treeBuilder) partition(samples []sample, q splitTest) (first, second []sample) {
	a, b := q.steps()
	n := 0
	for _, e := range samples {
		if int(g.levels[e.at+a])-int(g.levels[e.at+b]) > int(q.threshold) {
			second = append(second, e)
		} else {
			samples[n] = e
			n++
		}
	}
	copy(samples[n:], second)
	return samples[:n], samples[n:]
}

func (g *treeBuilder) sampleSplitTest() (q splitTest) {
	radius := geodesic.Border * math.Pow(g.Uniform(0.25, 1), 1.5)
	for i := range 2 + 2*g.IntN(2) { // half compare with the cell itself
		q.offsets[i] = toByte(g.Uniform(-radius, radius))
	}
	return q
}

// histogram counts samples by bucket and region.
type histogram [len(thresholds) + 1][regionCount]uint16

func (g *treeBuilder) newOpenLeaf(samples []sample, link int) openLeaf {
	subset := subsample(samples, maxSplitSamples)
	tests, steps := make([]splitTest, candidateCount), make([][2]int32, candidateCount)
	for i := range tests {
		tests[i] = g.sampleSplitTest()
		steps[i][0], steps[i][1] = tests[i].steps()
	}
	histograms := make([]histogram, candidateCount)
	var all [regionCount]uint16
	for _, e := range subset {
		all[e.region]++
		for i, s := range steps {
			histograms[i][g.bucket[math.MaxUint8+int(g.levels[e.at+s[0]])-int(g.levels[e.at+s[1]])]][e.region]++
		}
	}
	b := openLeaf{samples: samples, link: link}
	for i := range histograms {
		if threshold, gain := g.findBestThreshold(&histograms[i], &all, len(subset)); gain > b.gain {
			b.best, b.gain = splitTest{tests[i].offsets, threshold}, gain
		}
	}
	b.gain *= float64(len(samples)) / float64(len(subset))
	return b
}

// findBestThreshold maximizes the decrease in the entropy of the regions, summed over the samples.
func (g *treeBuilder) findBestThreshold(t *histogram, all *[regionCount]uint16, total int) (best int8, maxValue float64) {
	const minLeafSize = 12
	before := g.nLogN[total]
	for _, n := range all {
		before -= g.nLogN[n]
	}
	var below [regionCount]uint16
	count := 0
	for i, threshold := range thresholds {
		after := 0.0
		for region, n := range &t[i] {
			below[region] += n
			count += int(n)
			after -= g.nLogN[below[region]] + g.nLogN[all[region]-below[region]]
		}
		after += g.nLogN[count] + g.nLogN[total-count]
		if min(count, total-count) >= minLeafSize && before-after > maxValue {
			best, maxValue = threshold, before-after
		}
	}
	return best, maxValue
}

// appendLeaf stores, for each joint, the modal offset of the samples, weighted by the fraction that agrees with it.
func appendLeaf(data []byte, samples []sample) []byte {
	const pseudoCount = 3 // samples that are assumed to disagree
	for j := range forest.JointCount {
		voters := slices.DeleteFunc(slices.Clone(samples), func(e sample) bool { return !hasVote(int(e.region), j) })
		var x, y, maxValue float64
		for _, e := range voters {
			if mx, my, n := meanNear(voters, j, float64(e.offsets[j][0]), float64(e.offsets[j][1])); n > maxValue {
				x, y, maxValue = mx, my, n
			}
		}
		fraction := maxValue / float64(len(samples)+pseudoCount)
		data = append(data, byte(toByte(x)), byte(toByte(y)), byte(math.Round(math.MaxUint8*fraction)))
	}
	return data
}

// hasVote lets only its own limb vote on a hand or a foot. The large torso would outvote it with the mean position.
func hasVote(region int, j forest.Joint) bool {
	own := region - int(j&1)*regionsPerSide
	switch j {
	case forest.LeftHand, forest.RightHand:
		return own >= elbow && own <= hand
	case forest.LeftFoot, forest.RightFoot:
		return own >= thigh && own <= foot
	default:
		return true
	}
}

func meanNear(samples []sample, j forest.Joint, x, y float64) (meanX, meanY, n float64) {
	for i := range samples {
		ex, ey := float64(samples[i].offsets[j][0]), float64(samples[i].offsets[j][1])
		if (ex-x)*(ex-x)+(ey-y)*(ey-y) <= voteRadius*voteRadius {
			meanX, meanY, n = meanX+ex, meanY+ey, n+1
		}
	}
	return meanX / n, meanY / n, n
}
