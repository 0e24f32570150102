package output

import (
	"errors"
	"image"
	"image/png"
	"io"
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/render"
	"github.com/stance/stance/video"
)

const (
	// A nominal rate above maxFPS is the time base of a variable-rate file, and fallbackFPS is used instead.
	maxFPS, fallbackFPS = 120, 30
	// maxGapSeconds limits the duration of a timestamp gap in the rendered video.
	maxGapSeconds = 10
)

type renderedWriter struct {
	*y4mWriter
	renderer   *render.Renderer
	last       video.Frame
	frameIndex int // frames written, plus those omitted from long gaps
}

// NewRendered returns a Writer of the annotated video as YUV4MPEG2. That format has a constant rate,
// so frames are repeated or dropped to match the timestamps.
func NewRendered(out io.WriteCloser, info video.Info, zones []stance.Zone) Writer {
	if info.FPS > maxFPS {
		info.FPS = fallbackFPS
	}
	even := image.Pt(max(info.Size.X&^1, 2), max(info.Size.Y&^1, 2)) // as most codecs need
	return &renderedWriter{y4mWriter: newY4MWriter(out, info.FPS), renderer: render.New(even, zones)}
}

func (v *renderedWriter) Write(frame video.Frame, r *stance.Result) error {
	targetIndex := int(math.Round(r.Time * v.fps))
	for v.frameIndex = max(v.frameIndex, targetIndex-int(maxGapSeconds*v.fps)); v.frameIndex < targetIndex; {
		if err := v.writeLastFrame(); err != nil {
			return err
		}
	}
	v.last = v.renderer.Annotate(frame, r)
	if v.frameIndex > targetIndex+1 { // tolerate one frame of jitter
		return nil
	}
	return v.writeLastFrame()
}

func (v *renderedWriter) writeLastFrame() error {
	v.frameIndex++
	img := v.last.Image
	return v.write(v.last.Size, v.last.FullRange, img.Y, img.Cb, img.Cr)
}

type pathsWriter struct {
	out         io.WriteCloser
	pathsWriter *render.Paths
}

// NewPaths returns a Writer that, on Close, writes a PNG of trajectories and dwell time.
func NewPaths(out io.WriteCloser, size image.Point) Writer {
	return pathsWriter{out, render.NewPaths(size)}
}

func (p pathsWriter) Write(frame video.Frame, r *stance.Result) error {
	p.pathsWriter.Add(frame, r)
	return nil
}

func (p pathsWriter) Close() error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return errors.Join(encoder.Encode(p.out, p.pathsWriter.Image()), p.out.Close())
}
