package serve_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/synth"
)

// markup would show as an element of its own if a name were ever taken for HTML.
const markup = `<u>Hall</u> & "co"`

func TestPageLogin(t *testing.T) {
	t.Parallel()
	s, b := newService(t, "cameras: [{name: '%s', %s}]", markup, writeEmptyRoom(t)).start(), newBrowser(t)
	b.do(chromedp.Navigate(s.page))
	b.waitForText("#login", "Log in")
	b.fill("#token", "wrong\r")
	b.waitForText("#login-error", "not the token")
	b.fill("#token", s.page+"/#code=0-00000000-"+strings.Repeat("0", 32)+"\r")
	b.waitForText("#login-error", "used or has expired")
	b.saveScreenshot("login")
	b.waitForExpression("location.href = %q", s.link)
	b.waitForText(".camera", markup)
	b.waitForExpression("!location.href.includes('code') && !$('u')")
	b.do(chromedp.Reload())
	b.waitForText(".people", "Not visible")
	s.assertStatus(http.StatusUnauthorized, "POST /api/login", "", "Authorization", "Bearer "+s.code)

	other := b.openTab()
	other.do(chromedp.Navigate(s.page))
	other.tap("#open-settings")
	other.tap("#logout")
	b.waitForText("#connection", "logged out")
	b.waitForExpression("soundPeriod == %d && $('#app').hidden", chime)
	b.fill("#token", s.token+"\r")
	b.waitForText(".camera", markup)
	b.waitForExpression("soundPeriod == %d", silence)
}

func (b *browser) drawCorners(corners ...[2]float64) {
	b.t.Helper()
	for _, corner := range corners {
		b.tapAt(".corners", corner[0], corner[1])
	}
}

func isSamePolygon(a, b [][2]float64) bool {
	return slices.EqualFunc(a, b, func(p, q [2]float64) bool { return math.Hypot(p[0]-q[0], p[1]-q[1]) < 0.01 })
}

func TestPageShowsFallAndOffersRemedy(t *testing.T) {
	t.Parallel()
	cam := newCamera(t)
	s := newService(t, "cameras: [{name: Hall, %s, zones: [%s]}]", cam.detectorSettings(), rug).start()
	b := openPage(t, s)
	b.tap("#hide-guide")
	b.waitForExpression("$('.outline').naturalWidth > 0")
	waitUntil(t, "the detector", func() bool { return s.getCamera("hall").Detector == stance.MoveNet })
	cam.loopSecond.Store(onTheFloor)
	b.waitForText(".alert.loud", "Fall: Hall")
	b.waitForText(".people", "On the floor · Rug")
	b.waitForSilhouette(".camera canvas")
	const hasSkeleton = "$('%s .skeleton').getAttribute('d').split('M').length > 6"
	b.waitForExpression(hasSkeleton, ".camera")
	b.waitForExpression("document.title.includes('Fall') && $('#sound').hidden && soundPeriod == %d", siren)
	b.saveScreenshot("fall")
	fall := s.waitForAlert(event.Fall)

	b.tap(".alert .replay")
	b.waitForSilhouette("#replay canvas")
	b.waitForExpression(hasSkeleton, "#replay")
	b.saveScreenshot("replay")
	b.closeDialog("#replay")

	b.tap(".alert .false-alarm")
	b.waitForText("#remedy", "False alarm recorded")
	b.waitForExpression("!$('.alert') && soundPeriod == %d", silence)
	b.saveScreenshot("remedy")
	b.tap("#remedy .a-bed-or-sofa")
	b.waitForText("#remedy", "was added")
	c := s.getCamera("hall")
	zone, box := c.Zones[1], stance.Box(fall.Box).Rect()
	if zone.Kind != stance.Rest || zone.Points[0][0]*float64(c.Size[0]) > float64(box.Min.X) || zone.Points[2][0]*float64(c.Size[0]) < float64(box.Max.X) {
		t.Errorf("the zone %+v does not surround %v", zone, box)
	}
	b.tap("#remedy .undo")
	b.waitForText("#remedy", "What is at the marked spot?")
	if zones := s.getCamera("hall").Zones; len(zones) != 1 {
		t.Errorf("after Undo the zones are %+v", zones)
	}
	b.tap("#remedy .a-screen-or-mirror")
	b.tap("#remedy .adjust-the-zone")
	b.waitForText("#zone-mode", "Editing “Ignored spot”")
	b.closeDialog("#zones")
	b.waitForText("#events", "marked as a false alarm")

	s.assertStatus(http.StatusNoContent, fmt.Sprintf("POST /api/events/%d/false-alarm", fall.ID), "")
	if marks := filter(s.getHistory(), ofType(event.FalseAlarm)); len(marks) != 1 || marks[0].Alert != fall.ID || !marks[0].Ends {
		t.Errorf("the false alarms are %+v", marks)
	}
}

