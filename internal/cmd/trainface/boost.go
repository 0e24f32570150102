package main

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/detect/face"
)

const (
	candidates = 120  // pairs of features tried for each test
	shrinkage  = 0.35 // fraction of its best vote that a fern gets
	bins       = 64   // of a difference of two features
	binWidth   = 4
)

// samples are windows of one class, stored feature by feature.
type samples struct {
	values  [face.Window][face.Window * face.Channels][]uint8
	scores  []int32
	weights []float32
	leaves  []uint8
}

func newSamples(capacity int) *samples {
	s := new(samples)
	for row := range s.values {
		for column := range s.values[row] {
			s.values[row][column] = make([]uint8, 0, capacity)
		}
	}
	return s
}

func (s *samples) add(f *face.Features, x, y int, score int32) {
	for row := range s.values {
		for column, v := range f.Pix[((y+row)*f.Width+x)*face.Channels:][:face.Window*face.Channels] {
			s.values[row][column] = append(s.values[row][column], v)
		}
	}
	s.scores, s.weights, s.leaves = append(s.scores, score), append(s.weights, 0), append(s.leaves, 0)
}

// computeWeights starts a fern. Weights are those of the logistic loss about a middle score, and sum to 1.
func (s *samples) computeWeights(sign, center float64) {
	var sum float32
	for i, score := range s.scores {
		s.weights[i] = float32(1 / (1 + math.Exp(sign*(float64(score)-center)/face.ScoreUnit)))
		sum += s.weights[i]
	}
	for i := range s.weights {
		s.weights[i] /= sum
	}
	clear(s.leaves)
}

// histogram is weight by leaf and by difference of two features.
type histogram [1 << (face.FernDepth - 1)][bins]float32

func (s *samples) histogram(t face.Test) (h histogram) {
	a, b := s.values[t.A.Row][t.A.Column], s.values[t.B.Row][t.B.Column]
	for i, w := range s.weights {
		h[s.leaves[i]][min(max(int(a[i])-int(b[i])+bins*binWidth/2, 0)/binWidth, bins-1)] += w
	}
	return h
}

func (s *samples) split(t face.Test) {
	a, b := s.values[t.A.Row][t.A.Column], s.values[t.B.Row][t.B.Column]
	for i := range s.leaves {
		s.leaves[i] *= 2
		if int16(a[i])-int16(b[i]) > t.Threshold {
			s.leaves[i]++
		}
	}
}

func (s *samples) weightByLeaf() (sums [1 << face.FernDepth]float64) {
	for i, leaf := range s.leaves {
		sums[leaf] += float64(s.weights[i])
	}
	return sums
}

// boost grows the next fern by real AdaBoost, and adds its votes to the samples' scores.
func boost(random rng.Source, faces, clutter *samples, before int) (fern face.Fern) {
	center := float64(quantile(faces.scores, 0.1)+quantile(clutter.scores, 0.9)) / 2
	faces.computeWeights(1, center)
	clutter.computeWeights(-1, center)
	for level := range fern.Tests {
		minLoss := math.Inf(1)
		for range candidates {
			if test, loss := bestThreshold(randomTest(random), faces, clutter, 1<<level); loss < minLoss {
				fern.Tests[level], minLoss = test, loss
			}
		}
		faces.split(fern.Tests[level])
		clutter.split(fern.Tests[level])
	}
	const smoothing = 0.002
	positive, negative := faces.weightByLeaf(), clutter.weightByLeaf()
	for leaf := range fern.Votes {
		fern.Votes[leaf] = int16(shrinkage * face.ScoreUnit * math.Log((positive[leaf]+smoothing)/(negative[leaf]+smoothing)))
	}
	for _, s := range []*samples{faces, clutter} {
		for i, leaf := range s.leaves {
			s.scores[i] += int32(fern.Votes[leaf])
		}
	}
	// Real faces score lower than synthetic ones, so the rejection threshold is lowered further with each fern.
	fern.RejectionThreshold = quantile(faces.scores, 0.006) - int32(0.008*face.ScoreUnit*float64(before))
	return fern
}

func quantile(scores []int32, fraction float64) int32 {
	return slices.Sorted(slices.Values(scores))[int(fraction*float64(len(scores)))]
}

// randomTest pairs two brightnesses or two edge strengths, mostly near each other.
func randomTest(random rng.Source) face.Test {
	x, y, kind, radius := random.IntN(face.Window), random.IntN(face.Window), 2*random.IntN(2), random.LogUniform(1.5, 10)
	near := func(v int) int { return min(max(int(random.Normal(float64(v)+0.5, radius)), 0), face.Window-1) }
	feature := func(x, y int) face.Feature {
		return face.Feature{Row: uint8(y), Column: uint8(x*face.Channels + kind + random.IntN(2))}
	}
	return face.Test{A: feature(x, y), B: feature(near(x), near(y))}
}

// bestThreshold completes a test so that the classes overlap least: the sum over leaves of sqrt(positive*negative).
func bestThreshold(t face.Test, faces, clutter *samples, leaves int) (face.Test, float64) {
	positive, negative := faces.histogram(t), clutter.histogram(t)
	var losses [bins]float64
	for leaf := range leaves {
		y, n := &positive[leaf], &negative[leaf]
		for bin := 1; bin < bins; bin++ {
			y[bin] += y[bin-1]
			n[bin] += n[bin-1]
		}
		for bin := range losses {
			losses[bin] += math.Sqrt(float64(y[bin]*n[bin])) + math.Sqrt(float64((y[bins-1]-y[bin])*(n[bins-1]-n[bin])))
		}
	}
	minLoss := slices.Min(losses[:])
	t.Threshold = int16((slices.Index(losses[:], minLoss)+1)*binWidth - 1 - bins*binWidth/2)
	return t, minLoss
}
