// Package render draws results on video frames. It needs no ffmpeg.
//
// Everything is drawn on a transparent overlay, which is then composited in YCbCr,
// so a frame is never converted to RGB before encoding.
package render

import (
	"image"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/video"
)

// Renderer draws the frames of one video, in order.
type Renderer struct {
	size       image.Point
	zones      []stance.Zone
	overlay    *image.RGBA
	canvas     canvas
	frameImage *image.YCbCr
	rgba       *image.RGBA
	maskBuffer *image.Gray // scratch for one mask, zero between uses
	blur       boxBlur
	trails     map[int][]trailPoint
	history    timeline.Timeline
}

// New returns a Renderer with the given output size, which may differ from the video's.
func New(size image.Point, zones []stance.Zone) *Renderer {
	bounds := image.Rectangle{Max: size}
	overlay := image.NewRGBA(bounds)
	return &Renderer{
		size: size, zones: zones, overlay: overlay, canvas: newCanvas(overlay),
		frameImage: image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420),
		maskBuffer: image.NewGray(bounds), trails: make(map[int][]trailPoint),
	}
}

// Annotate returns the frame with its result drawn on it, valid until the next call.
func (r *Renderer) Annotate(frame video.Frame, result *stance.Result) video.Frame {
	frame = ensureImage(frame)
	r.canvas.setResultSize(result.Size)
	r.updateHistory(result)
	r.drawZones(result)
	for i := range result.People {
		r.drawSilhouette(&result.People[i])
	}
	r.drawMask(result.Skin, skinColor)
	for i := range result.People {
		p := &result.People[i]
		r.drawTrail(p)
		r.drawAxis(p)
		r.drawSkeleton(p)
		r.drawParts(p)
	}
	r.drawTimeline(result)
	r.drawLabels(result.People)
	resample(r.frameImage, frame.Image)
	compositeOverlay(r.frameImage, r.overlay, frame.FullRange)
	return video.Frame{Image: r.frameImage, FullRange: frame.FullRange, Time: frame.Time, Size: r.size}
}

// Draw is Annotate with RGBA output.
func (r *Renderer) Draw(frame video.Frame, result *stance.Result) *image.RGBA {
	if r.rgba == nil {
		r.rgba = image.NewRGBA(r.overlay.Rect)
	}
	toRGBA(r.rgba, r.Annotate(frame, result))
	return r.rgba
}
