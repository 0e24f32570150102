package parts_test

import (
	"cmp"
	"fmt"
	"image"
	"testing"

	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// partCounts counts, for each part, the frames in which it is visible, reported and correct.
type partCounts struct{ visible, reported, correct [state.PartCount]float64 }

func (t *partCounts) recall(part state.PartName) float64 { return t.correct[part] / t.visible[part] }

func (t *partCounts) assertRecall(tb testing.TB, minRecall float64, names ...state.PartName) {
	tb.Helper()
	for _, part := range names {
		if !(t.recall(part) >= minRecall) {
			tb.Errorf("part %d is correct in %.0f of %.0f frames, expected a fraction of %.2f", part, t.correct[part], t.visible[part], minRecall)
		}
	}
}

type testCase struct {
	kind     skin.Kind
	mirrored bool
	gray     bool
	tint     func(*image.YCbCr)
}

// run passes ground-truth silhouettes to the Locator. A part is correct within 8% of the person's size.
func (tr testCase) run(s *synth.Scene) (t partCounts) {
	stage, personState := parts.New(cmp.Or(tr.kind, skin.Adaptive), tr.mirrored), &state.Track{ID: 1}
	for frame, truth := range s.Renderer(400, 300).Frames(12) {
		if tr.tint != nil {
			tr.tint(frame.Image)
		}
		expected := &truth.People[0]
		personState.Silhouette = expected.Silhouette
		found := stage.Locate(&state.Frame{Time: frame.Time, Image: frame.Image, HasColor: !tr.gray}, &state.Masks{Foreground: truth.Foreground}, &state.Tracks{People: []*state.Track{personState}})
		for name, part := range found[0] {
			if part.Found {
				t.reported[name]++
			}
			if joint := expected.Joints[name]; joint.Visible {
				t.visible[name]++
				if part.Found && part.Center.Dist(joint.Pixel) < 0.08*max(expected.Box.Height(), expected.Box.Width()) {
					t.correct[name]++
				}
			}
		}
	}
	return t
}

func newStandingScene(appearance synth.Appearance) (*synth.Scene, *synth.Actor) {
	s := synth.New()
	s.Camera.Height, s.Camera.Tilt = 1.5, 12
	return s, s.AddPerson(appearance).At(0, 2.8).Facing(synth.FacingCamera).Wait(0.5)
}

func TestLocateFindsEverySkinToneWithEveryModel(t *testing.T) {
	for _, kind := range []skin.Kind{skin.Adaptive, skin.Rectangle, skin.Mahalanobis, skin.Chromaticity} {
		for _, tone := range []synth.Color{synth.LightSkin, synth.MediumSkin, synth.BrownSkin, synth.DarkSkin} {
			t.Run(fmt.Sprintf("%s/%06x", kind, tone), func(t *testing.T) {
				appearance := synth.PresetAppearance(0)
				appearance.Skin, appearance.Hair = tone, 0x141414
				s, actor := newStandingScene(appearance)
				actor.Wave(0.5)
				got := testCase{kind: kind}.run(s)
				got.assertRecall(t, 0.85, state.Head, state.Face, state.LeftHand, state.RightHand)
			})
		}
	}
}

func TestLocateKeepsSidesWhenArmsCross(t *testing.T) {
	for _, bare := range []bool{false, true} {
		appearance := synth.PresetAppearance(1)
		appearance.ShortSleeves = bare
		s, actor := newStandingScene(appearance)
		actor.CrossArms(1.5).Wait(0.5).Wave(1)
		got := testCase{}.run(s)
		got.assertRecall(t, 0.85, state.Face, state.LeftHand, state.RightHand)
	}
}

func TestLocateAssignsSidesInBackViewAndMirror(t *testing.T) {
	s, _ := newStandingScene(synth.PresetAppearance(0))
	if got := (testCase{mirrored: true}).run(s); got.reported[state.LeftHand] == 0 || got.correct[state.LeftHand] > 0 {
		t.Errorf("a mirror must swap the hands: %v", got)
	}
	s = synth.New()
	s.AddPerson(synth.PresetAppearance(1)).At(0, 3).Facing(synth.FacingAway).Wait(1)
	got := testCase{}.run(s)
	got.assertRecall(t, 0.9, state.Head, state.LeftHand, state.RightHand)
}

func TestLocateReportsOnlyHeadInGrayscale(t *testing.T) {
	s, actor := newStandingScene(synth.PresetAppearance(0))
	actor.Wave(1).Fall(synth.Left).Wait(1)
	got := testCase{gray: true}.run(s)
	got.assertRecall(t, 0.9, state.Head)
	if got.reported[state.Face]+got.reported[state.LeftHand]+got.reported[state.RightHand] > 0 {
		t.Errorf("parts were invented: %v", got.reported)
	}
}

func TestLocateAdaptsToColoredLight(t *testing.T) {
	s, actor := newStandingScene(synth.PresetAppearance(2))
	actor.Wave(1)
	got := testCase{tint: func(p *image.YCbCr) {
		for i := range p.Cb {
			p.Cb[i] += 30
			p.Cr[i] -= 8
		}
	}}.run(s)
	got.assertRecall(t, 0.85, state.Face, state.LeftHand, state.RightHand)
}

func BenchmarkLocate(b *testing.B) {
	s, _ := newStandingScene(synth.PresetAppearance(0))
	frame, truth := s.Renderer(320, 240).Render(0)
	stage := parts.New(skin.Adaptive, false)
	view := &state.Frame{Image: frame.Image, HasColor: true}
	masks, tracks := &state.Masks{Foreground: truth.Foreground}, &state.Tracks{People: []*state.Track{{ID: 1, Silhouette: truth.People[0].Silhouette}}}
	b.ReportAllocs()
	for b.Loop() {
		view.Time += 0.04
		stage.Locate(view, masks, tracks)
	}
}
