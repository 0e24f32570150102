package video

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stance/stance/internal/ffmpeg"
)

// depthDecoder reads depth from ffmpeg: raw maps from its output, and all else from its log.
type depthDecoder struct {
	process *ffmpeg.Process
	log     *decoderLog
	size    image.Point
	clock   clock
	ring    depthRing
}

// depthTrack is what ffmpeg logs about the track that it decodes.
type depthTrack struct {
	codec, format string
	fps           float64
	// azure reports that some track is named DEPTH, as in an Azure Kinect recording.
	azure bool
}

// parseLine reads lines such as "Stream #0:1 -> #0:0 (ffv1 (native) -> rawvideo (native))".
func (t *depthTrack) parseLine(line []byte) {
	words := strings.Fields(string(line))
	for i, word := range words[:max(len(words)-2, 0)] {
		switch format, isFormat := strings.CutPrefix(word, "fmt:"); {
		case isFormat:
			t.format = format
		case word == "->" && t.codec == "":
			t.codec = strings.TrimPrefix(words[i+2], "(")
		case words[i+1] == "frame_rate:":
			t.fps = parseRatio(words[i+2], "/")
		case word == "title" && words[i+2] == "DEPTH":
			t.azure = true
		}
	}
}

// check rejects what cannot hold exact distances.
func (t *depthTrack) check() error {
	lossless := []string{"ffv1", "rawvideo", "png", "apng", "tiff", "pgm", "pam", "ffvhuff", "jpegls"}
	switch {
	case t.azure && t.format == "yuyv422": // early recordings mislabel their 16-bit values
		return nil
	case !strings.HasPrefix(t.format, "gray16"):
		return fmt.Errorf("pixel format %s in %s is not depth: depth must be 16-bit grayscale and lossless, such as gray16le in FFV1", t.format, t.codec)
	case !slices.Contains(lossless, t.codec):
		return fmt.Errorf("codec %s may be lossy: depth must be lossless, such as FFV1", t.codec)
	}
	return nil
}

func openDepthDecoder(ctx context.Context, in decoderInput, threads int, info *Info) (reader, error) {
	d := new(depthDecoder)
	track, err := d.start(ctx, in, threads, "0:V:0")
	if track.azure && in.stdin == nil {
		if err == nil {
			d.process.Kill()
		}
		track, err = d.start(ctx, in, threads, "0:m:title:DEPTH")
	}
	if err != nil {
		return nil, fmt.Errorf("%w (raw depth needs its size to be given)", translateError(err))
	}
	if err := track.check(); err != nil {
		d.process.Kill()
		return nil, err
	}
	info.FPS, info.Duration = cmp.Or(track.fps, info.FPS), d.log.metadata().duration
	d.clock = clock{frameInterval: 1 / info.FPS}
	prefetcher := newPrefetcher(ctx, d, 0)
	return readerWithCloser{prefetcher, func() error {
		d.process.Kill()
		return prefetcher.close()
	}}, nil
}

// start returns once ffmpeg has decoded a map of the given track.
func (d *depthDecoder) start(ctx context.Context, in decoderInput, threads int, selector string) (depthTrack, error) {
	var track depthTrack
	var mu sync.Mutex
	err := ffmpeg.WithPassthrough(func(passthrough []string) (err error) {
		log := newDecoderLog()
		args := slices.Concat([]string{"-filter_threads", "1", "-threads", strconv.Itoa(threads)}, in.args,
			[]string{"-map", selector, "-vf", "settb=AVTB,showinfo=checksum=0,format=gray16le|yuyv422"},
			passthrough, []string{"-threads", "1", "-flush_packets", "1", "-f", "rawvideo", "pipe:1"})
		d.log = log
		d.process, err = ffmpeg.Start(ctx, ffmpeg.Command{Args: args, Stdin: in.stdin, Log: func(line []byte) {
			mu.Lock()
			if track.format == "" && !bytes.Contains(line, []byte("config out")) {
				track.parseLine(line)
			}
			mu.Unlock()
			log.parseLine(line)
		}})
		if err == nil && !log.waitForFrame(d.process.LogDone()) {
			return cmp.Or(d.process.Wait(), d.process.LoggedError(), errNoFrames)
		}
		return err
	})
	mu.Lock()
	defer mu.Unlock()
	return track, err
}

func (d *depthDecoder) read() (Frame, error) {
	info, ok := d.log.pop(d.process.LogDone())
	if !ok {
		return Frame{}, d.endError()
	}
	if d.size = cmp.Or(d.size, info.size); info.size != d.size {
		return Frame{}, fmt.Errorf("the depth map size changes from %dx%d to %dx%d", d.size.X, d.size.Y, info.size.X, info.size.Y)
	}
	if err := checkSize(d.size); err != nil {
		return Frame{}, err
	}
	depth := d.ring.next(d.size)
	if err := depth.readFrom(d.process.Stdout); err != nil {
		return Frame{}, d.endError()
	}
	return Frame{Depth: depth, Time: d.clock.advance(info.seconds)}, nil
}

// endError returns the reason for the end of the stream.
func (d *depthDecoder) endError() error {
	exitErr, loggedErr := d.process.Wait(), d.process.LoggedError()
	switch {
	case loggedErr != nil && !errors.Is(exitErr, context.Canceled):
		return damageError{fmt.Errorf("truncated or corrupt (%w)", loggedErr)}
	case exitErr != nil:
		return exitErr
	}
	return io.EOF
}
