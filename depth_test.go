package stance_test

import (
	"image"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// depthFixture is a scene in front of a depth camera at 1.3 m.
type depthFixture struct {
	*synth.Scene
	options  stance.Options
	size     image.Point
	rate     float64
	hasColor bool
	// transform changes each map after noise and holes are added.
	transform func(time float64, d *video.Depth, truth *synth.GroundTruth)
}

func newDepthFixture() *depthFixture {
	s := synth.New()
	s.Camera, s.Depth = synth.Camera{Height: 1.3, Tilt: 7, FieldOfView: 58.5}, true
	return &depthFixture{Scene: s, size: image.Pt(320, 240), rate: 10}
}

// frames adds a structured-light sensor's noise, which grows with the square of the distance, and its holes.
func (r *depthFixture) frames() iter.Seq2[video.Frame, *synth.GroundTruth] {
	return func(yield func(video.Frame, *synth.GroundTruth) bool) {
		random := rand.NewPCG(1, 2)
		for frame, truth := range r.Renderer(r.size.X, r.size.Y).Frames(r.rate) {
			for i, z := range frame.Depth.Pix {
				draw := random.Uint64()
				if frame.Depth.Pix[i] += uint16((int(draw%65) - 32) * int(z) * int(z) >> 25); draw>>32%200 == 0 {
					frame.Depth.Pix[i] = 0
				}
			}
			if r.transform != nil {
				r.transform(frame.Time, frame.Depth, truth)
			}
			if !r.hasColor {
				frame.Image = nil
			}
			if !yield(frame, truth) {
				return
			}
		}
	}
}

// runAnalyzer analyzes the scene and returns its events. onFrame may be nil.
func (r *depthFixture) runAnalyzer(t *testing.T, onFrame func(*stance.Result, *synth.GroundTruth)) (events []stance.Event) {
	t.Helper()
	analyzer, err := stance.New(r.options)
	if err != nil {
		t.Fatal(err)
	}
	var result stance.Result
	for frame, truth := range r.frames() {
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		}
		if events = append(events, result.Events...); onFrame != nil {
			onFrame(&result, truth)
		}
	}
	return events
}

// assertEventTypes compares the types of the events, except for posture changes.
func assertEventTypes(t *testing.T, events []stance.Event, expected string) {
	t.Helper()
	var got []string
	for _, e := range events {
		if e.Type != stance.PostureChange {
			got = append(got, string(e.Type))
		}
	}
	if strings.Join(got, " ") != expected {
		t.Errorf("the events are %q, expected %q", got, expected)
	}
}

func removeBackground(_ float64, d *video.Depth, truth *synth.GroundTruth) {
	for i := range d.Pix {
		if !truth.Foreground.At(i%d.Width, i/d.Width) {
			d.Pix[i] = 0
		}
	}
}

func partsByName(p *stance.Person) map[state.PartName]stance.Part {
	return map[state.PartName]stance.Part{
		state.Head: p.Parts.Head, state.Torso: p.Parts.Torso, state.LeftHand: p.Parts.LeftHand,
		state.RightHand: p.Parts.RightHand, state.LeftFoot: p.Parts.LeftFoot, state.RightFoot: p.Parts.RightFoot,
	}
}

// isAtJoint allows 20 cm laterally in an image 320 pixels wide, and 25 cm in depth if the part has one.
func isAtJoint(part stance.Part, joint synth.Joint) bool {
	across := math.Hypot(float64(part.X)-joint.Pixel.X, float64(part.Y)-joint.Pixel.Y) * joint.Z / 286
	return part.Found() && across < 200 && (part.Z == 0 || math.Abs(float64(part.Z)-joint.Z) < 250)
}

var (
	armsOut     = [2]synth.Limb{{Upper: geom.Vec3{X: 1}, Lower: geom.Vec3{X: 1}}, {Upper: geom.Vec3{X: 1}, Lower: geom.Vec3{X: 1}}}
	armsForward = [2]synth.Limb{{Upper: geom.Vec3{Y: -0.5, Z: 1}, Lower: geom.Vec3{Z: 1}}, {Upper: geom.Vec3{Y: -0.5, Z: 1}, Lower: geom.Vec3{Z: 1}}}
	leftArmUp   = [2]synth.Limb{{Upper: geom.Vec3{X: 0.7, Y: 1}, Lower: geom.Vec3{X: 0.4, Y: 1}}, synth.StandingPose().Arms[1]}
)

