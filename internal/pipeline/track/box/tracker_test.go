package box

import (
	"fmt"
	"image"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/pipeline/state"
)

// fixture feeds a tracker with constructed masks and detections at 10 frames a second. Every frame has an inference.
type fixture struct {
	tracker  *Tracker
	frame    state.Frame
	feedback state.Feedback
	posture  state.Posture
	alert    state.AlertState
	tracks   *state.Tracks
	events   []string
}

// observation is what one object shows in a frame.
type observation struct {
	box                geom.Box
	foreground, moving bool
	confidence         float64 // 0 if the network misses it
}

func newFixture() *fixture {
	img := resize.NewImage(image.Pt(320, 240))
	return &fixture{tracker: NewTracker(DefaultParams()), frame: state.Frame{Image: img, Previous: img}, posture: state.Standing}
}

func uprightBox(x float64) geom.Box { return geom.Box{Left: x, Top: 60, Right: x + 40, Bottom: 180} }

func (f *fixture) run(seconds float64, observations ...observation) {
	for range int(seconds * 10) {
		masks := state.NewMasks(f.frame.Size())
		detections := state.Detections{Enabled: true, Windows: []geom.Box{geom.BoxOf(masks.ActiveArea)}}
		for _, o := range observations {
			if o.foreground {
				masks.Foreground.FillRect(o.box.Rect())
			}
			if o.moving {
				masks.Motion.FillRect(o.box.Rect())
			}
			if o.confidence > 0 {
				d := state.Detection{Score: o.confidence, Confidence: o.confidence, ViewCount: 1, Box: o.box}
				for i := range d.Keypoints {
					d.Keypoints[i] = state.Keypoint{Point: o.box.Center(), Score: o.confidence}
				}
				detections.People = append(detections.People, d)
			}
		}
		f.tracks, _ = f.tracker.Update(&f.frame, masks, &detections, &f.feedback)
		f.feedback.People = nil
		for _, track := range f.tracks.People {
			f.feedback.People = append(f.feedback.People, state.PersonFeedback{Track: track, Posture: f.posture, Alert: f.alert})
		}
		for _, e := range f.tracks.Events {
			f.events = append(f.events, fmt.Sprint(e.Type, " ", e.Person))
		}
		f.frame.Time, f.frame.DeltaTime = f.frame.Time+0.1, 0.1
	}
}

func (f *fixture) assert(t *testing.T, personCount int, events string) {
	t.Helper()
	if len(f.tracks.People) != personCount || fmt.Sprint(f.events) != events {
		t.Errorf("at %.1f s: got %d people and events %v, expected %d and %v", f.frame.Time, len(f.tracks.People), f.events, personCount, events)
	}
}

func TestConfirmationNeedsConfidenceOrMotion(t *testing.T) {
	small, low := geom.Box{Left: 100, Top: 200, Right: 106, Bottom: 214}, geom.Box{Left: 100, Top: 180, Right: 200, Bottom: 215}
	for name, c := range map[string]struct {
		delay float64
		observation
		confirmed bool
	}{
		"clear and still":                  {0, observation{uprightBox(100), false, false, 0.8}, true},
		"weak and still":                   {0, observation{uprightBox(100), false, false, 0.4}, false},
		"weak and moving":                  {0, observation{uprightBox(100), true, true, 0.4}, true},
		"moving blob without a detection":  {0, observation{uprightBox(100), true, true, 0}, false},
		"weak, moving and tiny":            {0, observation{small, true, true, 0.45}, false},
		"weak and lying at start-up":       {0, observation{low, false, false, 0.4}, true},
		"the same near the ceiling":        {0, observation{low.Translate(geom.Point{Y: -170}), false, false, 0.4}, false},
		"the same in a settled background": {10, observation{low, false, false, 0.4}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture()
			f.run(c.delay)
			if f.run(2, c.observation); c.confirmed {
				f.assert(t, 1, "[enter 1]")
			} else {
				f.assert(t, 0, "[]")
			}
		})
	}
}

func TestDetectionTrimsAttachedShadow(t *testing.T) {
	f := newFixture()
	shadow := geom.Box{Left: 130, Top: 165, Right: 260, Bottom: 180}
	f.run(1, observation{uprightBox(100), true, true, 0.8}, observation{shadow, true, true, 0})
	f.assert(t, 1, "[enter 1]")
	if p := f.tracks.People[0]; p.Box.IoU(uprightBox(100)) < 0.9 || p.Silhouette.Bounds.Max.X > 155 {
		t.Errorf("got box %v and silhouette %v, expected them near %v", p.Box, p.Silhouette.Bounds, uprightBox(100))
	}
}

func TestDetectionsSplitOneBlob(t *testing.T) {
	f := newFixture()
	f.run(1, observation{uprightBox(100), true, true, 0.8}, observation{uprightBox(138), true, true, 0.8})
	f.assert(t, 2, "[enter 1 enter 2 merge 2]")
}

func TestMissedPersonIsKeptOnlyWhereMissesAreExpected(t *testing.T) {
	lying := geom.Box{Left: 80, Top: 140, Right: 200, Bottom: 180}
	for name, c := range map[string]struct {
		posture state.Posture
		alert   state.AlertState
		observation
		kept bool
	}{
		"lying":                   {state.Lying, state.AlertState{}, observation{lying, true, false, 0}, true},
		"hidden with an alert":    {state.Lying, state.AlertState{Fallen: true}, observation{}, true},
		"hidden on furniture":     {state.Sitting, state.AlertState{Surface: state.Furniture}, observation{}, true},
		"upright object or ghost": {state.Standing, state.AlertState{}, observation{uprightBox(100), true, false, 0}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture()
			f.run(1, observation{uprightBox(100), true, true, 0.8})
			f.posture, f.alert = c.posture, c.alert
			f.run(0.6, observation{c.box.Union(geom.Box{Left: 100, Top: 140, Right: 140, Bottom: 180}), true, true, 0})
			if f.run(100, c.observation); c.kept {
				f.assert(t, 1, "[enter 1]")
			} else {
				f.assert(t, 0, "[enter 1 leave 1]")
			}
		})
	}
}

func TestIDMovesFromGhostToPersonBesideIt(t *testing.T) {
	f := newFixture()
	f.run(1, observation{uprightBox(100), true, true, 0.8})
	f.run(1, observation{uprightBox(100), true, false, 0}, observation{uprightBox(160), true, true, 0.8})
	f.assert(t, 1, "[enter 1]")
	if box := f.tracks.People[0].Box; box.IoU(uprightBox(160)) < 0.8 {
		t.Errorf("got box %v, expected %v", box, uprightBox(160))
	}
}

func TestAlertStaysOnBodyWhileHelperHidesIt(t *testing.T) {
	f := newFixture()
	body := geom.Box{Left: 80, Top: 140, Right: 200, Bottom: 180}
	f.run(1, observation{body, true, true, 0.8})
	f.posture, f.alert = state.Lying, state.AlertState{Fallen: true}
	f.run(1, observation{body, true, false, 0.8}, observation{uprightBox(220), true, true, 0.8})
	for x := 210.0; x > 20; x -= 10 {
		f.run(0.1, observation{body, true, false, 0}, observation{uprightBox(x), true, true, 0.8})
	}
	if p := f.tracks.People[0]; p.ID != 1 || p.Box.IoU(body) < 0.5 {
		t.Errorf("person %d is at %v, expected person 1 at %v", p.ID, p.Box, body)
	}
}
