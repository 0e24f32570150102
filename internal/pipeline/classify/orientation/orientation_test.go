package orientation

import (
	"image"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

func TestOnlySidewaysWalkingLooksRotated(t *testing.T) {
	upright, sideways := image.Rect(0, 0, 15, 60), image.Rect(0, 0, 60, 15)
	d, frame := Detector{Params: DefaultParams()}, state.Frame{DeltaTime: 0.1}
	for _, phase := range []struct {
		name     string
		body     image.Rectangle
		velocity geom.Point
		expected bool
	}{
		{"lying", sideways, geom.Point{}, false},
		{"crawling", sideways, geom.Point{X: 35, Y: 12}, false},
		{"walking upright", upright, geom.Point{X: 35}, false},
		{"walking sideways", sideways, geom.Point{Y: 35}, true},
		{"standing sideways", sideways, geom.Point{}, true},
		{"walking upright again", upright, geom.Point{X: -35}, false},
	} {
		shape := mask.New(64, 64)
		shape.FillRect(phase.body)
		tracks := state.Tracks{People: []*state.Track{{ID: 1, Silhouette: blob.Measure(shape.AppendRuns(nil)), Velocity: phase.velocity}}}
		var actual bool
		for range 80 {
			actual = d.Update(&frame, &tracks)
		}
		if actual != phase.expected {
			t.Errorf("%s: got %v", phase.name, actual)
		}
	}
}