func TestPageShowsCareStatesAndNightAlerts(t *testing.T) {
	t.Parallel()
	const standing, sitting, inBed, standingAgain = 6, 12, 19, 29 // seconds that the camera can loop
	scene, sleeper := newBedroom()
	sleeper.WaitUntil(standing+1).WalkTo(0.3, 4.05).Turn(synth.FacingCamera).Sit().WaitUntil(sitting+1).Recline(synth.Right, synth.BedHeight).
		WaitUntil(inBed+1).GetUp().WalkTo(-0.6, 3.4).WaitUntil(standingAgain + 1.5)
	cam, mqtt, phone := newSceneCamera(t, scene), newBroker(t), newNtfyInbox(t)
	s := newService(t, "cameras: [{name: Room, %s}]\n%s\nnotifications: [{name: Phone, service: ntfy, url: '%s'}]",
		cam.detectorSettings(), mqtt.settings(), phone.address).start()
	b := openPage(t, s)
	location, err := time.LoadLocation(browserTimeZone)
	must(t, err)
	b.tap("#open-settings")
	b.choose("#night-from", time.Now().In(location).Add(-time.Hour).Format("15:04"))
	b.choose("#night-until", time.Now().In(location).Add(time.Hour).Format("15:04"))
	b.tap("#left-bed")
	b.choose("#return-within", "300")
	b.tap("#alert-form .primary")
	b.waitForText("#alert-result", "Saved")
	b.saveScreenshot("night-settings")
	b.closeDialog("#settings")
	s.assertStatus(http.StatusOK, "PUT /api/settings/alerts", `{"return_within": 2}`)

	for _, step := range []struct {
		second      int64
		text, state string
	}{{emptyRoom, "Not visible", "not_visible"}, {standing, "Up and about", "up"}, {sitting, "Sitting", "sitting"}, {inBed, "In bed", "in_bed"}} {
		cam.loopSecond.Store(step.second)
		b.waitForText(".people", step.text)
		mqtt.waitForMessage("stance/room/state", fmt.Sprintf(`"care":%q`, step.state))
	}
	for range 7 { // longer than a sleeper takes to settle
		s.waitForFrames("room")
	}
	b.saveScreenshot("in-bed")
	cam.loopSecond.Store(standingAgain)
	b.waitForText(".alert:not(.loud)", "Out of bed: Room")
	b.waitForText(".alert.loud", "Not back in bed: Room")
	phone.waitForMessage(t, "has not come back")
	b.choose("#activity-span", "7")
	b.waitForExpression("$$('#week .day').some((row) => row.lastChild.innerText == '1')")
}

func TestChartAgreesWithAnalysis(t *testing.T) {
	t.Parallel()
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 4).WalkTo(1.5, 4).WalkTo(-1, 4).WalkTo(0, 4).Fall(synth.Forward).Wait(20)
	clip := filepath.Join(t.TempDir(), "clip.h264")
	must(t, os.WriteFile(clip, encode(scene, 256, 144, rate, int(scene.Duration())), 0o600))
	must(t, exec.Command("ffmpeg", "-r", fmt.Sprint(rate), "-i", clip, "-c", "copy", clip+".ts").Run())
	lines, err := exec.Command(program, "analyze", clip+".ts", "--detector", "none", "--json", "-").Output()
	must(t, err)
	expected := map[string]float64{}
	for line := range bytes.Lines(lines) {
		var r stance.Result
		must(t, json.Unmarshal(line, &r))
		if len(r.People) > 0 {
			expected[string(r.People[0].Posture)] += 1.0 / rate
		}
	}

	s := newService(t, "cameras: [{name: Hall, source: '%s', detector: none}]", serveOnce(t, clip+".ts")).start()
	waitUntil(t, "the end of the clip", func() bool { c := s.getCamera("hall"); return c.Frames > 0 && !c.Online })
	actual := map[string]float64{}
	for _, bucket := range requestJSON[[]store.Activity](s, "GET /api/activity") {
		for state, seconds := range bucket.Seconds {
			actual[state] += float64(seconds)
		}
		actual["on_floor"] += float64(bucket.Care["on_floor"])
	}
	for _, posture := range []string{"standing", "lying"} {
		const roundingError = 1 // half a second in each of two buckets
		if expected[posture] < 5 || math.Abs(actual[posture]-expected[posture]) > max(0.05*expected[posture], roundingError) {
			t.Errorf("%s: the chart has %v s, and the JSON %.1f s", posture, actual[posture], expected[posture])
		}
	}
	t.Logf("chart %v, JSON %v", actual, expected)
	b := openPage(t, s)
	b.waitForText("#totals", fmt.Sprintf("On the floor %v s", actual["on_floor"]))
	b.waitForText("#postures", fmt.Sprintf("Lying %v s", actual["lying"]))
}

