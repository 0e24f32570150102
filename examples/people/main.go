// People prints who is where in every frame of a video: go run ./examples/people hall.mp4
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

func main() {
	source, err := video.Open(context.Background(), os.Args[len(os.Args)-1], video.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	analyzer, _ := stance.New(stance.Options{}) // the defaults are valid
	for result, err := range analyzer.Results(source) {
		if err != nil {
			log.Panic(err)
		}
		for _, p := range result.People {
			fmt.Printf("%.2f s: person %d is %s at %v\n", result.Time, p.ID, p.Posture, p.Box)
		}
	}
}
