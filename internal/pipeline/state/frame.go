// Package state defines the values that pipeline stages pass to each other.
// Coordinates are pixels of the working image, and times are seconds of video.
// A stage owns the memory of its output, which is valid until its next call; other stages only read it.
package state

import (
	"image"

	"github.com/stance/stance/internal/imgproc/mask"
)

// Frame is the output of preprocessing.
type Frame struct {
	// Time is measured from the first frame, and DeltaTime from the previous one (0 at first).
	Time, DeltaTime float64
	// Image is the working image: 4:2:0, video range, square pixels, at most 200,000 of them.
	// With depth alone it is that depth in gray. Previous is the one before, or Image at first.
	Image, Previous *image.YCbCr
	// Source is the image at the size that it arrived in, for stages that need more detail. It is nil with depth alone.
	Source *image.YCbCr
	// SourceFullRange is set when Source has levels from 0 to 255.
	SourceFullRange bool
	// Skipped is set when the frame matched the previous one under Feedback.SkipPolicy, whose Image then stands for it.
	Skipped bool
	// HasColor is false in grayscale and infrared footage.
	HasColor bool
	// Corrupt is set while the decoder conceals lost or damaged data.
	Corrupt bool
	// Depth is nil without a depth camera.
	Depth *Depth
}

// Size is the width and height of the working image.
func (f *Frame) Size() image.Point { return f.Image.Rect.Size() }

// Masks is the output of segmentation.
type Masks struct {
	// Foreground holds people, animals and objects that are not in the background model.
	Foreground *mask.Mask
	// Motion holds the pixels that differ from the previous frame. It is empty with depth.
	Motion *mask.Mask
	// Skin is the face-and-hands plane of the close-up view, and nil otherwise.
	Skin *mask.Mask
	// Ignored holds the pixels of the ignore zones, and is nil without any.
	Ignored *mask.Mask

	// Floor is fitted to the depth maps. It is the zero value without depth, and until the floor has been seen.
	Floor Plane
	// Presegmented is set when the depth camera removes the background itself.
	Presegmented bool

	// ActiveArea is the image without its letterbox bars.
	ActiveArea image.Rectangle
	// Dark is set while the image is too dark to show anyone.
	Dark bool
	// IlluminationChanging is set while the light changes, and until the camera has adjusted.
	IlluminationChanging bool
	// CameraShift is the displacement of the whole image since the previous frame.
	CameraShift image.Point
	// BackgroundReset is set on a frame in which a global change reinitialized the background model.
	BackgroundReset bool
	// SkipPolicy applies to the following frames.
	SkipPolicy SkipPolicy
}

// NewMasks returns empty masks for a working image of the given size.
func NewMasks(size image.Point) *Masks {
	return &Masks{Foreground: mask.New(size.X, size.Y), Motion: mask.New(size.X, size.Y), ActiveArea: image.Rectangle{Max: size}}
}

// EraseIgnored stores ignored, which may be nil, and clears it from Foreground and Motion.
func (m *Masks) EraseIgnored(ignored *mask.Mask) {
	if m.Ignored = ignored; ignored != nil {
		m.Foreground.AndNot(ignored)
		m.Motion.AndNot(ignored)
	}
}

// SkipPolicy lets preprocessing skip static frames: before Until, a frame is skipped if a subsampled
// comparison finds almost no pixel that changed by Level.
type SkipPolicy struct {
	Until float64
	Level byte
}
