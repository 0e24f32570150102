package cli

import (
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemoReportsScriptedEvents(t *testing.T) {
	t.Setenv("PATH", "") // no ffmpeg
	for _, depth := range []string{"--depth=false", "--depth"} {
		path := filepath.Join(t.TempDir(), "demo.gif")
		var summary, stderr strings.Builder
		if status := Run(t.Context(), []string{"demo", depth, "-o", path}, nil, &summary, &stderr); status != exitSuccess {
			t.Fatalf("%s: status %d: %s", depth, status, &stderr)
		}
		for _, expected := range []string{"1 is sitting", "2 is squatting", "2 FALLS", "2 is up again", "2 people, 1 fall."} {
			if !strings.Contains(summary.String(), expected) {
				t.Errorf("%s: no %q in\n%s", depth, expected, &summary)
			}
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		animation, err := gif.DecodeAll(file)
		_ = file.Close()
		if err != nil || len(animation.Image) < 200 {
			t.Errorf("%s: the image is not a complete animation: %v", depth, err)
		}
	}
}