func TestPageFiltersHistoryAndShowsWeek(t *testing.T) {
	t.Parallel()
	location, err := time.LoadLocation(browserTimeZone)
	must(t, err)
	year, month, today := time.Now().In(location).Date()
	at := func(daysAgo, hour int) time.Time {
		return time.Date(year, month, today-daysAgo, hour, 15, 0, 0, location)
	}
	s := newService(t, "cameras: [{name: Bedroom, %s}, {name: Hall, %[1]s}]", writeEmptyRoom(t))
	s.seedStore([]event.Event{
		{Type: event.Fall, Time: at(3, 9), Camera: "Hall", Alert: event.NewAlert},
		{Type: event.Recovered, Time: at(3, 10), Camera: "Hall", Alert: 1, Ends: true},
		{Type: event.LeftBed, Time: at(3, 23), Camera: "Bedroom"},
		{Type: event.LeftBed, Time: at(2, 0), Camera: "Bedroom"},
		{Type: event.LeftBed, Time: at(2, 1), Camera: "Hall"},
		{Type: event.LeftBed, Time: at(2, 23), Camera: "Bedroom"},
		{Type: event.Enter, Time: at(2, 23), Camera: "Bedroom"},
	}, map[store.BucketKey]int{
		{Start: at(2, 2), Camera: "Bedroom", State: "care:in_bed"}: 900, {Start: at(2, 3), Camera: "Bedroom", State: "care:in_bed"}: 900,
		{Start: at(2, 9), Camera: "Bedroom", State: "care:up"}: 600, {Start: at(2, 9), Camera: "Hall", State: "care:up"}: 60,
		{Start: at(4, 9), Camera: "Bedroom", State: "moving"}: 120, // as release 1 recorded it
	})
	b := openPage(t, s.start())
	waitForRows := func(count int) { t.Helper(); b.waitForExpression("$$('#events .event').length == %d", count) }
	waitForRows(6)
	b.choose("#history-type", "left_bed,not_returned,back_in_bed")
	waitForRows(4)
	b.choose("#history-camera", "bedroom")
	waitForRows(3)
	b.choose("#history-from", at(2, 0).Format(time.DateOnly))
	b.choose("#history-to", at(2, 0).Format(time.DateOnly))
	waitForRows(2)
	b.locate("#csv", 0.5, 0.5)
	evaluate[bool](b, "$('#history').scrollIntoView(), true")
	b.saveScreenshot("history")
	rows, err := csv.NewReader(strings.NewReader(evaluate[string](b, "fetch($('#csv').href).then((r) => r.text())"))).ReadAll()
	must(t, err)
	if len(rows) != 3 || rows[1][1] != at(2, 0).Format(time.RFC3339) || rows[2][9] != at(2, 23).Format(time.DateTime) {
		t.Errorf("the CSV is %q", rows)
	}

	b.choose("#activity-span", "7")
	const hasRow = "$$('#week .day').some((row) => [...row.cells].slice(1).map((cell) => cell.innerText).join() == %q)"
	b.waitForExpression(hasRow, "30 min,10 min,–,2")
	b.waitForExpression(hasRow, "–,2 min,–,–")
	evaluate[bool](b, "$('#activity').scrollIntoView(), true")
	b.saveScreenshot("week")

	b.choose("#history-type", "fall,down")
	b.choose("#history-camera", "")
	b.choose("#history-from", "")
	b.tap("#events .false-alarm")
	b.waitForText("#remedy", "False alarm recorded")
	b.closeDialog("#remedy")
	b.waitForText("#events", "false alarm")
}
