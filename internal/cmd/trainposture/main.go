// Command trainposture trains a network of package temporal on synthetic data alone: random activities, seen by random
// cameras, through models of the segmenter's and the pose network's errors. The same flags give the same file.
package main

import (
	"cmp"
	"flag"
	"log"
	"os"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/classify/temporal"
	"github.com/stance/stance/internal/pipeline/classify/temporal/recurrent"
)

// task describes the training of one network.
type task struct {
	architecture  recurrent.Architecture
	usesKeypoints bool
	updateCount   int
	// useCount is the number of times that an episode is used, mirrored in turn and with new keypoint errors.
	useCount int
}

var tasks = map[string]task{
	"silhouette": {architecture: temporal.SilhouetteArchitecture, updateCount: 16000, useCount: 2},
	"keypoint":   {architecture: temporal.KeypointArchitecture, usesKeypoints: true, updateCount: 3000, useCount: 6},
}

func main() {
	name := flag.String("network", "keypoint", "the network to train: keypoint or silhouette")
	outputPath := flag.String("o", "", "the file to write (default NETWORK.bin)")
	updateCount := flag.Int("updates", 0, "the number of weight updates (default: that of the embedded network)")
	seed := flag.Uint64("seed", 1, "the random seed")
	flag.Parse()
	selected, ok := tasks[*name]
	if !ok {
		log.Fatalf("-network must be keypoint or silhouette, got %q", *name)
	}
	selected.updateCount = cmp.Or(*updateCount, selected.updateCount)
	if err := os.WriteFile(cmp.Or(*outputPath, *name+".bin"), selected.train(rng.New(*seed)).Encode(), 0o600); err != nil {
		log.Fatal(err)
	}
}

func (t task) train(random rng.Source) *recurrent.Weights {
	const (
		batchSize    = 24   // episodes
		poolSize     = 2400 // episodes between two uses of one
		learningRate = 0.02
		warmupCount  = 20 // updates
	)
	trainer := newTrainer(t.architecture, random)
	pool := make([]episode, poolSize)
	var inputs []float32
	var accuracy metrics
	for update := range t.updateCount {
		for index := update * batchSize; index < (update+1)*batchSize; index++ {
			e, scored := &pool[index%poolSize], new(metrics)
			if len(e.steps) == 0 || (index/poolSize+index%poolSize)%t.useCount == 0 {
				e.generate(random, t.usesKeypoints)
				scored = &accuracy
			}
			e.mirror()
			inputs = e.appendInputs(inputs[:0], random, t.usesKeypoints)
			trainer.addGradient(inputs, func(step int, output, gradient []float32) {
				e.steps[step].target.computeGradient((*temporal.Output)(output), (*temporal.Output)(gradient), scored)
			})
		}
		remaining := 1 - float64(update)/float64(t.updateCount)
		trainer.update(learningRate * min(float64(update+1)/warmupCount, 1, remaining/0.7))
		if (update+1)%max(t.updateCount/5, 1) == 0 {
			log.Printf("update %d, accuracy on new episodes: %v", update+1, accuracy)
			accuracy = metrics{}
		}
	}
	return trainer.weights
}
