package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/video"
)

// decode passes a file through ffmpeg's filters, and calls use with the frames.
func decode(ctx context.Context, path string, options []string, use func(*video.Source) error) error {
	args := slices.Concat([]string{"-threads", "1", "-i", ffmpeg.File(path)}, options, []string{"-f", "yuv4mpegpipe", "pipe:1"})
	process, err := ffmpeg.Start(ctx, ffmpeg.Command{Args: args})
	if err != nil {
		return err
	}
	defer process.Kill()
	source, err := video.Open(ctx, "-", video.Options{Stdin: process.Stdout})
	if err != nil {
		process.Kill()
		return fmt.Errorf("%s: %w", path, cmp.Or(ctx.Err(), process.LoggedError(), err))
	}
	defer source.Close()
	if err := use(source); err != nil {
		return err
	}
	if loggedErr := process.LoggedError(); loggedErr != nil {
		return fmt.Errorf("%s: %w", path, loggedErr)
	}
	return nil
}

// noFilter is ffmpeg's identity filter. nightFilter removes the chroma and adds luma noise.
const noFilter, nightFilter = "null", "hue=s=0,noise=c0s=6:c0f=t"

// analyzeVideo analyzes the clip's video after ffmpeg's filters, at a constant rate, because labels count frames.
func (c *Clip) analyzeVideo(ctx context.Context, options stance.Options, filters string, w output.Writer) error {
	if c.night {
		filters += "," + nightFilter
	}
	options.View = cmp.Or(c.metadata.View, options.View)
	return decode(ctx, c.path(videoFile), []string{"-vf", filters, "-pix_fmt", "yuv420p"}, func(source *video.Source) error {
		return analyze(options, source, w)
	})
}

// probeTiming measures the frame rate and frame count, if clip.json does not give them.
func (c *Clip) probeTiming(ctx context.Context) error {
	if c.metadata.FPS > 0 && c.metadata.FrameCount > 0 {
		return nil
	}
	return decode(ctx, c.path(videoFile), []string{"-s", "16x16", "-pix_fmt", "yuv420p"}, func(source *video.Source) error {
		if c.metadata.FPS <= 0 {
			c.metadata.FPS = source.Info().FPS
		}
		for c.metadata.FrameCount = 0; ; c.metadata.FrameCount++ {
			if _, err := source.Read(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

func (c *Clip) analyzeDepth(ctx context.Context, w output.Writer) error {
	source, err := video.OpenDepth(ctx, c.path(depthFile), "", video.DepthOptions{Threads: 1})
	if err != nil {
		return err
	}
	defer source.Close()
	options := c.options
	options.Mirrored = options.Mirrored || c.metadata.Mirrored
	return analyze(options, source, w)
}

func analyze(options stance.Options, source *video.Source, w output.Writer) error {
	analyzer, err := stance.New(options)
	if err != nil {
		return err
	}
	return output.Copy(w, analyzer, source)
}

// observation holds the fields of a detected person that the suites score.
type observation struct {
	id      int
	box     geom.Box
	posture stance.Posture
	parts   stance.Parts
}

// observations has the people of every frame.
type observations [][]observation

func (s *observations) add(r *stance.Result) {
	people := make([]observation, len(r.People))
	for i, p := range r.People {
		people[i] = observation{p.ID, geom.BoxOf(p.Box.Rect()), p.Posture, p.Parts}
	}
	*s = append(*s, people)
}

// observe returns the people in each frame of the unfiltered video.
func (c *Clip) observe(ctx context.Context) (_ observations, err error) {
	if c.observed == nil {
		err = c.analyzeVideo(ctx, c.options, noFilter, output.Each(c.observed.add))
	}
	return c.observed, err
}

// at counts frames from 1.
func (s observations) at(frame int) []observation {
	if frame < 1 || frame > len(s) {
		return nil
	}
	return s[frame-1]
}

// largest is zero when nobody is in the frame.
func (s observations) largest(frame int) (largest observation) {
	for _, p := range s.at(frame) {
		if largest.id == 0 || p.box.Area() > largest.box.Area() {
			largest = p
		}
	}
	return largest
}

func newBox(left, top, width, height float64) geom.Box {
	return geom.Box{Left: left, Top: top, Right: left + width, Bottom: top + height}
}
