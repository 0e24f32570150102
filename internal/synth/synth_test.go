package synth_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

func TestGroundTruthMatchesScript(t *testing.T) {
	s := synth.New()
	s.Depth = true
	a := s.AddPerson(synth.PresetAppearance(0)).At(0, 4)
	cases := []struct {
		time, stature float64
		posture       state.Posture
		fallen        bool
	}{
		{a.Wait(1).EndTime(), 1.76, state.Standing, false},
		{a.Sit().EndTime(), 1.33, state.Sitting, false},
		{a.Stand().Squat().EndTime(), 1.05, state.Squatting, false},
		{a.Stand().Fall(synth.Backward).EndTime(), 0.3, state.Lying, true},
		{a.Wait(1).GetUp().EndTime(), 1.76, state.Standing, false},
	}
	a.Wait(1)
	renderer := s.Renderer(320, 240)
	for _, expected := range cases {
		frame, truth := renderer.Render(expected.time)
		p := truth.People[0]
		if math.Abs(p.Stature-expected.stature) > 0.1 || p.Fallen != expected.fallen || p.Posture != expected.posture && p.Posture != state.Unknown {
			t.Errorf("got stature %.2f, %v, fallen %v; expected %+v", p.Stature, p.Posture, p.Fallen, expected)
		}
		if p.Box.IoU(p.Silhouette.Box()) < 0.85 || p.Silhouette.Area != truth.Foreground.Count() {
			t.Errorf("at %.1f s: box %v, silhouette %v", expected.time, p.Box, p.Silhouette.Bounds)
		}
		head := p.Joints[state.Head]
		if surface := float64(frame.Depth.Pix[int(head.Pixel.Y)*320+int(head.Pixel.X)]); head.Visible && math.Abs(head.Z-surface-90) > 50 {
			t.Errorf("at %.1f s: the head's center is at %.0f mm, its surface at %.0f", expected.time, head.Z, surface)
		}
	}
}

func TestLeftHandIsOnImageRightWhenFacingCamera(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(1)).At(0, 4)
	_, truth := s.Renderer(320, 240).Render(0)
	joints := truth.People[0].Joints
	if left, right := joints[state.LeftHand], joints[state.RightHand]; left.Pixel.X <= right.Pixel.X || !left.Visible || !joints[state.Face].Visible {
		t.Errorf("joints %+v", joints)
	}
}

func TestFurnitureOccludesPerson(t *testing.T) {
	s := synth.New().AddFurniture(synth.Pole(0, 3, 1))
	s.AddPerson(synth.PresetAppearance(0)).At(0, 4)
	_, truth := s.Renderer(160, 120).Render(0)
	if p := truth.People[0]; p.Silhouette.Area != 0 || p.Box.Empty() {
		t.Errorf("%d visible pixels in box %v", p.Silhouette.Area, p.Box)
	}
}

func TestRenderIsDeterministic(t *testing.T) {
	renderer := synth.Demo().Renderer(177, 145)
	frame, _ := renderer.Render(5)
	first := bytes.Clone(frame.Image.Y)
	renderer.Render(9)
	if frame, _ = renderer.Render(5); !bytes.Equal(first, frame.Image.Y) {
		t.Error("the frames differ")
	}
}

func BenchmarkFrame(b *testing.B) {
	renderer := synth.Demo().Renderer(320, 240)
	for b.Loop() {
		renderer.Render(6)
	}
}
