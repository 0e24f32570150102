package action

import (
	"math"
	"slices"
)

// tree is a C4.5 decision tree (Quinlan 1993). A node's first child follows it.
type tree []node

// node sends a vector whose Feature exceeds Threshold to the node Second. A leaf has no Second.
type node struct {
	Feature, Threshold byte `json:",omitzero"`
	Second             int  `json:",omitzero"`
	Class              byte `json:",omitzero"`
}

func (t tree) classify(v *Vector) byte {
	i := 0
	for t[i].Second != 0 {
		if v[t[i].Feature] > t[i].Threshold {
			i = t[i].Second
		} else {
			i++
		}
	}
	return t[i].Class
}

// isValid reports whether every vector reaches a leaf with a known class.
func (t tree) isValid(classes int) bool {
	for i, n := range t {
		if int(n.Class) >= classes || int(n.Feature) >= len(Vector{}) || n.Second != 0 && (n.Second <= i+1 || n.Second >= len(t)) {
			return false
		}
	}
	return len(t) > 0
}

// treeBuilder trains a tree.
type treeBuilder struct {
	*dataset
	tree
	nLogN []int64 // n ln n, times costScale
}

func newTree(set *dataset) tree {
	p := treeBuilder{dataset: set, nLogN: make([]int64, len(set.vectors)+1)}
	members := make([]int, len(set.vectors))
	for i := range members {
		members[i], p.nLogN[i+1] = i, int64(costScale*float64(i+1)*math.Log(float64(i+1)))
	}
	p.buildSubtree(members)
	return p.tree
}

// buildSubtree appends a subtree and returns its expected errors. It prunes one that is no better than a leaf.
func (p *treeBuilder) buildSubtree(members []int) (errors float64) {
	counts := make([]int, p.classCount)
	for _, i := range members {
		counts[p.classes[i]]++
	}
	maxValue := slices.Max(counts)
	at, leaf := len(p.tree), node{Class: byte(slices.Index(counts, maxValue))}
	asLeaf := pessimisticErrors(len(members)-maxValue, len(members))
	if test, found := p.findBestSplit(members, counts); found {
		p.tree = append(p.tree, test)
		above := func(i int) bool { return p.vectors[i][test.Feature] > test.Threshold }
		errors = p.buildSubtree(slices.DeleteFunc(slices.Clone(members), above))
		p.tree[at].Second = len(p.tree)
		if errors += p.buildSubtree(slices.DeleteFunc(members, func(i int) bool { return !above(i) })); errors < asLeaf {
			return errors
		}
	}
	p.tree = append(p.tree[:at], leaf)
	return asLeaf
}

// pessimisticErrors is n times the upper limit of the error rate, at C4.5's confidence of 25%.
func pessimisticErrors(errors, n int) float64 {
	const z = 0.6745
	e, total := float64(errors)+0.5, float64(n)
	return (e + z*z/2 + float64(z*math.Sqrt(max(e*(total-e)/total, 0)+z*z/4))) / (1 + z*z/total)
}

// split is a test, with its information gain and the entropy of the split itself, both summed over the samples.
type split struct {
	node
	gain, information int64
}

// findBestSplit has the highest gain ratio among those with at least the mean gain.
func (p *treeBuilder) findBestSplit(members, counts []int) (node, bool) {
	if slices.Max(counts) == len(members) {
		return node{}, false
	}
	var splits []split
	var sum int64
	histogram := make([]int, (math.MaxUint8+1)*p.classCount)
	for feature := range featuresEnd {
		if frame := p.findBestThreshold(members, counts, feature, histogram); frame.gain > 0 {
			splits, sum = append(splits, frame), sum+frame.gain
		}
	}
	best, ratio := node{}, 0.0
	for _, frame := range splits {
		if r := float64(frame.gain) / float64(frame.information); frame.gain*int64(len(splits)) >= sum && r > ratio {
			best, ratio = frame.node, r
		}
	}
	return best, ratio > 0
}

// findBestThreshold maximizes the gain. histogram, by value and class, is zero before and after.
func (p *treeBuilder) findBestThreshold(members, counts []int, feature int, histogram []int) (best split) {
	const smallestLeaf = 2
	low, high := math.MaxUint8, 0
	for _, i := range members {
		v := int(p.vectors[i][feature])
		histogram[v*p.classCount+int(p.classes[i])]++
		low, high = min(low, v), max(high, v)
	}
	total := len(members)
	before := p.nLogN[total]
	for _, n := range counts {
		before -= p.nLogN[n]
	}
	below, size, tied := make([]int, p.classCount), 0, 0
	for v := low; v < high; v++ {
		var after int64
		previous := size
		for class, n := range histogram[v*p.classCount:][:p.classCount] {
			below[class], size = below[class]+n, size+n
			after -= p.nLogN[below[class]] + p.nLogN[counts[class]-below[class]]
		}
		sides := p.nLogN[size] + p.nLogN[total-size]
		switch gain := before - after - sides; {
		case size == previous && gain == best.gain: // in a gap between values, the threshold goes to the middle
			tied++
			best.Threshold += byte(1 - tied&1)
		case gain > best.gain && min(size, total-size) >= smallestLeaf:
			best, tied = split{node{Feature: byte(feature), Threshold: byte(v)}, gain, p.nLogN[total] - sides}, 0
		}
	}
	clear(histogram[low*p.classCount : (high+1)*p.classCount])
	return best
}
