package serve_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

func (s *service) waitForProblem(text string) {
	s.t.Helper()
	waitUntil(s.t, "a problem with "+text, func() bool { return strings.Contains(s.getProblems(), text) })
}

func (s *service) getHealth() string {
	return requestJSON[struct{ Status string }](s, "GET /healthz").Status
}

// logIn returns the request headers of a browser that has used code.
func (s *service) logIn(code string) []string {
	s.t.Helper()
	cookie, err := http.ParseSetCookie(s.assertStatus(http.StatusNoContent, "POST /api/login", "", "Authorization", "Bearer "+code).header.Get("Set-Cookie"))
	must(s.t, err)
	return []string{"Authorization", "", "Cookie", cookie.Name + "=" + cookie.Value}
}

func TestLoginLinksAreSingleUseAndLogoutEndsOneSession(t *testing.T) {
	t.Parallel()
	s := newService(t, noCamera).start()
	s.assertStatus(http.StatusUnauthorized, "GET /api/status", "", "Authorization", "Bearer "+s.code)
	phone := s.logIn(s.code)
	s.assertStatus(http.StatusUnauthorized, "POST /api/login", "", "Authorization", "Bearer "+s.code)
	out, err := exec.Command(program, "login-link", "--data", s.data).Output()
	must(t, err)
	link := loginLink.FindStringSubmatch(string(out))
	if link[2] != s.page || bytes.Contains(out, []byte(s.token)) {
		t.Errorf("login-link printed %s", out)
	}
	tablet := s.logIn(link[3])

	request, _ := http.NewRequest(http.MethodGet, s.page+"/api/stream", nil)
	request.Header.Set("Cookie", phone[3])
	stream, err := s.client.Do(request)
	must(t, err)
	defer stream.Body.Close()
	s.assertStatus(http.StatusNoContent, "POST /api/logout", "", phone...)
	if _, err := io.ReadAll(stream.Body); err != nil || stream.StatusCode != http.StatusOK {
		t.Errorf("the stream had status %d, and did not end with its session: %v", stream.StatusCode, err)
	}
	s.assertStatus(http.StatusUnauthorized, "GET /api/status", "", phone...)
	checkSecrets(s)

	s.kill()
	s.start()
	s.assertStatus(http.StatusUnauthorized, "GET /api/status", "", phone...)
	s.assertStatus(http.StatusOK, "GET /api/status", "", tablet...)
	s.stop()
	if out, err := exec.Command(program, "login-link", "--data", s.data).CombinedOutput(); err == nil || !bytes.Contains(out, []byte("no service is running")) {
		t.Errorf("login-link without a service: %v: %s", err, out)
	}
}

func TestClosedOrFullLogPipeStopsNoAlert(t *testing.T) {
	t.Parallel()
	for _, closed := range []bool{true, false} {
		reader, writer, err := os.Pipe()
		must(t, err)
		if closed {
			must(t, reader.Close())
		} else {
			defer reader.Close()
			must(t, writer.SetWriteDeadline(time.Now().Add(100*time.Millisecond)))
			_, _ = writer.Write(make([]byte, 1<<20)) // times out once the pipe is full
		}
		webhook, address := newHook(t, http.StatusOK), findFreeAddress(t)
		s := newService(t, noCamera+"alerts: {offline_after: 1s}\nwebhooks: [{url: '%s'}]", webhook.url)
		cmd := exec.CommandContext(t.Context(), program, "serve", "--config", s.settings, "--data", s.data, "--listen", address)
		cmd.Stdout, cmd.Stderr = writer, writer
		must(t, cmd.Start())
		must(t, writer.Close())
		webhook.events.waitFor(t, "the offline alert", ofType(event.Offline))
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		must(t, cmd.Wait())
	}
}

func TestRejectedEventDoesNotBlockLaterAlerts(t *testing.T) {
	t.Parallel()
	webhook := newHook(t, http.StatusOK)
	webhook.rejectedType.Store(event.Test)
	s := newService(t, noCamera+"alerts: {offline_after: 2s}\nwebhooks: [{url: '%s'}]", webhook.url).start()
	requestJSON[event.Event](s, "POST /api/test")
	webhook.events.waitFor(t, "the offline alert", ofType(event.Offline))
	s.waitForProblem("it answers 400 Bad Request (cannot post to /***)")
}

