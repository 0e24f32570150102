package limb

import (
	"image"

	"github.com/stance/stance/internal/algo/asift"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	patchSide = 40 // pixels; the paper's 80, at half its 640x480
)

// jointTracker tracks a joint between consecutive frames with ASIFT. The zero value is ready.
type jointTracker struct {
	matcher       asift.Matcher
	inpainter     asift.Inpainter
	before, after *image.Gray
}

// track returns the joint's position in frame, in pixels.
func (f *jointTracker) track(frame *state.Frame, part *jointState) (geom.Point, bool) {
	if f.before == nil {
		bounds := image.Rect(0, 0, patchSide, patchSide)
		f.before, f.after = image.NewGray(bounds), image.NewGray(bounds)
	}
	step := params.PatchWidth * frame.Depth.Camera.Focal.X / part.z / patchSide
	center := geom.Point{X: patchSide / 2, Y: patchSide / 2}
	corner := part.position.Sub(center.Mul(step))
	before, after := patchSource{frame.Depth.Previous, nil}, patchSource{frame.Depth.Pix, nil}
	if frame.HasColor {
		before.image, after.image = frame.Previous, frame.Image
	}
	before.extractPatch(f.before, frame.Depth, corner, step, part.z)
	after.extractPatch(f.after, frame.Depth, corner, step, part.z)
	f.inpainter.Inpaint(f.before)
	f.inpainter.Inpaint(f.after)
	position, ok := f.matcher.TrackPoint(f.before, f.after, center, params.MaxTiltLevel)
	return corner.Add(position.Mul(step)), ok
}

// patchSource is a depth map, and its image if that has color.
type patchSource struct {
	depth []uint16
	image *image.YCbCr
}

// extractPatch fills patch with the luma, or else the depth, of the pixels about z mm away. The rest is 0.
func (v patchSource) extractPatch(patch *image.Gray, d *state.Depth, corner geom.Point, step, z float64) {
	clear(patch.Pix)
	for row := range patchSide {
		y := int(corner.Y + float64((float64(row)+0.5)*step))
		for column := range patchSide {
			x := int(corner.X + float64((float64(column)+0.5)*step))
			if uint(x) >= uint(d.Width) || uint(y) >= uint(d.Height) {
				continue
			}
			reading := v.depth[y*d.Width+x]
			behind := int(reading) - int(z) + params.PatchDepth
			if reading == 0 || behind < 0 || behind > 2*params.PatchDepth {
				continue
			}
			level := uint8(255 - behind/2)
			if v.image != nil {
				level = max(v.image.Y[y*v.image.YStride+x], asift.MinForegroundLevel)
			}
			patch.Pix[row*patch.Stride+column] = level
		}
	}
}

// reconcile checks a match against the constant-velocity prediction (Brandão et al., section 3.6.4).
// Positions are in cells. The caller moves a result that is off the body onto it.
func reconcile(g *geodesic.Grid, matched, predicted geom.Point) geom.Point {
	agree := matched.Dist(predicted) <= params.MaxPredictionError
	switch {
	case !g.Covers(predicted):
		return matched
	case !g.Covers(matched) && agree:
		return predicted
	case g.Covers(matched) && !agree:
		return matched.Add(predicted).Mul(0.5)
	default:
		return matched
	}
}
