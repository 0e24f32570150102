package stance_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

var skinTones = []synth.Color{synth.LightSkin, synth.MediumSkin, synth.BrownSkin, synth.DarkSkin}

// newSignerScene returns a scene with a person close to the camera from the first frame.
func newSignerScene(tone synth.Color, shortSleeves bool) (*synth.Scene, *synth.Actor) {
	s, look := synth.New(), synth.PresetAppearance(0)
	s.Camera = synth.Camera{Height: 1.3, FieldOfView: 45}
	look.Skin, look.Hair, look.ShortSleeves = tone, 0x141414, shortSleeves
	return s, s.AddPerson(look).At(0, 2).Facing(synth.FacingCamera)
}

// performSign moves the left hand before the chest, and the right one beside the head.
func performSign(a *synth.Actor) *synth.Actor {
	hanging := geom.Vec3{X: 0.15, Y: -1, Z: 0.2}
	return a.Gesture([2]synth.Limb{{Upper: hanging, Lower: geom.Vec3{X: -0.3, Y: 0.3, Z: 1}}, {Upper: hanging, Lower: geom.Vec3{X: 0.3, Y: 1, Z: 0.4}}}, 0.6)
}

// closeupStats summarizes a run after its first half second. The part values are fractions of the frames.
type closeupStats struct {
	face, hands, anyHand float64
	// body and skin are the masks' overlap with the truth in the last frame.
	body, skin float64
	events     []stance.EventType
}

func runCloseup(t *testing.T, s *synth.Scene, options stance.Options, transform func(*image.YCbCr)) (stats closeupStats) {
	t.Helper()
	options.View = stance.Closeup
	analyzer, err := stance.New(options)
	if err != nil {
		t.Fatal(err)
	}
	var r stance.Result
	frames := 0.0
	for frame, truth := range s.Renderer(256, 192).Frames(15) {
		if transform != nil {
			transform(frame.Image)
		}
		if err := analyzer.AnalyzeInto(&r, frame); err != nil {
			t.Fatal(err)
		}
		for _, e := range r.Events {
			stats.events = append(stats.events, e.Type)
		}
		if frame.Time < 0.5 || len(truth.People) == 0 {
			continue
		}
		if frames++; len(r.People) == 1 {
			stats.add(&r, truth)
		}
	}
	stats.face, stats.hands, stats.anyHand = stats.face/frames, stats.hands/frames, stats.anyHand/frames
	return stats
}

func (stats *closeupStats) add(r *stance.Result, truth *synth.GroundTruth) {
	parts := &r.People[0].Parts
	near := func(p stance.Part, name state.PartName) float64 {
		const faceWidth = 26
		if p.Found() && truth.People[0].Joints[name].Pixel.Dist(geom.Point{X: float64(p.X), Y: float64(p.Y)}) < 0.7*faceWidth {
			return 1
		}
		return 0
	}
	stats.face += near(parts.Face, state.Face)
	stats.hands += (near(parts.LeftHand, state.LeftHand) + near(parts.RightHand, state.RightHand)) / 2
	if parts.LeftHand.Found() || parts.RightHand.Found() {
		stats.anyHand++
	}
	stats.body, stats.skin = maskIoU(r.Foreground.Image(), truth.Foreground.At), maskIoU(r.Skin.Image(), truth.Skin.At)
}

// maskIoU is intersection over union.
func maskIoU(found *image.Gray, truth func(x, y int) bool) float64 {
	var both, either float64
	for x, y := range geom.Points(found.Rect) {
		a, b := found.GrayAt(x, y).Y > 0, truth(x, y)
		if a && b {
			both++
		}
		if a || b {
			either++
		}
	}
	return both / either
}

func (stats closeupStats) assertMinimums(t *testing.T, hands float64) {
	t.Helper()
	if stats.face < 0.95 || stats.hands < hands || stats.body < 0.75 || stats.skin < 0.65 || len(stats.events) != 1 {
		t.Errorf("%+v", stats)
	}
}

// withoutDetector selects the papers' pipeline.
var withoutDetector = stance.Options{Detector: stance.NoDetector}

