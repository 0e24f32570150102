package floor_test

import (
	"math"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/segment/floor"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

func TestMeasureReturnsMetricHeightsForAnyCamera(t *testing.T) {
	for _, camera := range []synth.Camera{{Height: 0.9, FieldOfView: 60}, {Height: 1.6, Tilt: 15, FieldOfView: 70}, {Height: 2.6, Tilt: 28, FieldOfView: 80}} {
		s := synth.New().AddFurniture(synth.Bed(1.3, 4.5), synth.Table(-1.5, 5))
		s.Camera, s.Depth = camera, true
		s.AddPerson(synth.PresetAppearance(0)).At(-0.5, 3.3).Facing(synth.FacingRight).Wait(1).Squat().WaitUntil(3).Stand().Fall(synth.Forward).WaitUntil(7)
		renderer, focal := s.Renderer(240, 180), camera.Focal(240)
		for _, time := range []float64{0, 2.9, 6.9} {
			frame, truth := renderer.Render(time)
			d := &state.Depth{Pix: frame.Depth.Pix, Width: 240, Height: 180, Camera: state.Camera{Focal: geom.Point{X: focal, Y: focal}, Center: geom.Point{X: 120, Y: 90}}}
			plane := new(floor.Fitter).Fit(d)
			if math.Abs(plane.Offset-1000*camera.Height) > 30 {
				t.Fatalf("%+v: the floor is %+v", camera, plane)
			}
			stature, elevation := floor.Measure(d, plane, &truth.People[0].Silhouette)
			if expected := truth.People[0].Stature; math.Abs(stature-expected) > 0.07 || elevation < 0.35*expected || elevation > 0.75*expected {
				t.Errorf("%+v at %v s: stature %.2f and elevation %.2f, expected %.2f and about half", camera, time, stature, elevation, expected)
			}
		}
	}
}

func TestFitRejectsWall(t *testing.T) {
	d := &state.Depth{Pix: make([]uint16, 80*60), Width: 80, Height: 60, Camera: state.Camera{Focal: geom.Point{X: 70, Y: 70}}}
	for _, z := range []uint16{0, 3000} {
		for i := range d.Pix {
			d.Pix[i] = z
		}
		if plane := new(floor.Fitter).Fit(d); plane.Known() {
			t.Errorf("at %d mm: %+v", z, plane)
		}
	}
}
