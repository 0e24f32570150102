package netstream_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

const (
	// Each secret contains secretMarker, in escaped form too.
	secretMarker = "s3cr3t"
	password     = secretMarker + `%41@/#?& "x`
	h264Options  = "-c:v libx264 -preset ultrafast -tune zerolatency -qp 10 -g 10 "
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// decodedFrame is a copy of a video.Frame's luma plane, time and corruption flag.
type decodedFrame struct {
	luma    []byte
	time    float64
	corrupt bool
}

func openSource(t *testing.T, input string) *video.Source {
	t.Helper()
	source, err := video.Open(t.Context(), input, video.Options{Timeout: 30 * time.Second, Stdin: bytes.NewReader(testclip.Walk())})
	must(t, err)
	t.Cleanup(func() { _ = source.Close() })
	assertNoSecret(t, source.Info().Name+readChildProcesses())
	return source
}

// readFrames reads at most maxCount frames.
func readFrames(t *testing.T, source *video.Source, maxCount int) (frames []decodedFrame) {
	t.Helper()
	for len(frames) < maxCount {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatalf("after %d frames: %v", len(frames), err)
		}
		luma := slices.Clone(frame.Image.Y)
		for i, level := range luma {
			if frame.FullRange {
				luma[i] = byte(16 + (int(level)*219+127)/255)
			}
		}
		frames = append(frames, decodedFrame{luma, frame.Time, frame.Corrupt})
	}
	return frames
}

// assertWalkFrames checks that frames are the test clip's from firstIndex on, each at its own time.
func assertWalkFrames(t *testing.T, frames []decodedFrame, firstIndex, expectedCount int) {
	t.Helper()
	if len(frames) != expectedCount {
		t.Fatalf("got %d frames, expected %d", len(frames), expectedCount)
	}
	reference := readFrames(t, openSource(t, "-"), math.MaxInt)
	for i, frame := range frames {
		difference := meanDifference(frame.luma, reference[firstIndex+i].luma)
		if math.Abs(frame.time-float64(i)/testclip.Rate) > 0.002 || difference > 2.2 || frame.corrupt {
			t.Fatalf("frame %d: time %v, mean difference %.1f, corrupt %v", i, frame.time, difference, frame.corrupt)
		}
	}
}

func meanDifference(a, b []byte) (mean float64) {
	for i := range a {
		mean += math.Abs(float64(a[i])-float64(b[i])) / float64(len(a))
	}
	return mean
}

func assertNoSecret(t *testing.T, text string) {
	t.Helper()
	if index := strings.Index(text, secretMarker); index >= 0 {
		t.Errorf("a secret is exposed: %q", text[max(index-80, 0):index+len(secretMarker)])
	}
}

// readChildProcesses returns the arguments and environments of this process's children. It is empty except on Linux.
func readChildProcesses() (text string) {
	if runtime.GOOS != "linux" {
		return ""
	}
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if status, _ := os.ReadFile(path); bytes.Contains(status, []byte("\nPPid:\t"+strconv.Itoa(os.Getpid())+"\n")) {
			for _, name := range []string{"cmdline", "environ"} {
				contents, _ := os.ReadFile(filepath.Join(filepath.Dir(path), name)) // the process may have exited
				text += string(contents)
			}
		}
	}
	return text
}

// assertOpenError checks that opening input fails with the expected cause and without a secret.
func assertOpenError(t *testing.T, input, expected string) {
	t.Helper()
	_, err := video.Open(t.Context(), input, video.Options{})
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("got %v, expected an error with %q", err, expected)
	}
	assertNoSecret(t, err.Error())
}
