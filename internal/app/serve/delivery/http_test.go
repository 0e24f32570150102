package delivery

import (
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestParseRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value, date string
		expected    time.Duration
	}{
		{"120", "", 2 * time.Minute}, {"0.5", "", time.Second / 2}, {"", "", 0}, {"-3", "", 0}, {"NaN", "", 0}, {"soon", "", 0},
		{"Tue, 01 Jan 2030 00:01:00 GMT", "", time.Minute},
		{"Sat, 01 Jan 2000 00:00:30 GMT", "Sat, 01 Jan 2000 00:00:00 GMT", 30 * time.Second},
	} {
		if got := parseRetryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now); got != c.expected {
			t.Errorf("%q: got %v, expected %v", c.value, got, c.expected)
		}
	}
}

func TestReasonIsQuotedWithoutSecrets(t *testing.T) {
	secrets := ListSecrets("https://me:pw1@host/v1/topicname?key=querykey", "", "Bearer tk_header")
	for body, expected := range map[string]string{
		`{"code": 42908, "error": "daily message quota reached"}`:  "daily message quota reached",
		`{"error": "Bad Request", "errorDescription": "no title"}`: "no title",
		"Cannot POST\n/v1/topicname?key=querykey":                  "Cannot POST /v1/***?key=***",
		"bad login pw1 or tk_header\x1b":                           "bad login *** or ***",
		"<html><body>nginx</body></html>":                          "",
	} {
		if got := extractReason([]byte(body), secrets); got != expected {
			t.Errorf("%q: got %q, expected %q", body, got, expected)
		}
	}
}

func FuzzExtractReason(f *testing.F) {
	f.Add(`{"error": "no topicname"}`)
	f.Fuzz(func(t *testing.T, body string) {
		reason := extractReason([]byte(body), []string{"topicname"})
		if strings.Contains(reason, "topicname") || strings.Contains(reason, "\n") || utf8.RuneCountInString(reason) > maxReasonLength {
			t.Errorf("got %q", reason)
		}
	})
}
