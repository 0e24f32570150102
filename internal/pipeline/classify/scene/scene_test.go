package scene

import (
	"bytes"
	"testing"

	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// renderView returns a frame of a furnished room.
func renderView(adjust func(*synth.Scene)) *state.Frame {
	s := synth.New().AddFurniture(synth.Bed(0.8, 5.3), synth.Table(-1.2, 3.8), synth.Cabinet(1.6, 3.5))
	adjust(s)
	frame, _ := s.Renderer(320, 240).Render(0)
	return &state.Frame{Image: frame.Image}
}

func keepView(*synth.Scene) {}

func tiltCamera(s *synth.Scene) { s.Camera.Tilt += 7 }

func turnLightsOff(s *synth.Scene) { s.Illumination = func(float64) float64 { return 0.01 } }

// runMonitor shows a frame for several checks, and returns the last model from Update.
func runMonitor(m *Monitor, frame *state.Frame) (last *Model) {
	for range 2 * m.Params.MismatchLimit {
		frame.Time = m.nextCheck
		if model := m.Update(frame); model != nil {
			last = model
		}
	}
	return last
}

func saveTestModel(t testing.TB) (*Model, []byte) {
	t.Helper()
	model, m := &Model{Perspective: state.Perspective{Base: 0.1, Slope: 0.6, Confidence: 1}}, Monitor{Params: DefaultParams()}
	model.Surfaces[7], model.Surfaces[900] = -16, 3
	runMonitor(&m, renderView(keepView))
	data, err := m.Save(model)
	if err != nil {
		t.Fatal(err)
	}
	return model, data
}

func TestRestoreAppliesOnlyToTheSameView(t *testing.T) {
	saved, data := saveTestModel(t)
	for name, c := range map[string]struct {
		adjust          func(*synth.Scene)
		applies, isKept bool
	}{
		"same view": {keepView, true, false},
		"dim and noisy, with a person": {func(s *synth.Scene) {
			s.Illumination, s.Noise, s.Seed = func(float64) float64 { return 0.5 }, 4, 5
			s.AddPerson(synth.PresetAppearance(0)).At(0, 3)
		}, true, false},
		"tilted camera": {tiltCamera, false, false},
		"other room":    {func(s *synth.Scene) { s.Camera.Height, s.Length, s.Furniture = 1.5, 5, synth.Sofa(-0.5, 4) }, false, false},
		"darkness":      {turnLightsOff, false, true},
	} {
		m := Monitor{Params: DefaultParams()}
		if err := m.Restore(data); err != nil {
			t.Fatal(err)
		}
		if model := runMonitor(&m, renderView(c.adjust)); (model != nil && *model == *saved) != c.applies {
			t.Errorf("%s: expected the snapshot to apply: %v", name, c.applies)
		}
		if again, _ := m.Save(new(Model)); bytes.Equal(again, data) != c.isKept {
			t.Errorf("%s: expected the snapshot to stay pending: %v", name, c.isKept)
		}
	}
}

func TestViewChangeClearsTheModel(t *testing.T) {
	m := Monitor{Params: DefaultParams()}
	for _, adjust := range []func(*synth.Scene){keepView, turnLightsOff, keepView} {
		if runMonitor(&m, renderView(adjust)) != nil {
			t.Fatal("the model was replaced while the camera stayed in place")
		}
	}
	if model := runMonitor(&m, renderView(tiltCamera)); model == nil || *model != (Model{}) {
		t.Error("the model was kept after the camera moved")
	}
}

func TestRestoreRejectsInvalidSnapshots(t *testing.T) {
	_, valid := saveTestModel(t)
	for _, data := range [][]byte{
		nil, valid[:len(valid)/2], []byte(`{"version":1}`),
		bytes.Replace(valid, []byte(`"version":1`), []byte(`"version":2`), 1),
		bytes.Replace(valid, []byte(`"slope":0.6`), []byte(`"slope":1e300`), 1),
	} {
		if err := new(Monitor).Restore(data); err == nil {
			t.Errorf("accepted %.40q", data)
		}
	}
}

func FuzzDecodeSnapshot(f *testing.F) {
	_, valid := saveTestModel(f)
	f.Add(valid)
	f.Fuzz(func(t *testing.T, data []byte) {
		decoded, err := decodeSnapshot(data)
		if err != nil {
			return
		}
		encoded, _ := decoded.encode()
		if again, err := decodeSnapshot(encoded); err != nil || *again != *decoded {
			t.Errorf("the snapshot changed in a round trip: %v", err)
		}
	})
}
