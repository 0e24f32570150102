package limb

import (
	"image"
	"math"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/pipeline/state"
)

const side = 100

// drawDisc draws a textured disc with an uneven surface, 2 m away, in front of a checkered wall.
func drawDisc(center geom.Point) ([]uint16, *image.YCbCr, blob.Blob) {
	depth, img, m := make([]uint16, side*side), resize.NewImage(image.Pt(side, side)), mask.New(side, side)
	for x, y := range geom.Points(m.Bounds()) {
		d := geom.Point{X: float64(x), Y: float64(y)}.Sub(center)
		depth[y*side+x], img.Y[y*img.YStride+x] = 4000, uint8(40+(x/5+y/5)%2*160)
		if texture := rng.ValueNoise(d.X/5, d.Y/5); d.Len() < 22 {
			depth[y*side+x], img.Y[y*img.YStride+x] = uint16(2000+60*texture), uint8(128+90*texture)
			m.Set(x, y)
		}
	}
	return depth, img, blob.Measure(m.AppendRuns(nil))
}

func TestUnlabeledJointIsTrackedUntilTimeout(t *testing.T) {
	from, to := geom.Point{X: 45, Y: 50}, geom.Point{X: 51, Y: 46}
	for _, hasColor := range []bool{true, false} {
		d := &state.Depth{Width: side, Height: side, Camera: state.Camera{Focal: geom.Point{X: 240, Y: 240}}}
		frame := &state.Frame{Time: 0.1, DeltaTime: 0.1, HasColor: hasColor, Depth: d}
		var silhouette blob.Blob
		d.Previous, frame.Previous, _ = drawDisc(from)
		d.Pix, frame.Image, silhouette = drawDisc(to)
		var l DepthLabeler
		l.grid.FromDepth(&silhouette, d)

		state := jointState{found: true, position: from, z: 2000}
		if l.updateJoint(frame, &state, estimate{}, l.grid.ToCells(from)); !state.found || state.position.Dist(to) > 2 || math.Abs(state.z-2000) > 70 {
			t.Errorf("hasColor %v: the part is %+v, expected it at %v", hasColor, state, to)
		}
		frame.Time += params.TrackingTimeout
		if l.updateJoint(frame, &state, estimate{}, l.grid.ToCells(to)); state.found {
			t.Errorf("hasColor %v: it is still tracked long after its label", hasColor)
		}
		if l.updateJoint(frame, &state, newConfidentEstimate(l.grid.ToCells(to)), geom.Point{}); !state.found {
			t.Errorf("hasColor %v: a new label does not recover it", hasColor)
		}
	}
}

func TestReconcileChecksMatchAgainstPrediction(t *testing.T) {
	var l DepthLabeler
	m := mask.New(side, side)
	m.FillRect(image.Rect(0, 0, 30, 30))
	l.grid.FromSilhouette(new(blob.Measure(m.AppendRuns(nil))), 1)
	for name, c := range map[string]struct{ matched, predicted, expected float64 }{
		"both off the body":     {35, 40, 35},
		"the match is just off": {31, 28, 28},
		"the match is far off":  {45, 20, 45},
		"the prediction is off": {10, 40, 10},
		"they agree":            {10, 13, 10},
		"they disagree":         {4, 24, 14},
	} {
		if got := reconcile(&l.grid, geom.Point{X: c.matched, Y: 5}, geom.Point{X: c.predicted, Y: 5}); got.X != c.expected {
			t.Errorf("%s: got %v, expected %v", name, got.X, c.expected)
		}
	}
}
