package serve_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save images of the page in this directory")

const (
	phoneWidth, phoneHeight = 360, 640
	// phoneHost is mapped to loopback. The service takes a request with this Host for one from another machine.
	phoneHost = "stance.test"
	// browserTimeZone differs from that of most machines, and has no daylight saving time.
	browserTimeZone = "Asia/Kathmandu"
)

// stopChromium is called by TestMain.
var stopChromium = func() {}

// startChromium returns the context of the headless browser that all tests share. It reaches only loopback.
var startChromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.StartTimeout(testTimeout), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP "+phoneHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ = chromedp.NewContext(ctx)
	stopChromium = closeBrowser
	return ctx, chromedp.Do(ctx)
})

// instrumentation counts the clicks that the page accepts, and records the period of the sound that is looping.
const instrumentation = `
	window.$ = (selector) => document.querySelector(selector);
	window.$$ = (selector) => [...document.querySelectorAll(selector)];
	window.clickCount = Math.ceil(1e9 * Math.random());
	document.addEventListener("click", (event) => event.target.closest(window.tapSelector) && clickCount++, true);
	window.soundPeriod = 0;
	for (const method of ["start", "stop"]) {
		const original = AudioBufferSourceNode.prototype[method];
		AudioBufferSourceNode.prototype[method] = function () {
			if (this.loop) soundPeriod = method == "start" ? this.buffer.duration : 0;
			original.call(this);
		};
	}`

// The values of soundPeriod.
const silence, siren, chime = 0, 2, 8

// browser is a tab of a phone's size.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser opens a tab that shares no cookies or connections with other tests.
func newBrowser(t *testing.T) *browser {
	ctx, err := startChromium()
	must(t, err)
	return (&browser{t, ctx}).openTab(chromedp.WithNewBrowserContext())
}

func (b *browser) openTab(options ...chromedp.ContextOption) *browser {
	ctx, closeTab := chromedp.NewContext(b.ctx, append(options, chromedp.WithNewWindow(true))...)
	tab := &browser{b.t, ctx}
	b.t.Cleanup(closeTab)
	must(b.t, chromedp.Do(ctx, chromedp.EmulateViewport(phoneWidth, phoneHeight, chromedp.EmulateMobile, chromedp.EmulateTouch)))
	_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: browserTimeZone})
	must(b.t, err)
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: instrumentation})
	must(b.t, err)
	var exceptions syncList[chromedp.ConsoleMessage]
	console := chromedp.Console(ctx)
	go func() {
		for m, err := range console {
			if err == nil && m.IsException() {
				exceptions.add(m)
			}
		}
	}()
	b.t.Cleanup(func() {
		for _, e := range exceptions.all() {
			b.t.Errorf("the page threw %v", e)
		}
		if b.t.Failed() {
			tab.saveScreenshot("failed-" + b.t.Name())
		}
	})
	return tab
}

