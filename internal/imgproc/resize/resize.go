// Package resize downscales any frame to the working image that the stages analyze.
package resize

import (
	"bytes"
	"fmt"
	"image"
)

// MaxWorkingPixels bounds the cost of a frame. Someone a tenth of the image high still has about 20 rows.
const MaxWorkingPixels = 200_000

// Levels of video-range samples.
const (
	Black         = 16
	White         = 235
	NeutralChroma = 128 // Cb and Cr of gray
)

// WorkingSize halves a size until it is small enough to analyze.
func WorkingSize(size image.Point) image.Point {
	for size.X*size.Y > MaxWorkingPixels {
		size = image.Pt(max(size.X/2, 1), max(size.Y/2, 1))
	}
	return size
}

// NewImage returns a black 4:2:0 image whose luma rows are padded to 64 bytes, like the rows of a mask.
func NewImage(size image.Point) *image.YCbCr {
	stride := (size.X + 63) &^ 63
	chroma := stride / 2 * ((size.Y + 1) / 2)
	return &image.YCbCr{
		Y: bytes.Repeat([]byte{Black}, stride*size.Y), Cb: bytes.Repeat([]byte{NeutralChroma}, chroma), Cr: bytes.Repeat([]byte{NeutralChroma}, chroma),
		YStride: stride, CStride: stride / 2, SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rectangle{Max: size},
	}
}

// Validate returns an error if Downscale cannot read img.
func Validate(img *image.YCbCr) error {
	if img.SubsampleRatio != image.YCbCrSubsampleRatio420 || img.Rect.Min != (image.Point{}) {
		return fmt.Errorf("image must be 4:2:0 with its origin at (0, 0), got %v at %v; video.FromImage converts other images",
			img.SubsampleRatio, img.Rect.Min)
	}
	if img.Rect.Empty() {
		return fmt.Errorf("image must not be empty, got bounds %v", img.Rect)
	}
	for _, p := range planesOf(img) {
		if p.stride < p.width || len(p.pix) < (p.height-1)*p.stride+p.width {
			return fmt.Errorf("image plane of %dx%d has too few samples: length %d, stride %d", p.width, p.height, len(p.pix), p.stride)
		}
	}
	return nil
}

// HasColor reports whether the image is not gray, judging by a grid of samples.
func HasColor(img *image.YCbCr) bool {
	const grid, tolerance, minColorCount = 16, 4, 3 // samples a side, chroma levels, samples
	size, colorCount := img.Rect.Size(), 0
	for i := range grid * grid {
		at := img.COffset((2*(i%grid)+1)*size.X/(2*grid), (2*(i/grid)+1)*size.Y/(2*grid))
		cb, cr := int(img.Cb[at])-NeutralChroma, int(img.Cr[at])-NeutralChroma
		if cb*cb+cr*cr > tolerance*tolerance {
			if colorCount++; colorCount == minColorCount {
				return true
			}
		}
	}
	return false
}

// plane is one channel of an image.
type plane struct {
	pix                   []byte
	stride, width, height int
}

func (p *plane) row(y int) []byte { return p.pix[y*p.stride:][:p.width] }

func planesOf(img *image.YCbCr) [3]plane {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	return [3]plane{{img.Y, img.YStride, w, h}, {img.Cb, img.CStride, (w + 1) / 2, (h + 1) / 2}, {img.Cr, img.CStride, (w + 1) / 2, (h + 1) / 2}}
}
