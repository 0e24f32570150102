package activity

import (
	"math"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

func TestLabelsMatchTheBody(t *testing.T) {
	const duration = 30
	fallCount := 0
	for seed := range uint64(60) {
		s := Script{Source: rng.New(seed), Actor: synth.New().AddPerson(synth.PresetAppearance(0)), FieldOfView: 60, DwellScale: 1}
		s.SamplePosition = func() (x, z float64) { return s.Symmetric(2), s.Uniform(2, 6) }
		var body synth.Body
		start := s.WritePerson(duration)
		for now := start; now < start+duration; now += 0.5 {
			s.Actor.Body(&body, now)
			label, hipHeight := s.LabelAt(now), body.Keypoints[state.LeftHip].Y
			if math.IsNaN(hipHeight) || label.Fell == True && label.OnFloor != True || label.OnFloor == True && body.Posture == state.Standing {
				t.Fatalf("seed %d at %.1f s: the label %+v for a %s body with its hips at %.2f m", seed, now, label, body.Posture, hipHeight)
			}
			if label.Fell == True {
				fallCount++
			}
		}
	}
	if fallCount == 0 {
		t.Error("no script has a fall")
	}
}
