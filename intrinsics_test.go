package stance

import (
	"image"
	"math"
	"testing"

	"github.com/stance/stance/video"
)

func TestFocalLengthPrecedence(t *testing.T) {
	for _, c := range []struct{ option, source, expected float64 }{{600, 517, 600}, {0, 517, 517}, {0, 0, 571}} {
		depth := &video.Depth{Width: 640, Height: 480, FocalLength: c.source}
		if got := 2 * (DepthCamera{FX: c.option}).scale(depth, image.Pt(320, 240)).Focal.Y; math.Abs(got-c.expected) > 0.5 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
