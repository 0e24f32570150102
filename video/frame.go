package video

import "image"

// Frame is one frame of a video: an image, a depth map, or both.
type Frame struct {
	// Image is upright, 4:2:0, with its origin at (0, 0). It is nil when there is only depth.
	Image *image.YCbCr
	// FullRange reports that Image uses 0..255, as JPEG does, rather than video's 16..235.
	FullRange bool
	// Depth is nil without a depth camera.
	Depth *Depth
	// Time is in seconds since the first frame.
	Time float64
	// Size is the display size, and the coordinate space of all results. Image may be
	// smaller, or have non-square pixels. Zero means the size of Image, or of Depth.
	Size image.Point
	// KeyFrame reports that Image was encoded without reference to other frames. Only inputs that ffmpeg decodes set it.
	KeyFrame bool
	// Corrupt reports that the decoder is known to be concealing errors, so Image may be smeared or blocky.
	// It is set from a lost packet or a decoding error until the next key frame.
	Corrupt bool
}
