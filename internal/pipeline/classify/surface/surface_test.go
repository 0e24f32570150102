package surface

import (
	"image"
	"testing"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/classify/zone"
	"github.com/stance/stance/internal/pipeline/state"
)

// phase is a rectangular body that holds a posture for six seconds. onFloor is the networks' estimate.
type phase struct {
	posture state.Posture
	box     image.Rectangle
	onFloor float64
}

var (
	standing = phase{state.Standing, image.Rect(100, 60, 130, 180), 0}
	seated   = phase{state.Sitting, image.Rect(100, 95, 145, 180), 0}
)

func lyingOnBed(onFloor float64) phase {
	return phase{state.Lying, image.Rect(70, 125, 180, 150), onFloor}
}
func lyingOnFloor(onFloor float64) phase {
	return phase{state.Lying, image.Rect(70, 170, 180, 195), onFloor}
}

// runTrack shows one track to e, and returns its last surface.
func runTrack(e *Estimator, phases ...phase) (surface state.Surface) {
	frame := state.Frame{Image: &image.YCbCr{Rect: image.Rect(0, 0, 320, 240)}}
	for _, p := range phases {
		shape := mask.New(320, 240)
		shape.FillRect(p.box)
		silhouette := blob.Measure(shape.AppendRuns(nil))
		tracks := state.Tracks{People: []*state.Track{{ID: 1, Box: silhouette.Box(), Silhouette: silhouette}}}
		estimate := state.TemporalEstimate{Updated: true, OnFloor: p.onFloor, Coverage: 1}
		if estimate.Postures[p.posture] = 1; p.posture == state.Standing {
			estimate.HeadHeight = 0.93
		}
		for range 30 {
			frame.Time += 0.2
			surface = e.Estimate(&frame, &tracks, make([]state.Body, 1), []state.TemporalEstimate{estimate}, []state.PostureEstimate{{Posture: p.posture}})[0].Surface
		}
	}
	e.Estimate(&frame, &state.Tracks{Events: []state.Event{{Type: state.Leave, Person: 1}}}, nil, nil, nil)
	return surface
}

func TestSurfaceFollowsHowThePersonGotThere(t *testing.T) {
	for name, c := range map[string]struct {
		phases   []phase
		expected state.Surface
	}{
		"lies down on the floor":                 {[]phase{standing, lyingOnFloor(0.9)}, state.Floor},
		"lies down on a bed":                     {[]phase{standing, lyingOnBed(0.1)}, state.Furniture},
		"lies back from a seat":                  {[]phase{standing, seated, lyingOnBed(0.9)}, state.Furniture},
		"slides from a seat":                     {[]phase{standing, seated, lyingOnFloor(0.9)}, state.Floor},
		"sleeps until the networks have drifted": {[]phase{standing, lyingOnBed(0.1), lyingOnBed(0.9)}, state.Furniture},
		"slides out of bed":                      {[]phase{standing, lyingOnBed(0.1), lyingOnFloor(0.9)}, state.Floor},
		"climbs onto a bed":                      {[]phase{standing, lyingOnFloor(0.9), lyingOnBed(0.1)}, state.Furniture},
		"lies from start-up":                     {[]phase{lyingOnBed(0.1)}, state.UnknownSurface},
		"sits on a chair from start-up":          {[]phase{seated}, state.Furniture},
		"sits on the floor from start-up":        {[]phase{{state.Sitting, image.Rect(100, 130, 160, 190), 0.9}}, state.Floor},
	} {
		if actual := runTrack(&Estimator{Params: DefaultParams()}, c.phases...); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestMapServesLaterTracks(t *testing.T) {
	e := &Estimator{Params: DefaultParams()}
	var walk []phase
	for x := -50; x <= 60; x += 10 {
		walk = append(walk, phase{state.Standing, standing.box.Add(image.Pt(x, 0)), 0})
	}
	runTrack(e, append(walk, seated, lyingOnBed(0.1))...)
	if inBed, onFloor := runTrack(e, lyingOnBed(0.7)), runTrack(e, lyingOnFloor(0.5)); inBed != state.Furniture || onFloor != state.Floor {
		t.Errorf("got %q on the learned bed, and %q on the learned floor", inBed, onFloor)
	}
}

func TestRestZoneOverridesOtherEvidence(t *testing.T) {
	e := &Estimator{Params: DefaultParams(), RestZones: []zone.Polygon{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}}
	if actual := runTrack(e, standing, lyingOnFloor(1)); actual != state.Furniture {
		t.Errorf("got %q", actual)
	}
}
