package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
)

// snapshotFiles returns the contents of every file under dir, by path. A directory has empty contents.
func snapshotFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if files[path] = ""; err == nil && entry.Type().IsRegular() {
			files[path] = string(testclip.Read(t, path))
		}
		return err
	}))
	return files
}

func checkUnchanged(t *testing.T, dir string, before map[string]string) {
	t.Helper()
	after := snapshotFiles(t, dir)
	for path := range after {
		if _, existed := before[path]; !existed {
			t.Errorf("%s was created", path)
		}
	}
	for path, contents := range before {
		if current, found := after[path]; !found || current != contents {
			t.Errorf("%s was changed or removed", path)
		}
	}
}

func countTemporaryFiles(dir string) int {
	paths, _ := filepath.Glob(filepath.Join(dir, ".stance-tmp-*"))
	return len(paths)
}

// wrapFFmpeg makes p run a shell script as ffmpeg. The script finds the real program in $ffmpeg.
func wrapFFmpeg(t *testing.T, p *process, script string) *process {
	program, err := exec.LookPath("ffmpeg")
	must(t, err)
	bin := t.TempDir()
	must(t, os.Chmod(testclip.Write(t, bin, "ffmpeg", fmt.Sprintf("#!/usr/bin/env bash\nffmpeg=%q\n%s\n", program, script)), 0o755))
	p.Env = append(p.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return p
}

// After a write error, ffmpeg 5 leaves a truncated file and exits with status 0.
func TestTruncatedVideoReplacesNothing(t *testing.T) {
	const truncateOutput = `"$ffmpeg" "$@"; output=${@: -1}
if [[ $output == file:* ]]; then path=${output#file:}; dd if=/dev/null of="$path" bs=1 seek=$(($(wc -c <"$path") / 2)) 2>/dev/null; fi`
	dir := createWalkDirectory(t)
	for _, name := range []string{"a.mp4", "a.mkv", "a.jsonl"} {
		testclip.Write(t, dir, name, "previous")
	}
	before := snapshotFiles(t, dir)
	for _, line := range []string{"analyze --detector none walk.y4m --json a.jsonl --render a.mp4", "analyze --detector none walk.y4m --masks a.mkv", "encode walk.y4m -o a.mp4"} {
		wrapFFmpeg(t, stance(t, dir, line), truncateOutput).expect(1, "failed verification")
		checkUnchanged(t, dir, before)
	}
}

func TestMissingX264IsReported(t *testing.T) {
	const withoutX264 = `set -o pipefail; "$ffmpeg" "${@/libx264/absent}" | sed /264/d`
	dir := createWalkDirectory(t)
	before := snapshotFiles(t, dir)
	for _, line := range []string{"analyze --detector none walk.y4m --render a.mp4", "encode walk.y4m -o a.mp4"} {
		wrapFFmpeg(t, stance(t, dir, line), withoutX264).expect(1, "without the encoder libx264")
		checkUnchanged(t, dir, before)
	}
}

func TestMasksReplaceOnlyTheirOwnImages(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "masks/notes.png", "unrelated")
	stance(t, dir, "analyze --detector none walk.y4m --masks masks").expect(0)
	before := snapshotFiles(t, dir)
	stance(t, dir, "analyze --detector none walk.y4m --masks masks").expect(0)
	checkUnchanged(t, dir, before)

	testclip.Write(t, dir, "masks/009999.png", "not a mask")
	before = snapshotFiles(t, dir)
	stance(t, dir, "analyze --detector none walk.y4m --json a.jsonl --masks masks").expect(1, "009999.png does not have stance's signature")
	checkUnchanged(t, dir, before)
}

func TestClosedStdoutChangesNothing(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "a.txt", "previous")
	before := snapshotFiles(t, dir)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	for _, flags := range []string{"--json -", "--skin-masks -"} { // the first fails on the final flush, the second on a frame
		p := stance(t, dir, "analyze --detector none walk.y4m --mot a.txt --render a.mp4 --masks new/masks "+flags)
		p.Stdout = writer
		if log := p.expect(1).log.String(); log != "" {
			t.Errorf("unexpected message %q", log)
		}
		checkUnchanged(t, dir, before)
	}
}

func TestInterruptKeepsPreviousFiles(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir := t.TempDir()
		// --osc paces the analysis, so at one frame a minute it is still running when the signal arrives.
		testclip.Write(t, dir, "slow.y4m", bytes.Replace(testclip.Walk(), []byte(" F10:1 "), []byte(" F1:60 "), 1))
		testclip.Write(t, dir, "old.jsonl", "previous")
		receiver := listenOSC(t)
		p := stance(t, dir, "analyze --detector none slow.y4m --json old.jsonl --masks new.mkv --osc "+receiver.LocalAddr().String()).start()
		_, err := receiver.Read(make([]byte, 2048))
		must(t, err)
		must(t, p.Process.Signal(signal))
		p.expect(1, "old.jsonl was not replaced")
		if string(testclip.Read(t, dir, "old.jsonl")) != "previous" || countFrames(t, dir, "new.mkv") == 0 || countTemporaryFiles(dir) > 0 {
			t.Errorf("after %v: expected old.jsonl unchanged, a partial new.mkv and no temporary files", signal)
		}
	}
}

func TestSecondSignalRemovesTemporaryFiles(t *testing.T) {
	dir := createWalkDirectory(t)
	before := snapshotFiles(t, dir)
	p := stance(t, dir, "encode - -o a.mp4")
	_, err := p.StdinPipe() // blocks the copy of standard input
	must(t, err)
	p.start()
	waitUntil(t, "the temporary file", func() bool { return countTemporaryFiles(dir) > 0 })
	must(t, p.Process.Signal(os.Interrupt))
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.expect(1)
	checkUnchanged(t, dir, before)
}

func TestLiveJSONIsReadableWhileItGrows(t *testing.T) {
	dir := createWalkDirectory(t)
	p := stance(t, dir, "analyze --detector none - --json live.jsonl")
	camera, err := p.StdinPipe()
	must(t, err)
	p.start()
	_, err = camera.Write(testclip.Walk())
	must(t, err)
	waitUntil(t, "every line", func() bool {
		lines, _ := os.ReadFile(filepath.Join(dir, "live.jsonl"))
		return strings.Count(string(lines), "\n") == testclip.Frames()
	})
}

func TestFailedBatchKeepsPreviousResults(t *testing.T) {
	dir := createWalkDirectory(t)
	stance(t, dir, "batch --detector none . -o out --masks").expect(0)
	lines, masks := testclip.Read(t, dir, "out/walk.y4m.jsonl"), testclip.Read(t, dir, "out/walk.y4m.masks.mkv")
	withoutFFmpeg := stance(t, dir, "batch --detector none . -o out --masks --mirrored")
	withoutFFmpeg.Env = append(withoutFFmpeg.Env, "PATH=")
	withoutFFmpeg.expect(1, "1 failed")
	if !bytes.Equal(testclip.Read(t, dir, "out/walk.y4m.jsonl"), lines) || !bytes.Equal(testclip.Read(t, dir, "out/walk.y4m.masks.mkv"), masks) {
		t.Error("the previous results changed")
	}
	stance(t, dir, "batch --detector none . -o out --masks").expect(0, "1 already done")

	testclip.Write(t, dir, "out/summary.csv", "subject,age\n")
	before := snapshotFiles(t, dir)
	stance(t, dir, "batch --detector none . -o out").expect(1, "summary.csv is not a stance report")
	checkUnchanged(t, dir, before)
}
