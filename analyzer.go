// Package stance analyzes people in video from a fixed camera: their silhouettes, identities,
// joints, faces and hands, postures and falls. Give an [Analyzer] the frames in order, and read each [Result].
// Package video opens files, cameras and streams.
package stance

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/pipeline"
	"github.com/stance/stance/video"
)

// Analyzer tracks the people in one video. Use it from one goroutine at a time.
type Analyzer struct {
	options  Options
	pipeline *pipeline.Pipeline

	// The first frame sets these.
	input     pipeline.Input
	converter converter

	frameCount       int
	hasDetector      bool
	detectorPolledAt float64
}

// New returns an Analyzer, or an error that names the invalid option.
func New(options Options) (*Analyzer, error) {
	config, err := options.toConfig()
	if err != nil {
		return nil, err
	}
	settings, err := options.Settings.toPipeline()
	if err != nil {
		return nil, err
	}
	if config.Landmarks, err = loadLandmarkModel(context.Background(), options); err != nil {
		return nil, err
	}
	return &Analyzer{options: options, pipeline: pipeline.New(config, settings)}, nil
}

// WorkingSize is the size at which an image of the given size is analyzed.
// Frames that arrive at that size, with Frame.Size set, skip the scaling.
func WorkingSize(size image.Point) image.Point { return resize.WorkingSize(size) }

// Analyze takes the next frame. It keeps none of the frame's memory, and the caller owns the result.
func (a *Analyzer) Analyze(frame video.Frame) (*Result, error) {
	result := new(Result)
	if err := a.AnalyzeInto(result, frame); err != nil {
		return nil, err
	}
	return result, nil
}

// AnalyzeInto is Analyze without allocation: it overwrites result and reuses its slices and masks.
func (a *Analyzer) AnalyzeInto(result *Result, frame video.Frame) error {
	output, err := a.process(frame)
	if err != nil {
		return err
	}
	result.Frame = a.frameCount
	a.converter.convert(result, output)
	return nil
}

func (a *Analyzer) process(frame video.Frame) (*pipeline.Output, error) {
	if err := a.validateFrame(frame); err != nil {
		return nil, fmt.Errorf("frame %d: %w", a.frameCount+1, err)
	}
	if err := a.attachDetector(frame); err != nil {
		return nil, err
	}
	if a.frameCount == 0 {
		a.initialize(frame)
	}
	a.frameCount++
	input := a.input
	input.Time, input.Image, input.FullRange, input.Corrupt = frame.Time, frame.Image, frame.FullRange, frame.Corrupt
	if frame.Depth != nil {
		input.Depth = frame.Depth.Pix
	}
	return a.pipeline.Process(&input), nil
}

func (a *Analyzer) hasDepth() bool { return a.input.DepthSize != image.Point{} }

func (a *Analyzer) validateFrame(frame video.Frame) error {
	switch {
	case math.IsNaN(frame.Time) || math.IsInf(frame.Time, 0):
		return fmt.Errorf("Frame.Time must be finite, got %v", frame.Time)
	case frame.Image == nil && frame.Depth == nil:
		return errors.New("Frame.Image and Frame.Depth are both nil")
	case a.frameCount > 0 && a.hasDepth() != (frame.Depth != nil):
		return errors.New("either every frame must have depth, or none")
	case frame.Image == nil && a.options.Landmarks:
		return errors.New("landmarks need a color image, but the frame has only depth")
	case frame.Depth == nil && a.options.Poses != nil && a.options.Poses.NeedsDepth():
		return errors.New("the pose model was trained with depth, but the frame has no depth")
	}
	if frame.Image != nil {
		if err := resize.Validate(frame.Image); err != nil {
			return err
		}
	}
	if size := displaySize(frame); size.X <= 0 || size.Y <= 0 {
		return fmt.Errorf("the frame size must be positive, got %dx%d", size.X, size.Y)
	}
	if frame.Depth != nil {
		return a.validateDepth(frame.Depth)
	}
	return nil
}

func (a *Analyzer) validateDepth(depth *video.Depth) error {
	size, expected := image.Pt(depth.Width, depth.Height), a.input.DepthSize
	switch {
	case a.options.View == Closeup:
		return errors.New("the close-up view cannot use depth")
	case size.X <= 0 || size.Y <= 0 || len(depth.Pix)/size.X < size.Y:
		return fmt.Errorf("the depth map is %dx%d but has %d readings", size.X, size.Y, len(depth.Pix))
	case a.frameCount > 0 && size != expected:
		return fmt.Errorf("the depth map is %dx%d, but the first was %dx%d", size.X, size.Y, expected.X, expected.Y)
	}
	return nil
}

func (a *Analyzer) initialize(frame video.Frame) {
	size := displaySize(frame)
	a.input.WorkingSize = WorkingSize(size)
	a.converter = newConverter(a.input.WorkingSize, size, a.options.Mirrored)
	if frame.Depth != nil {
		a.input.DepthSize = image.Pt(frame.Depth.Width, frame.Depth.Height)
		a.input.Camera = a.options.Camera.scale(frame.Depth, a.input.WorkingSize)
	}
}

// displaySize is the size at which a player shows the frame.
func displaySize(frame video.Frame) image.Point {
	switch {
	case frame.Size != image.Point{}:
		return frame.Size
	case frame.Image != nil:
		return frame.Image.Rect.Size()
	default:
		return image.Pt(frame.Depth.Width, frame.Depth.Height)
	}
}
