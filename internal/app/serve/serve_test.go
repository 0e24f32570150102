package serve_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
)

const rug = "{name: Rug, points: [[0.2, 0.4], [0.9, 0.4], [0.9, 1], [0.2, 1]]}"

func TestFallReachesEveryOutput(t *testing.T) {
	t.Parallel()
	cam, mqtt, webhook := newCamera(t), newBroker(t), newHook(t, http.StatusOK)
	s := newService(t, "cameras: [{name: '=Hall', %s, zones: [%s]}]\n%s\nwebhooks: [{url: '%s'}]",
		cam.settings(), rug, mqtt.settings(), webhook.url).start()
	s.waitForFrames("hall")
	mqtt.waitForMessage("stance/status", "online")
	mqtt.waitForMessage("stance/hall/state", `"occupied":false`, `"fall":false`)

	cam.loopSecond.Store(onTheFloor)
	fall := s.waitForAlert(event.Fall)
	if fall.Message != "Someone fell in =Hall (Rug)." || fall.Alert != fall.ID {
		t.Errorf("the fall is %+v", fall)
	}
	for name, got := range map[string]event.Event{
		"MQTT":        mqtt.events.waitFor(t, "the fall by MQTT", ofType(event.Fall)),
		"the webhook": webhook.events.waitFor(t, "the fall by webhook", ofType(event.Fall)),
		"the stream":  readStreamUntil(s, event.Fall),
	} {
		if got.ID != fall.ID || !strings.HasPrefix(got.Message, fall.Message) {
			t.Errorf("%s got %+v, expected %+v", name, got, fall)
		}
	}
	if h := webhook.headers.all()[0]; h.Get("Idempotency-Key") != fmt.Sprint(fall.ID) || h.Get("X-Priority") != "5" || h.Get("Message") != "{{.message}}" {
		t.Errorf("the webhook's headers are %v", h)
	}
	for _, topic := range []string{"stance", "stance/hall", "stance/hall/zone/rug"} {
		mqtt.waitForMessage(topic+"/state", `"count":1`, `"posture":"lying"`, `"fall":true`)
	}

	cam.loopSecond.Store(emptyAgain)
	if up := webhook.events.waitFor(t, "the recovery", ofType(event.Recovered)); up.Alert != fall.ID || !up.Ends {
		t.Errorf("the recovery is %+v", up)
	}
	mqtt.waitForMessage("stance/hall/state", `"occupied":false`, `"fall":false`)
	checkReplay(s, fall)
	checkHistory(s, fall)
	replies := slices.Concat(s.assertStatus(http.StatusOK, "GET /api/status", "").body, s.assertStatus(http.StatusOK, "GET /metrics", "").body)

	s.stop()
	mqtt.waitForMessage("stance/status", "offline")
	checkSecrets(s, replies, fmt.Append(nil, mqtt.messages.all()))
}

// readStreamUntil reads the stream from the first event on, up to one of the given type.
func readStreamUntil(s *service, of event.Type) (e event.Event) {
	request, _ := http.NewRequest(http.MethodGet, s.page+"/api/stream", nil)
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Last-Event-Id": {"0"}}
	response, err := s.client.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); e.Type != of && lines.Scan(); {
		if lines.Text() == "event: event" && lines.Scan() {
			must(s.t, json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("data: ")), &e))
		}
	}
	return e
}

type replay struct {
	At     float64
	Frames []struct {
		Time    float64
		Figures []camera.Silhouette
		Picture []byte
	}
}

func checkReplay(s *service, fall event.Event) {
	var r replay
	waitUntil(s.t, "the whole replay", func() bool {
		r = requestJSON[replay](s, fmt.Sprintf("GET /api/events/%d/replay", fall.ID))
		return r.Frames[len(r.Frames)-1].Time > r.At+3
	})
	seen := map[string]bool{}
	for _, frame := range r.Frames {
		if frame.Picture != nil {
			s.t.Fatal("a private camera's picture was stored")
		}
		for _, silhouette := range frame.Figures {
			seen[string(silhouette.Posture)] = len(silhouette.Rects) > 0
		}
	}
	if !seen["standing"] || !seen["lying"] {
		s.t.Errorf("the replay shows %v", seen)
	}
	s.assertStatus(http.StatusForbidden, "GET /api/cameras/hall/picture.jpg", "")
}

