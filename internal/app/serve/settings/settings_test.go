package settings

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/ffmpeg"
)

func TestOnlyStreamsAndWebcamsAreAccepted(t *testing.T) {
	for source, isAccepted := range map[string]bool{
		"rtsp://cam/live": true, " Rtsp://me:p@ss/word@cam:554/a?b ": true, "https://cam/video.mjpg": true, "camera:0": true, "camera:USB Camera": true, "/dev/video2": true,
		"": false, "/etc/passwd": false, "./clip.mp4": false, `C:\clip.mp4`: false, "~/a": false, "-": false, "file:///a.mp4": false, "file:a.mp4": false,
		"concat:a|b": false, "camera:/etc/passwd": false, "camera:../a": false, "/dev/video0/../../etc/passwd": false, "http:///a": false, "rtsp://cam\n/a": false,
	} {
		if parseONVIFAddress(strings.TrimSpace(source)) != nil {
			t.Fatalf("%q would be taken for a host", source)
		}
		if err := (&Connection{Source: source}).Resolve(t.Context()); (err == nil) != isAccepted {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

func FuzzAcceptedSourceIsNoFile(f *testing.F) {
	f.Add("rtsp://cam/a")
	f.Add("camera:0")
	f.Fuzz(func(t *testing.T, source string) {
		isDevice := strings.HasPrefix(source, "/dev/video") && strings.Count(source, "/") == 2 || strings.HasPrefix(source, "camera:") && !strings.Contains(source, "/")
		if (&Connection{Source: source}).check() == nil && !isDevice && (!ffmpeg.IsURL(source) || strings.HasPrefix(source, "file:")) {
			t.Errorf("%q is accepted", source)
		}
	})
}

func TestRandomEditsKeepSettingsValidAndStored(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		base := config.Default()
		base.Data, base.Cameras = t.TempDir(), []config.Camera{{Name: "Porch", Source: config.Demo}}
		editor, _ := NewEditor(base, false)
		var applied *config.Config
		editor.Start(func(c *config.Config) { applied = c })
		for range 8 {
			name := rapid.SampledFrom([]string{"Hall", "hall!", "Hall 2", "Porch", "Küche", " "}).Draw(rt, "name")
			id := rapid.SampledFrom([]string{"", "", "hall", "hall-2", "porch"}).Draw(rt, "id")
			err := rapid.SampledFrom([]func() error{
				func() error {
					return editor.PutCamera(id, CameraChange{Name: name, Connection: &Connection{Source: "camera:0"}})
				},
				func() error { return editor.PutCamera(id, CameraChange{Name: name, Rotate: 90}) },
				func() error { return editor.RemoveCamera(id) },
				func() error { return editor.RestoreCamera(id) },
				func() error {
					return editor.PutDestination("", DestinationChange{Name: name, Connection: &push.Settings{Service: "ntfy", URL: "host/topic"}})
				},
			}).Draw(rt, "edit")()
			if _, isInvalid := errors.AsType[InvalidError](err); err != nil && !isInvalid {
				rt.Fatal(err)
			}
		}
		reloaded, err := NewEditor(base, false)
		if err := errors.Join(err, applied.Check()); err != nil || !reflect.DeepEqual(reloaded.Merged(), applied) || applied.Cameras[0].Name != "Porch" {
			rt.Fatalf("error %v; applied %+v, reloaded %+v", err, applied, reloaded.Merged())
		}
		if info, err := os.Stat(editor.path); err == nil && info.Mode().Perm() != 0o600 {
			rt.Fatalf("the mode is %v", info.Mode())
		}
	})
}

func TestYAMLFileTakesPrecedence(t *testing.T) {
	base, err := config.Parse([]byte("alerts: {night: {from: '21:30', left_bed: true}}"))
	if err != nil {
		t.Fatal(err)
	}
	base.Data = t.TempDir()
	editor, _ := NewEditor(base, false)
	editor.Start(func(*config.Config) {})
	if err := editor.SetAlerts(Alerts{EscalateAfter: 60, NightFrom: 60, NightUntil: 120}); err != nil {
		t.Fatal(err)
	}
	expected := Alerts{EscalateAfter: 60, NightFrom: 21*60 + 30, NightUntil: 6 * 60, LeftBed: true}
	if view := editor.View(); view.Alerts != expected || view.FixedAlerts != (FixedAlerts{Night: true}) {
		t.Errorf("the view is %+v", view)
	}
}
