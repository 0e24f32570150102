package serve_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "github.com/stance/stance/internal/app/cli" // so that a change to the program renews go test's cache
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
)

// program is stance itself, as users build it.
var program string

// buildFlags includes -race if the test binary has it.
var buildFlags = []string{"build", "-ldflags=-s"}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "stance-serve-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "stance")
	if out, err := exec.Command("go", append(buildFlags, "-o", program, "../../../cmd/stance")...).CombinedOutput(); err != nil {
		panic(string(out))
	}
	m.Run()
	stopChromium()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testTimeout is far longer than anything takes, even on a busy machine.
const testTimeout = 90 * time.Second

func waitUntil(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(40 * time.Millisecond) {
		if time.Since(start) > testTimeout {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// syncList is a list that is safe for concurrent use.
type syncList[T any] struct {
	mu    sync.Mutex
	items []T
}

func (r *syncList[T]) add(items ...T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, items...)
}

func (r *syncList[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.items)
}

// waitFor returns the first item that matches.
func (r *syncList[T]) waitFor(t testing.TB, what string, matches func(T) bool) T {
	t.Helper()
	waitUntil(t, what, func() bool { return slices.ContainsFunc(r.all(), matches) })
	return r.all()[slices.IndexFunc(r.all(), matches)]
}

func ofType(t event.Type) func(event.Event) bool {
	return func(e event.Event) bool { return e.Type == t }
}

// process is a program that runs beside a test, and ends with it.
type process struct {
	*exec.Cmd
	output syncList[byte]
}

func startProcess(t testing.TB, name string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(name, args...)}
	p.Stdout, p.Stderr = p, p
	p.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "STANCE_") })
	p.Env = append(p.Env, "STANCE_OFFLINE=1")
	must(t, p.Start())
	t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = p.signalAndWait(syscall.SIGKILL)
			if text := p.readOutput(); t.Failed() {
				t.Logf("%s output:\n%s", filepath.Base(name), text[max(len(text)-3000, 0):])
			}
		}
		if _, report, found := strings.Cut(p.readOutput(), "WARNING: DATA RACE"); found {
			t.Errorf("data race in %s:%s", filepath.Base(name), report)
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.output.add(b...)
	return len(b), nil
}

func (p *process) readOutput() string { return string(p.output.all()) }

// signalAndWait waits for the process to end.
func (p *process) signalAndWait(s os.Signal) error {
	_ = p.Process.Signal(s)
	return p.Wait()
}

func findFreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// service is stance serve, with a data directory that persists across restarts.
type service struct {
	*process
	t                       testing.TB
	settings, data          string
	wrapper                 []string // a command that runs stance
	link, code, page, token string
	client                  *http.Client
}

func newService(t testing.TB, settings string, args ...any) *service {
	dir := t.TempDir()
	s := &service{t: t, settings: filepath.Join(dir, "stance.yaml"), data: filepath.Join(dir, "data"), client: &http.Client{Timeout: testTimeout}}
	s.configure(settings, args...)
	return s
}

func (s *service) configure(settings string, args ...any) {
	must(s.t, os.WriteFile(s.settings, fmt.Appendf(nil, settings, args...), 0o600))
}

func (s *service) start() *service {
	s.t.Helper()
	return s.startWith("--config", s.settings)
}

var loginLink = regexp.MustCompile(`Open ((\S+)/#code=(\S+))\n`)

func (s *service) startWith(args ...string) *service {
	s.t.Helper()
	command := slices.Concat(s.wrapper, []string{program, "serve", "--listen", "127.0.0.1:0", "--data", s.data}, args)
	s.process = startProcess(s.t, command[0], command[1:]...)
	waitUntil(s.t, "the login link", func() bool { return loginLink.MatchString(s.readOutput()) })
	found := loginLink.FindStringSubmatch(s.readOutput())
	s.link, s.page, s.code = found[1], found[2], found[3]
	path := filepath.Join(s.data, "token")
	if len(s.wrapper) > 0 && s.wrapper[0] != "env" { // which may have its own mounts
		path = fmt.Sprintf("/proc/%d/root%s", s.Process.Pid, path)
	}
	token, err := os.ReadFile(path)
	must(s.t, err)
	s.token = strings.TrimSpace(string(token))
	return s
}

func (s *service) stop() {
	s.t.Helper()
	if err := s.signalAndWait(syscall.SIGTERM); err != nil {
		s.t.Fatalf("stopping: %v\n%s", err, s.readOutput())
	}
}

func (s *service) kill() { _ = s.signalAndWait(syscall.SIGKILL) }

type reply struct {
	status int
	header http.Header
	body   []byte
}

// sendRequest sends a request such as "GET /healthz", with the token unless the pairs of header and value replace it.
func (s *service) sendRequest(request, body string, headers ...string) (reply, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequest(method, s.page+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	r.Header.Set("Authorization", "Bearer "+s.token)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	response, err := s.client.Do(r)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, text}, err
}

func (s *service) assertStatus(status int, request, body string, headers ...string) reply {
	s.t.Helper()
	r, err := s.sendRequest(request, body, headers...)
	must(s.t, err)
	if r.status != status {
		s.t.Fatalf("%s %q: status %d, expected %d: %s", request, headers, r.status, status, r.body)
	}
	return r
}

func requestJSON[T any](s *service, request string) (value T) {
	s.t.Helper()
	must(s.t, json.Unmarshal(s.assertStatus(http.StatusOK, request, "").body, &value))
	return value
}

func (s *service) getCamera(id string) camera.Status {
	return requestJSON[camera.Status](s, "GET /api/cameras/"+id)
}

func (s *service) getAlerts() []event.Event { return requestJSON[[]event.Event](s, "GET /api/alerts") }

func (s *service) getProblems() string {
	return strings.Join(requestJSON[struct{ Problems []string }](s, "GET /api/status").Problems, "\n")
}

// getHistory is every event, oldest first.
func (s *service) getHistory() (all []event.Event) {
	for after := int64(0); ; after = all[len(all)-1].ID {
		page := requestJSON[[]event.Event](s, fmt.Sprint("GET /api/events?limit=1000&after=", after))
		if len(page) == 0 {
			return all
		}
		all = append(all, page...)
	}
}

// waitForFrames waits until a camera is online and has analyzed two more seconds of video.
func (s *service) waitForFrames(id string) {
	s.t.Helper()
	frames := s.getCamera(id).Frames
	waitUntil(s.t, "frames from "+id, func() bool {
		c := s.getCamera(id)
		return c.Online && c.Frames > frames+2*rate
	})
}

func (s *service) waitForAlert(of event.Type) (alert event.Event) {
	s.t.Helper()
	waitUntil(s.t, "an alert of type "+string(of), func() bool {
		open := s.getAlerts()
		i := slices.IndexFunc(open, ofType(of))
		if i >= 0 {
			alert = open[i]
		}
		return i >= 0
	})
	return alert
}

// getMetric sums a metric over its labels.
func (s *service) getMetric(name string) (sum float64) {
	s.t.Helper()
	for line := range bytes.Lines(s.assertStatus(http.StatusOK, "GET /metrics", "").body) {
		if bytes.HasPrefix(line, []byte(name)) {
			var value float64
			_, err := fmt.Sscan(string(line[bytes.LastIndexByte(line, ' '):]), &value)
			must(s.t, err)
			sum += value
		}
	}
	return sum
}
