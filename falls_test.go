package stance_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// homeFixture is a scene and the options of its analysis.
type homeFixture struct {
	*synth.Scene
	settings stance.Settings
	rate     float64
	detector stance.Detector
	// transform may change each frame before the analysis.
	transform func(*video.Frame)
}

const homeWidth, homeHeight = 256, 192

var (
	highCamera = synth.Camera{Height: 2.3, Tilt: 22, FieldOfView: 66}
	lowCamera  = synth.Camera{Height: 1, Tilt: 3, FieldOfView: 66}
)

func newHomeFixture(camera synth.Camera) *homeFixture {
	h := &homeFixture{Scene: synth.New(), rate: 5, settings: stance.Settings{DownAfter: 8}}
	h.Camera, h.Shadow = camera, 0.15
	return h
}

// addVisitor adds someone who walks to the middle of the room.
func (h *homeFixture) addVisitor() *synth.Actor {
	return h.AddPerson(synth.PresetAppearance(0)).Wait(0.6).Enter(synth.Left, 4).WalkTo(-0.3, 4).Wait(0.5)
}

// addSleeper adds someone who walks to a bed and lies down on it.
func (h *homeFixture) addSleeper() *synth.Actor {
	h.AddFurniture(synth.Bed(0.3, 5.3))
	return h.addVisitor().WalkTo(0.3, 4.55).Turn(synth.FacingCamera).Sit().Wait(1).Recline(synth.Right, synth.BedHeight)
}

// projectPolygon returns the polygon around a box that stands against the far wall.
func (h *homeFixture) projectPolygon(left, right, bottom, top, z float64) (points [][2]float64) {
	for _, corner := range [][2]float64{{left, bottom}, {right, bottom}, {right, top}, {left, top}} {
		x, y, _ := h.Camera.Project(geom.Vec3{X: corner[0], Y: corner[1], Z: z}, homeWidth, homeHeight)
		points = append(points, [2]float64{min(max(x/homeWidth, 0), 1), min(max(y/homeHeight, 0), 1)})
	}
	return points
}

func (h *homeFixture) newBedZone() stance.Zone {
	return stance.Zone{Name: "bed", Kind: stance.Rest, Points: h.projectPolygon(-0.9, 1.5, 0.35, 1.5, 4.75)}
}

// analyze runs an analyzer on the scene, and passes each result to check.
func (h *homeFixture) analyze(t *testing.T, check func(*stance.Analyzer, *stance.Result, *synth.GroundTruth)) {
	t.Helper()
	analyzer, err := stance.New(stance.Options{Settings: h.settings, Detector: h.detector, Camera: stance.DepthCamera{FX: h.Camera.Focal(homeWidth)}})
	if err != nil {
		t.Fatal(err)
	}
	var result stance.Result
	for frame, truth := range h.Renderer(homeWidth, homeHeight).Frames(h.rate) {
		if h.transform != nil {
			h.transform(&frame)
		}
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		}
		check(analyzer, &result, truth)
	}
}

// collectAlerts returns the names of the fall, down and recovered events, and their times.
func (h *homeFixture) collectAlerts(t *testing.T) (names string, times []float64) {
	t.Helper()
	isAlertOpen := false
	h.analyze(t, func(_ *stance.Analyzer, r *stance.Result, _ *synth.GroundTruth) {
		for _, e := range r.Events {
			if e.Type == stance.Fall || e.Type == stance.Down || e.Type == stance.Recovered {
				names, times, isAlertOpen = names+" "+string(e.Type), append(times, r.Time), e.Type != stance.Recovered
			}
		}
		if marked := slices.ContainsFunc(r.People, func(p stance.Person) bool { return p.Fallen || p.Down }); marked != isAlertOpen {
			t.Fatalf("at %.1f s, after%s, someone is marked fallen or down: %v", r.Time, names, marked)
		}
	})
	return strings.TrimSpace(names), times
}

// runInEachView runs a test with the pose network from a high camera, with silhouettes alone from a low one, and with depth.
func runInEachView(t *testing.T, name string, test func(*testing.T, *homeFixture)) {
	t.Helper()
	for view, camera := range map[string]synth.Camera{"high": highCamera, "silhouettes": lowCamera, "depth": highCamera} {
		t.Run(name+"/"+view, func(t *testing.T) {
			t.Parallel()
			h := newHomeFixture(camera)
			if h.Depth = view == "depth"; view == "silhouettes" {
				h.detector = stance.NoDetector
			}
			test(t, h)
		})
	}
}

