package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/netstream"
)

// decoder reads frames from ffmpeg: images as YUV4MPEG2 from its output, and their times from its log.
type decoder struct {
	process *ffmpeg.Process
	log     *decoderLog
	y4m     *y4mReader
	size    image.Point // display size of the first frame
	live    bool
	network *netstream.Stream // nil unless the input is a URL
	clock   clock
	hdr     *toneMap // nil for SDR
}

func openDecoder(ctx context.Context, in decoderInput, o Options, info *Info) (reader, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	o.Timeout, o.FPS = cmp.Or(o.Timeout, defaultTimeout), info.FPS
	if in.isRemote() {
		defer time.AfterFunc(o.Timeout, func() { cancel(newTimeoutError(o.Timeout)) }).Stop()
	}
	d := new(decoder)
	if err := d.open(ctx, in, o); err != nil {
		cancel(nil)
		return nil, err
	}
	if o.HWAccel != "" {
		d.process.ClearLoggedErrors() // errors from probing devices are not about the video
	}
	metadata, fps := d.log.metadata(), d.y4m.fps
	if d.network != nil {
		fps = cmp.Or(d.network.FPS, fps)
	}
	d.live = in.isRemote() && metadata.duration == 0
	d.hdr = newToneMap(metadata.stream, d.y4m.fullRange)
	d.clock = clock{frameInterval: 1 / fps, useArrivalTime: d.live && metadata.untimed}
	info.FPS, info.Duration, info.Live = fps, metadata.duration, d.live
	var source frameReader = d // ffmpeg decodes the next frame concurrently, and is killed when ctx is canceled
	if in.isRemote() {
		source = newPrefetcher(ctx, d, o.Timeout)
	} else {
		d.y4m.buffers = d.y4m.buffers[:1]
	}
	return readerWithCloser{source, func() error {
		cancel(nil)
		d.process.Kill()
		if d.network != nil {
			d.network.Close()
		}
		return nil
	}}, nil
}

// open starts ffmpeg as the kind of input requires.
func (d *decoder) open(ctx context.Context, in decoderInput, o Options) error {
	start := func(rowDrop string) error {
		return ffmpeg.WithPassthrough(func(passthrough []string) error { return d.start(ctx, in, o, rowDrop, passthrough) })
	}
	switch {
	case in.url != "":
		return ffmpeg.WithPassthrough(func(passthrough []string) error { return d.startNetwork(ctx, in, o, passthrough) })
	case in.camera != nil:
		in.args = in.camera.inputArgs(preferredCameraRate)
		err := start("")
		if rates := d.log.metadata().cameraRates; err != nil && rates != nil {
			in.args = in.camera.inputArgs(selectCameraRate(rates))
			return start("")
		}
		return err
	case !o.Small || in.stdin != nil:
		return start("")
	}
	// Dropping the rows that the analysis skips requires the frame size, and probing it would cost a process.
	// So ffmpeg is started with the expected size, and restarted if that was wrong.
	expected := rowDropFilters(in.expectedSize)
	if err := start(expected); err != nil {
		return err
	}
	if actual := rowDropFilters(d.size); actual != expected {
		d.process.Kill()
		return start(actual)
	}
	return nil
}

func (d *decoder) startNetwork(ctx context.Context, in decoderInput, o Options, passthrough []string) (err error) {
	d.network, err = netstream.Open(ctx, in.url, netstream.Options{Timeout: o.Timeout, LegacyFFmpeg: ffmpeg.IsLegacy(passthrough)})
	if err != nil {
		return err
	}
	in.args, in.stdin, in.env = d.network.Args, d.network.Stdin, d.network.Env
	if err := d.start(ctx, in, o, "", passthrough); err != nil {
		d.network.Close()
		return cmp.Or(context.Cause(ctx), d.network.Err(), err)
	}
	return nil
}