func checkHistory(s *service, fall event.Event) {
	text, hasBOM := bytes.CutPrefix(s.assertStatus(http.StatusOK, "GET /api/events.csv?type=fall&camera=hall", "").body, []byte("\ufeff"))
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	must(s.t, err)
	if !hasBOM || len(rows) != 2 || rows[1][0] != fmt.Sprint(fall.ID) || rows[1][2] != "'=Hall" || rows[1][6] != "Rug" {
		s.t.Errorf("the CSV is %q", rows)
	}
	if falls := s.getMetric(`stance_events_total{type="fall"}`); falls != 1 {
		s.t.Errorf("the metrics count %v falls", falls)
	}
	waitUntil(s.t, "activity", func() bool {
		return slices.ContainsFunc(requestJSON[[]store.Activity](s, "GET /api/activity"), func(a store.Activity) bool { return a.Seconds["empty"] > 0 })
	})
}

// checkSecrets looks for passwords in the log, the data directory and other texts.
func checkSecrets(s *service, texts ...[]byte) {
	files, _ := filepath.Glob(s.data + "/*")
	for _, file := range files {
		text, _ := os.ReadFile(file)                // a temporary file may be gone
		if filepath.Base(file) != "settings.json" { // which holds what was entered on the page
			texts = append(texts, text)
		}
		if info, err := os.Stat(file); err == nil && info.Mode().Perm() != 0o600 {
			s.t.Errorf("%s has the mode %v", file, info.Mode())
		}
	}
	if strings.Contains(s.readOutput(), s.token) {
		s.t.Error("the log holds the token")
	}
	for i, text := range append(texts, s.output.all()) {
		for _, secret := range []string{cameraPassword[:12], brokerPassword[:12], mailPassword[:10], hookSecret} {
			if bytes.Contains(text, []byte(secret)) {
				s.t.Errorf("text %d holds the secret %q", i, secret)
			}
		}
	}
}

func TestAlertSurvivesRestartAndOutage(t *testing.T) {
	t.Parallel()
	cam, mqtt := newCamera(t), newBroker(t)
	s := newService(t, "cameras: [{name: Hall, %s}]\n%s\nalerts: {repeat: 2s, offline_after: 1h}", cam.settings(), mqtt.settings()).start()
	s.waitForFrames("hall")
	cam.loopSecond.Store(onTheFloor)
	fall := mqtt.events.waitFor(t, "the fall", ofType(event.Fall))

	s.kill()
	mqtt.waitForMessage("stance/status", "offline") // the will
	cam.stop()
	mqtt.wait(mqtt.client.Publish("stance/hall/acknowledge", 1, true, "PRESS")) // retained, so not a press of now
	restarted := time.Now()
	s.start()
	mqtt.waitForMessage("stance/hall/state", `"online":false`, `"occupied":null`, `"fall":true`)
	mqtt.events.waitFor(t, "a reminder", func(e event.Event) bool {
		return e.Type == event.Reminder && e.Alert == fall.ID && e.Time.After(restarted)
	})

	cam.start(fastInterval)
	s.waitForFrames("hall")
	if open := s.getAlerts(); len(open) != 1 || open[0].ID != fall.ID {
		t.Fatalf("the alerts are %+v", open)
	}
	mqtt.wait(mqtt.client.Publish("stance/hall/acknowledge", 1, false, "PRESS"))
	mqtt.events.waitFor(t, "the acknowledgement", ofType(event.Acknowledged))
	mqtt.waitForMessage("stance/hall/state", `"online":true`, `"fall":false`)
	s.kill()
	if open := s.start().getAlerts(); len(open) != 0 {
		t.Errorf("an acknowledged alert came back: %+v", open)
	}
}

