// Package person finds people and their keypoints with the pose network, on windows that it schedules by activity.
package person

import (
	"cmp"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/crop"
	"github.com/stance/stance/internal/pipeline/detect/person/movenet"
	"github.com/stance/stance/internal/pipeline/state"
)

// Detector runs the network for one video.
type Detector struct {
	params    Params
	scheduler scheduler
	session   *movenet.Session // nil without a model
	rgb       []byte
	started   bool
	views     []state.Detection
	output    state.Detections
}

// NewDetector returns a detector that finds nobody until SetModel. rate is the inferences per second
// on the whole frame, or 0 to schedule windows by activity.
func NewDetector(rate float64, params Params) *Detector {
	d := &Detector{params: params}
	d.scheduler = scheduler{params: &d.params, rate: rate}
	return d
}

// SetModel enables the detector from the next frame on.
func (d *Detector) SetModel(model *movenet.Model) { d.session = model.NewSession() }

// Detect returns the people in the windows that are due in this frame.
func (d *Detector) Detect(frame *state.Frame, masks *state.Masks, feedback *state.Feedback) *state.Detections {
	d.output = state.Detections{Enabled: d.session != nil, Windows: d.output.Windows[:0], People: d.output.People[:0]}
	if d.session == nil {
		return &d.output
	}
	area := geom.BoxOf(masks.ActiveArea)
	for _, w := range d.scheduler.plan(frame, masks, feedback) {
		var bounds geom.Box
		d.views, bounds = d.infer(d.views[:0], frame, masks, w)
		for i := range d.views {
			if !isPartOfNeighbor(d.views[i].Box, bounds, feedback) {
				d.output.People = append(d.output.People, d.views[i])
			}
		}
		if w.quarterTurns == 0 || w.box != area { // a rotated survey is not expected to find upright people
			d.output.Windows = append(d.output.Windows, bounds)
		}
	}
	d.output.People = suppressDuplicates(d.output.People)
	if !d.started {
		d.started = true
		d.verify(frame, masks)
	}
	return &d.output
}

// infer appends the people in a window to detections, and returns the part of the image that the network saw.
func (d *Detector) infer(detections []state.Detection, frame *state.Frame, masks *state.Masks, w window) ([]state.Detection, geom.Box) {
	area := geom.BoxOf(masks.ActiveArea)
	input := w.toCrop(area)
	d.rgb = slices.Grow(d.rgb[:0], 3*input.Size.X*input.Size.Y)[:3*input.Size.X*input.Size.Y]
	input.Sample(d.rgb, frame.Image, false)
	bounds := input.BoxToImage(geom.Box{Right: float64(input.Size.X), Bottom: float64(input.Size.Y)})
	for _, pose := range d.session.Detect(d.rgb, input.Size.X, input.Size.Y, float32(d.params.MinScore)) {
		detection := toDetection(&pose, input, area)
		box, center := detection.Box, detection.Box.Center()
		switch {
		case detection.Confidence < d.params.MinConfidence, box.Empty(), isTruncated(box, bounds, area, 1/w.scale):
		case masks.Ignored != nil && masks.Ignored.At(int(center.X), int(center.Y)):
		case state.IsTall(box) && (w.quarterTurns != 0 || w.magnified && box.Height()*w.scale > d.params.MaxPersonSize):
			// Rotated or magnified furniture passes for an upright person.
		case w.quarterTurns != 0 && box.LongSide()*w.scale > d.params.MaxPersonSize && detection.Confidence < d.params.ClearConfidence:
			// A rotated room passes for a huge one.
		default:
			detections = append(detections, detection)
		}
	}
	return detections, bounds
}

// verify looks again at the first frame's doubtful detections, at other scales, and averages their confidence.
// No motion can vouch for them yet, and the network's errors differ from view to view.
func (d *Detector) verify(frame *state.Frame, masks *state.Masks) {
	const maxCount, viewCount = 4, 3
	area, count := geom.BoxOf(masks.ActiveArea), 0
	for i := range d.output.People {
		detection := &d.output.People[i]
		if detection.Confidence < d.params.ClearConfidence || detection.Confidence > d.params.CertainConfidence || count == maxCount {
			continue
		}
		count++
		for view := range viewCount {
			w := d.scheduler.surround(detection.Box, area, d.params.WindowMargin)
			w.scale = d.scheduler.varyScale(w.scale, detection.Box, view)
			d.views, _ = d.infer(d.views[:0], frame, masks, w)
			best := state.Detection{Confidence: d.params.MinConfidence} // a miss
			for j := range d.views {
				if d.views[j].Box.IoU(detection.Box) > 0.4 && d.views[j].Confidence > best.Confidence {
					best = d.views[j]
				}
			}
			detection.AddView(&best)
		}
	}
}

func toDetection(pose *movenet.Pose, input crop.Window, area geom.Box) state.Detection {
	box := geom.Box{Left: float64(pose.Left), Top: float64(pose.Top), Right: float64(pose.Right), Bottom: float64(pose.Bottom)}
	detection := state.Detection{ViewCount: 1, Score: float64(pose.Score), Box: input.BoxToImage(box).Intersect(area)}
	for i, k := range &pose.Keypoints {
		detection.Keypoints[i] = state.Keypoint{Point: input.ToImage(float64(k.X), float64(k.Y)), Score: float64(k.Score)}
	}
	detection.Confidence = 0.3*detection.Score + 0.7*detection.Keypoints.MeanScore(6)
	return detection
}

// isTruncated reports whether box is off the center of a window and reaches a side of it beyond which the image goes on.
// Such a detection is a part of a neighbor. inputPixel is the size of an input pixel in working pixels.
func isTruncated(box, window, area geom.Box, inputPixel float64) bool {
	inner, center := window.Expand(-2*inputPixel, -2*inputPixel), window.Center()
	return box.Left < inner.Left && window.Left > area.Left+1 && box.Right < center.X ||
		box.Right > inner.Right && window.Right < area.Right-1 && box.Left > center.X ||
		box.Top < inner.Top && window.Top > area.Top+1 && box.Bottom < inner.Bottom-window.Height()/4 ||
		box.Bottom > inner.Bottom && window.Bottom < area.Bottom-1 && box.Top > inner.Top+window.Height()/4
}

// isPartOfNeighbor reports whether box lies in a larger, known person whom the window shows only in part.
func isPartOfNeighbor(box, window geom.Box, feedback *state.Feedback) bool {
	return slices.ContainsFunc(feedback.People, func(person state.PersonFeedback) bool {
		return person.Box.IoA(window) < 0.7 && box.IoA(person.Box) > 0.6 && box.Area() < 0.7*person.Box.Area()
	})
}

// suppressDuplicates sorts by confidence, and drops each detection whose box or joints repeat those of a stronger one.
func suppressDuplicates(detections []state.Detection) []state.Detection {
	const maxIoU, minJointDistance = 0.65, 0.1 // the distance is in long sides
	slices.SortStableFunc(detections, func(a, b state.Detection) int { return cmp.Compare(b.Confidence, a.Confidence) })
	kept := detections[:0]
	for i := range detections {
		d, duplicate := &detections[i], false
		for j := range kept {
			stronger := &kept[j]
			duplicate = duplicate || d.Box.IoU(stronger.Box) > maxIoU ||
				d.Keypoints.MeanDistance(&stronger.Keypoints) < minJointDistance*stronger.Box.LongSide() ||
				d.Confidence < 0.6*stronger.Confidence && d.Box.IoA(stronger.Box) > maxIoU
		}
		if !duplicate {
			kept = append(kept, *d)
		}
	}
	return kept
}
