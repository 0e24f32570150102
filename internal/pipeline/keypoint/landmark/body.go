package landmark

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/pipeline/state"
)

// Indexes of the body's landmarks. Each right one follows the left one, except for the eyes.
const (
	bodyNose, bodyLeftEye, bodyRightEye, bodyLeftEar, bodyLeftMouth = 0, 2, 5, 7, 9
	bodyLeftShoulder, bodyLeftWrist                                 = 11, 15
	bodyLeftPinky, bodyLeftIndex, bodyLeftHip                       = 17, 19, 23
	// The network adds the center of a circle around the body, and a point on it above the head.
	bodyCenter, bodyTop = BodyCount, BodyCount + 1
)

// bodyMargin is the side of the body's region, in diameters of that circle.
const bodyMargin = 1.25

// getHeight returns the person's standing height, even if part of it is outside the image.
func (p *person) getHeight() float64 { return p.body.region.size / bodyMargin / 1.1 }

// followBody crops at the previous landmarks.
func (s *Stage) followBody(body *part) {
	if body.isFound && !body.isUnchanged(&s.source, body.region) {
		s.inferBody(body, body.region)
	}
}

// searchBody crops at the track, and then again at the landmarks that this gives.
func (s *Stage) searchBody(p *person, track *state.Track, face state.Part) {
	body := &p.body
	body.isFound = false
	r := s.estimateBodyRegion(track, face)
	if r.size/bodyMargin*s.source.scale.Y < params.MinBodySize || body.isUnchanged(&s.source, r) {
		return
	}
	s.inferBody(body, r)
	if body.isFound && !body.region.isNear(r, 0.05) {
		s.inferBody(body, body.region)
	}
	if body.isFound = body.isFound && s.matchTrack(p, track); !body.isFound {
		body.recordSample(&s.source, r)
	}
}

func (s *Stage) inferBody(body *part, r region) {
	const stride = 5 // x, y, z, and the logits of visibility and of presence in the image
	n := &s.bodyNetwork
	n.run(&s.source, r, nil)
	body.recordSample(&s.source, r)
	var points [bodyTop + 1]Point
	n.decodePoints(points[:], stride, 1, 0)
	for i := range points {
		v := n.getOutput(0)[i*stride:]
		points[i].Point, points[i].Score = n.toImage(refinePoint(n.session.Output(2), i, v[0], v[1], n.size)), float64(nn.Sigmoid(v[3]))
	}
	up := points[bodyTop].Sub(points[bodyCenter].Point)
	body.points, body.region = append(body.points[:0], points[:BodyCount]...), newRegion(points[bodyCenter].Point, up, 2*bodyMargin*up.Len())
	body.isFound = float64(n.getOutput(1)[0]) >= params.MinPresence && body.region.size >= 1
}

// refinePoint returns the centroid of a landmark's heatmap around its regressed position, if the heatmap has a peak there.
func refinePoint(heatmap *nn.Tensor, index int, x, y float32, inputSize int) (refinedX, refinedY float32) {
	const radius, minPeak = 3, 0.5
	cellSize := float32(inputSize / heatmap.Width)
	column, row := int(x/cellSize), int(y/cellSize)
	if min(x, y) < 0 || max(column, row) >= heatmap.Width {
		return x, y
	}
	var sum, peak float32
	for r := max(row-radius, 0); r <= min(row+radius, heatmap.Height-1); r++ {
		for c := max(column-radius, 0); c <= min(column+radius, heatmap.Width-1); c++ {
			weight := nn.Sigmoid(heatmap.Pixel(r, c)[index])
			refinedX, refinedY, sum, peak = refinedX+weight*float32(c), refinedY+weight*float32(r), sum+weight, max(peak, weight)
		}
	}
	if peak < minPeak {
		return x, y
	}
	return refinedX / sum * cellSize, refinedY / sum * cellSize
}

// matchTrack sets p.trackDistance, and reports whether the body's landmarks are those of the tracked person.
func (s *Stage) matchTrack(p *person, track *state.Track) bool {
	points, sum, weight := p.body.points, 0.0, 0.0
	for _, pair := range [...][2]int{{state.LeftEar, bodyLeftEar}, {state.LeftShoulder, bodyLeftShoulder}, {state.LeftHip, bodyLeftHip}} {
		if k := track.Keypoints.Midpoint(pair[0]); track.HasKeypoints && k.Score >= params.MinKeypointScore {
			sum, weight = sum+k.Score*s.source.flip(k.Point).Dist(getMidpoint(points, pair[1])), weight+k.Score
		}
	}
	if weight == 0 { // the distance of the shoulders from the box
		at, box := s.source.flip(getMidpoint(points, bodyLeftShoulder)), track.Box
		sum, weight = math.Hypot(max(box.Left-at.X, at.X-box.Right, 0), max(box.Top-at.Y, at.Y-box.Bottom, 0)), 1
	}
	p.trackDistance = sum / weight / p.getHeight()
	return p.trackDistance <= params.MaxTrackDistance
}

func getMidpoint(points []Point, left int) geom.Point {
	return interpolate(points[left].Point, points[left+1].Point, 0.5)
}

// estimateBodyRegion uses the best available of the trunk, the shoulders, the face and the box. The factors are
// human proportions.
func (s *Stage) estimateBodyRegion(track *state.Track, face state.Part) region {
	k := &track.Keypoints
	shoulders, hips, eyes := k.Midpoint(state.LeftShoulder), k.Midpoint(state.LeftHip), k.Midpoint(state.LeftEye)
	hasShoulders := track.HasKeypoints && shoulders.Score >= params.MinKeypointScore
	center, up := track.Box.Center(), geom.Point{Y: -0.55 * track.Box.LongSide()}
	switch {
	case hasShoulders && hips.Score >= params.MinKeypointScore:
		center, up = hips.Point, shoulders.Sub(hips.Point).Mul(1.75)
	case hasShoulders && eyes.Score >= params.MinKeypointScore:
		trunkLength := max(1.4*k[state.LeftShoulder].Dist(k[state.RightShoulder].Point), 2*eyes.Dist(shoulders.Point))
		trunk := newRegion(center, eyes.Sub(shoulders.Point), 0).up.Mul(trunkLength)
		center, up = shoulders.Sub(trunk), trunk.Mul(1.75)
	case face.Found && !face.Box.Empty():
		center, up = face.Center.Add(geom.Point{Y: 4 * face.Box.Width()}), geom.Point{Y: -5 * face.Box.Width()}
	}
	flip := s.source.flip
	return newRegion(flip(center), flip(center.Add(up)).Sub(flip(center)), 2*bodyMargin*up.Len())
}
