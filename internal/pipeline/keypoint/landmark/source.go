package landmark

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/crop"
	"github.com/stance/stance/internal/pipeline/state"
)

// source is the frame at its full size, addressed in working pixels. A mirror image is flipped back, so that the
// networks see each side where they expect it.
type source struct {
	image      *image.YCbCr
	fullRange  bool
	isMirrored bool
	time       float64
	bounds     geom.Box   // of the working image
	scale      geom.Point // source pixels per working pixel
}

func (s *source) setFrame(frame *state.Frame) {
	s.image, s.fullRange, s.time = frame.Source, frame.SourceFullRange, frame.Time
	s.bounds = geom.BoxOf(image.Rectangle{Max: frame.Size()})
	s.scale = geom.Point{X: float64(s.image.Rect.Dx()) / s.bounds.Right, Y: float64(s.image.Rect.Dy()) / s.bounds.Bottom}
}

// flip converts a position between the frame and the unmirrored image, in either direction.
func (s *source) flip(p geom.Point) geom.Point {
	if s.isMirrored {
		p.X = s.bounds.Right - p.X
	}
	return p
}

// getWindow returns the map from a crop with the given side to source pixels.
func (s *source) getWindow(r region, side int) crop.Window {
	toSource := func(x, y float64) geom.Point {
		p := s.flip(r.toImage(x/float64(side)-0.5, y/float64(side)-0.5))
		return geom.Point{X: p.X * s.scale.X, Y: p.Y * s.scale.Y}
	}
	origin := toSource(0, 0)
	return crop.Window{Size: image.Pt(side, side), Origin: origin, Right: toSource(1, 0).Sub(origin), Down: toSource(0, 1).Sub(origin)}
}

// thumbnailSide is fine enough for a blink to change several samples of a face.
const thumbnailSide = 40

// thumbnail is a grid of luma samples.
type thumbnail [thumbnailSide * thumbnailSide]byte

func (s *source) sampleThumbnail(dst *thumbnail, r region) {
	w, size := s.getWindow(r, thumbnailSide), s.image.Rect.Size()
	for row := range thumbnailSide {
		p := w.ToImage(0.5, float64(row)+0.5)
		for column := range thumbnailSide {
			x, y := min(max(int(p.X), 0), size.X-1), min(max(int(p.Y), 0), size.Y-1)
			dst[row*thumbnailSide+column], p = s.image.Y[y*s.image.YStride+x], p.Add(w.Right)
		}
	}
}
