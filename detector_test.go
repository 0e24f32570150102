package stance_test

import (
	"bytes"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/model/modeltest"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

func newStillPersonScene(duration float64) *synth.Scene {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).At(0, 3.5).Facing(synth.FacingCamera).Wait(duration)
	return s
}

func mustCreateAnalyzer(t testing.TB, options stance.Options) *stance.Analyzer {
	t.Helper()
	analyzer, err := stance.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return analyzer
}

// analyzeScene calls visit with each frame's result, which is valid during the call.
func analyzeScene(t testing.TB, analyzer *stance.Analyzer, frames frameSequence, visit func(*stance.Result, *synth.GroundTruth)) {
	t.Helper()
	var result stance.Result
	for frame, truth := range frames {
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		}
		visit(&result, truth)
	}
}

func TestStillPersonHasKeypointsAndSilhouetteFromFirstFrame(t *testing.T) {
	analyzeScene(t, mustCreateAnalyzer(t, stance.Options{}), renderFrames(newStillPersonScene(2), 5), func(r *stance.Result, truth *synth.GroundTruth) {
		if len(r.People) != 1 {
			t.Fatalf("frame %d has %d people, expected 1", r.Frame, len(r.People))
		}
		p, expected := r.People[0], truth.People[0]
		if p.ID != 1 || p.Score < 0.5 || len(p.Keypoints) != state.KeypointCount || geom.BoxOf(p.Box.Rect()).IoU(expected.Box) < 0.6 {
			t.Fatalf("frame %d: got %+v, expected the box %v", r.Frame, p, expected.Box)
		}
		if ratio := float64(p.Shape.Area) / float64(expected.Silhouette.Area); ratio < 0.7 || ratio > 1.4 || r.Foreground.Empty() {
			t.Fatalf("frame %d: the silhouette has %.2f of the true area", r.Frame, ratio)
		}
	})
}

func TestKeypointsFollowWalkerBetweenInferences(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(1)).Wait(0.5).Enter(synth.Left, 4).WalkTo(1.5, 4)
	var lagSum, count float64
	analyzeScene(t, mustCreateAnalyzer(t, stance.Options{}), renderFrames(s, 25), func(r *stance.Result, truth *synth.GroundTruth) {
		if len(r.People) == 0 || r.People[0].Box[0] < 20 {
			return
		}
		head, k := truth.People[0].Joints[state.Head].Pixel, r.People[0].Keypoints
		lag := (head.X - (k[state.LeftEar].X+k[state.RightEar].X)/2) / truth.People[0].Box.Height()
		if lagSum, count = lagSum+lag, count+1; math.Abs(lag) > 0.1 {
			t.Errorf("frame %d: the ears are %.2f body heights from the head", r.Frame, lag)
		}
	})
	if count < 30 || math.Abs(lagSum/count) > 0.03 {
		t.Errorf("the mean lag is %.3f body heights over %v frames", lagSum/count, count)
	}
}

func TestMirroredOptionSwapsKeypointSides(t *testing.T) {
	for _, mirrored := range []bool{false, true} {
		analyzeScene(t, mustCreateAnalyzer(t, stance.Options{Mirrored: mirrored}), renderFrames(newStillPersonScene(0.3), 5), func(r *stance.Result, _ *synth.GroundTruth) {
			k := r.People[0].Keypoints
			if onImageRight := k[state.LeftShoulder].X > k[state.RightShoulder].X; onImageRight == mirrored {
				t.Errorf("mirrored %v: the left shoulder is at %v and the right one at %v", mirrored, k[state.LeftShoulder], k[state.RightShoulder])
			}
		})
	}
}

func TestStandingFigureThatNeverMovesIsDroppedUntilItMoves(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).At(0, 3.5).Facing(synth.FacingCamera).WaitUntil(70).WalkTo(1.2, 3.5)
	analyzeScene(t, mustCreateAnalyzer(t, stance.Options{}), renderFrames(s, 4), func(r *stance.Result, _ *synth.GroundTruth) {
		if reported := len(r.People) > 0; r.Time < 59 && !reported || r.Time > 62 && r.Time < 70 && reported || r.Time > 71.2 && !reported {
			t.Fatalf("%d people at %v s", len(r.People), r.Time)
		}
	})
}

func TestIgnoreZoneHidesStillPerson(t *testing.T) {
	settings := stance.Settings{Zones: []stance.Zone{{Name: "screen", Kind: stance.Ignore, Points: [][2]float64{{0.3, 0}, {0.7, 0}, {0.7, 1}, {0.3, 1}}}}}
	analyzeScene(t, mustCreateAnalyzer(t, stance.Options{Settings: settings}), renderFrames(newStillPersonScene(2), 5), func(r *stance.Result, _ *synth.GroundTruth) {
		if len(r.People) > 0 || !r.Foreground.Empty() {
			t.Fatalf("frame %d has %d people or some foreground", r.Frame, len(r.People))
		}
	})
}

func writeModelFiles(t *testing.T, directory string, files []model.File) {
	t.Helper()
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(directory, filepath.Base(file.Path)), file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnalyzerRunsWithoutModelAndAdoptsItLater(t *testing.T) {
	files := modeltest.Load(t, model.MoveNet)
	modeltest.Hide(t)
	var log bytes.Buffer
	options := stance.Options{Models: t.TempDir(), Log: &log}
	if err := stance.LoadDetector(t.Context(), options); !errors.Is(err, stance.ErrModelUnavailable) {
		t.Fatalf("got error %v, expected ErrModelUnavailable", err)
	}
	analyzer := mustCreateAnalyzer(t, options)
	analyzeScene(t, analyzer, renderFrames(newStillPersonScene(5), 5), func(r *stance.Result, _ *synth.GroundTruth) {
		if r.Time == 2 {
			writeModelFiles(t, options.Models, files)
			if err := stance.LoadDetector(t.Context(), options); err != nil {
				t.Fatal(err)
			}
		}
		if active := analyzer.Detector() == stance.MoveNet && len(r.People) == 1; r.Time <= 2 && active || r.Time > 4 && !active {
			t.Fatalf("at %v s the detector is %q, with %d people", r.Time, analyzer.Detector(), len(r.People))
		}
	})
	if strings.Count(log.String(), "silhouettes alone") != 1 {
		t.Errorf("expected one warning in the log, got %q", log.String())
	}
}

func TestTruncatedModelFailsWithItsFileName(t *testing.T) {
	files := modeltest.Load(t, model.MoveNet)
	modeltest.Hide(t)
	weights := &files[model.MoveNetWeights]
	weights.Data = weights.Data[:1000]
	options := stance.Options{Models: t.TempDir()}
	writeModelFiles(t, options.Models, files)
	frame, _ := newStillPersonScene(1).Renderer(64, 48).Render(0)
	_, err := mustCreateAnalyzer(t, options).Analyze(frame)
	if err == nil || !strings.Contains(err.Error(), filepath.Base(weights.Path)) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %q, expected one line that names the file", err)
	}
}

// BenchmarkDetectorFrame is the steady state at 1080p with one person who walks up and down.
func BenchmarkDetectorFrame(b *testing.B) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).At(-1, 4).WalkTo(1, 4)
	size := image.Pt(1920, 1080)
	frames := copyFrames(s.Renderer(size.X, size.Y).Frames(25))
	next := newLoopingAnalyzer(b, stance.Options{}, frames)
	for range 8 * len(frames) {
		next()
	}
	b.ReportAllocs()
	for b.Loop() {
		next()
	}
}
