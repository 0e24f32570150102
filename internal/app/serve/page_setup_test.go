package serve_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/synth"
)

// newWalkingCamera loops a walk, so that it never counts as frozen.
func newWalkingCamera(t *testing.T) *rtspCamera {
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 4).Leave(synth.Right).Wait(1)
	cam := newSceneCamera(t, scene)
	cam.loopSecond.Store(-1)
	return cam
}

func (b *browser) fillFields(container string, namesAndValues ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(namesAndValues, 2) {
		b.fill(fmt.Sprintf("%s [name=%s]", container, pair[0]), pair[1])
	}
}

func TestPageSetsUpFirstCamera(t *testing.T) {
	t.Parallel()
	cam, s := newWalkingCamera(t), newService(t, "")
	s.hideModels()
	b := openPage(t, s.startWith())
	b.waitForText("#guide", "The room below is a demo")
	b.waitForText("#problems", "silhouettes alone")
	b.saveScreenshot("guide")
	waitUntil(t, "an event of the demo", func() bool { return len(s.getHistory()) > 0 })

	b.tap("#guide .add-camera")
	b.waitForText("#camera-dialog", "High on a wall")
	b.fill("#camera-name", "Hall")
	device := newONVIFServer(t, cam)
	for _, attempt := range [][3]string{
		{"/etc/hostname", "", "files cannot be added"},
		{findFreeAddress(t), "", "No ONVIF camera answers"},
		{device, "wrong", "refuses the user name or password"},
		{"rtsp://" + findFreeAddress(t) + "/live", "", "The connection is refused"},
	} {
		b.fillFields("#camera-form", "source", attempt[0], "username", "admin", "password", attempt[1])
		b.tap("#camera-test")
		b.waitForText("#camera-error", attempt[2])
	}
	b.fillFields("#camera-form", "source", device, "password", cameraPassword)
	b.tap("#camera-test")
	b.waitForText("#camera-result", "The camera works: 256×192, 10 pictures a second")
	b.saveScreenshot("camera-test")
	b.tap("#camera-save")
	b.waitForText(".camera", "Hall")
	b.waitForText("#guide li:first-child", "Done")
	waitUntil(t, "an event in the hall", func() bool { return slices.ContainsFunc(s.getHistory(), ofType(event.Enter)) })
	if history := s.getHistory(); slices.ContainsFunc(history, func(e event.Event) bool { return e.Camera != "Hall" }) {
		t.Errorf("the history still has the demo: %+v", history)
	}

	corners := [][2]float64{{0.1, 0.1}, {0.4, 0.1}, {0.4, 0.3}}
	b.tap("#guide .draw-zones")
	b.drawCorners(corners...)
	b.fill("#zone-name", "Bed\r")
	b.waitForText("#zone-list", "Bed or sofa")
	b.closeDialog("#zones")
	b.waitForText("#guide li:nth-child(2)", "Done")

	changeCamera(b, s)
	checkSecrets(s, s.assertStatus(http.StatusOK, "GET /api/settings", "").body, []byte(evaluate[string](b, "$$('input').map((e) => e.value).join()")))
	s.stop()
	s.startWith().waitForFrames("hall")
	if all := requestJSON[[]camera.Status](s, "GET /api/cameras"); len(all) != 1 || all[0].Name != "Lobby" || all[0].Zones[0].Kind != stance.Rest {
		t.Errorf("after a restart the cameras are %+v", all)
	}
}