func TestDepthLabelsPartsFromFirstFrame(t *testing.T) {
	for name, adjust := range map[string]func(*depthFixture){
		"raw":                func(*depthFixture) {},
		"with color":         func(r *depthFixture) { r.hasColor = true },
		"background removed": func(r *depthFixture) { r.transform = removeBackground },
	} {
		t.Run(name, func(t *testing.T) {
			r := newDepthFixture()
			adjust(r)
			r.AddPerson(synth.PresetAppearance(0)).At(0.3, 3).Facing(synth.FacingCamera).Wait(0.5).Wave(1).Gesture(armsForward, 0.5).Wait(0.5).Gesture(armsOut, 0.5).Wait(0.5)
			correct, frames := map[state.PartName]int{}, 0
			assertEventTypes(t, r.runAnalyzer(t, func(result *stance.Result, truth *synth.GroundTruth) {
				if frames++; len(result.People) != 1 {
					return
				}
				for name, part := range partsByName(&result.People[0]) {
					if isAtJoint(part, truth.People[0].Joints[name]) && part.Z > 0 && len(result.People[0].Axis) > 0 {
						correct[name]++
					}
				}
			}), "enter")
			for name := state.Head; name < state.PartCount; name++ {
				if correct[name] < frames*85/100 {
					t.Errorf("part %d is correct in %d frames of %d", name, correct[name], frames)
				}
			}
		})
	}
}

// runToLastPerson runs a scene of one person, and returns them and their joints as of its end.
func (r *depthFixture) runToLastPerson(t *testing.T) (p stance.Person, joints [state.PartCount]synth.Joint) {
	t.Helper()
	r.runAnalyzer(t, func(result *stance.Result, truth *synth.GroundTruth) {
		if p = (stance.Person{}); len(result.People) == 1 && len(truth.People) == 1 {
			p, joints = result.People[0], truth.People[0].Joints
		}
	})
	return p, joints
}

func TestDepthLabelersFindTPose(t *testing.T) {
	for _, labeller := range []stance.Labeller{stance.ForestLabeller, stance.ExtremaLabeller} {
		for _, mirrored := range []bool{false, true} {
			r := newDepthFixture()
			r.options = stance.Options{Labeller: labeller, Mirrored: mirrored}
			pose := synth.StandingPose()
			pose.Arms, pose.Legs[0].Upper.X, pose.Legs[1].Upper.X = armsOut, 0.3, 0.3
			r.AddPerson(synth.PresetAppearance(1)).At(0, 3).Facing(synth.FacingCamera).Wait(0.3).ChangePose(pose, state.Standing, 0.4).Wait(0.3)
			p, joints := r.runToLastPerson(t)
			if mirrored {
				slices.Reverse(joints[state.LeftHand : state.RightHand+1])
				slices.Reverse(joints[state.LeftFoot:])
			}
			for name, part := range partsByName(&p) {
				if !isAtJoint(part, joints[name]) {
					t.Errorf("%s, mirrored %v: part %d is at %v, expected %v", labeller, mirrored, name, part, joints[name].Pixel)
				}
			}
		}
	}
}

func TestDepthAssignsSidesToRecedingPerson(t *testing.T) {
	r := newDepthFixture()
	r.AddPerson(synth.PresetAppearance(0)).At(0, 2.6).Facing(synth.FacingAway).Gesture(leftArmUp, 0.3).WalkTo(0, 4.5)
	if p, joints := r.runToLastPerson(t); !isAtJoint(p.Parts.LeftHand, joints[state.LeftHand]) {
		t.Errorf("the left hand is at %v, expected %v", p.Parts.LeftHand, joints[state.LeftHand].Pixel)
	}
}

func TestSilhouetteGivesLimbsWithoutDepth(t *testing.T) {
	s, gloved := synth.New(), synth.PresetAppearance(0)
	s.Camera, gloved.Skin = newDepthFixture().Camera, 0x2040a0
	s.AddPerson(gloved).Enter(synth.Left, 3.2).WalkTo(0, 3.2).Turn(synth.FacingCamera).Gesture(leftArmUp, 0.5).Wait(1.2)
	analyzer, _ := stance.New(stance.Options{})
	var result stance.Result
	var joints [state.PartCount]synth.Joint
	for frame, truth := range s.Renderer(320, 240).Frames(10) {
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		} else if len(truth.People) > 0 {
			joints = truth.People[0].Joints
		}
	}
	if len(result.People) != 1 {
		t.Fatalf("there are %d people", len(result.People))
	}
	parts := partsByName(&result.People[0])
	for _, name := range []state.PartName{state.Head, state.Torso, state.LeftHand} {
		if !isAtJoint(parts[name], joints[name]) {
			t.Errorf("part %d is at %v, expected %v", name, parts[name], joints[name].Pixel)
		}
	}
	if !isAtJoint(parts[state.LeftFoot], joints[state.LeftFoot]) && !isAtJoint(parts[state.RightFoot], joints[state.RightFoot]) {
		t.Errorf("neither foot is correct: %v", parts)
	}
}

