// Trainarms trains the network of package arms on synthetic bodies. It uses no external data.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/stance/stance/internal/algo/rng"
)

const (
	batchSize = 48
	// usesPerSample is the mean number of passes over a sample. Generating one costs about as much as these.
	usesPerSample    = 3
	poolSize         = 20_000
	peakLearningRate = 0.02
)

func main() {
	output := flag.String("o", "network.bin", "file to write")
	steps := flag.Int("steps", 16_000, "batches to learn from")
	flag.Parse()
	random := rng.New(1)
	l, generator := newTrainer(random), newGenerator(random)
	pool := make([]sample, poolSize)
	for i := range pool {
		pool[i] = generator.generate()
	}
	var loss float64
	for step := range *steps {
		for i := range batchSize / usesPerSample {
			pool[(step*batchSize/usesPerSample+i)%poolSize] = generator.generate()
		}
		for range batchSize {
			e := &pool[random.IntN(len(pool))]
			e.mirror()
			loss += l.accumulateSample(e)
		}
		l.update(peakLearningRate * min(float64(step+1)/100, 1-float64(step)/float64(*steps)))
		if logPeriod := max(*steps/20, 1); step%logPeriod == logPeriod-1 {
			log.Printf("step %d: loss %.3f", step+1, loss/float64(logPeriod*batchSize))
			loss = 0
		}
	}
	if err := os.WriteFile(*output, l.network.Encode(), 0o600); err != nil {
		log.Fatal(err)
	}
}
