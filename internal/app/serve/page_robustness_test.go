package serve_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
)

const threeZones = `[{"name": "Door", "points": [[0,0],[0.2,0],[0.2,0.2]]}, {"name": "Window", "points": [[0.8,0],[1,0],[1,0.2]]},
	{"name": "Shelf", "points": [[0,0.8],[0.2,0.8],[0,1]]}]`

func TestPageFitsThreeAlertsAndIgnoresRepeatedTaps(t *testing.T) {
	t.Parallel()
	s := startWithFalls(t, "Hall", "Kitchen", "The small sitting room upstairs, next to the bathroom")
	s.assertStatus(http.StatusOK, "PUT /api/cameras/hall/zones", threeZones)
	b := openPage(t, s)
	b.waitForExpression("$$('.alert').length == 3 && $$('.camera.alarmed').length == 3 && $$('.notice').every((e) => e.hidden)")
	b.waitForExpression("!$('#app').innerText.includes('Nobody in view')")
	evaluate[bool](b, "scrollTo(0, 1e4), true")
	b.waitForExpression(`$$('.alert button').every((button) => {
		const box = button.getBoundingClientRect();
		return box.height >= 44 && document.elementFromPoint(box.right - 9, box.bottom - 2) == button && box.bottom < 0.6 * innerHeight;
	})`)
	b.saveScreenshot("three-alerts")

	if hit := b.doubleTap(".alert .acknowledge", "#alerts"); hit != "Acknowledge" {
		t.Errorf("the second tap hit %q, so it proves nothing", hit)
	}
	b.tap(".camera .zones")
	if hit := b.doubleTap("#zone-list .delete", "#zone-list"); hit != "Delete" {
		t.Errorf("the second tap hit %q, so it proves nothing", hit)
	}
	b.tap("#zone-list .undo")
	b.waitForExpression("$$('#zone-list .delete').length == 3")
	if alerts, zones := s.getAlerts(), s.getCamera("hall").Zones; len(alerts) != 2 || len(zones) != 3 {
		t.Errorf("the alerts are %+v, and the zones %+v", alerts, zones)
	}
}

func TestPageKeepsZoneDrawing(t *testing.T) {
	t.Parallel()
	cam := newCamera(t)
	s := newService(t, "cameras: [{name: Hall, %s}]", cam.settings()).start()
	s.assertStatus(http.StatusOK, "PUT /api/cameras/hall/zones", threeZones)
	s.waitForFrames("hall")
	b := openPage(t, s)
	b.tap(".camera .zones")
	small := [][2]float64{{0.5, 0.1}, {0.53, 0.1}, {0.53, 0.15}, {0.5, 0.15}} // each within the handle of the one before
	b.drawCorners(small[:2]...)
	b.fill("#zone-name", "Beside bed")
	cam.loopSecond.Store(onTheFloor)
	b.waitForText("#zones .alert", "Fall: Hall")
	b.saveScreenshot("zones-with-alert")
	b.tap("#zones .alert .acknowledge")
	b.waitForExpression("!$('.alert')")
	b.tap("#zone-list .delete")
	b.waitForText("#zone-list", "Deleted")
	b.closeDialog("#zones")
	b.tap(".camera .zones")
	b.drawCorners(small[2:]...)
	b.tap("#zone-save")
	b.waitForText("#zone-list", "Beside bed")
	if zone := s.getCamera("hall").Zones[2]; zone.Kind != stance.Area || !isSamePolygon(zone.Points, small) {
		t.Errorf("the zone is %+v", zone)
	}

	b.tap("#zone-list .edit")
	b.waitForText("#zone-mode", "Editing “Window”")
	b.saveScreenshot("zones-edit")
	b.tap("#zone-cancel")
	b.waitForText("#zone-mode", "New zone")
	b.drawCorners([2]float64{0.3, 0.3}, [2]float64{0.6, 0.6}, [2]float64{0.6, 0.3}, [2]float64{0.3, 0.6})
	b.fill("#zone-name", "Mum's sofa\r")
	b.waitForText("#zone-error", "cross each other")
	b.tap("#zone-undo")
	b.tap("#zone-save")
	b.waitForText("#zone-list", "Mum's sofa")
	if zones := s.getCamera("hall").Zones; len(zones) != 4 || zones[0].Name != "Window" || zones[3].Kind != stance.Rest {
		t.Errorf("the zones are %+v", zones)
	}
}

