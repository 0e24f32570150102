package action

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
)

// The keypoint features fill the same Vector as the silhouette features. The extremities are joints, and the
// offsets of innerJoints replace the silhouette's coverage. All are relative to the skeleton's own size.
const (
	// minJointScore is the score below which a joint is assumed to be at its rest position.
	minJointScore = 0.15
	// skeletonSizeTime is the time constant of the skeleton's size, in seconds. It follows a walk towards the camera.
	skeletonSizeTime = 0.5
	// chestOffset is the distance from between the shoulders to the origin, in body heights.
	chestOffset = 0.145
	// minHeightPerBoxSide bounds the skeleton's size from below, for when too few joints have a high score.
	minHeightPerBoxSide = 0.8
	// spineGain is the levels for a component of the spine's unit vector.
	spineGain = 40
	// aspectGain is the levels for the log of the box's aspect ratio, which holds where the joints of a lying person are unreliable.
	aspectGain = 60
)

// jointPair is a left joint, which the right one follows in state.Keypoints, and its position in a standing body,
// in body heights from the origin.
type jointPair struct {
	left int
	rest geom.Point
}

var (
	innerJoints = [...]jointPair{
		{state.LeftShoulder, geom.Point{X: 0.1, Y: -chestOffset}}, {state.LeftElbow, geom.Point{X: 0.12, Y: 0.03}},
		{state.LeftHip, geom.Point{X: 0.06, Y: chestOffset}}, {state.LeftKnee, geom.Point{X: 0.06, Y: 0.38}},
	}
	wrists = jointPair{state.LeftWrist, geom.Point{X: 0.12, Y: 0.18}}
	ankles = jointPair{state.LeftAnkle, geom.Point{X: 0.06, Y: 0.6}}
)

// skeletonFrame is a bodyFrame that is fitted to keypoints.
type skeletonFrame struct {
	bodyFrame
	keypoints *state.Keypoints
	down      geom.Point // the unit vector along the spine
}

// extractFromKeypoints writes the features of a track's skeleton to dst. An extractor must not be used for both kinds.
func (e *featureExtractor) extractFromKeypoints(dst *Vector, now float64, track *state.Track, mirrored bool) {
	k, first, seconds := &track.Keypoints, e.height == 0, now-e.time
	if height := max(parts.EstimateHeight(k), minHeightPerBoxSide*track.Box.LongSide()); first {
		e.height = height
	} else {
		e.height = lowPass(e.height, height, seconds, skeletonSizeTime)
	}
	s := fitSkeletonFrame(k, e.height, mirrored)
	var found state.Parts
	found[state.Head] = state.Part{Found: true, Center: k.Midpoint(state.LeftEar).Point}
	for side := range 2 {
		found[state.LeftHand+state.PartName(side)] = state.Part{Found: true, Center: s.locatePair(wrists)[side]}
		found[state.LeftFoot+state.PartName(side)] = state.Part{Found: true, Center: s.locatePair(ankles)[side]}
	}
	e.updateHistories(now, &found, s.bodyFrame, first)
	e.writeGrid(dst[gridStart:], geom.BoxAround(s.torso.Center, 1.2*s.height, 1.4*s.height), s.bodyFrame)
	s.writeInnerJoints(dst[coverageStart:offsetStart])
	dst[offsetStart-1] = quantize(zeroLevel + aspectGain*math.Log(max(track.Box.Width(), 1)/max(track.Box.Height(), 1)))
	e.writeHistories(dst)
}

func fitSkeletonFrame(k *state.Keypoints, height float64, mirrored bool) skeletonFrame {
	s := skeletonFrame{bodyFrame{height: height, side: 1}, k, geom.Point{Y: 1}}
	if mirrored {
		s.side = -1
	}
	shoulders, hips := k.Midpoint(state.LeftShoulder), k.Midpoint(state.LeftHip)
	if spine := hips.Sub(shoulders.Point); hips.Score >= minJointScore && spine.Len() > 0 {
		s.down = spine.Mul(1 / spine.Len())
	}
	s.torso.Center = shoulders.Add(s.down.Mul(chestOffset * height))
	return s
}

// locatePair returns a pair's positions, ordered as for a person who faces the camera, so that facing away changes little.
func (s *skeletonFrame) locatePair(pair jointPair) (points [2]geom.Point) {
	right := geom.Point{X: s.down.Y, Y: -s.down.X}
	for i := range points {
		k := s.keypoints[pair.left+i]
		if points[i] = k.Point; k.Score < minJointScore {
			outwards := math.Copysign(1, s.keypoints[state.LeftShoulder+i].X-s.keypoints[state.RightShoulder-i].X)
			points[i] = s.torso.Center.Add(right.Mul(outwards * pair.rest.X).Add(s.down.Mul(pair.rest.Y)).Mul(s.height))
		}
	}
	if s.side*(points[0].X-points[1].X) < 0 {
		points[0], points[1] = points[1], points[0]
	}
	return points
}

func (s *skeletonFrame) writeInnerJoints(dst []byte) {
	clear(dst)
	dst[0], dst[1] = quantize(zeroLevel+spineGain*s.side*s.down.X), quantize(zeroLevel+spineGain*s.down.Y)
	for i, pair := range innerJoints {
		for side, point := range s.locatePair(pair) {
			offset := point.Sub(s.torso.Center).Mul(offsetGain / s.height)
			dst[2+4*i+2*side], dst[3+4*i+2*side] = quantize(zeroLevel+s.side*offset.X), quantize(zeroLevel+offset.Y)
		}
	}
}