func TestAlerts(t *testing.T) {
	for _, c := range []struct {
		name, expected string
		script         func(*homeFixture)
	}{
		{"a fall and a long lie", "fall down recovered", func(h *homeFixture) { h.addVisitor().Fall(synth.Forward).Wait(12).GetUp().Wait(3) }},
		{"a fall toward the camera", "fall", func(h *homeFixture) { h.addVisitor().Turn(synth.FacingCamera).Fall(synth.Forward).Wait(4) }},
		{"a fall away from the camera", "fall", func(h *homeFixture) { h.addVisitor().Turn(synth.FacingCamera).Fall(synth.Backward).Wait(4) }},
		{"a fall from a seat", "fall", func(h *homeFixture) { h.addVisitor().Sit().Wait(2).Fall(synth.Forward).Wait(4) }},
		{"two falls", "fall recovered fall", func(h *homeFixture) {
			h.addVisitor().Fall(synth.Forward).Wait(3).GetUp().Wait(2).Fall(synth.Backward).Wait(4)
		}},
		{"a fall in infrared", "fall", func(h *homeFixture) {
			h.Grayscale = func(float64) bool { return true }
			h.addVisitor().Fall(synth.Backward).Wait(4)
		}},
		{"the light goes down", "fall down", func(h *homeFixture) {
			landed := h.addVisitor().Fall(synth.Forward).Wait(14).EndTime() - 14
			h.Illumination = func(t float64) float64 { return 1 - 0.5*min(max(t-landed-4, 0), 1) }
		}},
		{"lost after the alert", "fall down", func(h *homeFixture) { h.addVisitor().Fall(synth.Forward).Wait(3).Hide().Wait(15) }},
		{"lost before the alert", "fall", func(h *homeFixture) { h.addVisitor().Fall(synth.Forward).Wait(0.8).Hide().Wait(4) }},
		{"a helper comes and goes", "fall down", func(h *homeFixture) {
			fallen := h.addVisitor().Fall(synth.Forward).EndTime()
			h.AddPerson(synth.PresetAppearance(1)).WaitUntil(fallen+2).Enter(synth.Right, 3.5).WalkTo(0.5, 3.5).Squat().Wait(2).Stand().Leave(synth.Left).Wait(3)
		}},
		{"a long rest on the floor", "down recovered", func(h *homeFixture) { h.addVisitor().LieDown(synth.Forward).Wait(11).GetUp().Wait(3) }},
		{"a short rest on the floor", "", func(h *homeFixture) { h.addVisitor().LieDown(synth.Backward).Wait(3).GetUp().Wait(8) }},
		{"sitting down hard", "", func(h *homeFixture) { h.addVisitor().Turn(synth.FacingCamera).SitIn(0.5).Wait(12) }},
		{"tying shoes", "", func(h *homeFixture) { h.addVisitor().Squat().Wait(12).Stand() }},
		{"picking something up", "", func(h *homeFixture) { h.addVisitor().Bend().Wait(3).Stand().Wait(2) }},
		{"a dropped bag", "", func(h *homeFixture) {
			arrived := h.addVisitor().Wait(1).Leave(synth.Right).Wait(12).EndTime()
			h.AddBag(0x803020).WaitUntil(4.5).At(-0.2, 3.7).MoveToHeight(0.9, 0).MoveToHeight(0, 0.4).WaitUntil(arrived)
		}},
		{"a dog", "", func(h *homeFixture) {
			left := h.addVisitor().Leave(synth.Right).EndTime()
			h.AddPet(1.2, 0x50351c).WaitUntil(left).Enter(synth.Left, 4).WalkTo(0, 4).MoveToHeight(0.5, 0.4).MoveToHeight(0, 0.3).Wait(12)
		}},
		{"asleep in bed", "", func(h *homeFixture) { h.addSleeper().Wait(14) }},
		{"out of a bed with a zone", "fall", func(h *homeFixture) {
			h.settings.Zones = []stance.Zone{h.newBedZone()}
			h.addSleeper().Wait(4).RollOff().Wait(4)
		}},
		{"a fall in an ignored zone", "", func(h *homeFixture) {
			h.settings.Zones = []stance.Zone{{Name: "all", Kind: stance.Ignore, Points: [][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}}
			h.addVisitor().Fall(synth.Forward).Wait(4)
		}},
	} {
		runInEachView(t, c.name, func(t *testing.T, h *homeFixture) {
			c.script(h)
			if actual, times := h.collectAlerts(t); actual != c.expected {
				t.Errorf("got %q at %.1f s, expected %q", actual, times, c.expected)
			}
		})
	}
}

// TestAlertsWithKeypoints has the cases that silhouettes alone cannot decide.
func TestAlertsWithKeypoints(t *testing.T) {
	for _, c := range []struct {
		name, expected string
		script         func(*homeFixture)
	}{
		{"a slide from a chair", "fall down", func(h *homeFixture) { h.addVisitor().Sit().Wait(2).SlideOff(2).Wait(10) }},
		{"a collapse", "fall", func(h *homeFixture) { h.addVisitor().Collapse(synth.Backward, 1.8).Wait(3) }},
		{"onto hands and knees", "fall", func(h *homeFixture) { h.addVisitor().FallOntoHandsAndKnees().Wait(3) }},
		{"a fall with a walker", "fall", func(h *homeFixture) {
			h.AddPerson(synth.PresetAppearance(2)).At(-1.2, 4).UseWalker().SetSpeed(0.4).WalkTo(0, 4).Fall(synth.Backward).Wait(3)
		}},
		{"a fall out of the image", "fall", func(h *homeFixture) {
			h.addVisitor().WalkTo(0, 2.6).Fall(synth.Forward).Wait(3)
		}},
		{"on the floor from start-up", "down", func(h *homeFixture) { h.addStillPerson(synth.LyingPose(synth.Backward), state.Lying) }},
		{"sitting on the floor from start-up", "down", func(h *homeFixture) { h.addStillPerson(synth.FloorSittingPose(), state.Sitting) }},
		{"on a seat from start-up", "", func(h *homeFixture) { h.addStillPerson(synth.SittingPose(), state.Sitting) }},
		{"a second person passes", "", func(h *homeFixture) {
			h.addVisitor().Turn(synth.FacingCamera).Sit().Wait(6)
			h.AddPerson(synth.PresetAppearance(1)).Wait(4.5).Enter(synth.Right, 3.2).Leave(synth.Left)
		}},
		{"walking out below the camera", "", func(h *homeFixture) { h.addVisitor().WalkTo(0, 1.3).Wait(10) }},
		{"flagged decoding errors", "", func(h *homeFixture) { h.smearAfter(h.addVisitor().Wait(6).EndTime()-5, true) }},
		{"unflagged decoding errors", "", func(h *homeFixture) { h.smearAfter(h.addVisitor().Wait(6).EndTime()-5, false) }},
		{"lying in a stream that is always corrupt", "down", func(h *homeFixture) {
			h.addStillPerson(synth.LyingPose(synth.Backward), state.Lying)
			h.transform = func(frame *video.Frame) { frame.Corrupt = frame.Time > 1 }
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h := newHomeFixture(highCamera)
			c.script(h)
			if actual, times := h.collectAlerts(t); actual != c.expected {
				t.Errorf("got %q at %.1f s, expected %q", actual, times, c.expected)
			}
		})
	}
}

// addStillPerson adds someone who holds a pose from the first frame until after DownAfter.
func (h *homeFixture) addStillPerson(pose synth.Pose, posture state.Posture) {
	h.AddPerson(synth.PresetAppearance(0)).At(0, 3.6).Facing(110).ChangePose(pose, posture, 0).Wait(h.settings.DownAfter + 4)
}

// smearAfter repeats the middle row down the image for two seconds from start, as a decoder does after a lost packet.
func (h *homeFixture) smearAfter(start float64, isFlagged bool) {
	h.transform = func(frame *video.Frame) {
		if frame.Time < start || frame.Time > start+2 {
			return
		}
		frame.Corrupt = isFlagged
		luma, stride := frame.Image.Y, frame.Image.YStride
		for y := homeHeight / 2; y < homeHeight; y++ {
			copy(luma[y*stride:][:homeWidth], luma[(y-1)*stride:])
		}
	}
}

func TestSurfaceIsReported(t *testing.T) {
	for expected, script := range map[stance.Surface]func(*homeFixture){
		stance.Floor:     func(h *homeFixture) { h.addVisitor().LieDown(synth.Forward).Wait(2) },
		stance.Furniture: func(h *homeFixture) { h.addSleeper().Wait(2) },
		"":               func(h *homeFixture) { h.addStillPerson(synth.LyingPose(synth.Backward), state.Lying) },
	} {
		h := newHomeFixture(highCamera)
		script(h)
		var last []stance.Person
		h.analyze(t, func(_ *stance.Analyzer, r *stance.Result, _ *synth.GroundTruth) { last = r.People })
		if len(last) != 1 || last[0].Posture != stance.Lying || last[0].Surface != expected {
			t.Errorf("expected one person lying on %q, got %+v", expected, last)
		}
	}
}

func TestAlertsAreTimelyAtAnyRate(t *testing.T) {
	for _, rate := range []float64{5, 12.5, 60} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			h := newHomeFixture(highCamera)
			h.rate, h.settings.DownAfter = rate, 4
			faller := h.addVisitor().Fall(synth.Forward)
			landed := faller.EndTime()
			faller.Wait(6)
			actual, times := h.collectAlerts(t)
			if actual != "fall down" || times[0] < landed || times[0] > landed+3 || math.Abs(times[1]-landed-4) > 1 {
				t.Errorf("landed at %.1f s, and got %q at %.1f s", landed, actual, times)
			}
		})
	}
}

