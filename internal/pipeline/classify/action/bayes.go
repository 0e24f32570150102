package action

import "math"

// bayes is naive Bayes with a Gaussian for each class and feature. The priors are uniform,
// since the length of a clip does not indicate the frequency of a pose.
type bayes []gaussians

// gaussians are one class's parameters, as integers so that all processors agree. The cost of a vector,
// -2 ln(likelihood) times costScale, is Base plus the sum of Weight[i] * (v[i]-Mean[i])².
type gaussians struct {
	Class        byte
	Base         int64
	Mean, Weight [len(Vector{})]int32
}

const costScale = 1 << 16

func newBayes(set *dataset) (b bayes) {
	for class := range set.classCount {
		var n int64
		var sums, squares [len(Vector{})]int64
		for i := range set.vectors {
			if int(set.classes[i]) == class {
				n++
				for k, v := range &set.vectors[i] {
					sums[k], squares[k] = sums[k]+int64(v), squares[k]+int64(v)*int64(v)
				}
			}
		}
		if n == 0 {
			continue
		}
		g := gaussians{Class: byte(class)}
		for k, sum := range sums {
			variance := (n*squares[k]-sum*sum)/(n*n) + params.VarianceFloor
			g.Mean[k], g.Weight[k] = int32((sum+n/2)/n), int32(costScale/variance)
			g.Base += int64(costScale * math.Log(float64(variance)))
		}
		b = append(b, g)
	}
	return b
}

func (b bayes) isValid(classes int) bool {
	for i := range b {
		if int(b[i].Class) >= classes {
			return false
		}
	}
	return len(b) > 0
}

func (b bayes) classify(v *Vector) (best byte) {
	minCost := int64(math.MaxInt64)
	for i := range b {
		g := &b[i]
		cost := g.Base
		for k, value := range v {
			d := int64(value) - int64(g.Mean[k])
			cost += int64(g.Weight[k]) * d * d
		}
		if cost < minCost {
			best, minCost = g.Class, cost
		}
	}
	return best
}