func TestDepthEventSequences(t *testing.T) {
	for _, c := range []struct {
		name, expected string
		script         func(*depthFixture)
	}{
		{"furniture is not a person", "", func(r *depthFixture) {
			r.AddFurniture(synth.Table(-1, 4), synth.Cabinet(1, 3.5), synth.Pole(0, 3, 0.3))
			r.AddChair(0x885522).At(0.8, 4.8).Wait(2)
		}},
		{"a dog is not a person", "", func(r *depthFixture) { r.AddPet(1, 0x885522).Enter(synth.Left, 3.5).Leave(synth.Right) }},
		{"a passer-by does not make furniture a person", "enter leave", func(r *depthFixture) {
			r.AddFurniture(synth.Cabinet(0, 4.5))
			r.AddPerson(synth.PresetAppearance(0)).Enter(synth.Left, 3).Leave(synth.Right).Wait(1)
		}},
		{"a person in the first frame leaves no ghost", "enter leave", func(r *depthFixture) {
			r.AddPerson(synth.PresetAppearance(0)).At(0.5, 3).Facing(synth.FacingCamera).Wait(1).Leave(synth.Right).Wait(5)
		}},
		{"a person moves slowly away from the wall", "enter", func(r *depthFixture) {
			r.AddPerson(synth.PresetAppearance(0)).At(0, 6.35).Facing(synth.FacingCamera).SetSpeed(0.25).WalkTo(0, 5.3)
		}},
		{"a static person", "enter", func(r *depthFixture) {
			r.rate = 5
			r.AddPerson(synth.PresetAppearance(0)).Enter(synth.Left, 3).WalkTo(0, 3).Wait(25)
		}},
		{"a fall", "enter fall recovered", func(r *depthFixture) {
			r.AddPerson(synth.PresetAppearance(0)).Enter(synth.Left, 4).WalkTo(-0.8, 4).Wait(0.5).Fall(synth.Forward).Wait(4).GetUp().Wait(2)
		}},
		{"the first maps are empty", "enter", func(r *depthFixture) {
			r.transform = func(time float64, d *video.Depth, _ *synth.GroundTruth) {
				if time < 0.25 {
					clear(d.Pix)
				}
			}
			r.AddPerson(synth.PresetAppearance(0)).Wait(1).Enter(synth.Left, 3).WalkTo(0, 3)
		}},
		{"the camera is moved", "enter", func(r *depthFixture) {
			r.transform = func(time float64, d *video.Depth, _ *synth.GroundTruth) {
				for i := 0; time > 0.5 && i < len(d.Pix); i++ {
					d.Pix[i] -= d.Pix[i] / 8
				}
			}
			r.AddPerson(synth.PresetAppearance(0)).Wait(2).Enter(synth.Left, 3).WalkTo(0, 3)
		}},
		{"an ignored zone", "", func(r *depthFixture) {
			r.options.Settings.Zones = []stance.Zone{{Name: "hall", Kind: stance.Ignore, Points: [][2]float64{{0, 0}, {0.7, 0}, {0.7, 1}, {0, 1}}}}
			r.AddPerson(synth.PresetAppearance(0)).Enter(synth.Left, 3).WalkTo(0, 3)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newDepthFixture()
			c.script(r)
			assertEventTypes(t, r.runAnalyzer(t, nil), c.expected)
		})
	}
}

func TestDepthSeparatesOverlappingPeople(t *testing.T) {
	for name, script := range map[string]func(a, b *synth.Actor){
		"one passes behind the other": func(a, b *synth.Actor) {
			a.Enter(synth.Left, 3.2).WalkTo(1.1, 3.2)
			b.Wait(0.3).Enter(synth.Right, 4).WalkTo(-1.2, 4)
		},
		"they touch and part": func(a, b *synth.Actor) {
			a.Enter(synth.Left, 3.5).WalkTo(-0.17, 3.5).Turn(synth.FacingCamera).WaitUntil(4.5).WalkTo(-1.2, 3.5)
			b.Wait(0.3).Enter(synth.Right, 3.5).WalkTo(0.17, 3.5).Turn(synth.FacingCamera).WaitUntil(4.5).WalkTo(1.2, 3.5)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newDepthFixture()
			script(r.AddPerson(synth.PresetAppearance(0)), r.AddPerson(synth.PresetAppearance(1)))
			checked := 0
			assertEventTypes(t, r.runAnalyzer(t, func(result *stance.Result, truth *synth.GroundTruth) {
				for i, p := range result.People {
					if len(truth.People) == 2 && truth.People[i].Joints[state.Head].Visible && truth.People[i].Joints[state.Torso].Visible && p.Shape.Area > 0 {
						if checked++; math.Abs(float64(p.Shape.Centroid[0])-truth.People[i].Silhouette.Centroid.X) > 10 {
							t.Fatalf("at %.1f s person %d is at %v, expected %v", result.Time, p.ID, p.Shape.Centroid, truth.People[i].Silhouette.Centroid)
						}
					}
				}
			}), "enter enter merge split")
			if checked < 30 {
				t.Errorf("they were seen only %d times", checked)
			}
		})
	}
}