func TestAlertStaysOpenForAnHour(t *testing.T) {
	h := newHomeFixture(highCamera)
	landed := h.addVisitor().Fall(synth.Forward).EndTime()
	analyzer, err := stance.New(stance.Options{})
	if err != nil {
		t.Fatal(err)
	}
	renderer := h.Renderer(homeWidth, homeHeight)
	var r stance.Result
	var alerts []stance.EventType
	for now := 0.0; now < 3600; now += min(0.2+max(now-70, 0), 2) {
		frame, _ := renderer.Render(now)
		if err := analyzer.AnalyzeInto(&r, frame); err != nil {
			t.Fatal(err)
		}
		for _, e := range r.Events {
			if e.Type == stance.Down && math.Abs(now-landed-60) > 2 {
				t.Errorf("down %.0f s after landing", now-landed)
			}
			if now > landed+0.5 && e.Type != stance.PostureChange {
				alerts = append(alerts, e.Type)
			}
		}
	}
	if !slices.Equal(alerts, []stance.EventType{stance.Fall, stance.Down}) || len(r.People) != 1 || !r.People[0].Fallen || r.People[0].Posture != stance.Lying {
		t.Errorf("events %v, and then %d people: %+v", alerts, len(r.People), r.People)
	}
}

func TestPostures(t *testing.T) {
	runInEachView(t, "all four", func(t *testing.T, h *homeFixture) {
		h.addVisitor().Turn(synth.FacingCamera - 50).Sit().Wait(3).Stand().Wait(1).Squat().Wait(3).Stand().LieDown(synth.Left).Wait(3)
		var correct, total [state.PostureCount]float64
		changes := 0
		h.analyze(t, func(_ *stance.Analyzer, r *stance.Result, truth *synth.GroundTruth) {
			changes += len(slices.DeleteFunc(r.Events, func(e stance.Event) bool { return e.Type != stance.PostureChange }))
			for _, p := range r.People {
				b, expected := p.Belief, truth.People[0].Posture
				if sum := b.Standing + b.Sitting + b.Squatting + b.Lying + b.Unknown; math.Abs(sum-1) > 0.03 {
					t.Errorf("at %.1f s the masses sum to %.2f", r.Time, sum)
				}
				if total[expected]++; string(p.Posture) == expected.String() {
					correct[expected]++
				}
			}
		})
		for p := state.Standing; p <= state.Lying; p++ {
			if !(correct[p]/total[p] >= 0.7) {
				t.Errorf("%s in %.0f of %.0f frames", p, correct[p], total[p])
			}
		}
		if changes > 10 {
			t.Errorf("%d changes of posture, where the script has 7", changes)
		}
	})
}

