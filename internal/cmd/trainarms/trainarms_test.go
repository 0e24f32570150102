package main

import (
	"math"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

func TestEmbeddedNetworkLocatesHandsInUnseenSamples(t *testing.T) {
	generator := newGenerator(rng.New(99))
	var visibleCount, correct, hidden, falsePositives float64
	for range 500 {
		e := generator.generate()
		for arm, hand := range new(arms.Tracker).Update(&e.Input, 0) {
			if e.visible[arm] {
				if visibleCount++; hand.Found && hand.Position.Dist(e.hands[arm]) < 0.6 {
					correct++
				}
			} else if hidden++; hand.Found {
				falsePositives++
			}
		}
	}
	if correct < 0.85*visibleCount || falsePositives > 0.22*hidden {
		t.Errorf("%v of %v hands are correct, and %v of %v are false positives", correct, visibleCount, falsePositives, hidden)
	}
}

func TestTrainingReducesLoss(t *testing.T) {
	random := rng.New(99)
	l, e := newTrainer(random), newGenerator(random).generate()
	first, last := l.accumulateSample(&e), math.Inf(1)
	for range 40 {
		l.update(peakLearningRate / 4)
		last = l.accumulateSample(&e)
	}
	if !(last < first/3) {
		t.Errorf("the loss on one sample went from %.2f to %.2f", first, last)
	}
}