func TestDepthErrorsNameTheCause(t *testing.T) {
	maps := func(width, height, readings int) video.Frame {
		return video.Frame{Depth: &video.Depth{Pix: make([]uint16, readings), Width: width, Height: height}}
	}
	for expected, frames := range map[string][]video.Frame{
		"has 63 readings":             {maps(8, 8, 63)},
		"the first was 8x8":           {maps(8, 8, 64), maps(4, 4, 16)},
		"every frame must have depth": {maps(8, 8, 64), video.FromImage(image.NewGray(image.Rect(0, 0, 8, 8)), 1)},
	} {
		analyzer, err := stance.New(stance.Options{})
		for i := 0; err == nil && i < len(frames); i++ {
			_, err = analyzer.Analyze(frames[i])
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
	for _, options := range []stance.Options{{Labeller: "guess"}, {Camera: stance.DepthCamera{FX: math.NaN()}}, {Poses: new(stance.PoseModel)}} {
		if _, err := stance.New(options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func paintRandomRect(d *video.Depth, random *rand.Rand) {
	z, slope := []int{0, 1, 600, 2000, 2100, 3000, 9000, 65535}[random.IntN(8)], random.IntN(3)*random.IntN(30)
	patch := image.Rect(random.IntN(d.Width), random.IntN(d.Height), random.IntN(d.Width+1), random.IntN(d.Height+1))
	for i := range d.Pix {
		if image.Pt(i%d.Width, i/d.Width).In(patch) {
			d.Pix[i] = uint16(z + slope*(i%d.Width))
		}
	}
}

// Random readings of any size give parts that lie inside the image.
func TestDepthAcceptsRandomMaps(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := &video.Depth{Width: 1 + random.IntN(200), Height: 1 + random.IntN(150)}
		d.Pix = make([]uint16, d.Width*d.Height)
		analyzer, _ := stance.New(stance.Options{Labeller: []stance.Labeller{stance.ForestLabeller, stance.ExtremaLabeller}[seed%2]})
		for frame := range 15 {
			paintRandomRect(d, random)
			result, err := analyzer.Analyze(video.Frame{Depth: d, Time: float64(frame/2) / 4})
			if err != nil {
				t.Fatal(err)
			}
			for _, p := range result.People {
				for _, part := range partsByName(&p) {
					if !image.Pt(part.X, part.Y).In(image.Rectangle{Max: result.Size}) || part.Z < 0 {
						t.Fatalf("seed %d: a part is at %v", seed, part)
					}
				}
			}
		}
	}
}

// newDepthLoop returns a function that analyzes the next frame of a looped wave.
func newDepthLoop(tb testing.TB, size image.Point, rate float64) func() {
	r := newDepthFixture()
	r.size, r.rate = size, rate
	r.AddPerson(synth.PresetAppearance(0)).At(0, 3).Facing(synth.FacingCamera).Wave(0.6)
	var maps []video.Depth
	for frame := range r.frames() {
		maps = append(maps, video.Depth{Pix: slices.Clone(frame.Depth.Pix), Width: size.X, Height: size.Y})
	}
	analyzer, _ := stance.New(stance.Options{})
	var result stance.Result
	next := func() {
		if err := analyzer.AnalyzeInto(&result, video.Frame{Depth: &maps[result.Frame%len(maps)], Time: float64(result.Frame) / rate}); err != nil {
			tb.Fatal(err)
		}
	}
	for range 3 * len(maps) {
		next()
	}
	if len(result.People) != 1 {
		tb.Fatalf("there are %d people", len(result.People))
	}
	return next
}

func TestDepthAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(40, newDepthLoop(t, image.Pt(320, 240), 10)); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkDepth(b *testing.B) {
	next := newDepthLoop(b, image.Pt(640, 480), 30)
	for b.Loop() {
		next()
	}
}
