package posture

import (
	"image"
	"testing"

	"github.com/stance/stance/internal/pipeline/classify/temporal"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

var (
	highCamera = synth.Camera{Height: 2.4, Tilt: 24, FieldOfView: 66}
	lowCamera  = synth.Camera{Height: 1, Tilt: 3, FieldOfView: 66}
	frame      = state.Frame{Image: &image.YCbCr{Rect: image.Rect(0, 0, 256, 192)}}
	poses      = map[state.Posture]synth.Pose{
		state.Standing: synth.StandingPose(), state.Sitting: synth.SittingPose(),
		state.Lying: synth.LyingPose(synth.Forward),
	}
)

// renderTrack returns the exact silhouette and keypoints of a person in a posture.
func renderTrack(camera synth.Camera, posture state.Posture, furniture ...[]synth.Block) *state.Track {
	scene := synth.New().AddFurniture(furniture...)
	scene.Camera = camera
	scene.AddPerson(synth.PresetAppearance(0)).At(0, 4).Facing(120).ChangePose(poses[posture], posture, 0)
	_, truth := scene.Renderer(frame.Size().X, frame.Size().Y).Render(0)
	person := truth.People[0]
	track := &state.Track{ID: 1, Box: person.Box, Silhouette: person.Silhouette, HasKeypoints: true, Keypoints: person.Keypoints, DetectionScore: 0.9}
	for i := range track.Keypoints {
		track.Keypoints[i].Score = 0.6
	}
	return track
}

// classifyOnce runs the temporal classifier and the fusion on a single frame.
func classifyOnce(track *state.Track, body state.Body) state.PostureEstimate {
	tracks := &state.Tracks{People: []*state.Track{track}}
	estimates := (&temporal.Classifier{Params: temporal.DefaultParams()}).Classify(&frame, tracks)
	postures, _ := (&Classifier{Params: DefaultParams()}).Classify(&frame, tracks, []state.Body{body}, estimates)
	return postures[0]
}

func TestClassifiesFromOneFrame(t *testing.T) {
	for _, camera := range []synth.Camera{highCamera, lowCamera} {
		for expected := range poses {
			if actual := classifyOnce(renderTrack(camera, expected), state.Body{}); actual.Posture != expected {
				t.Errorf("camera at %v m: expected %s, got %s: %.2f", camera.Height, expected, actual.Posture, actual.Belief)
			}
		}
	}
}

func TestClassifiesWithoutKeypoints(t *testing.T) {
	for _, expected := range []state.Posture{state.Standing, state.Sitting, state.Lying} {
		track := renderTrack(highCamera, expected)
		track.HasKeypoints = false
		if actual := classifyOnce(track, state.Body{}); actual.Posture != expected {
			t.Errorf("expected %s, got %s: %.2f", expected, actual.Posture, actual.Belief)
		}
	}
}

// One frame of an upper body does not show whether the person sits, but it does exclude the low postures.
func TestHiddenLegsGiveAnUprightPosture(t *testing.T) {
	for _, expected := range []state.Posture{state.Standing, state.Sitting} {
		track := renderTrack(highCamera, expected, synth.Cabinet(0.1, 3.2))
		for i := state.LeftKnee; i < state.KeypointCount; i++ {
			track.Keypoints[i] = state.Keypoint{Point: track.Silhouette.Centroid, Score: 0.1}
		}
		if belief := classifyOnce(track, state.Body{}).Belief; belief[state.Standing]+belief[state.Sitting] < 0.8 || belief[expected] < 0.3 {
			t.Errorf("%s: the beliefs are %.2f", expected, belief)
		}
	}
}

func TestConflictGivesUnknown(t *testing.T) {
	if actual := classifyOnce(renderTrack(highCamera, state.Standing), state.Body{Stature: 0.3}); actual.Belief[state.Unknown] < 0.5 {
		t.Errorf("an upright shape that is 0.3 m high has the beliefs %.2f", actual.Belief)
	}
}

func TestKeypointMassIsDiscountedByScores(t *testing.T) {
	e := evidence{params: new(DefaultParams()), track: renderTrack(highCamera, state.Lying)}
	previous := 1.0
	for _, score := range []float64{0.8, 0.35, 0.1} {
		for i := range e.track.Keypoints {
			e.track.Keypoints[i].Score = score
		}
		mass := e.keypointMass()[lying]
		if mass >= previous || score == 0.1 && mass > 0 {
			t.Errorf("at score %v the mass of lying is %.2f, after %.2f", score, mass, previous)
		}
		previous = mass
	}
}

// The sources of Girondel et al. must tell standing from lying without the networks and the keypoints.
func TestSilhouetteSourcesAlone(t *testing.T) {
	e := evidence{params: new(DefaultParams()), estimate: &state.TemporalEstimate{HeadHeight: 0.93}, reference: new(standingReference), confidence: 1}
	e.track = renderTrack(lowCamera, state.Standing)
	e.reference.update(&e, state.Standing)
	for _, expected := range []state.Posture{state.Standing, state.Lying} {
		e.track = renderTrack(lowCamera, expected)
		probabilities := e.distanceMass().Combine(e.shapeMass()).Pignistic()
		for i, probability := range probabilities {
			if probability > probabilities[expected-state.Standing] {
				t.Errorf("expected %s, but %s leads: %.2f", expected, state.Standing+state.Posture(i), probabilities)
			}
		}
	}
}
