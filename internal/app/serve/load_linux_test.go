package serve_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/synth"
)

var footage = flag.String("footage", "", "play this video in BenchmarkLoad, in place of the demo scene")

// loadClip is what a camera's second stream is like: 640x360, High profile, 512 kbit/s, a key frame every two seconds.
var loadClip = sync.OnceValue(func() []byte {
	const quality = "-g 20 -b:v 512k"
	if *footage == "" {
		s := synth.Demo()
		return encode(s, 640, 360, rate, int(s.Duration()), quality)
	}
	options := strings.Fields("-t 120 -an -r 10 -s 640x360 -aspect 16:9 -pix_fmt yuv420p " + x264 + " " + quality + " -f h264 -")
	stream, err := exec.Command("ffmpeg", append([]string{"-i", *footage}, options...)...).Output()
	if err != nil {
		panic(err)
	}
	return stream
})

// BenchmarkLoad confines stance and its decoders to one core, and counts for a minute.
// With stalled, eight browsers stop reading their live views, and a webhook never answers.
func BenchmarkLoad(b *testing.B) {
	b.Run("16", func(b *testing.B) { runLoad(b, 16, false) })
	b.Run("16-stalled", func(b *testing.B) { runLoad(b, 16, true) })
	b.Run("32", func(b *testing.B) { runLoad(b, 32, false) })
}

func runLoad(b *testing.B, n int, stalled bool) {
	mqtt, frames := newBroker(b), splitFrames(loadClip())
	var cameras []*rtspCamera
	settings := mqtt.settings() + "\ncameras:\n"
	for i := range n {
		c := &rtspCamera{t: b, address: "127.0.0.1:0", frames: frames, position: i * len(frames) / n}
		c.loopSecond.Store(-1)
		c.start(time.Second / rate)
		time.Sleep(time.Second / rate / time.Duration(n))
		cameras, settings = append(cameras, c), settings+fmt.Sprintf("  - {name: c%d, source: '%s'}\n", i, c.url())
	}
	if stalled {
		settings += fmt.Sprintf("webhooks: [{url: '%s', events: [enter]}]", newHook(b, neverRespond).url)
	}
	s := newService(b, "%s", settings)
	s.wrapper = []string{"taskset", "-c", "0"}
	began := time.Now()
	s.start()
	waitUntil(b, "all cameras", func() bool { return s.getMetric("stance_camera_online") == float64(n) })
	b.ReportMetric(time.Since(began).Seconds(), "start-s")
	time.Sleep(15 * time.Second)
	if stalled {
		openStalledStreams(s)
	}

	before, seen := takeSample(s, cameras), len(mqtt.messages.all())
	time.Sleep(time.Minute)
	after := takeSample(s, cameras)
	seconds := after.at.Sub(before.at).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(after.analyzed-before.analyzed)/(after.sent-before.sent), "%analyzed")
	if after.connects > before.connects { // whose decoders' time is then missing
		b.Logf("overloaded: %.0f reconnects", after.connects-before.connects)
	}
	b.ReportMetric(100*(after.stance-before.stance)/seconds, "%core-stance")
	b.ReportMetric(100*(after.ffmpeg-before.ffmpeg)/seconds, "%core-ffmpeg")
	b.ReportMetric(s.getUsage().residentMB, "MB-stance")
	b.ReportMetric(readDecoderMB(s)/float64(n), "MB/ffmpeg")
	if stalled { // a stream is cut off once it has been blocked for half a minute
		b.ReportMetric(browsers-s.getMetric("stance_streams_open"), "browsers-cut-off")
	}
	reportDelays(b, mqtt.messages.all()[seen:])
}

const browsers = 8

// openStalledStreams opens streams and never reads them.
func openStalledStreams(s *service) {
	for range browsers {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.page, "http://"))
		must(s.t, err)
		s.t.Cleanup(func() { conn.Close() })
		fmt.Fprintf(conn, "GET /api/stream?views=* HTTP/1.1\r\nHost: stance\r\nAuthorization: Bearer %s\r\n\r\n", s.token)
	}
}

type sample struct {
	at                       time.Time
	sent, analyzed, connects float64
	stance, ffmpeg           float64 // CPU seconds
}

func takeSample(s *service, cameras []*rtspCamera) (r sample) {
	for _, c := range requestJSON[[]camera.Status](s, "GET /api/cameras") {
		r.analyzed, r.connects = r.analyzed+float64(c.Frames), r.connects+float64(c.Connects)
	}
	for _, c := range cameras {
		r.sent += float64(c.sent.Load())
	}
	r.at, r.stance = time.Now(), readCPUSeconds(s.t, strconv.Itoa(s.Process.Pid))
	for _, pid := range children(s.Process.Pid) {
		r.ffmpeg += readCPUSeconds(s.t, pid)
	}
	return r
}

func readCPUSeconds(t testing.TB, pid string) float64 {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	must(t, err)
	const user, system, ticks = 13, 14, 100
	var inUser, inSystem float64
	fields := strings.Fields(string(stat))
	_, err = fmt.Sscan(fields[user]+" "+fields[system], &inUser, &inSystem)
	must(t, err)
	return (inUser + inSystem) / ticks
}

// readDecoderMB counts shared pages once.
func readDecoderMB(s *service) (sum float64) {
	for _, pid := range children(s.Process.Pid) {
		text, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
		_, rest, _ := strings.Cut(string(text), "\nPss:")
		var kB float64
		_, err := fmt.Sscan(rest, &kB)
		must(s.t, err)
		sum += kB * 1024 / 1e6
	}
	return sum
}

// reportDelays measures from an event's time, which is when stance took its frame from the decoder, to its arrival at a subscriber.
func reportDelays(b *testing.B, messages []message) {
	var delays []float64
	for _, m := range messages {
		if e := (event.Event{}); strings.HasSuffix(m.topic, "/event") && json.Unmarshal([]byte(m.payload), &e) == nil {
			delays = append(delays, m.received.Sub(e.Time).Seconds()*1000)
		}
	}
	if len(delays) < 100 {
		b.Fatalf("%d events are too few for a percentile", len(delays))
	}
	slices.Sort(delays)
	b.ReportMetric(float64(len(delays)), "events")
	b.ReportMetric(delays[len(delays)/2], "p50-ms")
	b.ReportMetric(delays[len(delays)*99/100], "p99-ms")
	b.ReportMetric(delays[len(delays)-1], "max-ms")
}
