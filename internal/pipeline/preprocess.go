package pipeline

import (
	"image"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/kernel/wide"
	"github.com/stance/stance/internal/pipeline/state"
)

// Input is a validated frame. The pipeline keeps none of its memory.
type Input struct {
	// Time is in seconds, from any origin.
	Time float64
	// WorkingSize is the same for every frame.
	WorkingSize image.Point
	// Image is nil with depth alone.
	Image              *image.YCbCr
	FullRange, Corrupt bool
	// Depth is nil without a depth camera. DepthSize is the same for every frame, and Camera is in working pixels.
	Depth     []uint16
	DepthSize image.Point
	Camera    state.Camera
}

// preprocessor converts inputs to the working size, and skips static frames.
type preprocessor struct {
	downscaler *resize.Downscaler // nil until the first frame
	startTime  float64
	frame      state.Frame
	columns    []int32 // the depth map's column for each working column
}

func (p *preprocessor) process(input *Input, policy state.SkipPolicy) *state.Frame {
	if p.downscaler == nil {
		p.downscaler, p.startTime = resize.NewDownscaler(input.WorkingSize), input.Time
	}
	frame := &p.frame
	now := max(input.Time-p.startTime, frame.Time) // time never runs backwards
	frame.Time, frame.DeltaTime = now, now-frame.Time
	frame.Source, frame.SourceFullRange, frame.Corrupt = input.Image, input.FullRange, input.Corrupt
	if frame.Skipped = now < policy.Until && p.downscaler.Unchanged(input.Image, input.FullRange, policy.Level); frame.Skipped {
		frame.Previous = frame.Image
	} else {
		frame.Image, frame.Previous = p.downscaler.Downscale(input.Image, input.FullRange)
		frame.HasColor = input.Image != nil && resize.HasColor(frame.Image)
	}
	if input.Depth != nil {
		p.loadDepth(input)
	}
	return frame
}

// loadDepth sets frame.Depth. For an input without an image, it also draws the depth into frame.Image.
func (p *preprocessor) loadDepth(input *Input) {
	frame, size := &p.frame, input.WorkingSize
	first := frame.Depth == nil
	if first {
		p.columns = make([]int32, size.X)
		for x := range p.columns {
			p.columns[x] = int32(x * input.DepthSize.X / size.X)
		}
		frame.Depth = &state.Depth{
			Pix: make([]uint16, size.X*size.Y), Previous: make([]uint16, size.X*size.Y),
			Width: size.X, Height: size.Y, Camera: input.Camera,
		}
	}
	d := frame.Depth
	d.Pix, d.Previous = d.Previous, d.Pix
	p.resampleDepth(d, input.Depth, input.DepthSize)
	if first {
		copy(d.Previous, d.Pix)
	}
	if input.Image == nil {
		for y := range d.Height {
			wide.DepthToLuma(frame.Image.Y[y*frame.Image.YStride:][:d.Width], d.Row(y))
		}
	}
}

// resampleDepth uses nearest-neighbor sampling, because averaging would invent surfaces between a person and the wall.
func (p *preprocessor) resampleDepth(dst *state.Depth, src []uint16, size image.Point) {
	for y := range dst.Height {
		row, sourceRow := dst.Row(y), src[y*size.Y/dst.Height*size.X:][:size.X]
		switch len(sourceRow) {
		case len(row):
			copy(row, sourceRow)
		case 2 * len(row):
			wide.Decimate(row, sourceRow)
		default:
			for x, column := range p.columns {
				row[x] = sourceRow[column]
			}
		}
	}
}