func TestPageAcknowledgesWithSevenTabsOpen(t *testing.T) {
	t.Parallel()
	s := startWithFalls(t, "Hall")
	tabs := []*browser{openPage(t, s)}
	for range 6 {
		tab := tabs[0].openTab()
		tab.do(chromedp.Navigate(s.page))
		tab.waitForText(".alert", "Fall: Hall")
		tabs = append(tabs, tab)
	}
	s.stop()
	for _, tab := range tabs {
		tab.waitForText("#connection", "cannot be reached")
	}
	s.restartAtSameAddress()
	for _, tab := range tabs {
		tab.waitForExpression("!$('#connection').innerText")
	}
	tabs[6].tap(".alert .acknowledge")
	for _, tab := range tabs {
		tab.waitForExpression("!$('.alert')")
	}
}

func (s *service) restartAtSameAddress() {
	s.startWith("--config", s.settings, "--listen", strings.TrimPrefix(s.page, "http://"))
}

// rawErrorPattern matches the text of errors from Go, ffmpeg and the browser.
var rawErrorPattern = regexp.MustCompile(`dial tcp|connect:|ffmpeg:|EOF|0x[0-9a-f]{6}|no such file|Failed to fetch|TypeError|Bad Gateway|network Error`)

func (b *browser) assertNoRawError() {
	b.t.Helper()
	if text := evaluate[string](b, "document.body.innerText"); rawErrorPattern.MatchString(text) {
		b.t.Errorf("the page shows %q in:\n%s", rawErrorPattern.FindString(text), text)
	}
}

func TestPageShowsFailuresAndRetries(t *testing.T) {
	t.Parallel()
	s := startWithFalls(t, "Hall")
	p, b := newProxy(t, s), newBrowser(t)
	p.failingPrefix.Store("/api/login")
	b.do(chromedp.Navigate(p.url + "/#code=" + s.code))
	b.waitForText("#connection", "Trying again")
	b.waitForExpression("$('#login').hidden")

	p.failingPrefix.Store("/api/events")
	b.waitForText("#history-error", "The history is incomplete")
	b.waitForText("#activity-error", "could not be loaded")
	b.assertNoRawError()
	p.failingPrefix.Store("/api/alerts")
	b.waitForText("#events", "Someone fell in Hall")
	b.waitForExpression("!$('#history-error').innerText && !$('#activity-error').innerText")
	b.tap(".alert .acknowledge")
	b.waitForText("#failure", "That did not work")
	p.failingPrefix.Store("")
	b.tap(".alert .acknowledge")
	b.waitForExpression("!$('.alert') && !$('#failure').innerText && soundPeriod == %d", silence)

	s.stop()
	b.waitForText("#connection", "cannot be reached")
	b.waitForText(".notice", "Unavailable")
	b.waitForExpression("soundPeriod == %d", chime)
	evaluate[bool](b, "scrollTo(0, 1e4), true")
	b.waitForExpression("scrollY > 0 && $('#connection').getBoundingClientRect().top >= 0")
	b.saveScreenshot("connection-lost")
	b.assertNoRawError()
	p.blockWebSocket.Store(true)
	s.restartAtSameAddress()
	b.waitForExpression("!$('#connection').innerText && soundPeriod == %d", silence)
}

