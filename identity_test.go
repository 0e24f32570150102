package stance_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
)

// runInBothModes runs test as a subtest without and with the pose network.
func runInBothModes(t *testing.T, name string, test func(*testing.T, stance.Detector)) {
	for _, detector := range []stance.Detector{stance.NoDetector, stance.MoveNet} {
		t.Run(name+"/"+string(detector), func(t *testing.T) { test(t, detector) })
	}
}

func TestIDsSurviveOcclusion(t *testing.T) {
	cross := func(a, b *synth.Actor) {
		a.Enter(synth.Left, 4).Leave(synth.Right)
		b.Enter(synth.Right, 4.7).Leave(synth.Left)
	}
	overtake := func(a, b *synth.Actor) {
		a.SetSpeed(0.7).Enter(synth.Left, 4.7).Leave(synth.Right)
		b.Wait(3.2).SetSpeed(1.6).Enter(synth.Left, 4).Leave(synth.Right)
	}
	meet := func(a, b *synth.Actor) {
		a.Enter(synth.Left, 4).WalkTo(-0.1, 4).WaitUntil(6).Leave(synth.Left)
		b.Enter(synth.Right, 4.5).WalkTo(0.1, 4.5).WaitUntil(6).Leave(synth.Right)
	}
	for name, script := range map[string]func(a, b *synth.Actor){"cross": cross, "overtake": overtake, "meet and turn back": meet} {
		for _, c := range []struct {
			detector         stance.Detector
			frameRate        float64
			secondAppearance int // 0 is the first person's
			grayscale        bool
		}{
			{stance.NoDetector, 25, 1, false}, {stance.NoDetector, 5, 2, true}, {stance.NoDetector, 25, 0, false}, {stance.NoDetector, 5, 0, false},
			{stance.MoveNet, 25, 0, false}, {stance.MoveNet, 5, 2, true},
		} {
			t.Run(fmt.Sprintf("%s %+v", name, c), func(t *testing.T) {
				s := synth.New()
				s.Grayscale = func(float64) bool { return c.grayscale }
				script(s.AddPerson(synth.PresetAppearance(0)).Wait(0.5), s.AddPerson(synth.PresetAppearance(c.secondAppearance)).Wait(0.5))
				m := runAnalyzer(t, c.detector, renderFrames(s, c.frameRate), 0)
				m.assertOneIDEach(t)
				if merges := m.events[stance.Merge]; merges < 1 || merges > 2 || m.events[stance.Split] != merges {
					t.Errorf("events %v, expected a merge and its split", m.events)
				}
			})
		}
	}
}

func TestIDSurvivesOcclusionByFurniture(t *testing.T) {
	for name, furniture := range map[string][]synth.Block{
		"pole": synth.Pole(0, 3, 0.12), "pillar": synth.Pole(0, 3.2, 0.9), "table": synth.Table(0, 3.4), "cabinet": synth.Cabinet(0, 3.8),
	} {
		runInBothModes(t, name, func(t *testing.T, detector stance.Detector) {
			s := synth.New().AddFurniture(furniture)
			s.AddPerson(synth.PresetAppearance(1)).Wait(0.5).Enter(synth.Left, 4.5).Leave(synth.Right)
			runAnalyzer(t, detector, renderFrames(s, 15), 0).assertOneIDEach(t)
		})
	}
}

// Only the pose network separates people who are one blob from the start.
func TestPeopleEnteringSideBySideGetSeparateTracks(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(2)).Wait(0.5).Enter(synth.Left, 5).Leave(synth.Right)
	for i := range 2 {
		x := 0.42 * float64(i)
		s.AddPerson(synth.PresetAppearance(i)).Wait(8).At(x-0.2, 6).WalkTo(x-0.2, 3.8).Wait(1)
	}
	if m := runAnalyzer(t, stance.MoveNet, renderFrames(s, 10), 0); len(m.last.People) != 2 {
		t.Errorf("%d people in the last frame, expected 2", len(m.last.People))
	}
}

