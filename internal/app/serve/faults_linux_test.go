package serve_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/synth"
)

var full = flag.Bool("full", false, "run the Fault tests at full size, as trial.sh does")

func selectSize[T any](quick, whole T) T {
	if *full {
		return whole
	}
	return quick
}

// faultFixture is a service with a broker, a webhook, and a camera in front of which someone falls every five seconds.
type faultFixture struct {
	*service
	mqtt         *broker
	webhook      *hook
	extraOutputs map[string]*syncList[event.Event]
}

func newFaultFixture(t *testing.T) faultFixture {
	cam, mqtt, webhook := newCamera(t), newBroker(t), newHook(t, http.StatusOK)
	cam.loopSecond.Store(-1)
	return faultFixture{newService(t, "cameras: [{name: Hall, %s}]\n%s\nwebhooks: [{url: '%s'}]", cam.settings(), mqtt.settings(), webhook.url), mqtt, webhook, nil}
}

func isAlert(e event.Event) bool {
	return e.Alert != 0 && e.Type != event.Reminder || e.Type == event.Test
}

func collectAlertIDs(events []event.Event) map[int64]bool {
	set := map[int64]bool{}
	for _, e := range filter(events, isAlert) {
		set[e.ID] = true
	}
	return set
}

// assertAllDelivered checks that the alerts in the store are those that each output got.
func (w faultFixture) assertAllDelivered() {
	last := requestJSON[event.Event](w.service, "POST /api/test")
	outputs := map[string]*syncList[event.Event]{"MQTT": &w.mqtt.events, "the webhook": &w.webhook.events}
	maps.Copy(outputs, w.extraOutputs)
	for name, output := range outputs {
		output.waitFor(w.t, "the last event by "+name, func(e event.Event) bool { return e.ID == last.ID })
		stored := filter(w.getHistory(), func(e event.Event) bool { return e.ID <= last.ID && isAlert(e) })
		// The backlog follows new events, and is paced after a rate limit.
		for missing, progressTime := len(stored), time.Now(); missing > 0 && time.Since(progressTime) < testTimeout; time.Sleep(50 * time.Millisecond) {
			got := collectAlertIDs(output.all())
			if count := len(filter(stored, func(e event.Event) bool { return !got[e.ID] })); count < missing {
				missing, progressTime = count, time.Now()
			}
		}
		sent := filter(output.all(), func(e event.Event) bool { return e.ID <= last.ID && isAlert(e) })
		got, kept := collectAlertIDs(sent), collectAlertIDs(stored)
		lost := filter(stored, func(e event.Event) bool { return !got[e.ID] })
		unstored := filter(sent, func(e event.Event) bool { return !kept[e.ID] })
		w.t.Logf("%s: %d alert events stored, %d of them falls; %d lost, %d sent twice", name, len(stored), len(filter(stored, ofType(event.Fall))), len(lost), len(sent)-len(got))
		if len(lost)+len(unstored) > 0 {
			w.t.Errorf("%s: lost %v, and sent but did not store %v", name, lost, unstored)
		}
	}
}

func (w faultFixture) waitForFall() {
	after := fmt.Sprint("GET /api/events?type=fall&after=", time.Now().UnixMilli())
	waitUntil(w.t, "a fall", func() bool { return len(requestJSON[[]event.Event](w.service, after)) > 0 })
}

