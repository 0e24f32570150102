package serve_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/video"
)

func TestDetectorIsLoadedOnceItsModelAppears(t *testing.T) {
	t.Parallel()
	files, err := model.Find(model.MoveNet, model.Options{})
	must(t, err)
	cam := newCamera(t)
	s := newService(t, "cameras: [{name: Hall, %s}]", cam.detectorSettings())
	directory := s.hideModels()
	s.start().waitForFrames("hall")
	waitUntil(t, "the notice", func() bool { return strings.Contains(s.getProblems(), "not installed") })
	isDegraded := func() bool {
		return bytes.Contains(s.assertStatus(http.StatusOK, "GET /healthz", "").body, []byte("degraded"))
	}
	if detector := s.getCamera("hall").Detector; detector != stance.NoDetector || !isDegraded() {
		t.Errorf("without a model the detector is %q, and degraded is %v", detector, isDegraded())
	}

	for _, file := range files {
		must(t, os.WriteFile(filepath.Join(directory, filepath.Base(file.Path)), file.Data, 0o600))
	}
	waitUntil(t, "the detector", func() bool { return s.getCamera("hall").Detector == stance.MoveNet })
	waitUntil(t, "the status ok", func() bool { return !isDegraded() })
}

// trainFallPoses returns the path of a model that names the poses "strolling" and "sprawled" in fallClip.
func trainFallPoses(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "poses.model")
	must(t, os.WriteFile(path+".h264", fallClip(), 0o600))
	source, err := video.Open(t.Context(), path+".h264", video.Options{})
	must(t, err)
	defer source.Close()
	clips, err := stance.ReadPoseClips(source, stance.Options{Detector: stance.NoDetector, Log: io.Discard},
		stance.PoseSpan{Label: "strolling", Start: 3, End: 5}, stance.PoseSpan{Label: "sprawled", Start: onTheFloor - 1, End: onTheFloor + 1})
	must(t, err)
	poses, _, err := stance.TrainPoses(t.Context(), clips, stance.PoseMethod{})
	must(t, err)
	var content bytes.Buffer
	must(t, poses.Write(&content))
	must(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

func TestTrainedPoseReachesPageMQTTAndOSC(t *testing.T) {
	t.Parallel()
	cam, mqtt, d := newCamera(t), newBroker(t), newDump(t)
	s := newService(t, "cameras: [{name: Hall, %s, poses: '%s', osc: '%s'}]\n%s", cam.settings(), trainFallPoses(t), d.address, mqtt.settings()).start()
	s.waitForFrames("hall")
	cam.loopSecond.Store(onTheFloor)
	mqtt.waitForMessage("homeassistant/device/stance_stance_hall/config", "value_json.pose")
	mqtt.waitForMessage("stance/hall/state", `"pose":"sprawled"`)
	d.waitForMatch(`/stance/pose is \d+ "sprawled"`)
	openPage(t, s).waitForText(".people", "On the floor · sprawled")
}
