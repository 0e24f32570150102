package main

import (
	"bytes"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
)

func TestTrainingIsDeterministic(t *testing.T) {
	for name, task := range tasks {
		task.updateCount = 2
		train := func(seed uint64) []byte { return task.train(rng.New(seed)).Encode() }
		if first := train(1); !bytes.Equal(first, train(1)) || bytes.Equal(first, train(2)) {
			t.Errorf("the %s network is not a function of the seed", name)
		}
	}
}