func TestSittingIsRecognizedWithHiddenLegs(t *testing.T) {
	h := newHomeFixture(highCamera)
	h.AddFurniture(synth.Cabinet(-0.3, 3.4))
	h.addVisitor().Turn(synth.FacingCamera).Sit().Wait(3)
	var last []stance.Person
	h.analyze(t, func(_ *stance.Analyzer, r *stance.Result, _ *synth.GroundTruth) { last = r.People })
	if len(last) != 1 || last[0].Posture != stance.Sitting || last[0].Surface != stance.Furniture {
		t.Errorf("expected one person sitting on furniture, got %+v", last)
	}
}

func TestZonesChangeWhileRunning(t *testing.T) {
	h := newHomeFixture(highCamera)
	newHalfZone := func(name string, left float64) stance.Zone {
		return stance.Zone{Name: name, Points: [][2]float64{{left, 0}, {left + 0.5, 0}, {left + 0.5, 1}, {left, 1}}}
	}
	h.settings.Zones = []stance.Zone{newHalfZone("west", 0), newHalfZone("east", 0.5)}
	arrived := h.addVisitor().WalkTo(1, 4).Wait(3).EndTime() - 2
	var visited []string
	h.analyze(t, func(a *stance.Analyzer, r *stance.Result, _ *synth.GroundTruth) {
		for _, p := range r.People {
			visited = append(visited, fmt.Sprint(p.ID, p.Zones))
		}
		if r.Time < arrived {
			return
		}
		if err := a.SetSettings(stance.Settings{Zones: []stance.Zone{newHalfZone("hall", 0.5)}}); err != nil {
			t.Error(err)
		}
		if a.SetSettings(stance.Settings{Zones: []stance.Zone{newHalfZone("", 0)}}) == nil {
			t.Error("a zone with no name was accepted")
		}
	})
	if actual := strings.Join(slices.Compact(visited), " "); actual != "1 [west] 1 [east] 1 [hall]" {
		t.Errorf("visited %s", actual)
	}
}
