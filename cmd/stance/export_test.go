package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
)

// The values are checked by make test-interop.
func TestExportsAreTheSameFromAnalyzeBatchAndWorker(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "in/walk.y4m", testclip.Walk())
	const analyzeLine = "analyze in/walk.y4m --openpose single/walk.y4m.openpose --json %[1]s.jsonl " +
		"--csv %[1]s.csv --coco %[1]s.coco.json --pose-file %[1]s.pose --elan %[1]s.eaf"
	const batchLine = "batch in --csv --coco --openpose --pose-file --elan -o "
	testclip.Write(t, dir, "single/walk.y4m.csv", "previous")
	stance(t, dir, fmt.Sprintf(analyzeLine, "single/walk.y4m")).expect(0)
	stance(t, dir, batchLine+"local").expect(0)
	server := startNATS(t, dir)
	stance(t, dir, "worker --nats "+server.address).start()
	stance(t, dir, batchLine+"remote --nats "+server.address).expect(0)

	expected, creationDate := snapshotFiles(t, filepath.Join(dir, "single")), regexp.MustCompile(`DATE="[^"]*"`)
	if len(expected) != 2+5+testclip.Frames() { // two directories, five files, and OpenPose's frames
		t.Errorf("analyze wrote %d files and directories", len(expected))
	}
	for _, output := range []string{"local", "remote"} {
		files := snapshotFiles(t, filepath.Join(dir, output))
		for path, contents := range expected {
			path = filepath.Join(dir, output, strings.TrimPrefix(path, filepath.Join(dir, "single")))
			if got, found := files[path]; !found || creationDate.ReplaceAllString(got, "") != creationDate.ReplaceAllString(contents, "") {
				t.Errorf("%s is missing or differs from the output of analyze", path)
			}
		}
	}
	stance(t, dir, batchLine+"local").expect(0, "1 already done")
	stance(t, dir, batchLine+"local --mirrored").expect(0, "1 analyzed")
	if backups, _ := filepath.Glob(filepath.Join(dir, "local", "*.bak")); backups != nil {
		t.Errorf("unedited results were kept as %v", backups)
	}
}

func TestExportAndOSCUsageErrors(t *testing.T) {
	dir := createWalkDirectory(t)
	before := snapshotFiles(t, dir)
	oscLine := "analyze walk.y4m --osc " + listenOSC(t).LocalAddr().String()
	for line, expected := range map[string]string{
		"analyze walk.y4m --json out.CSV":            "use --csv",
		"analyze walk.y4m --openpose -":              "expected a directory",
		"analyze --depth walk.y4m --coco a.json":     "--coco needs keypoints",
		"batch . -o out --depth --pose-file":         "--pose-file needs keypoints",
		"analyze walk.y4m --osc-beta 5":              "configures --osc",
		oscLine + " --osc-floor 0.1,0.9=0,0":         "needs 4 points",
		oscLine + " --osc-floor 0,1=0,0;0,9,0,9=4,0": "point 2: expected x,y=X,Y",
	} {
		stance(t, dir, line).expect(2, expected)
	}
	checkUnchanged(t, dir, before)
}

func TestOSCFlagsReachTheReceiver(t *testing.T) {
	dir, receiver := createWalkDirectory(t), listenOSC(t)
	stance(t, dir, "analyze walk.y4m --osc-floor 0,1=0,0;1,1=4,0;1,0=4,3;0,0=0,3 --osc "+receiver.LocalAddr().String()).start()
	datagram := make([]byte, 2048)
	for _, address := range []string{"/stance/floor", "/stance/contour"} {
		for n := 0; !strings.Contains(string(datagram[:n]), address); {
			var err error
			n, err = receiver.Read(datagram)
			must(t, err)
		}
	}
}
