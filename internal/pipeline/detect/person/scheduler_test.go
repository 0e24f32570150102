package person

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/person/movenet"
	"github.com/stance/stance/internal/pipeline/state"
)

// countWindows returns the windows planned in the 10 s after start-up, for one person whom every inference finds.
// activityRate is their Activity per second.
func countWindows(rate, frameRate, activityRate float64, person state.PersonFeedback) (count int) {
	params := DefaultParams()
	s, masks := scheduler{params: &params, rate: rate}, state.NewMasks(image.Pt(320, 240))
	track := *person.Track
	person.Track = &track
	feedback := &state.Feedback{People: []state.PersonFeedback{person}}
	for i := range int(12 * frameRate) {
		frame := &state.Frame{Time: float64(i) / frameRate, DeltaTime: 1 / frameRate}
		track.Activity += activityRate / frameRate
		if len(s.plan(frame, masks, feedback)) > 0 {
			track.InferredAt, track.Activity = frame.Time, 0
			track.InferenceCount++
			if frame.Time >= 2 {
				count++
			}
		}
	}
	return count
}

func TestInferenceRateFollowsActivityAtAnyFrameRate(t *testing.T) {
	track := state.Track{ID: 1, Box: geom.Box{Left: 100, Top: 50, Right: 140, Bottom: 170}, HasKeypoints: true, DetectionScore: 0.8}
	falling := track
	falling.Velocity.Y = 100
	for name, c := range map[string]struct {
		rate, activityRate float64
		person             state.PersonFeedback
		minCount, maxCount int
	}{
		"still":         {0, 0, state.PersonFeedback{Track: &track}, 0, 0},
		"gesturing":     {0, 0.2, state.PersonFeedback{Track: &track}, 20, 26},
		"walking":       {0, 4, state.PersonFeedback{Track: &track}, 35, 50},
		"falling":       {0, 4, state.PersonFeedback{Track: &falling}, 70, 100},
		"pending alert": {0, 0, state.PersonFeedback{Track: &track, Alert: state.AlertState{NeedsInference: true}}, 70, 100},
		"fixed rate":    {3, 0, state.PersonFeedback{Track: &track}, 29, 31},
	} {
		for _, frameRate := range []float64{10, 25, 60} {
			if count := countWindows(c.rate, frameRate, c.activityRate, c.person); count < c.minCount || count > c.maxCount {
				t.Errorf("%s at %v fps: %d inferences in 10 s, expected %d to %d", name, frameRate, count, c.minCount, c.maxCount)
			}
		}
	}
}

func TestWindowsCoverEveryDueTrackWithinNetworkLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 2000).Draw(t, "width")
		size := image.Pt(width, rapid.IntRange(1, min(200_000/width, 2000)).Draw(t, "height"))
		params, masks, feedback := DefaultParams(), state.NewMasks(size), new(state.Feedback)
		area := geom.BoxOf(masks.ActiveArea)
		for range rapid.IntRange(0, 30).Draw(t, "count") {
			center := geom.Point{X: rapid.Float64Range(0, area.Right).Draw(t, "x"), Y: rapid.Float64Range(0, area.Bottom).Draw(t, "y")}
			box := geom.BoxAround(center, rapid.Float64Range(1, 300).Draw(t, "w"), rapid.Float64Range(1, 300).Draw(t, "h")).Intersect(area)
			track := &state.Track{Box: box, InferredAt: math.Inf(-1), HasKeypoints: true, Activity: rapid.Float64Range(0, 0.04).Draw(t, "activity")}
			feedback.Unreported = append(feedback.Unreported, track)
		}
		s := scheduler{params: &params, surveyCount: rapid.IntRange(0, 3).Draw(t, "survey"), nextSurveyAt: rapid.Float64Range(-1, 1).Draw(t, "due")}
		windows := s.plan(new(state.Frame), masks, feedback)
		for _, w := range windows {
			if input := w.toCrop(area).Size; input.X%movenet.SizeMultiple+input.Y%movenet.SizeMultiple != 0 || input.X*input.Y > 1_500_000 {
				t.Fatalf("the network cannot take an input of %v", input)
			}
		}
		for _, track := range feedback.Unreported {
			coverage := 0.0
			for _, w := range windows {
				coverage = max(coverage, track.Box.IoA(w.box))
			}
			if coverage < 0.999 {
				t.Fatalf("no window of %v covers %v", windows, track.Box)
			}
		}
	})
}

func TestRotationPutsHeadAtTop(t *testing.T) {
	for _, headX := range []float64{100, 200} {
		track := state.Track{Box: geom.Box{Left: 90, Top: 100, Right: 210, Bottom: 140}, HasKeypoints: true}
		shoulder, hip := state.Keypoint{X: headX, Y: 120, Score: 1}, state.Keypoint{X: 150, Y: 120, Score: 1}
		k := &track.Keypoints
		k[state.LeftShoulder], k[state.RightShoulder], k[state.LeftHip], k[state.RightHip] = shoulder, shoulder, hip, hip
		input := window{box: track.Box, scale: 1, quarterTurns: chooseRotation(&track)}.toCrop(geom.Box{Right: 320, Bottom: 240})
		if top := input.ToImage(float64(input.Size.X)/2, 0); top.Dist(shoulder.Point) > 20 {
			t.Errorf("the input's top is at %v, expected it near %v", top, shoulder.Point)
		}
	}
}
