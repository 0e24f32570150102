package action

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/kernel/wide"
)

// nearestNeighbors is the classifier of Cover and Hart (1967), on the three nearest samples of each class.
type nearestNeighbors struct {
	// Vectors is the concatenated samples, and Classes has the class of each.
	Vectors []byte
	Classes []byte

	vectors []Vector
}

func newNearestNeighbors(set *dataset) *nearestNeighbors {
	n := &nearestNeighbors{Classes: set.classes, vectors: set.vectors}
	for i := range set.vectors {
		n.Vectors = append(n.Vectors, set.vectors[i][:]...)
	}
	return n
}

// prepare builds the derived fields after decoding, and reports whether the classifier is valid.
func (n *nearestNeighbors) prepare(classes int) bool {
	if len(n.Classes) == 0 || len(n.Vectors) != len(n.Classes)*len(Vector{}) || int(slices.Max(n.Classes)) >= classes {
		return false
	}
	for v := range slices.Chunk(n.Vectors, len(Vector{})) {
		n.vectors = append(n.vectors, Vector(v))
	}
	return true
}

// classify returns the class with the smallest mean distance, or noPose if another is within MinMargin of it.
func (n *nearestNeighbors) classify(v *Vector, classifier Classifier, noPose int) int {
	measure, margin := wide.SquaredDistances, params.MinMargin*params.MinMargin // its distances are squared
	switch classifier {
	case Manhattan:
		measure, margin = wide.ManhattanDistances, params.MinMargin
	case Chebyshev:
		measure, margin = wide.ChebyshevDistances, params.MinMargin
	}
	var nearest [maxLabels + 1]smallestDistances
	for class := range noPose + 1 {
		nearest[class] = smallestDistances{maxDistance, maxDistance, maxDistance}
	}
	var distances [256]uint32
	for from := 0; from < len(n.vectors); from += len(distances) {
		subset := distances[:min(len(distances), len(n.vectors)-from)]
		measure(subset, v, n.vectors[from:])
		for i, d := range subset {
			nearest[n.Classes[from+i]].insert(d)
		}
	}
	best, minCost, second := noPose, math.Inf(1), math.Inf(1)
	for class, list := range nearest[:noPose+1] {
		if sum := list.sum(); sum < minCost {
			best, minCost, second = class, sum, minCost
		} else {
			second = min(second, sum)
		}
	}
	if minCost*margin > second {
		return noPose
	}
	return best
}

const (
	maxDistance = math.MaxUint32
)

// smallestDistances is the three smallest distances, in rising order.
type smallestDistances [3]uint32

func (frame *smallestDistances) insert(d uint32) {
	if d < frame[2] {
		*frame = smallestDistances{min(d, frame[0]), min(max(d, frame[0]), frame[1]), max(d, frame[1])}
	}
}

// sum substitutes the smallest distance for those that a class with few samples lacks.
func (frame smallestDistances) sum() (sum float64) {
	for _, d := range frame {
		if d == maxDistance {
			d = frame[0]
		}
		sum += float64(d)
	}
	return sum
}
