package serve_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const noCamera = "cameras: [{name: Hall, source: missing.mp4}]\n"

func TestAPIRequiresAuthentication(t *testing.T) {
	t.Parallel()
	s := newService(t, noCamera).start()
	for _, open := range []string{"/", "/page/app.js", "/healthz"} {
		s.assertStatus(http.StatusOK, "GET "+open, "", "Authorization", "")
	}
	for _, request := range []string{
		"POST /api/login", "GET /api/invite", "GET /api/status", "GET /api/stream", "GET /api/cameras", "GET /api/cameras/hall",
		"GET /api/cameras/hall/outline.png", "GET /api/cameras/hall/picture.jpg", "PUT /api/cameras/hall/zones", "GET /api/alerts",
		"POST /api/alerts/1/acknowledge", "POST /api/test", "GET /api/events", "GET /api/events.csv", "GET /api/events/1/replay",
		"GET /api/activity", "GET /metrics", "POST /api/events/1/false-alarm", "POST /api/login-code", "GET /api/settings",
		"PUT /api/settings/alerts", "POST /api/settings/connection-test", "POST /api/settings/cameras", "DELETE /api/settings/destinations/a",
	} {
		for _, wrong := range []string{"", "Bearer ", "Bearer " + s.token[1:]} {
			s.assertStatus(http.StatusUnauthorized, request, "", "Authorization", wrong)
		}
	}

	cookie, err := http.ParseSetCookie(s.assertStatus(http.StatusNoContent, "POST /api/login", "").header.Get("Set-Cookie"))
	must(t, err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.Value, s.token) {
		t.Errorf("the cookie is %v", cookie)
	}
	asBrowser := func(status int, request string, headers ...string) {
		s.assertStatus(status, request, "", append(headers, "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value)...)
	}
	asBrowser(http.StatusOK, "POST /api/test", "Origin", s.page)
	asBrowser(http.StatusForbidden, "POST /api/test", "Origin", "http://other.example")
	asBrowser(http.StatusForbidden, "POST /api/test", "Sec-Fetch-Site", "cross-site")
	asBrowser(http.StatusUnauthorized, "GET /api/cameras", "Sec-Fetch-Site", "same-site")

	first := s.token
	s.stop()
	if s.start(); s.token != first {
		t.Error("the token changed with a restart")
	}
	out, err := exec.Command(program, "serve", "--data", s.data, "--listen", "127.0.0.1:0").CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("already running")) {
		t.Errorf("a second service on the same data: %v: %s", err, out)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	t.Parallel()
	s := newService(t, noCamera).start()
	for _, c := range []struct {
		status                  int
		request, body, expected string
	}{
		{400, "GET /api/events?type=trip", "", "type: expected"},
		{400, "GET /api/events?limit=0", "", "limit: expected"},
		{400, "GET /api/events?after=x", "", "after and before"},
		{400, "GET /api/activity?from=today", "", "from: expected"},
		{400, "PUT /api/cameras/hall/zones", `{}`, "list of zones"},
		{400, "PUT /api/cameras/hall/zones", `[{"name": "Bed", "points": [[0,0],[640,0],[640,360]]}]`, "not pixels"},
		{400, "GET /api/events?to=today", "", "to: expected"},
		{400, "GET /api/events.csv?time_zone=Mars", "", "time_zone: expected"},
		{400, "PUT /api/settings/alerts", `{"night_from": "06:00"}`, "another time"},
		{400, "POST /api/settings/cameras", `{"name": "HALL", "connection": {"source": "camera:0"}}`, "named Hall already"},
		{400, "POST /api/settings/destinations", `{"name": "A", "connection": {"service": "slack", "url": "secret"}}`, "slack needs the url"},
		{404, "POST /api/events/7/false-alarm", "", "no alert started"},
		{404, "GET /api/cameras/attic", "", "no such camera"},
		{404, "POST /api/alerts/7/acknowledge", "", "no such alert"},
		{404, "GET /api/events/7/replay", "", "no replay"},
		{409, "GET /api/invite", "", "--lan"},
	} {
		if got := s.assertStatus(c.status, c.request, c.body).body; !bytes.Contains(got, []byte(c.expected)) {
			t.Errorf("%s: %s, expected %q", c.request, got, c.expected)
		}
	}
}

func TestTLSAndInvitation(t *testing.T) {
	t.Parallel()
	address := findFreeAddress(t)
	s := newService(t, noCamera+"tls: true\nurl: https://%s", address)
	s.startWith("--config", s.settings, "--listen", address)
	certificate, err := os.ReadFile(s.data + "/cert.pem")
	must(t, err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	if cookie := s.assertStatus(http.StatusNoContent, "POST /api/login", "").header.Get("Set-Cookie"); !strings.Contains(cookie, "Secure") {
		t.Errorf("the cookie is %s", cookie)
	}
	_, err = png.Decode(bytes.NewReader(requestJSON[struct{ QR []byte }](s, "GET /api/invite").QR))
	must(t, err)
}
