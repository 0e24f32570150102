package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/usererror"
	"github.com/stance/stance/video"
)

const (
	// stallTimeout is the time without a frame that ends a connection.
	stallTimeout = 7 * time.Second
	// connectTimeout includes the wait for a key frame, which some cameras send rarely.
	connectTimeout = 30 * time.Second
	// defaultFrozenAfter is the minimum duration of a freeze that makes the camera offline.
	defaultFrozenAfter = 6 * time.Second
	// frozenReconnectInterval is how long a frozen stream is read before reconnecting.
	frozenReconnectInterval = 30 * time.Second
)

// Carers read these errors on the web page.
var (
	errStalled = usererror.New("no picture came for %v", stallTimeout)
	errFrozen  = usererror.New("the picture is frozen")
	errLagging = usererror.New("the pictures come late: the network or this machine is too slow")
	errEnded   = usererror.New("the stream ended")
)

// source is video.Source, or the demo.
type source interface {
	Read() (video.Frame, error)
	Info() video.Info
	Close() error
}

// Run analyzes the source until ctx is canceled, and reconnects after every error.
func (c *Camera) Run(ctx context.Context) {
	p := newProcessor(c)
	defer p.interrupt()
	var backoff notify.Backoff
	for {
		frames := c.Status().Frames
		err := c.connect(ctx, p)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			c.setOffline(translateError(err))
		}
		p.interrupt()
		if c.Status().Frames > frames+1 && !errors.Is(err, errLagging) { // quick retries would add to an overload
			backoff.Reset()
		}
		if !backoff.Wait(ctx) {
			return
		}
	}
}

// translations add what to check on a camera to the descriptions of package usererror.
var translations = []usererror.Translation{
	{Patterns: []string{"401 unauthorized", "403 forbidden"}, Message: "the camera refuses the user name or password"},
	{Patterns: []string{"404 not found"}, Message: "the camera has no stream at this path"},
	{Patterns: []string{"server returned"}, Message: "the camera refuses to stream: it may have too many viewers, or the address may be wrong"},
	{Patterns: []string{"refused"}, Message: "the connection is refused: the camera is starting, has streaming turned off, or uses another port"},
	{Patterns: []string{"no frame received"}, Message: fmt.Sprint("no picture came for ", connectTimeout)},
	{Patterns: []string{"ffmpeg is required"}, Message: "ffmpeg is not installed on the computer that runs stance"},
	{Patterns: []string{"unsupported", "no video stream"}, Message: "the camera sends no video that stance can read: set it to H.264, H.265 or MJPEG"},
	{Patterns: []string{"invalid data", "no frames", "not a video", "is empty"}, Message: "there is no video at this address"},
	{Patterns: []string{"invalid url"}, Message: "the camera's address is not valid"},
	{Patterns: []string{"resource busy"}, Message: "another program is using this webcam"},
	{Patterns: []string{"no such file", "no such device", "cannot find the"}, Message: "the webcam is not plugged in, or the file is missing"},
}

func translateError(err error) error { return usererror.Translate(err, translations) }

func openSource(ctx context.Context, settings *config.Camera) (source, error) {
	if settings.Source == config.Demo {
		return newDemoSource(), nil
	}
	return video.Open(ctx, settings.Input(), video.Options{
		Small: !settings.Landmarks, Threads: 1, Timeout: connectTimeout, HWAccel: settings.HWAccel,
		Transform: video.Transform{Aspect: settings.Aspect, Rotate: settings.Rotate, Flip: settings.Flip},
	})
}

// connect reads one connection to its end. It returns nil at the end of a file, which then plays again.
func (c *Camera) connect(ctx context.Context, p *processor) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer func() {
		if cause := recover(); cause != nil { // a panic for one camera must not stop the others
			p.analyzer, err = nil, fmt.Errorf("the analysis failed: %v", cause)
		}
	}()
	connectTimer := time.AfterFunc(stallTimeout, func() {
		if c.Status().Problem == "" {
			c.setOffline(errStalled)
		}
	})
	src, err := openSource(ctx, &c.config)
	connectTimer.Stop()
	if err != nil {
		return err
	}
	defer src.Close()
	c.updateStatus(func(s *Status) { s.Connects++ })
	p.resume(src.Info())

	stallTimer := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer stallTimer.Stop()
	s := session{camera: c, processor: p, live: src.Info().Live}
	for {
		stallTimer.Reset(stallTimeout)
		frame, err := src.Read()
		stallTimer.Stop()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, io.EOF) && s.live:
			return errEnded
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := s.handleFrame(ctx, frame); err != nil {
			return err
		}
	}
}

// session paces, drops or analyzes the frames of one connection.
type session struct {
	camera    *Camera
	processor *processor
	live      bool
	pacer     pacer
	// reconnectTime is when the connection ends if the stream stays frozen.
	reconnectTime time.Time
}

func (s *session) handleFrame(ctx context.Context, frame video.Frame) error {
	if !s.live {
		notify.Sleep(ctx, s.pacer.waitDuration(time.Now(), frame.Time))
	}
	now := time.Now()
	switch s.pacer.selectAction(now, frame.Time) {
	case drop:
		s.camera.updateStatus(func(s *Status) { s.Dropped++ })
		return nil
	case restart:
		if s.live {
			return errLagging
		}
		s.pacer = pacer{}
	case keep:
	}
	limit := cmp.Or(time.Duration(s.camera.config.FrozenAfter), defaultFrozenAfter)
	frozen := s.live && s.processor.freeze.update(now, frame) > limit
	if !frozen || s.reconnectTime.IsZero() {
		s.reconnectTime = now.Add(frozenReconnectInterval)
	} else if now.After(s.reconnectTime) {
		return errFrozen
	}
	return s.processor.analyze(now, frame, frozen)
}
