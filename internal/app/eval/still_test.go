package eval

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// createClip writes files, given by name, to a new directory.
func createClip(t *testing.T, files map[string]string) *Clip {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		testclip.Write(t, dir, name, content)
	}
	clip, err := openClip(dir)
	if err != nil {
		t.Fatal(err)
	}
	return clip
}

const (
	fallLabels   = "start,end,label\n4,5,falling\n"
	postureSpans = "start,end,posture\n0,3,lying\n1,2,sitting\n2,4,sitting\n6,8,lying\n"
)

func TestSelectDownExcerpts(t *testing.T) {
	for name, c := range map[string]struct {
		files    map[string]string
		expected map[string]excerpt
	}{
		"lying span after the fall": {
			map[string]string{metadataFile: `{"fall": true}`, labelsFile: fallLabels, posturesFile: postureSpans},
			map[string]excerpt{"after_fall": {0, 7, 16}, "at_startup": {7, 7, 16}},
		},
		"no postures": {
			map[string]string{metadataFile: `{"fall": true}`, labelsFile: fallLabels},
			map[string]excerpt{"after_fall": {0, 6, 16}, "at_startup": {6, 6, 16}},
		},
		"no fall": {
			map[string]string{metadataFile: `{"fall": false}`, posturesFile: postureSpans},
			map[string]excerpt{"seated": {0, 3, 16}},
		},
		"fall onto furniture": {map[string]string{metadataFile: `{"fall": true, "lands_on_furniture": true}`, labelsFile: fallLabels}, nil},
		"unlabeled fall":      {map[string]string{metadataFile: `{"fall": true}`}, nil},
	} {
		if got, err := createClip(t, c.files).selectDownExcerpts(); err != nil || !maps.Equal(got, c.expected) {
			t.Errorf("%s: got %v, %v; expected %v", name, got, err, c.expected)
		}
	}
}

func TestMaxFallSecondsShortensTheAlarmWindow(t *testing.T) {
	for metadata, expected := range map[string]bool{`{"fall": true}`: true, `{"fall": true, "max_fall_seconds": 0.5}`: false} {
		clip := createClip(t, map[string]string{metadataFile: metadata, labelsFile: fallLabels})
		if _, correct, err := clip.scoreAlarms([]float64{7.8}); err != nil || correct != expected {
			t.Errorf("%s: correct is %v, %v; expected %v", metadata, correct, err, expected)
		}
	}
}

// The clip has no clip.json, so its frame rate and frame count are probed.
func TestExcerptPastTheEndHoldsTheLastFrame(t *testing.T) {
	clip, err := openClip(filepath.Dir(testclip.Convert(t, testclip.Walk(), "-preset ultrafast", videoFile)))
	if err != nil {
		t.Fatal(err)
	}
	scene := testclip.WalkScene()
	last, truth := scene.Renderer(testclip.Width, testclip.Height).Render(scene.Duration())
	torso := truth.People[0].Silhouette.Centroid
	for _, night := range []bool{false, true} {
		clip.night = night
		expected := last.Image.YCbCrAt(int(torso.X), int(torso.Y)-6).Cb // of the blue shirt
		if night {
			expected = 128
		}
		recorder := chromaRecorder{x: int(torso.X), y: int(torso.Y) - 6}
		err := clip.analyzeExcerpt(t.Context(), stance.Options{Detector: stance.NoDetector}, excerpt{99, 99, 2}, &recorder)
		if err != nil || len(recorder.cb) != 21 {
			t.Fatalf("night %v: %d frames, %v; expected 21", night, len(recorder.cb), err)
		}
		for i, cb := range recorder.cb {
			if difference := int(cb) - int(expected); max(difference, -difference) > 12 {
				t.Errorf("night %v: frame %d has Cb %d, expected %d", night, i+1, cb, expected)
			}
		}
	}
}

// chromaRecorder records one pixel's Cb in each frame.
type chromaRecorder struct {
	x, y int
	cb   []uint8
}

func (r *chromaRecorder) Write(frame video.Frame, _ *stance.Result) error {
	r.cb = append(r.cb, frame.Image.YCbCrAt(r.x, r.y).Cb)
	return nil
}

func (*chromaRecorder) Close() error { return nil }