func decoderArgs(in decoderInput, o Options, rowDrop string, passthrough []string) []string {
	if o.Threads == 0 && in.isRemote() {
		o.Threads = 1 // each additional thread adds a frame of latency
	}
	const maxThreads = 8                                                            // each holds decoded frames
	o.Threads = cmp.Or(o.Threads, min(max(runtime.GOMAXPROCS(0)-1, 1), maxThreads)) // one core is for the analysis
	const rowPadding = 64 * maxSide                                                 // ffmpeg counts it as pixels
	args := []string{"-filter_threads", "1", "-threads", strconv.Itoa(o.Threads), "-max_pixels", strconv.Itoa(maxPixels + rowPadding)}
	if o.HWAccel != "" {
		args = append(args, "-hwaccel", o.HWAccel)
	}
	filters := "settb=AVTB,sidedata=delete,showinfo=checksum=0," + rowDrop // showinfo would log the side data
	return slices.Concat(args, in.args,
		[]string{"-map", "0:V:0", "-vf", filters + "format=yuv420p|yuvj420p"}, // V leaves out cover art
		passthrough, []string{"-threads", "1", "-flush_packets", "1", "-f", "yuv4mpegpipe", "pipe:1"})
}

// start returns once ffmpeg has decoded a frame.
func (d *decoder) start(ctx context.Context, in decoderInput, o Options, rowDrop string, passthrough []string) (err error) {
	d.log = newDecoderLog()
	d.process, err = ffmpeg.Start(ctx, ffmpeg.Command{
		Args: decoderArgs(in, o, rowDrop, passthrough), Env: in.env, URL: in.url, Stdin: in.stdin, Log: d.log.parseLine,
	})
	if err != nil {
		return err
	}
	out := newLineReader(d.process.Stdout)
	if _, err = out.Peek(1); err != nil {
		return translateError(cmp.Or(d.process.Wait(), d.process.LoggedError(), errNoFrames))
	}
	first, _ := d.log.peek(d.process.LogDone())
	d.size = displaySize(first.size, first.pixelAspect)
	d.y4m, err = newY4MReader(out, o.FPS, 2)
	if err = cmp.Or(checkSize(first.size), err); err != nil {
		d.process.Kill()
	}
	return err
}

// translateError replaces ffmpeg's most common errors with their cause.
func translateError(err error) error {
	for _, known := range [][2]string{
		{"matches no streams", "no video stream"},
		{"exceeds specified max pixel count", "the frame size exceeds the limit, 8K (8192x4320)"},
		{"not on whitelist", "a playlist or other format that can reference files is read only as a single input"},
		{"Device creation failed", "the hardware decoder is not available here; auto falls back to the CPU"},
		{"moov atom not found", "missing MP4 index: not a video, or the recording was never finished"},
		{"Invalid data found", "not a video that ffmpeg can read"},
	} {
		if strings.Contains(err.Error(), known[0]) {
			return errors.New(known[1])
		}
	}
	return err
}

func (d *decoder) read() (Frame, error) {
	frame, err := d.y4m.read()
	if err != nil {
		return Frame{}, d.endError()
	}
	info, ok := d.log.pop(d.process.LogDone())
	if !ok {
		return Frame{}, errors.New("ffmpeg logged no timestamp for a frame")
	}
	if d.hdr != nil {
		d.hdr.apply(frame.Image)
	}
	frame.Size, frame.Time = d.size, d.clock.advance(info.seconds)
	frame.KeyFrame, frame.Corrupt = info.isKey, info.corrupt || d.network != nil && d.network.IsCorrupt(info.seconds)
	return frame, nil
}

// endError returns the reason for the end of the stream.
func (d *decoder) endError() error {
	exitErr, loggedErr := d.process.Wait(), d.process.LoggedError()
	switch {
	case d.network != nil && d.network.Err() != nil && (d.live || exitErr != nil):
		return d.network.Err()
	case exitErr != nil && (d.live || !errors.Is(exitErr, ffmpeg.ErrFailed) || d.y4m.frameCount == 0):
		return translateError(exitErr)
	case loggedErr != nil && !d.live:
		return damageError{fmt.Errorf("truncated or corrupt; decoded %d frames (%w)", d.y4m.frameCount, loggedErr)}
	default:
		return io.EOF
	}
}
