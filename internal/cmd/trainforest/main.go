// Trainforest trains the trees of package forest on synthetic bodies. Its output is deterministic on one kind of processor.
package main

import (
	"flag"
	"log"
	"math/rand/v2"
	"os"

	"github.com/stance/stance/internal/algo/rng"
)

func main() {
	output := flag.String("o", "trees.bin", "the file to write")
	trees := flag.Int("trees", 2, "the number of trees")
	bodies := flag.Int("bodies", 60_000, "bodies for each tree")
	leaves := flag.Int("leaves", 7000, "leaves of each tree, at most 32768")
	flag.Parse()
	var data []byte
	for seed := range uint64(*trees) {
		data = append(data, buildTree(newDataset(seed, *bodies), rng.Source{Rand: rand.New(rand.NewPCG(seed, 1))}, *leaves)...)
		log.Printf("trained tree %d of %d", seed+1, *trees)
	}
	if err := os.WriteFile(*output, data, 0o600); err != nil {
		log.Fatal(err)
	}
}
