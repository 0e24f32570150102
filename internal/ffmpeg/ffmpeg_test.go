package ffmpeg

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRedactURL(t *testing.T) {
	for input, expected := range map[string]string{
		"rtsp://admin:a@b/c?d@cam:554/1":            "rtsp://admin:***@cam:554/***",
		"http://cam/video?user=u&password=x&size=2": "http://cam/***",
		"rtsp://cam/stream":                         "rtsp://cam/***",
		"rtsp://cam:554/":                           "rtsp://cam:554/",
		"nats://token@queue:4222":                   "nats://***@queue:4222",
		"rtsp://cam:554/live?password=p@ss":         "rtsp://cam/***",
		"rtsp://admin:123/abc@cam/1":                "rtsp://admin/***",
		"rtsp://admin:x@cam/live?token=p@ss":        "rtsp://admin:***",
		"srt://[::1]:9000?passphrase=x":             "srt://[::1]:9000/***",
		"file:///videos/a.mp4":                      "file:///videos/a.mp4",
		"notes: a:b@c.mp4":                          "notes: a:b@c.mp4",
	} {
		if got := RedactURL(input); got != expected {
			t.Errorf("Mask(%q) = %q, expected %q", input, got, expected)
		}
	}
}

func TestPasswordIsEscapedAndRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := "Q" + rapid.StringMatching(`[a-z0-9@/?#:&=+ é]{1,12}`).Draw(t, "password")
		typed := "rtsp://admin:" + password + "@cam/1"
		escaped := EscapeURL(typed)
		parsed, err := url.Parse(escaped)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := parsed.User.Password(); got != password || parsed.Host != "cam" || EscapeURL(escaped) != escaped {
			t.Fatalf("%q became %q", typed, escaped)
		}
		errorLog := newErrorLog(Command{URL: typed})
		errorLog.addLine([]byte("[rtsp @ 0x1] [error] cannot open " + escaped + " with " + password))
		if shown := RedactURL(typed) + errorLog.err().Error(); strings.Contains(shown, "Q") {
			t.Fatal(shown)
		}
	})
}

func TestErrFailedExcludesKilledProcess(t *testing.T) {
	if _, err := Run(t.Context(), "-no-such-option"); !errors.Is(err, ErrFailed) || !strings.Contains(err.Error(), "no-such-option") {
		t.Errorf("an invalid option returned %v", err)
	}
	p, err := Start(t.Context(), Command{Args: []string{"-i", "pipe:0"}, Feed: true})
	if err != nil {
		t.Fatal(err)
	}
	p.errorLog.addLine([]byte("[error] a corrupt frame"))
	if p.Kill(); p.Wait() == nil || errors.Is(p.Wait(), ErrFailed) {
		t.Errorf("Kill returned %v", p.Wait())
	}
}
