package main

import (
	"bytes"
	"errors"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// createWalkDirectory returns a directory that has walk.y4m.
func createWalkDirectory(t *testing.T) string {
	t.Parallel()
	return filepath.Dir(testclip.Write(t, t.TempDir(), "walk.y4m", testclip.Walk()))
}

// countFrames requires a valid video of the walk's size.
func countFrames(t *testing.T, path ...string) (frames int) {
	t.Helper()
	source, err := video.Open(t.Context(), filepath.Join(path...), video.Options{})
	must(t, err)
	defer source.Close()
	for _, err = source.Read(); err == nil; _, err = source.Read() {
		frames++
	}
	if size := source.Info().Size; !errors.Is(err, io.EOF) || source.Damage() != nil || size.X != testclip.Width || size.Y != testclip.Height {
		t.Fatalf("%s is %v: %v, %v", path, size, err, source.Damage())
	}
	return frames
}

func TestAnalyzeWritesEveryOutput(t *testing.T) {
	dir := createWalkDirectory(t)
	stance(t, dir, "analyze walk.y4m").expect(0, "person 1 enters", "1 person, 0 falls.")
	testclip.Write(t, dir, "a.jsonl", strings.Repeat("an older and longer file\n", 9999))
	stance(t, dir, "analyze walk.y4m --json a.jsonl --mot a.txt --masks masks --render a.mp4 --paths a.png").expect(0)
	stance(t, dir, "analyze walk.y4m --masks a.mkv --render a.gif").expect(0)
	for _, name := range []string{"masks", "a.mp4", "a.mkv", "a.gif"} {
		if got := countFrames(t, dir, name); got != testclip.Frames() {
			t.Errorf("%s has %d frames, expected %d", name, got, testclip.Frames())
		}
	}
	lines := string(testclip.Read(t, dir, "a.jsonl"))
	if strings.Count(lines, "\n") != testclip.Frames() || strings.Count(lines, `"id":1`) != bytes.Count(testclip.Read(t, dir, "a.txt"), []byte("\n")) {
		t.Error("the JSON needs a line for each frame, and the MOT file one for each person in it")
	}
	_, err := png.Decode(bytes.NewReader(testclip.Read(t, dir, "a.png")))
	must(t, err)

	piped := stance(t, dir, "analyze - --json -")
	piped.Stdin = bytes.NewReader(testclip.Walk())
	if piped.expect(0).out.String() != lines {
		t.Error("standard input gives other results than the file")
	}
	testclip.Write(t, dir, "cut.y4m", testclip.Walk()[:len(testclip.Walk())/2])
	stance(t, dir, "analyze cut.y4m --masks masks").expect(0, "cut.y4m: truncated")
	if got := countFrames(t, dir, "masks"); got > testclip.Frames()/2 {
		t.Errorf("%d masks: those of the earlier run are left", got)
	}
}

func TestUsageAndStartupErrorsLeaveFilesUnchanged(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "old.jsonl", "old")
	must(t, os.Symlink("walk.y4m", filepath.Join(dir, "link.y4m")))
	for line, expected := range map[string]string{
		"analyze":                                             "name a video",
		"analyze walk.y4m --view side":                        "scene or closeup",
		"analyze walk.y4m --masks link.y4m":                   "would change the input",
		"analyze walk.y4m --json old.jsonl --mot ./old.jsonl": "both write",
		"analyze walk.y4m --render a.txt":                     ".mp4",
		"analyze walk.y4m --json --mot":                       "needs a value",
		"analyze walk.y4m --fps 0":                            "above 0",
		"analyze walk.y4m --jsn x":                            "unknown flag",
		"analize":                                             "analyze",
	} {
		stance(t, dir, line).expect(2, expected)
	}
	stance(t, dir, "analyze missing.mp4 --json old.jsonl").expect(1, "missing.mp4: no such file")
	stance(t, dir, "analyze walk.y4m --json old.jsonl --mot new.txt --render nowhere/a.mp4").expect(1, "nowhere/a.mp4")
	files, _ := os.ReadDir(dir)
	if len(files) != 3 || string(testclip.Read(t, dir, "old.jsonl")) != "old" || !bytes.Equal(testclip.Read(t, dir, "walk.y4m"), testclip.Walk()) {
		t.Errorf("the directory has changed: %v", files)
	}
}

func TestInterruptFinalizesLiveOutputs(t *testing.T) {
	dir := createWalkDirectory(t)
	p := stance(t, dir, "analyze - --json - --render a.mp4")
	camera, err := p.StdinPipe()
	must(t, err)
	p.start()
	_, err = camera.Write(testclip.Walk())
	must(t, err)
	waitUntil(t, "every line", func() bool { return strings.Count(p.out.String(), "\n") == testclip.Frames() })
	must(t, p.Process.Signal(os.Interrupt))
	if p.expect(0); countFrames(t, dir, "a.mp4") != testclip.Frames() {
		t.Error("frames are missing")
	}
}

func TestVersionAndCompletion(t *testing.T) {
	dir := t.TempDir()
	stance(t, dir, "version").expect(0, "kernels")
	stance(t, dir, "completion bash").expect(0, "__start_stance")
	stance(t, dir, "__complete batch --view c").expect(0, "closeup")
}