func TestBrokenCamerasAreUnavailable(t *testing.T) {
	t.Parallel()
	good, stalling, dying, frozen := newCamera(t), newCamera(t), newCamera(t), newCamera(t)
	s := newService(t, `
alerts: {offline_after: 1s}
cameras:
  - {name: good, %s}
  - {name: stalled, %s}
  - {name: dead, %s}
  - {name: frozen, source: 'rtsp://%s/live', username: admin, password: '%s', detector: none}
  - {name: locked, source: 'rtsp://admin:%s@%s/live', detector: none}`,
		good.settings(), stalling.settings(), dying.settings(), frozen.address, cameraPassword, url.QueryEscape(cameraPassword+"!"), good.address).start()
	started := time.Now()
	for _, id := range []string{"good", "stalled", "dead"} {
		s.waitForFrames(id)
	}
	stalling.stalled.Store(true)
	dying.stop()
	broken := map[string]time.Time{"stalled": time.Now(), "dead": time.Now(), "frozen": started, "locked": started}
	for id, reason := range map[string]string{"stalled": "no picture", "dead": "refused", "frozen": "frozen", "locked": "password"} {
		waitUntil(t, id+" to say "+reason, func() bool { return strings.Contains(s.getCamera(id).Problem, reason) })
		c := s.getCamera(id)
		if c.Online || c.People != nil {
			t.Errorf("%s is reported as online: %+v", id, c)
		}
		t.Logf("%s: noticed %.1f s after the fault: %s", id, max(c.Since.Sub(broken[id]), 0).Seconds(), c.Problem)
	}
	waitUntil(t, "four alerts", func() bool {
		return len(filter(s.getAlerts(), func(e event.Event) bool { return e.Type == event.Offline && e.Camera != "good" })) == 4
	})
	if health := s.assertStatus(http.StatusOK, "GET /healthz", "", "Authorization", "").body; !bytes.Contains(health, []byte("degraded")) {
		t.Errorf("/healthz says %s", health)
	}
	checkSecrets(s, s.assertStatus(http.StatusOK, "GET /api/cameras", "").body)

	stalling.stalled.Store(false)
	dying.start(fastInterval)
	frozen.loopSecond.Store(-1)
	waitUntil(t, "the cameras to return", func() bool {
		open := filter(s.getAlerts(), ofType(event.Offline))
		return len(open) == 1 && open[0].Camera == "locked"
	})
	s.waitForFrames("good")
	// An overloaded machine reopens a stream whose frames are late, which is no effect of the other cameras.
	overloaded := regexp.MustCompile(`camera=good reason="(the pictures come late|no picture came)`).MatchString(s.readOutput())
	if c := s.getCamera("good"); c.Connects != 1 && !overloaded {
		t.Errorf("the good camera was disturbed: %+v", c)
	}
}

func filter[T any](all []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !matches(item) })
}

func TestHomeAssistantDiscovery(t *testing.T) {
	t.Parallel()
	const settings, device = "cameras: [{name: %s, source: missing.mp4}]\n%s", "homeassistant/device/stance_stance_hall"
	mqtt := newBroker(t)
	s := newService(t, settings, "Hall", mqtt.settings()).start()
	var config struct {
		Device, Origin struct{ Name string }
		StateTopic     string `json:"state_topic"`
		Components     map[string]map[string]any
	}
	must(t, json.Unmarshal([]byte(mqtt.waitForMessage(device+"/config")), &config))
	if config.Device.Name != "Hall" || config.Origin.Name != "stance" || config.StateTopic != "stance/hall/state" {
		t.Errorf("the device is %+v", config)
	}
	if names := fmt.Sprint(slices.Sorted(maps.Keys(config.Components))); names != "[acknowledge alert care count fall occupancy online posture]" {
		t.Errorf("the entities are %s", names)
	}
	for name, entity := range config.Components {
		if entity["platform"] == nil || entity["unique_id"] != "stance_stance_hall_"+name || entity["availability"] == nil {
			t.Errorf("%s is %v", name, entity)
		}
	}

	s.assertStatus(http.StatusOK, "PUT /api/cameras/hall/zones", `[{"name": "Bed", "kind": "rest", "points": [[0,0],[1,0],[1,1]]}]`)
	mqtt.waitForMessage(device+"_bed/config", `"via_device":"stance_stance_hall"`)
	mqtt.wait(mqtt.client.Publish("homeassistant/status", 1, false, "online"))
	waitUntil(t, "the answer to Home Assistant's restart", func() bool {
		return len(filter(mqtt.messages.all(), func(m message) bool { return m.topic == device+"/config" })) == 2
	})

	s.stop()
	s.configure(settings, "Porch", mqtt.settings())
	s.start()
	for _, gone := range []string{device + "/config", device + "_bed/config", "stance/hall/state"} {
		mqtt.messages.waitFor(t, "the removal of "+gone, func(m message) bool { return m.topic == gone && m.payload == "" })
	}
}

func TestFilePlaysInALoopWithItsPixels(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "porch.y4m")
	frame := "FRAME\n" + strings.Repeat("\x80", 64*48*3/2)
	must(t, os.WriteFile(path, []byte("YUV4MPEG2 W64 H48 F10:1\n"+strings.Repeat(frame, 5)), 0o600))
	began := time.Now()
	s := newService(t, "").startWith(path, "--pixels")
	waitUntil(t, "the third round", func() bool { return s.getCamera("porch").Connects >= 3 })
	if c := s.getCamera("porch"); !c.Online || float64(c.Frames) > 10*time.Since(began).Seconds()+3 {
		t.Errorf("after %v the file is at %+v", time.Since(began), c)
	}
	if picture := s.assertStatus(http.StatusOK, "GET /api/cameras/porch/picture.jpg", "").body; http.DetectContentType(picture) != "image/jpeg" {
		t.Error("the picture is no JPEG")
	}
}
