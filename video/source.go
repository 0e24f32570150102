// Package video reads frames from files, directories of images, cameras, streams and standard input.
// It reads YUV4MPEG2 and images itself, and everything else through ffmpeg 4.4 or later.
package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/stance/stance/internal/ffmpeg"
)

// Options specifies how to read a video. The zero value works.
type Options struct {
	// FPS is the rate of an input that states none, such as a directory of images; 0 means 25.
	FPS float64
	// Small declares that frames are only for the analysis, which makes large ones much cheaper and changes no result
	// but landmarks.
	// Frame.Image may then lack the rows that the analysis skips.
	Small bool
	// SelfContained rejects a file that could name other files or URLs to read, such as a playlist.
	SelfContained bool
	// HWAccel names one of ffmpeg's hardware decoders, or "auto".
	HWAccel string
	// Threads limits the decoder's threads; 0 means all cores but one for a file, and one for a camera.
	Threads int
	// Timeout is how long a camera or URL may send no frame before reading fails; 0 means 15 seconds.
	Timeout time.Duration
	// Transform corrects the aspect ratio and the orientation of the frames.
	Transform Transform
	// Stdin is the input named "-"; nil means os.Stdin.
	Stdin io.Reader
}

const (
	defaultFPS     = 25
	defaultTimeout = 15 * time.Second
)

// Info describes an open video.
type Info struct {
	// Name is the input. Of a URL it shows only the scheme, user name and host.
	Name string
	// Size is the display size.
	Size image.Point
	// FPS is the nominal rate. Frame.Time is exact.
	FPS float64
	// Duration is in seconds, and 0 when unknown.
	Duration float64
	// Live reports that frames arrive in real time, from a camera or a stream.
	Live bool
}

// reader is one kind of input.
type reader interface {
	// read returns the next frame. At the end it returns io.EOF, or a damageError.
	read() (Frame, error)
	close() error
}

// damageError ends a truncated or corrupt video after its last decodable frame.
type damageError struct{ error }

// Source is an open video. Use it from one goroutine; to interrupt it from another, cancel its context.
type Source struct {
	ctx    context.Context
	info   Info
	reader reader
	first  *Frame // read to check the input, and not yet returned
	err    error  // ends every later Read
	damage error
}

// Open opens a video file, a directory of images, a camera ("/dev/video0", "camera:0", "camera:NAME"),
// a URL, or "-" for standard input. It returns once the first frame has arrived.
// Its errors, and those of Read, are one line that names the input and holds no secret.
func Open(ctx context.Context, input string, options Options) (*Source, error) {
	info := Info{Name: displayName(input), FPS: cmp.Or(options.FPS, defaultFPS)}
	if !(info.FPS > 0 && info.FPS <= maxFPS) {
		return nil, fmt.Errorf("%s: the frame rate must be above 0 and at most %d, not %v", info.Name, maxFPS, info.FPS)
	}
	if err := options.Transform.check(); err != nil {
		return nil, err
	}
	// Rows are dropped before the transform, so only a flip leaves the same rows sampled.
	options.Small = options.Small && options.Transform.Rotate == 0 && options.Transform.Aspect == 0
	r, err := openReader(ctx, input, options, &info)
	if err != nil {
		return nil, wrapWithName(info.Name, err)
	}
	return newSource(ctx, info, options.Transform.wrap(r))
}

func displayName(input string) string {
	if input == "-" {
		return "standard input"
	}
	return ffmpeg.RedactURL(input)
}

// openReader selects the reader for an input, and updates info from it.
func openReader(ctx context.Context, input string, o Options, info *Info) (reader, error) {
	if input == "-" {
		return openStream(ctx, cmp.Or(o.Stdin, io.Reader(os.Stdin)), o, info)
	}
	if remote, ok := remoteInput(input); ok {
		return openDecoder(ctx, remote, o, info)
	}
	stat, err := os.Stat(input)
	switch {
	case err != nil:
		return nil, err
	case stat.IsDir():
		return openDirectory(input, o, info)
	case stat.Mode().IsRegular():
		return openFile(ctx, input, o, info)
	default:
		return openPipe(ctx, input, o, info)
	}
}

// newSource reads the first frame, which gives the size. It closes r if that fails.
func newSource(ctx context.Context, info Info, r reader) (*Source, error) {
	first, err := r.read()
	if err != nil {
		_ = r.close()
		if errors.Is(err, io.EOF) {
			err = errNoFrames
		}
		return nil, wrapWithName(info.Name, err)
	}
	info.Size = first.Size
	return &Source{ctx: ctx, info: info, reader: r, first: &first}, nil
}

var errNoFrames = errors.New("no frames")

// wrapWithName prefixes err with the input's name, without repeating a path.
func wrapWithName(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about another path
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Info describes the video.
func (s *Source) Info() Info { return s.info }

// Read returns the next frame, or io.EOF after the last. The frame's memory is read-only,
// and valid until the next Read or Close.
func (s *Source) Read() (Frame, error) {
	if s.err == nil && s.ctx.Err() != nil {
		s.err = wrapWithName(s.info.Name, context.Cause(s.ctx))
	}
	if s.err != nil {
		return Frame{}, s.err
	}
	if first := s.first; first != nil {
		s.first = nil
		return *first, nil
	}
	frame, err := s.reader.read()
	if err != nil {
		s.end(err)
		return Frame{}, s.err
	}
	return frame, nil
}

func (s *Source) end(err error) {
	if _, damaged := errors.AsType[damageError](err); damaged {
		s.damage, s.err = wrapWithName(s.info.Name, err), io.EOF
	} else if errors.Is(err, io.EOF) {
		s.err = io.EOF
	} else {
		s.err = wrapWithName(s.info.Name, err)
	}
}

// Damage reports, once Read has returned io.EOF, that the video was truncated or had corrupt frames.
// It is nil for an intact video.
func (s *Source) Damage() error { return s.damage }

// Close releases the input and ends ffmpeg. It may be called more than once.
func (s *Source) Close() error {
	r := s.reader
	if r == nil {
		return nil
	}
	s.reader, s.err = nil, wrapWithName(s.info.Name, os.ErrClosed)
	return r.close()
}
