// Package testclip makes small videos of the synthetic scene, for tests and benchmarks.
package testclip

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stance/stance/internal/synth"
)

// The size and rate of [Walk].
const (
	Width  = 160
	Height = 120
	Rate   = 10
)

// Encode renders a scene as YUV4MPEG2.
func Encode(w io.Writer, s *synth.Scene, width, height, rate int) error {
	if _, err := fmt.Fprintf(w, "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg\n", width, height, rate); err != nil {
		return err
	}
	for frame := range s.Renderer(width, height).Frames(float64(rate)) {
		for _, part := range [][]byte{[]byte("FRAME\n"), frame.Image.Y, frame.Image.Cb, frame.Image.Cr} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// WalkScene is one person who walks in and stands.
func WalkScene() *synth.Scene {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4).WalkTo(0, 4).Wait(0.5)
	return s
}

// Walk is WalkScene as YUV4MPEG2. Callers must not modify it.
var Walk = sync.OnceValue(func() []byte {
	var b bytes.Buffer
	_ = Encode(&b, WalkScene(), Width, Height, Rate) // writes to a buffer cannot fail
	return b.Bytes()
})

// Frames counts the frames of Walk.
func Frames() int { return len(Walk()) / (Width*Height*3/2 + len("FRAME\n")) }

// Write writes a file and its parent directories, and returns its path.
func Write[T string | []byte](t testing.TB, dir, name string, contents T) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(contents), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Read returns a file's contents.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

// Convert passes a video through ffmpeg, whose options are separated by spaces, and returns the new file's path.
func Convert(t testing.TB, video []byte, options, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	source := Write(t, t.TempDir(), "source", video)
	args := append([]string{"-v", "error", "-i", source}, strings.Fields(options)...)
	if out, err := exec.Command("ffmpeg", append(args, "file:"+path)...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg %s: %v: %s", options, err, out)
	}
	return path
}
