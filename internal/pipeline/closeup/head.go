package closeup

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	templateSide = 10
)

// head is the position and size of a face. Between detections, under occlusion and in profile, template matching tracks it.
type head struct {
	// center and width are in cells.
	center geom.Point
	width  float64
	// confidence is the running mean of the face detector's score.
	confidence float64
	// template is the luma on a grid over the face.
	template [templateSide * templateSide]uint8
	// matchError is the latest result of computeMatchError.
	matchError float64
	// The times of the face detector's next run, and of its latest success.
	nextDetectionAt, faceDetectedAt float64
}

func (h *head) box() geom.Box { return geom.BoxAround(h.center, h.width, h.width*face.AspectRatio) }

// toCells converts a position from face widths relative to the face's center to cells.
func (h *head) toCells(p geom.Point) geom.Point { return h.center.Add(p.Mul(h.width)) }

// boxInCells converts a box in the same way.
func (h *head) boxInCells(left, top, right, bottom float64) geom.Box {
	return geom.Box{Left: left, Top: top, Right: right, Bottom: bottom}.Scale(h.width).Translate(h.center)
}

// reset moves the head to f, which is in pixels.
func (h *head) reset(f face.Face, c *cells, now float64) {
	*h = head{center: f.Center.Mul(1.0 / cellSide), width: f.Width / cellSide, confidence: f.Score}
	h.nextDetectionAt, h.faceDetectedAt = now+params.FaceDetectionPeriod, now
	h.template = h.sampleTemplate(c, image.Point{})
}

func (h *head) trackFace(frame *state.Frame, c *cells, detector *face.Detector) {
	h.matchError = h.matchTemplate(c)
	if frame.Time < h.nextDetectionAt {
		return
	}
	h.nextDetectionAt = frame.Time + params.FaceDetectionPeriod
	width := h.width * cellSide
	radius := width * min(0.6+frame.Time-h.faceDetectedAt, 2)
	faces := findFaces(frame, detector, geom.BoxAround(h.center.Mul(cellSide), radius, radius), width/1.19, width*1.2)
	if len(faces) == 0 || faces[0].Score < params.LowFaceScore {
		h.confidence *= 0.9
		return
	}
	f := faces[0]
	alpha := min(f.Score/(f.Score+0.25*h.confidence), 1)
	h.center = h.center.Add(f.Center.Mul(1.0 / cellSide).Sub(h.center).Mul(alpha))
	h.width *= math.Pow(f.Width/width, alpha/2)
	if f.Score > h.confidence/3 { // no hand occludes the face
		h.template = h.sampleTemplate(c, image.Point{})
	}
	h.confidence += (f.Score - h.confidence) / 4
	h.faceDetectedAt = frame.Time
}

// snapToPatch moves a head that has not been detected for a second towards the oval skin patch under it.
func (h *head) snapToPatch(patch *blob.Blob, c *cells, now float64) {
	if now < h.faceDetectedAt+1 || !patch.Box().Contains(h.center) || !parts.IsFaceShaped(patch) {
		return
	}
	if f := faceFromPatch(patch); math.Abs(math.Log(f.Width/cellSide/h.width)) < 0.4 {
		h.center = h.center.Add(f.Center.Mul(1.0 / cellSide).Sub(h.center).Mul(0.3))
		h.template = h.sampleTemplate(c, image.Point{})
	}
}

func findFaces(frame *state.Frame, detector *face.Detector, region geom.Box, minWidth, maxWidth float64) []face.Face {
	if frame.HasColor {
		return detector.FindInColor(frame.Image, region, minWidth, maxWidth)
	}
	return detector.Find(face.Luma(frame.Image), region, minWidth, maxWidth)
}

// sampleTemplate reads the luma over the head, with the hair, shifted by some cells.
func (h *head) sampleTemplate(c *cells, shift image.Point) (grid [templateSide * templateSide]uint8) {
	box := h.boxInCells(-0.55, -0.85, 0.55, 0.55)
	var columns [templateSide]int
	for i := range columns {
		columns[i] = min(max(int(box.Left+(float64(i)+0.5)/templateSide*box.Width())+shift.X, 0), c.width-1)
	}
	for j := range templateSide {
		row := c.row(c.luma, min(max(int(box.Top+(float64(j)+0.5)/templateSide*box.Height())+shift.Y, 0), c.height-1))
		for i, x := range &columns {
			grid[j*templateSide+i] = row[x]
		}
	}
	return grid
}

// computeMatchError is the mean absolute difference from the template, 0..1. Each term is capped, so partial occlusion has little effect.
func (h *head) computeMatchError(c *cells, shift image.Point) float64 {
	const maxDifference = 25
	sum := 0
	for i, v := range h.sampleTemplate(c, shift) {
		sum += min(absDiff(v, h.template[i]), maxDifference)
	}
	return float64(sum) / float64(maxDifference*len(h.template))
}

// matchTemplate moves the head to the best match nearby, if that is good enough, and returns its error.
func (h *head) matchTemplate(c *cells) float64 {
	var shift image.Point
	minError := h.computeMatchError(c, shift) - 0.02 // a bias against moving
	for step := max(int(h.width/5), 1); step > 0; step /= 2 {
		for range 2 {
			from := shift
			for _, d := range [...]image.Point{{step, 0}, {-step, 0}, {0, step}, {0, -step}} {
				if m := h.computeMatchError(c, from.Add(d)); m < minError {
					minError, shift = m, from.Add(d)
				}
			}
			if shift == from {
				break
			}
		}
	}
	if minError < params.MaxMatchError {
		h.center = h.center.Add(geom.Point{X: float64(shift.X), Y: float64(shift.Y)})
	}
	return minError
}
