package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
)

const zones = "zones:\n  - {name: left, points: [[0, 0], [0.4, 0], [0.4, 1], [0, 1]]}\n"

// checkMatchesAnalyze compares a batch's result with what analyze prints.
func checkMatchesAnalyze(t *testing.T, dir, result, analyzeLine string) {
	t.Helper()
	if expected := stance(t, dir, "analyze "+analyzeLine).expect(0).out.String(); expected == "" || string(testclip.Read(t, dir, result)) != expected {
		t.Errorf("%s is not what analyze %s writes", result, analyzeLine)
	}
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestBatchIsIncremental(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "in/a/x.MP4", testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-preset ultrafast", "x.mp4")))
	testclip.Write(t, dir, "in/y.y4m", testclip.Walk())
	testclip.Write(t, dir, "in/z.y4m", "YUV4MPEG2 broken")
	testclip.Write(t, dir, "in/._y.y4m", "not a video")
	testclip.Write(t, dir, "zones.yaml", zones)
	must(t, os.Symlink("..", filepath.Join(dir, "in/a/loop")))
	const line = "batch --detector none in -o in/out --settings zones.yaml --rle --masks"

	stance(t, dir, line).expect(1, "z.y4m: invalid YUV4MPEG2 header", "2 analyzed, 0 already done, 1 failed")
	checkMatchesAnalyze(t, dir, "in/out/a/x.MP4.jsonl", "--detector none in/a/x.MP4 --settings zones.yaml --rle --json -")
	if exists(dir, "in/out/z.y4m.jsonl") || countFrames(t, dir, "in/out/y.y4m.masks.mkv") != testclip.Frames() {
		t.Error("the broken video has a result, or the valid one lacks masks")
	}
	testclip.Write(t, dir, "in/z.y4m", testclip.Walk())
	stance(t, dir, line).expect(0, "3 videos: 1 analyzed, 2 already done")
	stance(t, dir, line+" --view scene --jobs 1").expect(0, "0 analyzed, 3 already done")
	testclip.Write(t, dir, "in/out/y.y4m.jsonl", "cut")
	stance(t, dir, line).expect(0, "1 analyzed, 2 already done", "kept as y.y4m.jsonl.1.bak")

	testclip.Write(t, dir, "zones.yaml", strings.Replace(zones, "left", "door", 1))
	testclip.Write(t, dir, "in/z.y4m", "")
	stance(t, dir, "batch --detector none in -o in/out --settings zones.yaml --mot").expect(1, "2 analyzed, 0 already done, 1 failed", "y.y4m.masks.mkv is outdated")
	checkMatchesAnalyze(t, dir, "in/out/y.y4m.mot.txt", "--detector none in/y.y4m --settings zones.yaml --mot -")
	if !exists(dir, "in/out/z.y4m.jsonl") || !exists(dir, "in/out/y.y4m.masks.mkv") {
		t.Error("a result was removed without a replacement")
	}
	testclip.Write(t, dir, "in/z.y4m", testclip.Walk())
	stance(t, dir, "batch --detector none in -o in/out --settings zones.yaml --masks").expect(0, "3 analyzed")
	if backups, _ := filepath.Glob(filepath.Join(dir, "in/out/*.bak")); len(backups) != 1 || string(testclip.Read(t, backups[0])) != "cut" {
		t.Errorf("backups %v, expected only one, of the edited result", backups)
	}
}

func TestKilledBatchLeavesOnlyCompleteResults(t *testing.T) {
	const videos = 60
	dir := createWalkDirectory(t)
	for i := 1; i < videos; i++ {
		must(t, os.Link(filepath.Join(dir, "walk.y4m"), filepath.Join(dir, fmt.Sprint(i, ".y4m"))))
	}
	expected := stance(t, dir, "analyze --detector none walk.y4m --json -").expect(0).out.String()
	checkResults := func() {
		results, _ := filepath.Glob(filepath.Join(dir, "out", "*.jsonl"))
		for _, result := range results {
			if string(testclip.Read(t, result)) != expected {
				t.Fatalf("%s is incomplete", result)
			}
		}
	}
	first := stance(t, dir, "batch --detector none . -o out --jobs 2").start()
	waitUntil(t, "results", func() bool { return countResults(dir) >= 5 })
	first.kill()
	checkResults()
	if out := stance(t, dir, "batch --detector none . -o out").expect(0).out.String(); strings.Contains(out, " 0 already done") || countResults(dir) != videos {
		t.Errorf("%d results after: %s", countResults(dir), out)
	}
	checkResults()
}

func TestBatchSeparatesInputDirectories(t *testing.T) {
	dir := createWalkDirectory(t)
	for _, name := range []string{"one/cam/x.y4m", "two/cam/x.y4m"} {
		testclip.Write(t, dir, name, testclip.Walk())
	}
	stance(t, dir, "batch --detector none one/cam two/cam -o out").expect(2, "same name")
	stance(t, dir, "batch --detector none one nowhere -o out").expect(1, "nowhere: no such file")
	stance(t, dir, "batch --detector none one two/ -o out").expect(0)
	checkMatchesAnalyze(t, dir, "out/two/cam/x.y4m.jsonl", "--detector none two/cam/x.y4m --json -")
}

func TestReportsEscapeFileNames(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "in/=1+1;@b<script>.y4m", testclip.Walk())
	testclip.Write(t, dir, "in/é,\".y4m", "")
	stance(t, dir, "batch in -o out").expect(1)
	rows, err := csv.NewReader(bytes.NewReader(testclip.Read(t, dir, "out/summary.csv"))).ReadAll()
	must(t, err)
	people := slices.Index(rows[0], "people")
	if len(rows) != 3 || rows[1][0] != "'=1+1;'@b<script>.y4m" || rows[1][people] != "1" || !slices.Equal(rows[2][:3], []string{"é,\".y4m", "failed", "the input is empty"}) {
		t.Errorf("%q", rows)
	}
	page := string(testclip.Read(t, dir, "out/report.html"))
	for text, expected := range map[string]bool{"<script": false, "&lt;script&gt;": true, `<path class="standing"`: true, "ZgotmplZ": false, "http": false} {
		if strings.Contains(strings.ReplaceAll(page, "http-equiv", ""), text) != expected {
			t.Errorf("%q in the report: expected %v", text, expected)
		}
	}
}

func TestBatchRecordsTheDetectorAndRedoesFallbackResults(t *testing.T) {
	dir := createWalkDirectory(t)
	withoutModel := func(line string) *process {
		p, empty := stance(t, dir, line), t.TempDir()
		p.Env = append(p.Env, "STANCE_OFFLINE=1", "STANCE_MODELS="+empty, "XDG_CACHE_HOME="+empty, "HOME="+empty)
		return p
	}
	checkDetector := func(expected string) {
		t.Helper()
		if summary := string(testclip.Read(t, dir, "out/summary.csv")); !strings.HasSuffix(summary, ","+expected+"\n") {
			t.Errorf("expected the detector %s in:\n%s", expected, summary)
		}
	}
	withoutModel("batch . -o out --mot").expect(0, "1 analyzed", "silhouettes")
	withoutModel("batch . -o out").expect(0, "1 already done")
	checkDetector("none")
	stance(t, dir, "batch . -o out").expect(0, "1 analyzed", "walk.y4m.mot.txt is outdated")
	withoutModel("batch . -o out").expect(0, "1 already done")
	checkDetector("movenet")

	withoutModel("analyze walk.y4m --coco a.json").expect(1, "--coco needs keypoints")
	withoutModel("worker --nats "+startNATS(t, dir).address).expect(1, "needs the detector")
}
