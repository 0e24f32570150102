package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/internal/synth/testclip"
)

func TestAnalyzeWarnsOnceAboutRotatedCamera(t *testing.T) {
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(0)).Wait(0.5).Enter(synth.Left, 4).WalkTo(1.8, 4).WalkTo(-1.5, 4)
	var clip bytes.Buffer
	if err := testclip.Encode(&clip, scene, 256, 192, 5); err != nil {
		t.Fatal(err)
	}
	sideways := testclip.Convert(t, clip.Bytes(), "-vf transpose=clock", "sideways.y4m")
	for flags, expected := range map[string]int{"": 1, "--rotate 270": 0} {
		_, stderr := runCommand(t, 0, nil, append([]string{"analyze", sideways}, strings.Fields(flags)...)...)
		if actual := strings.Count(stderr, "looks rotated"); actual != expected {
			t.Errorf("with flags %q: %d warnings, expected %d: %s", flags, actual, expected, stderr)
		}
	}
}