// children lists the processes that a process has started.
func children(pid int) (pids []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread may just have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

func TestFaultKills(t *testing.T) {
	t.Parallel()
	w := newFaultFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range selectSize(4, 50) {
		w.webhook.status.Store([]int64{http.StatusOK, http.StatusServiceUnavailable}[round%2])
		w.start()
		// Test events keep the store and the outputs busy, so that the kill finds them in the middle of something.
		stop := runPeriodically(20*time.Millisecond, func() { _, _ = w.sendRequest("POST /api/test", "") })
		time.Sleep(time.Duration(random.Int64N(int64(selectSize(time.Second, 6*time.Second)))))
		decoders := children(w.Process.Pid)
		w.kill()
		stop()
		for _, pid := range decoders {
			waitUntil(t, "ffmpeg to end with stance", func() bool {
				command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
				return len(command) == 0
			})
		}
	}
	w.webhook.status.Store(http.StatusOK)
	w.start()
	w.assertAllDelivered()
}

func TestFaultBrokerAndWebhookOutage(t *testing.T) {
	t.Parallel()
	w := newFaultFixture(t)
	w.start()
	w.mqtt.waitForMessage("stance/status", "online")
	w.mqtt.stop()
	back := time.After(selectSize(0, 5*time.Minute))
	for _, status := range []int64{http.StatusInternalServerError, http.StatusFound, http.StatusNotFound} {
		w.webhook.status.Store(status)
		requestJSON[event.Event](w.service, "POST /api/test")
		w.waitForProblem(fmt.Sprint("it answers ", status))
	}
	w.waitForProblem("The MQTT broker is failing")
	w.waitForFall()
	<-back
	w.mqtt.start()
	w.webhook.status.Store(http.StatusOK)
	w.assertAllDelivered()
	waitUntil(t, "the problems to clear", func() bool { return w.getProblems() == "" })
	checkSecrets(w.service)
}

// TestFaultRejectingAndRateLimitingWebhooks builds a backlog at a webhook that answers 403, one that answers 429,
// one that answers 503, and a stopped broker. It measures how soon a new fall arrives after they recover.
func TestFaultRejectingAndRateLimitingWebhooks(t *testing.T) {
	t.Parallel()
	cam, mqtt := newCamera(t), newBroker(t)
	unavailable, rejecting, limiting := newHook(t, http.StatusServiceUnavailable), newHook(t, http.StatusForbidden), newHook(t, http.StatusTooManyRequests)
	s := newService(t, "cameras: [{name: Hall, %s}]\n%s\nwebhooks: [{url: '%s'}, {url: '%s'}, {url: '%s'}]",
		cam.settings(), mqtt.settings(), unavailable.url, rejecting.url, limiting.url)
	w := faultFixture{s, mqtt, unavailable, map[string]*syncList[event.Event]{"the rejecting webhook": &rejecting.events, "the rate-limiting webhook": &limiting.events}}
	mqtt.stop()
	s.start()
	for range selectSize(100, 5000) {
		requestJSON[event.Event](s, "POST /api/test")
	}
	w.waitForProblem("it answers 403 Forbidden (cannot post to /***)")
	w.waitForProblem("it answers 429")
	time.Sleep(selectSize(0, time.Minute))
	s.waitForFrames("hall")
	cam.loopSecond.Store(onTheFloor)
	fall := s.waitForAlert(event.Fall)
	time.Sleep(selectSize(0, 10*time.Second))

	mqtt.start()
	for _, h := range []*hook{unavailable, rejecting, limiting} {
		h.status.Store(http.StatusOK)
	}
	recoveryTime := time.Now()
	var group sync.WaitGroup
	for name, output := range map[string]*syncList[event.Event]{"MQTT": &mqtt.events, "503": &unavailable.events, "403": &rejecting.events, "429": &limiting.events} {
		group.Go(func() {
			for !slices.ContainsFunc(output.all(), ofType(event.Fall)) && time.Since(recoveryTime) < testTimeout {
				time.Sleep(20 * time.Millisecond)
			}
			delay, index := time.Since(recoveryTime), slices.IndexFunc(output.all(), func(e event.Event) bool { return e.ID == fall.ID })
			t.Logf("%s: the fall arrived %.1f s after the recovery, at index %d", name, delay.Seconds(), index)
			if index < 0 || index > 1 || *full && delay > 5*time.Second { // only the trial has an idle machine
				t.Errorf("%s: expected the fall within 5 s, ahead of the backlog", name)
			}
		})
	}
	group.Wait()
	w.assertAllDelivered()
	if count := limiting.earlyCount.Load(); count > 0 {
		t.Errorf("%d requests ignored Retry-After", count)
	}
	checkSecrets(s, []byte(s.getProblems()))
}

func TestFaultDiskFull(t *testing.T) {
	t.Parallel()
	w := newFaultFixture(t)
	if *full { // a small disk that only stance sees; not every system allows that
		must(t, os.Mkdir(w.data, 0o700))
		w.wrapper = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=8m small "$0" && exec "$@"`, w.data}
	}
	w.start()
	free := selectSize(forbidWriting, fillDisk)(t, w.service)
	w.waitForFall()
	w.mqtt.events.waitFor(t, "the fall by MQTT", ofType(event.Fall))
	w.webhook.events.waitFor(t, "the fall by webhook", ofType(event.Fall))
	w.waitForProblem("full")
	t.Log("the page says:", w.getProblems())

	free()
	waitUntil(t, "the problem to clear", func() bool { return w.getProblems() == "" })
	if !*full { // the small disk would go with the process
		w.kill()
		w.start()
	}
	w.assertAllDelivered()
}

func forbidWriting(t *testing.T, s *service) (allow func()) {
	limit := func(bytes uint64) {
		must(t, unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(0)
	return func() { limit(unix.RLIM_INFINITY) }
}

func fillDisk(t *testing.T, s *service) (free func()) {
	filler := fmt.Sprintf("/proc/%d/root%s/filler", s.Process.Pid, s.data)
	if err := os.WriteFile(filler, make([]byte, 9<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal("the disk did not fill:", err)
	}
	return func() { must(t, os.Remove(filler)) }
}

func TestFaultStalledWebhookBlocksNothing(t *testing.T) {
	t.Parallel()
	cam, hanging, working := newCamera(t), newHook(t, neverRespond), newHook(t, http.StatusOK)
	s := newService(t, "cameras: [{name: Hall, %s}]\nwebhooks: [{url: '%s'}, {url: '%s'}]", cam.settings(), hanging.url, working.url).start()
	requestJSON[event.Event](s, "POST /api/test")
	waitUntil(t, "the webhook to hang", func() bool { return hanging.failureCount.Load() > 0 })
	s.waitForFrames("hall")
	cam.loopSecond.Store(onTheFloor)
	working.events.waitFor(t, "the fall", ofType(event.Fall))
	s.stop()
}

// usage is the resource usage of a service.
type usage struct{ residentMB, heapMB, goroutines, files, children float64 }

func (s *service) getUsage() usage {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.Process.Pid))
	must(s.t, err)
	pages, _ := strconv.Atoi(strings.Fields(string(statm))[1])
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Process.Pid))
	return usage{
		float64(pages*os.Getpagesize()) / 1e6, s.getMetric("go_gc_heap_live_bytes") / 1e6,
		s.getMetric("go_goroutines"), float64(len(files)), float64(len(children(s.Process.Pid))),
	}
}

// TestFaultDayOfReconnects plays the demo over HTTP as fast as stance takes it, and disconnects after each few rounds.
func TestFaultDayOfReconnects(t *testing.T) {
	t.Parallel()
	const rate, seconds = 5, 25
	connections, rounds := selectSize(12, 500), selectSize(1, 7) // 500 * 7 * 25 s is 24.3 hours
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/demo.h264", bytes.Repeat(encode(synth.Demo(), 320, 180, rate, seconds), rounds), 0o600))
	stream, err := exec.Command("ffmpeg", "-v", "error", "-r", fmt.Sprint(rate), "-i", dir+"/demo.h264", "-c", "copy", "-f", "matroska", "-live", "1", "-").Output()
	must(t, err)

	var served atomic.Int64
	permits := make(chan struct{}, connections)
	camera := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		select {
		case <-permits:
			_, _ = w.Write(stream)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(camera.Close)
	mqtt, webhook := newBroker(t), newHook(t, http.StatusOK)
	s := newService(t, "cameras: [{name: Hall, source: '%s/live', detector: none}]\n%s\nwebhooks: [{url: '%s'}]", camera.URL, mqtt.settings(), webhook.url).start()

	var samples []usage
	stages := selectSize(3, 10)
	for stage := range stages {
		for range connections / stages {
			waiting := served.Load()
			permits <- struct{}{}
			waitUntil(t, "the next connection", func() bool { return served.Load() > max(waiting, 1) })
		}
		samples = append(samples, s.getUsage()) // always while it waits for an image
		c := s.getCamera("hall")
		t.Logf("%d/%d: %d connections, %.1f hours, %.0f events: %+.1f", stage+1, stages, c.Connects, float64(c.Frames)/rate/3600, s.getMetric("stance_events_total"), samples[stage])
	}
	first, last := samples[0], samples[len(samples)-1]
	if last.children != 1 || last.goroutines > first.goroutines+5 || last.files > first.files+3 ||
		*full && last.residentMB > 1.2*slices.MaxFunc(samples[:stages/2], func(a, b usage) int { return int(a.residentMB - b.residentMB) }).residentMB {
		t.Errorf("it grew from %+v to %+v", first, last)
	}
}