func TestCloseupFindsEverySkinTone(t *testing.T) {
	for i, tone := range skinTones {
		t.Run(fmt.Sprintf("%06x", tone), func(t *testing.T) {
			s, actor := newSignerScene(tone, i%2 == 1)
			performSign(actor).Wait(0.6)
			runCloseup(t, s, withoutDetector, nil).assertMinimums(t, 0.9)
		})
	}
}

// The network often misplaces the wrists of synthetic bodies, so this scene is one that it reads well.
func TestCloseupFindsHandsFromKeypointsAndSwapsThemInMirror(t *testing.T) {
	s, actor := newSignerScene(synth.LightSkin, false)
	performSign(actor).Wait(0.6)
	runCloseup(t, s, stance.Options{}, nil).assertMinimums(t, 0.85)
	if stats := runCloseup(t, s, stance.Options{Mirrored: true}, nil); stats.hands > 0.3 || stats.anyHand < 1 {
		t.Errorf("mirrored: %+v", stats)
	}
}

func TestCloseupWithPublishedSkinModels(t *testing.T) {
	for _, model := range []stance.SkinModel{stance.RectangleSkin, stance.MahalanobisSkin, stance.ChromaticitySkin} {
		t.Run(string(model), func(t *testing.T) {
			s, actor := newSignerScene(synth.BrownSkin, false)
			performSign(actor).Wait(0.6)
			runCloseup(t, s, stance.Options{Skin: model, Detector: stance.NoDetector}, nil).assertMinimums(t, 0.9)
		})
	}
}

func TestCloseupUnderBlueLight(t *testing.T) {
	s, actor := newSignerScene(synth.DarkSkin, false)
	performSign(actor).Wait(0.6)
	runCloseup(t, s, withoutDetector, func(p *image.YCbCr) {
		for i := range p.Cb {
			p.Cb[i] += 25
			p.Cr[i] -= 10
		}
	}).assertMinimums(t, 0.9)
}

func TestCloseupKeepsStaticHandOnSkinColoredWall(t *testing.T) {
	s, actor := newSignerScene(synth.MediumSkin, false)
	s.AddFurniture([]synth.Block{{Min: geom.Vec3{X: -3, Z: 3}, Max: geom.Vec3{X: 3, Y: 3, Z: 3.1}, Color: 0xd9a061}})
	performSign(actor).Wait(6)
	runCloseup(t, s, withoutDetector, nil).assertMinimums(t, 0.95)
}

func TestCloseupKeepsSidesWhenArmsCrossAndSwapsThemInMirror(t *testing.T) {
	s, actor := newSignerScene(synth.LightSkin, false)
	performSign(actor).CrossArms(1).Wait(0.3)
	runCloseup(t, s, withoutDetector, nil).assertMinimums(t, 0.85)
	if stats := runCloseup(t, s, stance.Options{Mirrored: true, Detector: stance.NoDetector}, nil); stats.hands > 0.3 || stats.anyHand < 1 {
		t.Errorf("mirrored: %+v", stats)
	}
}

func TestCloseupNeedsDetectorForHandsInGrayscale(t *testing.T) {
	s, actor := newSignerScene(synth.LightSkin, false)
	s.Grayscale = func(float64) bool { return true }
	performSign(actor).Wait(0.6)
	if stats := runCloseup(t, s, withoutDetector, nil); stats.face < 0.95 || stats.anyHand > 0 {
		t.Errorf("without the detector: %+v", stats)
	}
	if stats := runCloseup(t, s, stance.Options{}, nil); stats.face < 0.95 || stats.hands < 0.5 {
		t.Errorf("with the detector: %+v", stats)
	}
}

func TestCloseupEndsTrackOfPersonWhoLeaves(t *testing.T) {
	s, actor := newSignerScene(synth.BrownSkin, false)
	performSign(actor).Leave(synth.Left).Wait(3)
	for _, options := range []stance.Options{{}, withoutDetector} {
		if stats := runCloseup(t, s, options, nil); fmt.Sprint(stats.events) != "[enter leave]" {
			t.Errorf("detector %q: %+v", options.Detector, stats)
		}
	}
}

