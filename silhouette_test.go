package stance_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// newWalkScene has a person who enters, stands at the center from about 4 to 8 s, and walks on.
func newWalkScene() *synth.Scene {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4).WalkTo(0, 4).WaitUntil(8).WalkTo(1.5, 4.5)
	return s
}

func TestSilhouettesExcludeShadows(t *testing.T) {
	for _, size := range []image.Point{{176, 144}, {320, 240}, {853, 481}} {
		for _, rate := range []float64{5, 60} {
			if size.X > 320 && rate > 5 {
				continue
			}
			m := runAnalyzer(t, stance.NoDetector, newWalkScene().Renderer(size.X, size.Y).Frames(rate), 1)
			m.assertMaskScore(t, 0.85)
			m.assertOneIDEach(t)
		}
	}
}

func TestMaskAndIDSurviveGlobalChanges(t *testing.T) {
	const changeTime = 5.0 // seconds
	step := func(before, after float64) func(float64) float64 {
		return func(t float64) float64 { return before + (after-before)*min(max((t-changeTime)*1000, 0), 1) }
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for name, testCase := range map[string]struct {
		illumination func(t float64) float64
		grayscale    bool
		transform    func(img *image.YCbCr)
	}{
		"lamp off": {illumination: step(1, 0.45)},
		"lamp on":  {illumination: step(0.5, 1)},
		"dusk":     {illumination: func(t float64) float64 { return 1 - 0.07*t }},
		"flicker":  {illumination: func(t float64) float64 { return 1 + 0.08*math.Sin(40*t) }},
		"infrared": {illumination: step(0.6, 1), grayscale: true},
		"noise": {transform: func(p *image.YCbCr) {
			mapLuma(p, p.Rect, func(_, _ int, v byte) byte { return byte(min(int(v)+rng.IntN(25), 255)) })
		}},
		"lamp in a corner": {transform: func(p *image.YCbCr) {
			mapLuma(p, image.Rect(0, 0, 130, 200), func(x, y int, v byte) byte {
				return byte(min(float64(v)*max(1.5-math.Hypot(float64(x)/260, float64(y)/400), 1), 255))
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newWalkScene()
			s.Illumination, s.Grayscale = testCase.illumination, func(t float64) bool { return testCase.grayscale && t > changeTime }
			m := runAnalyzer(t, stance.NoDetector, transformFrames(renderFrames(s, 15), func(t float64, img *image.YCbCr) {
				if t > changeTime && testCase.transform != nil {
					testCase.transform(img)
				}
			}), changeTime+1)
			m.assertMaskScore(t, 0.8)
			m.assertOneIDEach(t)
		})
	}
}

func TestMaskAndIDSurviveDarkness(t *testing.T) {
	for _, darkLevel := range []float64{0, 0.02, 0.1} {
		s := synth.New()
		s.Illumination = func(t float64) float64 {
			if t > 6 && t < 26 {
				return darkLevel
			}
			return 1
		}
		s.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4).WalkTo(0, 4).WaitUntil(29).WalkTo(1.5, 4.5)
		runInBothModes(t, fmt.Sprint(darkLevel), func(t *testing.T, detector stance.Detector) {
			m := runAnalyzer(t, detector, renderFrames(s, 5), 27)
			m.assertMaskScore(t, 0.75)
			m.assertOneIDEach(t)
		})
	}
}

func TestBackgroundIsReinitializedAfterSceneCut(t *testing.T) {
	before, after := synth.New().Renderer(320, 240), synth.New().AddFurniture(synth.Sofa(0, 5), synth.Cabinet(-1.5, 3.5))
	after.Camera = synth.Camera{Height: 1.6, Tilt: 8, FieldOfView: 70}
	after.AddPerson(synth.PresetAppearance(0)).Wait(8).Enter(synth.Right, 4).WalkTo(0.5, 4)
	m := runAnalyzer(t, stance.NoDetector, func(yield func(video.Frame, *synth.GroundTruth) bool) {
		for now, renderer := 0.0, before; now < after.Duration() && yield(renderer.Render(now)); now += 0.1 {
			if now > 2 && renderer == before {
				renderer = after.Renderer(320, 240)
			}
		}
	}, 7)
	m.assertMaskScore(t, 0.8)
	m.assertOneIDEach(t)
}

func TestMaskAndIDSurviveCameraShift(t *testing.T) {
	s := newWalkScene()
	before := s.Renderer(320, 240)
	s.Camera.Tilt++
	after := s.Renderer(320, 240)
	m := runAnalyzer(t, stance.NoDetector, func(yield func(video.Frame, *synth.GroundTruth) bool) {
		for now, renderer := 0.0, before; now < s.Duration() && yield(renderer.Render(now)); now += 1.0 / 15 {
			if now > 5 {
				renderer = after
			}
		}
	}, 6)
	m.assertMaskScore(t, 0.8)
	m.assertOneIDEach(t)
}

func TestStartupGhostIsRemoved(t *testing.T) {
	for appearance, c := range []struct {
		staticTime float64
		detector   stance.Detector
	}{{0, stance.NoDetector}, {1, stance.NoDetector}, {3, stance.NoDetector}, {20, stance.MoveNet}} { // without the network, the ID changes after 20 s
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			s := synth.New()
			s.AddPerson(synth.PresetAppearance(appearance)).At(-1, 4).Wait(c.staticTime).WalkTo(1.2, 4).Wait(3)
			m := runAnalyzer(t, c.detector, renderFrames(s, 15), s.Duration()-2)
			m.assertMaskScore(t, 0.85)
			m.assertOneIDEach(t)
		})
	}
}

func TestPersonStaticForTenMinutesKeepsMaskAndID(t *testing.T) {
	s := synth.New().AddFurniture(synth.Sofa(0, 5.4))
	s.Illumination = func(t float64) float64 { return 1 - t/2000 }
	s.AddPerson(synth.PresetAppearance(1)).Wait(0.5).Enter(synth.Left, 4).WalkTo(0, 5).Turn(synth.FacingCamera).Sit().WaitUntil(620).Stand().WalkTo(1.5, 4)
	renderer := s.Renderer(320, 240)
	runInBothModes(t, "seated", func(t *testing.T, detector stance.Detector) {
		m := runAnalyzer(t, detector, func(yield func(video.Frame, *synth.GroundTruth) bool) {
			for now := 0.0; now < s.Duration() && yield(renderer.Render(now)); now += 0.1 {
				if now > 12 && now < 618 {
					now += 0.9
				}
			}
		}, 600)
		m.assertMaskScore(t, 0.75) // the gaps between a seated person's limbs are filled
		m.assertOneIDEach(t)
		if m.reportedPeople != m.frameCount || m.events[stance.Leave] != 0 {
			t.Errorf("reported in %d of the last %d frames with events %v, expected in all and no leave event", m.reportedPeople, m.frameCount, m.events)
		}
	})
}