// changeCamera renames, rotates, removes and restores the camera Hall.
func changeCamera(b *browser, s *service) {
	before, firstEvent := s.getCamera("hall"), s.getHistory()[0]
	b.tap("#open-settings")
	b.tap("#camera-list .edit")
	b.fill("#camera-name", "Lobby\r")
	b.waitForText("#camera-list", "Lobby")
	if after := s.getCamera("hall"); after.Name != "Lobby" || len(after.Zones) != 1 || after.Frames < before.Frames {
		b.t.Errorf("the renamed camera is %+v", after)
	}
	waitUntil(b.t, "the history under both names", func() bool {
		events := requestJSON[[]event.Event](s, "GET /api/events?after=0&limit=1000&camera=Lobby")
		return events[0].ID == firstEvent.ID && events[len(events)-1].Camera == "Lobby"
	})
	if buckets := requestJSON[[]store.Activity](s, "GET /api/activity"); slices.ContainsFunc(buckets, func(a store.Activity) bool { return a.Camera != "Lobby" }) || len(buckets) == 0 {
		b.t.Errorf("the chart is %+v", buckets)
	}

	b.tap("#camera-list .edit")
	b.choose("#camera-rotate", "90")
	b.tap("#camera-save")
	waitUntil(b.t, "the rotated image", func() bool { return s.getCamera("hall").Size == [2]int{192, 256} })
	if points := s.getCamera("hall").Zones[0].Points; !isSamePolygon(points, [][2]float64{{0.9, 0.1}, {0.9, 0.4}, {0.7, 0.4}}) {
		b.t.Errorf("the rotated zone is %v", points)
	}

	b.tap("#camera-list .remove")
	b.waitForText("#camera-list", "Removed")
	s.waitForProblem("There is no camera")
	b.tap("#camera-list .undo")
	b.waitForExpression("$('#camera-list .edit')")
	s.waitForFrames("hall")
}

// addDestination needs the settings to be open.
func (b *browser) addDestination(service, name string, isSecondContact bool, fields ...string) {
	b.t.Helper()
	b.tap("#add-destination")
	b.choose("#destination-service", service)
	if name != "" {
		b.fill("#destination-name", name)
	}
	if isSecondContact {
		b.tap("#destination-escalation")
	}
	b.fillFields("#destination-form", fields...)
	b.saveScreenshot("destination-" + service)
	b.tap("#destination-save")
	b.waitUntilClosed("#destination-dialog")
}

func (b *browser) waitForOutcome(name, text string) {
	b.t.Helper()
	b.waitForExpression("$$('#destination-list li').some((row) => row.innerText.startsWith(%q) && row.innerText.includes(%q))", name, text)
}

func TestPageTestsEachDestination(t *testing.T) {
	t.Parallel()
	phone, mail, mqtt := newNtfyInbox(t), newMailInbox(t), newBroker(t)
	s := newService(t, "cameras: [{name: Hall, %s}]", writeEmptyRoom(t)).start()
	b := openPage(t, s)
	b.tap("#open-settings")
	b.waitForText("#camera-list", "Set in the settings file")
	b.waitForExpression("!$('#camera-list button')")
	s.assertStatus(http.StatusNotFound, "DELETE /api/settings/cameras/hall", "")
	b.tap("#test")
	b.waitForText("#destination-note", "The test reached no phone")

	b.addDestination("ntfy", "Phone", false, "url", phone.address)
	b.addDestination("ntfy", "Denied", false, "url", phone.address+"-other")
	b.addDestination("gotify", "Unplugged", false, "url", "http://"+findFreeAddress(t), "token", "A12345678901234")
	b.addDestination("email", "Mail", false, "to", "a@example.com", "server", mail.address, "username", "home", "password", "wrong", "from", "b@example.com")
	b.addDestination("mqtt", "", false, "server", mqtt.address, "username", "home", "password", brokerPassword)
	b.tap("#test")
	b.waitForOutcome("Phone", "Test delivered")
	b.waitForOutcome("MQTT", "Test delivered")
	b.waitForOutcome("Denied", "Not delivered. The token or login is not accepted")
	b.waitForOutcome("Unplugged", "Not delivered. The connection is refused")
	b.waitForOutcome("Mail", "Not delivered. The user name or password is not accepted")
	evaluate[bool](b, "$('#destination-list').scrollIntoView(), true")
	b.saveScreenshot("destinations")
	phone.waitForMessage(t, "Max\nTest\nAlerts from stance arrive here.")
	mqtt.events.waitFor(t, "the test", ofType(event.Test))

	b.tap("#destination-list li:nth-child(4) .edit")
	b.tap("#destination-connection button")
	b.fillFields("#destination-form", "to", "a@example.com", "server", mail.address, "username", "home", "password", mailPassword, "from", "b@example.com")
	b.tap("#destination-save")
	mail.waitForMessage(t, "Subject: Test") // the queue has kept it

	if hit := b.doubleTap("#destination-list li:nth-child(2) .remove", "#destination-list"); strings.Contains(hit, "Denied") {
		t.Errorf("the second tap hit %q", hit)
	}
	b.tap("#destination-list .undo")
	b.waitForExpression("$$('#destination-list .edit').length == 5")
	checkSecrets(s, s.assertStatus(http.StatusOK, "GET /api/settings", "").body, s.assertStatus(http.StatusOK, "GET /api/status", "").body)
}

