package stance_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
)

func TestRestoreSceneKeepsThePerspective(t *testing.T) {
	var snapshot []byte
	// runSession restores snapshot, analyzes the room, saves it again, and returns the stored height on the bottom row.
	runSession := func(script func(*homeFixture)) (height, confidence float64) {
		h := newHomeFixture(highCamera)
		h.AddFurniture(synth.Sofa(1, 5.8))
		script(h)
		var err error
		h.analyze(t, func(a *stance.Analyzer, r *stance.Result, _ *synth.GroundTruth) {
			if r.Frame == 1 && snapshot != nil {
				err = a.RestoreScene(snapshot)
			} else if err == nil {
				snapshot, err = a.SaveScene()
			}
		})
		var stored struct {
			Perspective struct{ Base, Slope, Confidence float64 }
		}
		if err != nil || json.Unmarshal(snapshot, &stored) != nil {
			t.Fatalf("snapshot %.60q: %v", snapshot, err)
		}
		return stored.Perspective.Base + stored.Perspective.Slope, stored.Perspective.Confidence
	}
	expected, _ := runSession(func(h *homeFixture) { h.addVisitor().WalkTo(0.5, 3).WalkTo(-1, 5) })
	actual, confidence := runSession(func(h *homeFixture) {
		h.AddPerson(synth.PresetAppearance(1)).Wait(1).Enter(synth.Left, 4).WalkTo(-1.6, 4)
	})
	if math.Abs(actual/expected-1) > 0.15 || confidence < 0.9 {
		t.Errorf("after the restart the height is %.2f with confidence %.2f, expected %.2f", actual, confidence, expected)
	}
}