func TestPageDescribesErrorsAndKeepsOutageAcknowledged(t *testing.T) {
	t.Parallel()
	closed := findFreeAddress(t)
	s := newService(t, "")
	s.configure(`
alerts: {offline_after: 1s}
mqtt: {broker: '%s'}
webhooks: [{url: 'http://%[1]s/hook'}]
cameras:
  - {name: Closed, source: 'rtsp://%[1]s/live', detector: none}
  - {name: Missing, source: missing.mp4, detector: none}
  - {name: Text, source: '%s', detector: none}`, closed, s.settings)
	b := openPage(t, s.start())
	b.waitForExpression("$$('.alert').length == 3 && $$('#problems p').length == 2 && soundPeriod == %d", chime)
	b.waitForExpression("$$('.notice').every((e) => e.innerText.startsWith('Unavailable'))")
	b.assertNoRawError()
	t.Log(evaluate[string](b, "$$('.notice, #problems').map((e) => e.innerText).join('\\n')"))
	for alertCount := 2; alertCount >= 0; alertCount-- {
		b.tap(".alert .acknowledge")
		b.waitForExpression("$$('.alert').length == %d", alertCount)
	}
	waitUntil(t, "the acknowledgments", func() bool { return len(filter(s.getHistory(), ofType(event.Acknowledged))) == 3 })
	s.kill()
	// A new camera's alert shows that offline_after has passed.
	s.startWith("--config", s.settings, "rtsp://"+closed+"/other").waitForAlert(event.Offline)
	if alerts := s.getAlerts(); len(alerts) != 1 || alerts[0].Camera != "127.0.0.1" {
		t.Errorf("after a restart the alerts are %+v", alerts)
	}
}

// focusByKeyboard presses Tab until an element has the focus.
func (b *browser) focusByKeyboard(selector string) {
	b.t.Helper()
	b.waitForExpression("$(%q).checkVisibility()", selector)
	for range 100 {
		if evaluate[bool](b, "document.activeElement.matches(%q)", selector) {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("Tab does not reach %s", selector)
}

func (b *browser) activateByKeyboard(selector string) {
	b.t.Helper()
	b.focusByKeyboard(selector)
	b.waitForExpression("!document.activeElement.closest('.guarded')")
	b.do(chromedp.KeyEvent(kb.Enter))
}

func TestPageWorksByKeyboard(t *testing.T) {
	t.Parallel()
	s := startWithFalls(t, "Hall", "Porch")
	b := openPage(t, s)
	b.activateByKeyboard(".alert .acknowledge")
	b.waitForExpression("$$('.alert').length == 1")
	time.Sleep(guardDuration)
	b.do(chromedp.KeyEvent(kb.Enter)) // the focus must not have moved to the other alert

	b.activateByKeyboard(".camera .zones")
	for i := range 3 {
		b.activateByKeyboard("#zone-add-corner")
		b.waitForExpression("document.activeElement.ariaLabel == %q", fmt.Sprint("Corner ", i+1))
	}
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
	b.focusByKeyboard("#zone-name")
	b.do(chromedp.KeyEvent("Rug" + kb.Enter))
	b.waitForText("#zone-list", "Rug")
	if zone := s.getCamera("hall").Zones[0]; !isSamePolygon(zone.Points, [][2]float64{{0.35, 0.35}, {0.65, 0.35}, {0.65, 0.68}}) {
		t.Errorf("the zone is %+v", zone)
	}
	b.activateByKeyboard("#zone-list .delete")
	b.activateByKeyboard("#zone-list .undo")
	b.waitForExpression("$('#zone-list .delete')")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.waitUntilClosed("#zones")
	b.activateByKeyboard("#open-settings")
	b.activateByKeyboard("#add-camera")
	b.focusByKeyboard("#camera-save")
	// Every other control is of a kind that browsers operate by keyboard.
	b.waitForExpression("$$('*').every((e) => !e.onclick || e.matches('button, .corners'))")
	if alerts := s.getAlerts(); len(alerts) != 1 {
		t.Errorf("the alerts are %+v", alerts)
	}
}
