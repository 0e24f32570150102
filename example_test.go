package stance_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"iter"
	"log"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// Frames can come from any image.Image. These show a synthetic person, who walks in and falls.
func ExampleAnalyzer_Analyze() {
	analyzer, err := stance.New(stance.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for i, img := range renderImages() {
		result, err := analyzer.Analyze(video.FromImage(img, float64(i)/10))
		if err != nil {
			log.Fatal(err)
		}
		for _, event := range result.Events {
			if event.Type != stance.PostureChange {
				fmt.Println("person", event.Person, event.Type)
			}
		}
	}
	// Output:
	// person 1 enter
	// person 1 fall
}

func renderImages() iter.Seq2[int, image.Image] {
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4.5).WalkTo(0, 4.5).Wait(1).Fall(synth.Forward).Wait(4)
	renderer := scene.Renderer(320, 240)
	return func(yield func(int, image.Image) bool) {
		for i := range int(10 * scene.Duration()) {
			if frame, _ := renderer.Render(float64(i) / 10); !yield(i, frame.Image) {
				return
			}
		}
	}
}

func ExampleAnalyzer_Results() {
	var clip bytes.Buffer
	_ = testclip.Encode(&clip, testclip.WalkScene(), 320, 240, 10)

	// A file name, a URL or "camera:0" can replace "-".
	source, err := video.Open(context.Background(), "-", video.Options{Stdin: &clip})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	analyzer, _ := stance.New(stance.Options{})
	for result, err := range analyzer.Results(source) {
		if err != nil {
			log.Panic(err)
		}
		if len(result.People) > 0 && result.People[0].Posture == stance.Standing {
			fmt.Println("person", result.People[0].ID, "stands")
			break
		}
	}
	// Output: person 1 stands
}