func TestErasedStoreIsRestoredAndReportedUntilResolved(t *testing.T) {
	t.Parallel()
	s := newService(t, "cameras: [{name: Hall, source: demo}]").start()
	s.assertStatus(http.StatusOK, "PUT /api/cameras/hall/zones", `[{"name": "Bed", "kind": "rest", "points": [[0,0],[1,0],[1,1]]}]`)
	s.stop()
	must(t, os.Truncate(filepath.Join(s.data, "stance.db"), 0))
	for range 2 {
		s.start()
		if zones := s.getCamera("hall").Zones; len(zones) != 1 || s.getHealth() != "degraded" || !strings.Contains(s.getProblems(), "stance.db.damaged-") {
			t.Fatalf("zones %v, problems %q", zones, s.getProblems())
		}
		s.kill()
	}
	s.start()
	damaged, _ := filepath.Glob(filepath.Join(s.data, "*.damaged-*"))
	must(t, os.Remove(damaged[0]))
	waitUntil(t, "the status ok", func() bool { return s.getHealth() == "ok" })
}

func TestSecondServiceLeavesTheFirstOnesTopicsAlone(t *testing.T) {
	t.Parallel()
	mqtt := newBroker(t)
	first := newService(t, noCamera+"alerts: {offline_after: 1s}\n%s", mqtt.settings()).start()
	mqtt.waitForMessage("stance/state", `"alert":true`)
	mqtt.events.waitFor(t, "the offline alert", ofType(event.Offline))
	owner, seenCount := mqtt.waitForMessage("stance/owner"), len(mqtt.messages.all())

	second := newService(t, "cameras: [{name: Porch, source: missing.mp4}]\n%s", mqtt.settings()).start()
	second.waitForProblem(`another stance service uses the topic "stance"`)
	second.kill() // a will would now be published
	requestJSON[event.Event](first, "POST /api/test")
	mqtt.events.waitFor(t, "the test", ofType(event.Test))
	for _, m := range mqtt.messages.all()[seenCount:] {
		if m.topic != "stance/event" && m.payload != owner {
			t.Errorf("unexpected message %+v", m)
		}
	}
	if problems := first.getProblems(); problems != "" {
		t.Errorf("the first service reports %q", problems)
	}

	first.stop()
	second.start().waitForProblem("another stance service")
	mqtt.wait(mqtt.client.Publish("stance/owner", 1, true, ""))
	mqtt.waitForMessage("stance/porch/state")
}

func TestDeniedPublishIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	aclPath := filepath.Join(t.TempDir(), "acl")
	must(t, os.WriteFile(aclPath, []byte("user home\ntopic readwrite #\ntopic deny stance/event\ntopic deny homeassistant/#\n"), 0o600))
	// With an unlimited queue, mosquitto 2.0.11 disconnects a client on a denied publish.
	mqtt := newBroker(t, "acl_file "+aclPath, "max_queued_messages 1000")
	s := newService(t, noCamera+"%s", mqtt.settings()).start()
	test := requestJSON[event.Event](s, "POST /api/test")
	s.waitForProblem("does not pass on messages to homeassistant/device/")

	must(t, os.WriteFile(aclPath, []byte("user home\ntopic readwrite #\n"), 0o600))
	must(t, mqtt.server.Process.Signal(syscall.SIGHUP))
	mqtt.events.waitFor(t, "the denied event", func(e event.Event) bool { return e.ID == test.ID })
	mqtt.waitForMessage("homeassistant/device/stance_stance_hall/config")
	waitUntil(t, "the problem to clear", func() bool { return s.getProblems() == "" })
}

func TestDeniedSubscriptionIsReported(t *testing.T) {
	t.Parallel()
	// Unlike an acl_file, the dynamic security plugin rejects a subscription in its SUBACK.
	plugins, _ := filepath.Glob("/usr/lib/*/mosquitto_dynamic_security.so")
	if len(plugins) == 0 {
		t.Skip("mosquitto's dynamic security plugin is not installed")
	}
	path := filepath.Join(t.TempDir(), "security.json")
	must(t, exec.Command("mosquitto_ctrl", "dynsec", "init", path, "home", brokerPassword).Run())
	text, err := os.ReadFile(path)
	must(t, err)
	rules := `"acls": [{"acltype": "subscribeLiteral", "topic": "stance/acknowledge", "allow": false, "priority": 9},
		{"acltype": "subscribePattern", "topic": "#", "allow": true}, {"acltype": "publishClientSend", "topic": "#", "allow": true},`
	start := bytes.Index(text, []byte(`"acls":`))
	must(t, os.WriteFile(path, slices.Concat(text[:start], []byte(rules), text[start+bytes.IndexByte(text[start:], '[')+1:]), 0o600))
	mqtt := newBroker(t, fmt.Sprintf("plugin %s\nplugin_opt_config_file %s", plugins[0], path))
	s := newService(t, noCamera+"%s", mqtt.settings()).start()
	s.waitForProblem("denies the subscription to stance/acknowledge")
	requestJSON[event.Event](s, "POST /api/test")
	mqtt.events.waitFor(t, "the test", ofType(event.Test))
}