func TestPageEscalatesToSecondContact(t *testing.T) {
	t.Parallel()
	s, neighbor := startWithFalls(t, "Hall", "Porch"), newNtfyInbox(t)
	b := openPage(t, s)
	b.tap(".alert:nth-child(2) .acknowledge")
	b.tap("#open-settings")
	b.addDestination("ntfy", "Neighbor", true, "url", neighbor.address)
	b.waitForText("#destination-list", "second contact")
	b.choose("#escalate-after", "60")
	b.tap("#alert-form .primary")
	b.waitForText("#alert-result", "Saved")
	s.assertStatus(http.StatusOK, "PUT /api/settings/alerts", `{"escalate_after": 1}`)
	neighbor.waitForMessage(t, "Someone fell in Hall. That was")

	s.stop()
	s.start().waitForFrames("hall")
	s.assertStatus(http.StatusNoContent, "POST /api/alerts/1/acknowledge", "")
	neighbor.waitForMessage(t, "The alert was acknowledged. Someone fell in Hall.")
	if escalations := filter(s.getHistory(), ofType(event.Escalated)); len(escalations) != 1 || strings.Contains(fmt.Sprint(neighbor.messages.all()), "Porch") {
		t.Errorf("the escalations are %+v, and the second contact got %q", escalations, neighbor.messages.all())
	}
}

func TestPageAcceptsSecretsOnlyOverHTTPS(t *testing.T) {
	t.Parallel()
	address, phone := findFreeAddress(t), newNtfyInbox(t)
	s := newService(t, "cameras: [{name: Hall, %s}]", writeEmptyRoom(t))
	s.startWith("--config", s.settings, "--listen", address, "--lan")
	s.page = "http://" + address // the printed link has the machine's address on the network
	const connection = `{"name": "A", "connection": {"source": "camera:0"}}`
	_, port, _ := net.SplitHostPort(address)
	s.assertStatus(http.StatusForbidden, "POST /api/settings/cameras", connection, "X-Forwarded-For", "127.0.0.2")
	s.assertStatus(http.StatusForbidden, "POST /api/settings/connection-test", connection, "X-Forwarded-Proto", "http")
	s.assertStatus(http.StatusForbidden, "POST /api/settings/destinations", `{"name": "A", "connection": {}}`, "X-Forwarded-Proto", "http")

	b := newBrowser(t)
	b.do(chromedp.Navigate("http://" + net.JoinHostPort(phoneHost, port) + "/#code=" + s.code))
	b.tap("#guide .add-phone")
	b.waitForText("#destination-connection", "secure connection")
	b.waitForExpression("!$('#destination-connection input')")
	b.saveScreenshot("insecure")
	b.tap("#destination-connection .continue-securely")
	b.waitForExpression("location.protocol == 'https:' && $('#summary').innerText")
	b.tap("#open-settings")
	b.addDestination("ntfy", "Phone", false, "url", phone.address)
	b.tap("#test")
	b.waitForOutcome("Phone", "Test delivered")

	b.do(chromedp.Navigate("http://" + net.JoinHostPort(phoneHost, port)))
	b.waitForText(".camera", "Hall") // the session over HTTP still works
}

func TestDamagedPageSettingsAreReportedAndKept(t *testing.T) {
	t.Parallel()
	for content, expected := range map[string]string{`{"version": 1, "cameras": [`: "is damaged", `{"version": 2}`: "newer stance"} {
		s := newService(t, noCamera)
		path := filepath.Join(s.data, "settings.json")
		must(t, os.MkdirAll(s.data, 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
		s.start().waitForProblem(expected)
		s.assertStatus(http.StatusServiceUnavailable, "PUT /api/settings/alerts", "{}")
		if text, _ := os.ReadFile(path); string(text) != content {
			t.Errorf("the file was changed to %s", text)
		}
	}
}