func TestCloseupFindsPersonWhoEntersLater(t *testing.T) {
	s := synth.New()
	s.Camera = synth.Camera{Height: 1.3, FieldOfView: 45}
	s.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 2).WalkTo(0, 2).Turn(synth.FacingCamera).Wait(0.5)
	analyzer, _ := stance.New(stance.Options{View: stance.Closeup})
	var result stance.Result
	for frame := range s.Renderer(256, 192).Frames(10) {
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		}
	}
	if len(result.People) != 1 {
		t.Fatalf("got %d people, expected 1", len(result.People))
	}
	if p := result.People[0]; p.ID != 1 || p.Score < 0.5 || len(p.Keypoints) != 17 {
		t.Errorf("got ID %d, score %v and %d keypoints", p.ID, p.Score, len(p.Keypoints))
	}
}

func TestCloseupHonorsIgnoreZones(t *testing.T) {
	ignoreUpTo := func(x float64) stance.Settings {
		return stance.Settings{Zones: []stance.Zone{{Name: "screen", Kind: stance.Ignore, Points: [][2]float64{{0, 0}, {x, 0}, {x, 1}, {0, 1}}}}}
	}
	s, actor := newSignerScene(synth.MediumSkin, false)
	performSign(actor)
	for _, options := range []stance.Options{{}, withoutDetector} {
		options.Settings = ignoreUpTo(0.8)
		if stats := runCloseup(t, s, options, nil); len(stats.events) > 0 {
			t.Errorf("detector %q, person inside the zone: %+v", options.Detector, stats)
		}
		options.Settings = ignoreUpTo(0.44)
		if stats := runCloseup(t, s, options, nil); stats.face < 1 || stats.body > 0.8 {
			t.Errorf("detector %q, one arm inside the zone: %+v", options.Detector, stats)
		}
	}
}

func TestCloseupAndFindSkinAcceptAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []image.Point{{1, 1}, {2, 2}, {3, 7}, {1, 300}, {300, 1}, {127, 5}, {128, 96}, {129, 97}, {257, 65}} {
		analyzer, _ := stance.New(stance.Options{View: stance.Closeup, Detector: []stance.Detector{stance.NoDetector, stance.MoveNet}[size.Y%2]})
		img := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
		for n := range 12 { // an oval of flickering skin, which wanders off the image
			for x, y := range geom.Points(img.Rect) {
				img.Y[img.YOffset(x, y)] = uint8(100 + random.IntN(80))
				inside := geom.Point{X: float64(x - n*n), Y: 0.8 * float64(y-20)}.Len() < 14
				img.Cb[img.COffset(x, y)], img.Cr[img.COffset(x, y)] = 150, 110
				if inside {
					img.Cb[img.COffset(x, y)], img.Cr[img.COffset(x, y)] = 110, 150
				}
			}
			if _, err := analyzer.Analyze(video.Frame{Image: img, Time: float64(n) / 10}); err != nil {
				t.Fatal(err)
			}
		}
		if found, err := stance.FindSkin(img, ""); err != nil || found.Rect != img.Rect {
			t.Errorf("FindSkin at %v: %v", size, err)
		}
	}
}

// newSigningLoop returns a function that analyzes the next frame of a looped sign.
func newSigningLoop(width, height int) func() {
	s, actor := newSignerScene(synth.MediumSkin, true)
	performSign(actor).Wait(0.2)
	var frames []video.Frame
	for i := range 20 {
		frame, _ := s.Renderer(width, height).Render(float64(i) / 25)
		frames = append(frames, frame)
	}
	analyzer, _ := stance.New(stance.Options{View: stance.Closeup})
	var r stance.Result
	return func() {
		phase := r.Frame % (2 * len(frames))
		frame := frames[min(phase, 2*len(frames)-1-phase)]
		frame.Time = float64(r.Frame) / 25
		_ = analyzer.AnalyzeInto(&r, frame)
	}
}

func TestCloseupAllocatesNothing(t *testing.T) {
	next := newSigningLoop(192, 144)
	for range 120 {
		next()
	}
	if n := testing.AllocsPerRun(100, next); n > 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkCloseup(b *testing.B) {
	next := newSigningLoop(640, 360)
	for b.Loop() {
		next()
	}
}
