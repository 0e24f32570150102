package camera

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
	"sync"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/video"
)

// maxSnapshotWidth bounds the memory of a replay, which holds some 150 images.
const maxSnapshotWidth = 640

// snapshotter copies the frames of a camera that has pixels enabled. The zero value is ready.
type snapshotter struct {
	downscaler  *resize.Downscaler
	displaySize image.Point
}

// takeSnapshot copies frame and returns a function that encodes it as JPEG on first use.
func (p *snapshotter) takeSnapshot(frame video.Frame, displaySize image.Point) func() []byte {
	if displaySize != p.displaySize {
		size := displaySize
		for size.X > maxSnapshotWidth {
			size = image.Pt(size.X/2, max(size.Y/2, 1))
		}
		p.downscaler, p.displaySize = resize.NewDownscaler(size), displaySize
	}
	small, _ := p.downscaler.Downscale(frame.Image, frame.FullRange)
	img := *small
	img.Y, img.Cb, img.Cr = slices.Clone(img.Y), slices.Clone(img.Cb), slices.Clone(img.Cr)
	return sync.OnceValue(func() []byte {
		expandRange(img.Y, 16, 0, 219)
		expandRange(img.Cb, 128, 128, 224)
		expandRange(img.Cr, 128, 128, 224)
		var out bytes.Buffer
		_ = jpeg.Encode(&out, &img, nil) // only the writer could fail
		return out.Bytes()
	})
}

// expandRange converts a limited-range plane to full range: v = (v-from)*255/span + to.
func expandRange(plane []uint8, from, to, span int) {
	for i, v := range plane {
		plane[i] = uint8(min(max((int(v)-from)*255/span+to, 0), 255))
	}
}