// newPlazaScene has people cross a large floor in lanes, in both directions.
func newPlazaScene(personCount int) *synth.Scene {
	s := synth.New()
	s.Camera, s.Width, s.Length = synth.Camera{Height: 9, Tilt: 24, FieldOfView: 45}, 50, 34
	for i := range personCount {
		z, from := 14+1.4*float64(i%10), []synth.Direction{synth.Left, synth.Right}[i%2]
		s.AddPerson(synth.PresetAppearance(i)).Wait(0.5+1.7*float64(i/10)+0.9*float64(i%3)).SetSpeed(1.2+0.05*float64(i%4)).Enter(from, z).WalkTo(float64((5-i/10)*(1-2*(i%2))), z)
	}
	return s
}

func TestTrackerFollowsTwentyPeopleAtFiveFPS(t *testing.T) {
	m := runAnalyzer(t, stance.MoveNet, newPlazaScene(20).Renderer(512, 384).Frames(5), 0)
	idSwitchCount := 0
	for _, ids := range m.ids {
		if len(ids) > 1 {
			idSwitchCount++
		}
	}
	if idSwitchCount > 2 || len(m.last.People) < 18 || m.reportedPeople < m.truePeople*8/10 || m.reportedPeople > m.truePeople {
		t.Errorf("%d people in the last frame, %d of %d reported over all frames, and IDs %v", len(m.last.People), m.reportedPeople, m.truePeople, m.ids)
	}
}

func TestTrackerRejectsNonPersonBlobs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var screenLevels [4]byte
	for name, c := range map[string]struct {
		addActors func(s *synth.Scene)
		transform func(t float64, img *image.YCbCr)
	}{
		"dog": {addActors: func(s *synth.Scene) {
			s.AddPet(0.6, 0x503020).Wait(1).Enter(synth.Left, 3).WalkTo(0, 3).Wait(2).Leave(synth.Right)
		}},
		"cat": {addActors: func(s *synth.Scene) { s.AddPet(0.25, 0x202020).At(0, 5).WalkTo(0.5, 2.5).Leave(synth.Right) }},
		"bag": {addActors: func(s *synth.Scene) { s.AddBag(0x203060).Wait(1).At(0, 3).Wait(5) }},
		"door": {transform: func(t float64, p *image.YCbCr) {
			mapLuma(p, image.Rect(200, 20, 200+int(45*min(max(t-1, 0), 1)), 125), func(int, int, byte) byte { return 45 })
		}},
		"television": {transform: func(t float64, p *image.YCbCr) {
			if rng.IntN(8) == 0 {
				screenLevels = [4]byte{byte(20 + rng.IntN(70)), byte(20 + rng.IntN(70)), byte(20 + rng.IntN(70)), 230}
			}
			if t > 1 {
				mapLuma(p, image.Rect(100, 30, 190, 85), func(x, y int, _ byte) byte { return screenLevels[((x+int(20*t))/23+y/17)%4] })
			}
		}},
		"sun": {transform: func(t float64, p *image.YCbCr) {
			mapLuma(p, image.Rect(120, 140, 220, 215), func(_, _ int, v byte) byte { return byte(min(float64(v)*(1+0.4*min(max(t-1, 0), 1)), 255)) })
		}},
	} {
		runInBothModes(t, name, func(t *testing.T, detector stance.Detector) {
			s := synth.New()
			if s.AddBag(0).Wait(8); c.addActors != nil {
				c.addActors(s)
			}
			frames := renderFrames(s, 15)
			if c.transform != nil {
				frames = transformFrames(frames, c.transform)
			}
			if m := runAnalyzer(t, detector, frames, 0); m.reportedPeople > 0 {
				t.Errorf("a person in %d of %d frames, expected none", m.reportedPeople, m.frameCount)
			}
		})
	}
}

func TestAbandonedObjectsAreAbsorbedIntoBackground(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4).WalkTo(-1, 4).WaitUntil(4).WalkTo(0.5, 4).WaitUntil(7).Leave(synth.Right)
	s.AddChair(0x803020).At(-0.6, 3.9).WaitUntil(4).WalkTo(0.9, 3.9).WaitUntil(70)
	s.AddBag(0x203060).Wait(4).At(-1, 3.9).WaitUntil(70)
	runInBothModes(t, "chair and bag", func(t *testing.T, detector stance.Detector) {
		m := runAnalyzer(t, detector, renderFrames(s, 5), 12)
		if m.reportedPeople > 0 || m.events[stance.Enter] != 1 || !m.last.Foreground.Empty() {
			t.Errorf("a person in %d frames after they left; events %v; last foreground empty: %v", m.reportedPeople, m.events, m.last.Foreground.Empty())
		}
	})
}
