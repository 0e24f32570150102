package fall

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// person is a rectangular body. With an empty box, the tracker has lost them.
type person struct {
	id       int
	box      image.Rectangle
	posture  state.Posture
	estimate state.TemporalEstimate
	surface  state.Surface
}

func newStanding(id, x int) person {
	return person{id, image.Rect(x, 20, x+20, 100), state.Standing, state.TemporalEstimate{Updated: true, HeadHeight: 0.93, Coverage: 1}, state.UnknownSurface}
}

func newLying(id, x int, surface state.Surface) person {
	return person{id, image.Rect(x, 80, x+80, 100), state.Lying, state.TemporalEstimate{Updated: true, HeadHeight: 0.1, OnFloor: 0.5, Coverage: 1}, surface}
}

func newFallen(id, x int) person {
	p := newLying(id, x, state.Floor)
	p.estimate.Fell = 1
	return p
}

var lost = person{id: 1}

// runDetector shows each group of people for three seconds, and returns the events. adjust may change each input.
func runDetector(adjust func(*Input, []state.AlertState), groups ...[]person) string {
	const framesPerGroup = 15
	d := Detector{Params: DefaultParams(), Threshold: 0.2, DownAfter: 7}
	frame := state.Frame{Image: &image.YCbCr{Rect: image.Rect(0, 0, 320, 120)}, DeltaTime: 0.2}
	var descriptions []string
	var alerts []state.AlertState
	var previous []person
	for index := range framesPerGroup * len(groups) {
		frame.Time = float64(index) * frame.DeltaTime
		in, group := Input{Frame: &frame, Masks: state.NewMasks(frame.Size()), Tracks: new(state.Tracks)}, groups[index/framesPerGroup]
		for _, p := range group {
			shape := mask.New(320, 120)
			shape.FillRect(p.box)
			silhouette := blob.Measure(shape.AppendRuns(nil))
			in.Masks.Foreground.Or(shape)
			in.Tracks.People = append(in.Tracks.People, &state.Track{ID: p.id, Box: silhouette.Box(), Silhouette: silhouette})
			in.Bodies, in.Estimates = append(in.Bodies, state.Body{}), append(in.Estimates, p.estimate)
			in.Postures, in.Supports = append(in.Postures, state.PostureEstimate{Posture: p.posture}), append(in.Supports, state.Support{Surface: p.surface})
		}
		for _, p := range previous {
			if !slices.ContainsFunc(group, func(other person) bool { return other.id == p.id }) {
				in.Tracks.Events = append(in.Tracks.Events, state.Event{Type: state.Leave, Person: p.id})
			}
		}
		if previous = group; adjust != nil {
			adjust(&in, alerts)
		}
		var events []state.Event
		alerts, events = d.Detect(&in)
		for _, e := range events {
			descriptions = append(descriptions, fmt.Sprint(e.Type, " ", e.Person))
		}
	}
	return fmt.Sprint(descriptions)
}

func TestOpenAlertIsNeitherLostNorDuplicated(t *testing.T) {
	for _, c := range []struct {
		name, expected string
		afterFall      [][]person
	}{
		{"found with a new ID", "[fall 1 down 2 recovered 2]", [][]person{{lost, newFallen(2, 100)}, {newFallen(2, 100)}, {newStanding(2, 100)}}},
		{"track ends before the new one begins", "[fall 1 down 2]", [][]person{{}, {newFallen(2, 100)}}},
		{"rises where they were lost", "[fall 1 recovered 2]", [][]person{{lost, newStanding(2, 120)}}},
		{"a visitor stands where they were lost", "[fall 1 down 1]", [][]person{{lost, newStanding(2, 0)}, {lost, newStanding(2, 120)}}},
		{"a helper leaves with their ID", "[fall 1 down 2]", [][]person{{newStanding(1, 250), newFallen(2, 100)}, {newFallen(2, 100)}}},
		{"the body gets the helper's ID", "[fall 1 down 1]", [][]person{{newFallen(1, 100), newStanding(2, 220)}, {newStanding(1, 250), newFallen(2, 100)}}},
		{"two tracks on one body", "[fall 1 down 1]", slices.Repeat([][]person{{newFallen(1, 100), newFallen(2, 110)}}, 3)},
		{"someone else falls too", "[fall 1 down 1 fall 2]", [][]person{{newFallen(1, 100), newStanding(2, 220)}, {newFallen(1, 100), newFallen(2, 220)}}},
	} {
		if actual := runDetector(nil, append([][]person{{newStanding(1, 100)}, {newFallen(1, 100)}}, c.afterFall...)...); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", c.name, actual, c.expected)
		}
	}
}

func TestDownDependsOnSurface(t *testing.T) {
	for _, c := range []struct {
		posture  state.Posture
		surface  state.Surface
		expected string
	}{
		{state.Lying, state.Floor, "[down 1]"}, {state.Lying, state.UnknownSurface, "[down 1]"}, {state.Lying, state.Furniture, "[]"},
		{state.Sitting, state.Floor, "[down 1]"}, {state.Sitting, state.UnknownSurface, "[]"}, {state.Sitting, state.Furniture, "[]"},
	} {
		p := newLying(1, 100, c.surface)
		p.posture = c.posture
		if actual := runDetector(nil, slices.Repeat([][]person{{p}}, 3)...); actual != c.expected {
			t.Errorf("%s on %q from start-up: got %s, expected %s", c.posture, c.surface, actual, c.expected)
		}
	}
}

func TestFigureOfImplausibleSizeRaisesNoAlert(t *testing.T) {
	// The figure is 80 pixels tall, with its feet on row 100.
	for predictedHeight, expected := range map[float64]string{-20: "[]", 70: "[fall 1 down 1]", 110: "[fall 1 down 1]", 170: "[]"} {
		setPerspective := func(in *Input, _ []state.AlertState) {
			in.Tracks.Perspective = state.Perspective{Base: predictedHeight - 100, Slope: 1, Confidence: 1}
		}
		fallen := []person{newFallen(1, 100)}
		if actual := runDetector(setPerspective, []person{newStanding(1, 100)}, fallen, fallen, fallen); actual != expected {
			t.Errorf("where people are %v pixels tall: got %s, expected %s", predictedHeight, actual, expected)
		}
	}
}

func TestDownRequestsFreshInference(t *testing.T) {
	var requestedAt []float64
	recordRequests := func(in *Input, previous []state.AlertState) {
		track := in.Tracks.People[0]
		if track.HasKeypoints = true; len(previous) > 0 && previous[0].NeedsInference {
			track.InferredAt, requestedAt = in.Frame.Time, append(requestedAt, in.Frame.Time)
		}
	}
	actual := runDetector(recordRequests, slices.Repeat([][]person{{newLying(1, 100, state.Floor)}}, 4)...)
	if actual != "[down 1]" || len(requestedAt) == 0 || requestedAt[0] < 6 || slices.Max(requestedAt) > 7.1 {
		t.Errorf("got %s, with inferences at %.1f s", actual, requestedAt)
	}
}
