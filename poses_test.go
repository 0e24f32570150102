package stance_test

import (
	"bytes"
	"image"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// newPoseSequence returns a scene in which a person walks in and holds each pose in turn.
func newPoseSequence(appearance int, poses ...string) (*depthFixture, []stance.PoseSpan) {
	r := newDepthFixture()
	actor := r.AddPerson(synth.PresetAppearance(appearance)).Enter(synth.Left, 3.2).SetSpeed(1.5).WalkTo(0.1*float64(appearance), 3.2).Turn(synth.FacingCamera)
	var spans []stance.PoseSpan
	for _, name := range poses {
		if name == "squat" {
			actor.Gesture(synth.StandingPose().Arms, 0.3).Squat()
		} else {
			actor.Gesture(map[string][2]synth.Limb{"rest": synth.StandingPose().Arms, "cross": armsOut, "hail": leftArmUp}[name], 0.4)
		}
		spans = append(spans, stance.PoseSpan{Label: name, Start: actor.EndTime() + 0.3, End: actor.Wait(1.2).EndTime()})
	}
	return r, spans
}

// fixtureSource reads a fixture's frames, with or without their depth.
type fixtureSource struct {
	next  func() (video.Frame, *synth.GroundTruth, bool)
	depth bool
}

func (r *depthFixture) source(t *testing.T, depth bool) fixtureSource {
	r.hasColor = !depth
	next, stop := iter.Pull2(r.frames())
	t.Cleanup(stop)
	return fixtureSource{next, depth}
}

func (s fixtureSource) Read() (video.Frame, error) {
	frame, _, ok := s.next()
	if !ok {
		return frame, io.EOF
	}
	if !s.depth {
		frame.Depth = nil
	}
	return frame, nil
}

func trainPoseModel(t *testing.T, depth bool) *stance.PoseModel {
	t.Helper()
	var clips []stance.PoseClip
	for _, appearance := range []int{0, 1, 2} {
		r, spans := newPoseSequence(appearance, "rest", "cross", "hail")
		recorded, err := stance.ReadPoseClips(r.source(t, depth), stance.Options{}, spans...)
		if err != nil {
			t.Fatal(err)
		}
		clips = append(clips, recorded...)
	}
	model, trials, err := stance.TrainPoses(t.Context(), clips, stance.PoseMethod{})
	if err != nil {
		t.Fatal(err)
	}
	kept := slices.IndexFunc(trials, func(trial stance.PoseTrial) bool { return trial.PoseMethod == model.Method() })
	if len(trials) != 15 || trials[kept].Right < 8 || model.NeedsDepth() != depth {
		t.Fatalf("%v was kept of %v", model.Method(), trials)
	}
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		t.Fatal(err)
	}
	if model, err = stance.ReadPoseModel(&file); err != nil {
		t.Fatal(err)
	}
	return model
}

func TestPoseModelClassifiesUnseenPerson(t *testing.T) {
	for name, depth := range map[string]bool{"depth": true, "color": false} {
		t.Run(name, func(t *testing.T) {
			model := trainPoseModel(t, depth)
			r, spans := newPoseSequence(3, "hail", "rest", "cross", "squat")
			spans[3].Label = "" // not trained
			source, result := r.source(t, depth), new(stance.Result)
			analyzer, _ := stance.New(stance.Options{Poses: model})
			for _, span := range spans {
				for result.Time < span.End-0.3 {
					frame, _ := source.Read()
					if err := analyzer.AnalyzeInto(result, frame); err != nil {
						t.Fatal(err)
					}
				}
				if len(result.People) != 1 || result.People[0].Pose != span.Label {
					t.Errorf("expected %q, got %+v", span.Label, result.People)
				}
			}
			assertMisuseRejected(t, model)
		})
	}
}

func assertMisuseRejected(t *testing.T, model *stance.PoseModel) {
	if _, err := stance.New(stance.Options{Poses: model, View: stance.Closeup}); err == nil || !strings.Contains(err.Error(), "scene view") {
		t.Errorf("in another view: %v", err)
	}
	analyzer, _ := stance.New(stance.Options{Poses: model})
	if _, err := analyzer.Analyze(video.FromImage(image.NewGray(image.Rect(0, 0, 64, 64)), 0)); (err != nil) != model.NeedsDepth() {
		t.Errorf("on a frame without depth: %v", err)
	}
}

func TestReadPoseClipsRejectsDepthInCloseupView(t *testing.T) {
	r, spans := newPoseSequence(0, "rest")
	_, err := stance.ReadPoseClips(r.source(t, true), stance.Options{View: stance.Closeup}, spans...)
	if err == nil || !strings.Contains(err.Error(), "cannot use depth") {
		t.Errorf("got error %v, expected one that rejects depth", err)
	}
}