// openPage logs a new browser in to s.
func openPage(t *testing.T, s *service) *browser {
	b := newBrowser(t)
	b.do(chromedp.Navigate(s.link))
	b.waitForText("#summary", "watching")
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testTimeout)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, expression string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("{"+fmt.Sprintf(expression, args...)+"}", chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// waitForExpression waits until a JavaScript expression is true. In it, $ finds an element, and $$ all.
func (b *browser) waitForExpression(expression string, args ...any) {
	b.t.Helper()
	expression = fmt.Sprintf(expression, args...)
	waitUntil(b.t, expression, func() bool {
		condition, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return condition // an error is an element that is not there yet
	})
}

func (b *browser) waitForText(selector, text string) {
	b.t.Helper()
	b.waitForExpression("$$(%q).some((e) => e.checkVisibility() && e.innerText.includes(%q))", selector, text)
}

func (b *browser) waitForSilhouette(canvas string) {
	b.t.Helper()
	b.waitForExpression("$(%q).getContext('2d').getImageData(0, 0, 320, 180).data.filter((v, i) => i %% 4 == 3 && v).length > 200", canvas)
}

// guardDuration exceeds the time for which the page drops a repeated tap.
const guardDuration = time.Second

// locate waits until a point of an element, in fractions of its size, is on the screen and uncovered.
func (b *browser) locate(selector string, x, y float64) [2]float64 {
	b.t.Helper()
	b.waitForExpression(`(() => {
		const e = $(window.tapSelector = %q), find = () => {
			const box = e.getBoundingClientRect();
			window.point = [box.x + %v * box.width, box.y + %v * box.height];
			return e.contains(document.elementFromPoint(...point));
		};
		return !e.disabled && !e.closest(".guarded") && (find() || (e.scrollIntoView({block: "end"}), find()));
	})()`, selector, x, y)
	return evaluate[[2]float64](b, "point")
}

// tapAt taps again if the page has dropped the tap as a repeat, or if an update moved the element before the tap.
func (b *browser) tapAt(selector string, x, y float64) {
	b.t.Helper()
	waitUntil(b.t, "a tap on "+selector, func() bool {
		point, clickCount := b.locate(selector, x, y), evaluate[int](b, "clickCount")
		b.do(chromedp.MouseClickXY(point[0], point[1]))
		if count, err := chromedp.Run(b.ctx, chromedp.Evaluate[int]("clickCount")); err != nil || count != clickCount { // or it has navigated
			return true
		}
		time.Sleep(guardDuration)
		return false
	})
}

func (b *browser) tap(selector string) {
	b.t.Helper()
	b.tapAt(selector, 0.5, 0.5)
}

// doubleTap sends the second tap at the worst moment: when list has changed, and another button may be at that point.
// It returns the text of what the second tap hit.
func (b *browser) doubleTap(selector, list string) string {
	b.t.Helper()
	b.locate(selector, 0.5, 0.5)
	evaluate[bool](b, `const button = $(%q);
		window.secondTap = new Promise((resolve) => new MutationObserver((_, observer) => {
			if (button.isConnected) return;
			observer.disconnect();
			const target = document.elementFromPoint(...point);
			target.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 2, clientX: point[0], clientY: point[1]}));
			resolve(target.innerText);
		}).observe($(%q), {childList: true}));
		true`, selector, list)
	b.tap(selector)
	return evaluate[string](b, "secondTap")
}

func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.waitForExpression("$(%[1]q).checkVisibility() && ($(%[1]q).value = '', true)", selector)
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// choose sets a control that has a native picker.
func (b *browser) choose(selector, value string) {
	b.t.Helper()
	b.waitForExpression(`$(%[1]q).checkVisibility() && ($(%[1]q).value = %[2]q, $(%[1]q).value == %[2]q) &&
		["input", "change"].every((type) => $(%[1]q).dispatchEvent(new Event(type, {bubbles: true})))`, selector, value)
}

func (b *browser) waitUntilClosed(dialog string) {
	b.t.Helper()
	b.waitForExpression("!$(%q).open", dialog)
}

func (b *browser) closeDialog(dialog string) {
	b.t.Helper()
	b.tap(dialog + " > .heading button")
	b.waitUntilClosed(dialog)
}

// saveScreenshot also checks that nothing is wider than the screen.
func (b *browser) saveScreenshot(name string) {
	b.t.Helper()
	if evaluate[bool](b, "[document.documentElement, ...$$('dialog[open]')].some((e) => e.scrollWidth > e.clientWidth)") {
		b.t.Errorf("%s: the page scrolls sideways", name)
	}
	if *screenshots != "" {
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o644))
	}
}

// proxy is a reverse proxy in front of a service, which can fail some requests.
type proxy struct {
	url string
	// failingPrefix selects the paths that get the status 502, if it is not empty.
	failingPrefix  atomic.Value
	blockWebSocket atomic.Bool
}

func newProxy(t *testing.T, s *service) *proxy {
	target, err := url.Parse(s.page)
	must(t, err)
	p := new(proxy)
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		prefix, _ := p.failingPrefix.Load().(string)
		if prefix != "" && strings.HasPrefix(r.URL.Path, prefix) || p.blockWebSocket.Load() && r.Header.Get("Upgrade") != "" {
			http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.url = server.URL
	return p
}
