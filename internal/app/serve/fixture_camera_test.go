package serve_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"

	"github.com/stance/stance/internal/synth"
)

// rate is in frames a second. Each second of a clip starts with a key frame.
const rate = 10

// The seconds of fallClip that a camera can loop.
const emptyRoom, onTheFloor, emptyAgain = 0, 10, 19

var fallClip = sync.OnceValue(func() []byte {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).Wait(1.5).Enter(synth.Left, 4).WalkTo(0, 4).Wait(0.5).Fall(synth.Forward).
		WaitUntil(onTheFloor + 1).GetUp().Leave(synth.Right).WaitUntil(emptyAgain + 1)
	return encode(s, 320, 180, rate, emptyAgain+1, "-g", fmt.Sprint(rate), "-crf", "26")
})

const x264 = "-c:v libx264 -threads 1 -preset veryfast -bf 0 -sc_threshold 0 -x264-params aud=1"

// encode renders a scene as a raw H.264 stream.
func encode(s *synth.Scene, width, height, rate, seconds int, options ...string) []byte {
	args := fmt.Sprintf("-v error -f rawvideo -s %dx%d -r %d -i - %s %s -f h264 -", width, height, rate, x264, strings.Join(options, " "))
	ffmpeg := exec.Command("ffmpeg", strings.Fields(args)...)
	frames, feed := io.Pipe()
	ffmpeg.Stdin = frames
	go func() {
		defer feed.Close()
		renderer := s.Renderer(width, height)
		for i := range seconds * rate {
			frame, _ := renderer.Render(float64(i) / float64(rate))
			for _, plane := range [][]byte{frame.Image.Y, frame.Image.Cb, frame.Image.Cr} {
				_, _ = feed.Write(plane) // ffmpeg's exit status reports a failure
			}
		}
	}()
	stream, err := ffmpeg.Output()
	if err != nil {
		panic(fmt.Sprint("ffmpeg, with libx264, is needed: ", err))
	}
	return stream
}

// splitFrames splits a raw H.264 stream into frames, and those into their units.
func splitFrames(stream []byte) (frames [][][]byte) {
	const delimiter = 9
	for unit := range bytes.SplitSeq(stream, []byte{0, 0, 1}) {
		switch unit = bytes.TrimRight(unit, "\x00"); {
		case len(unit) == 0:
		case unit[0]&31 == delimiter:
			frames = append(frames, nil)
		default:
			frames[len(frames)-1] = append(frames[len(frames)-1], unit)
		}
	}
	return frames
}

const cameraPassword = `camerasecret@/#?:&% "x`

// rtspCamera is an RTSP server with one stream, which requires a password.
type rtspCamera struct {
	t       testing.TB
	address string
	frames  [][][]byte
	stream  *gortsplib.ServerStream
	stop    func()
	// loopSecond is the second of the clip that the camera plays up to, and then repeats; -1 plays on.
	loopSecond atomic.Int64
	stalled    atomic.Bool
	position   int
	sent       atomic.Int64
}

// fastInterval plays at four times the clip's own pace.
const fastInterval = time.Second / rate / 4

func newCamera(t testing.TB) *rtspCamera {
	c := &rtspCamera{t: t, address: "127.0.0.1:0", frames: splitFrames(fallClip())}
	c.start(fastInterval)
	return c
}

func (c *rtspCamera) url() string {
	return "rtsp://admin:" + cameraPassword + "@" + c.address + "/live"
}

// detectorSettings lets the camera repeat one second forever without counting as frozen.
func (c *rtspCamera) detectorSettings() string {
	return fmt.Sprintf("source: '%s', frozen_after: 1h", c.url())
}

// settings omits the pose network, which a busy machine cannot run at fastInterval.
func (c *rtspCamera) settings() string { return c.detectorSettings() + ", detector: none" }

func (c *rtspCamera) start(interval time.Duration) {
	listener, err := net.Listen("tcp", c.address)
	must(c.t, err)
	c.address = listener.Addr().String()
	ready := make(chan struct{})
	server := &gortsplib.Server{
		Handler: &rtspHandler{c, ready}, RTSPAddress: c.address, WriteQueueSize: 4096,
		Listen: func(string, string) (net.Listener, error) { return listener, nil },
	}
	must(c.t, server.Start())
	h264 := &format.H264{PayloadTyp: 96, PacketizationMode: 1, SPS: c.frames[0][0], PPS: c.frames[0][1]}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{h264}}
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	must(c.t, c.stream.Initialize())
	close(ready)
	packer, err := h264.CreateEncoder()
	must(c.t, err)

	stop := runPeriodically(interval, func() {
		if c.stalled.Load() {
			return
		}
		packets, _ := packer.Encode(c.next()) // a failure shows as missing frames
		n := int(c.sent.Add(1))
		for _, packet := range packets {
			packet.Timestamp = uint32(n * h264.ClockRate() / rate)
			_ = c.stream.WritePacketRTP(media, packet)
		}
	})
	c.stop = sync.OnceFunc(func() {
		stop()
		c.stream.Close()
		server.Close()
	})
	c.t.Cleanup(c.stop)
}

func (c *rtspCamera) next() [][]byte {
	frame := c.frames[c.position]
	if c.position++; c.position == int(c.loopSecond.Load()+1)*rate {
		c.position -= rate
	}
	c.position %= len(c.frames)
	return frame
}

// runPeriodically calls do at each interval until stop, which waits for it.
func runPeriodically(interval time.Duration, do func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				do()
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

type rtspHandler struct {
	camera *rtspCamera
	ready  <-chan struct{}
}

func (h *rtspHandler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if !ctx.Conn.VerifyCredentials(ctx.Request, "admin", cameraPassword) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	return h.OnSetup(nil)
}

func (h *rtspHandler) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.camera.stream, nil
}

func (h *rtspHandler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

// serveOnce returns the URL of a live MPEG-TS stream that plays a file for its first client, and is then unavailable.
func serveOnce(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	var played atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if played.Swap(true) {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "video/mp2t")
		_ = http.NewResponseController(w).Flush() // without Content-Length, it counts as live
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/live"
}
