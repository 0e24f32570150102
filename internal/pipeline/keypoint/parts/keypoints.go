package parts

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/state"
)

// Proportions of an adult, as fractions of their height, from which a skeleton's size is estimated.
const (
	torsoLength      = 0.29 // from between the shoulders to between the hips
	legSegmentLength = 0.245
	earSpan          = 0.088
)

// EstimateHeight returns the standing height that the skeleton implies, in pixels, in any posture.
// Foreshortening only shortens a segment, so it takes the largest estimate.
func EstimateHeight(k *state.Keypoints) float64 {
	height := 1.0
	addSegment := func(a, b state.Keypoint, length float64) {
		if min(a.Score, b.Score) >= params.MinKeypointScore {
			height = max(height, a.Dist(b.Point)/length)
		}
	}
	addSegment(k.Midpoint(state.LeftShoulder), k.Midpoint(state.LeftHip), torsoLength)
	addSegment(k[state.LeftShoulder], k[state.RightShoulder], shoulderSpan)
	addSegment(k[state.LeftEar], k[state.RightEar], earSpan)
	for i := state.LeftHip; i <= state.RightKnee; i++ {
		addSegment(k[i], k[i+2], legSegmentLength)
	}
	return height
}

// FaceCenter returns the center of a face of the given width, with the mean score of the nose and eyes.
func FaceCenter(k *state.Keypoints, width float64) state.Keypoint {
	eyes, nose := k.Midpoint(state.LeftEye), k[state.Nose]
	center := eyes.Add(nose.Sub(eyes.Point).Mul(1.0 / 3))
	return state.Keypoint{Point: center.Add(geom.Point{Y: 0.05 * width}), Score: (2*eyes.Score + nose.Score) / 3}
}

// HandCenter extends the forearm beyond a wrist, which is state.LeftWrist or state.RightWrist. It has the wrist's score.
func HandCenter(k *state.Keypoints, wrist int) state.Keypoint {
	forearm := k[wrist].Sub(k[wrist-state.LeftWrist+state.LeftElbow].Point)
	return state.Keypoint{Point: k[wrist].Add(forearm.Mul(params.HandExtension)), Score: k[wrist].Score}
}

// skeletonView derives parts from one person's keypoints.
type skeletonView struct {
	keypoints  *state.Keypoints
	silhouette *blob.Blob
	height     float64
	bounds     geom.Box // of the image
	mirrored   bool
}

// HasReliableKeypoints reports whether the torso is located well enough to derive the other parts from the skeleton.
func HasReliableKeypoints(track *state.Track) bool {
	k := &track.Keypoints
	return track.HasKeypoints && k.Midpoint(state.LeftShoulder).Score >= params.MinKeypointScore && k.Midpoint(state.LeftHip).Score >= params.MinKeypointScore/2
}

// MergeKeypoints returns bodies with new parts for the people who have reliable keypoints. Call it after Locate.
func (l *Locator) MergeKeypoints(frame *state.Frame, tracks *state.Tracks, bodies []state.Body) []state.Body {
	l.bodies = append(l.bodies[:0], bodies...)
	for i, track := range tracks.People {
		if HasReliableKeypoints(track) {
			l.bodies[i].Parts = mergeKeypoints(&l.output[i], track, geom.BoxOf(frame.Image.Rect), l.mirrored)
		}
	}
	return l.bodies
}

// mergeKeypoints returns the parts of a track with reliable keypoints. A face or hand in fromSkin is kept where
// the skeleton agrees with it, since it is more precise, and the skeleton decides its side.
func mergeKeypoints(fromSkin *state.Parts, track *state.Track, bounds geom.Box, mirrored bool) (merged state.Parts) {
	k := &track.Keypoints
	v := skeletonView{k, &track.Silhouette, EstimateHeight(k), bounds, mirrored}
	shoulders, hips := k.Midpoint(state.LeftShoulder), k.Midpoint(state.LeftHip)
	merged[state.Torso] = state.Part{Found: true, Center: shoulders.Add(hips.Point).Mul(0.5)}
	merged[state.Head], merged[state.Face] = v.locateHead(), v.locateFace(fromSkin[state.Face])
	if !merged[state.Head].Found && merged[state.Face].Found {
		merged[state.Head] = v.newPart(state.Keypoint{Point: merged[state.Face].Center, Score: 1}, headWidth, headHeight)
	}
	for side, hand := range v.locateHands([2]state.Part(fromSkin[state.LeftHand:])) {
		merged[v.nameSide(state.LeftHand, side)] = hand
		merged[v.nameSide(state.LeftFoot, side)] = v.locateFoot(state.LeftAnkle + side)
	}
	return merged
}

// nameSide returns the part for a side of the skeleton, 0 being left. In a mirror image the network swaps the sides.
func (v *skeletonView) nameSide(left state.PartName, side int) state.PartName {
	if v.mirrored {
		side = 1 - side
	}
	return left + state.PartName(side)
}

// newPart returns a part with a size in body heights, or none if p has a low score or is outside the image.
func (v *skeletonView) newPart(p state.Keypoint, width, height float64) state.Part {
	if p.Score < params.MinKeypointScore || !v.bounds.Contains(p.Point) {
		return state.Part{}
	}
	return state.Part{Found: true, Center: p.Point, Box: geom.BoxAround(p.Point, width*v.height, height*v.height)}
}

func (v *skeletonView) locateHead() state.Part {
	ears, eyes := v.keypoints.Midpoint(state.LeftEar), v.keypoints.Midpoint(state.LeftEye)
	center := ears.Add(eyes.Sub(ears.Point).Mul(0.25))
	return v.newPart(state.Keypoint{Point: center, Score: max(ears.Score, eyes.Score)}, headWidth, headHeight)
}

// spine returns the midpoint of the hips, and the vector from there to that of the shoulders.
func (v *skeletonView) spine() (origin, vector geom.Point) {
	origin = v.keypoints.Midpoint(state.LeftHip).Point
	return origin, v.keypoints.Midpoint(state.LeftShoulder).Sub(origin)
}

func (v *skeletonView) isBackView() bool {
	_, spine := v.spine()
	toLeft := v.keypoints[state.LeftShoulder].Sub(v.keypoints[state.RightShoulder].Point)
	facing := dot(toLeft, geom.Point{X: -spine.Y, Y: spine.X}) / (max(spine.Len(), 1) * shoulderSpan * v.height) // 1 in a frontal view
	return facing < params.MinFacing
}

// isHandVisible rejects a hand that is off the silhouette, or in a back view hidden by the torso.
func (v *skeletonView) isHandVisible(p geom.Point) bool {
	const margin = 0.2 // of the torso's length and of its width
	origin, spine := v.spine()
	offset, length := p.Sub(origin), max(spine.Len(), 1)
	along, across := dot(offset, spine)/(length*length), dot(offset, geom.Point{X: -spine.Y, Y: spine.X})/length
	width := v.keypoints[state.LeftShoulder].Dist(v.keypoints[state.RightShoulder].Point)
	if along > margin && along < 1+margin && math.Abs(across) < (1+margin)*width/2 && v.isBackView() {
		return false
	}
	box := geom.BoxAround(p, handLength*v.height/2, handLength*v.height/2).Rect()
	return v.silhouette.Area == 0 || slices.ContainsFunc(v.silhouette.Runs, func(r mask.Run) bool {
		return box.Overlaps(image.Rect(int(r.Left), int(r.Y), int(r.Right), int(r.Y)+1))
	})
}

// locateFace reports no face in a back view, where the network still estimates a nose and eyes, and a nape has skin color.
func (v *skeletonView) locateFace(fromSkin state.Part) state.Part {
	center := FaceCenter(v.keypoints, earSpan*v.height)
	switch {
	case v.isBackView():
		return state.Part{}
	case fromSkin.Found && fromSkin.Center.Dist(center.Point) < headHeight*v.height/2:
		return fromSkin
	case center.Score < params.MinFaceScore:
		return state.Part{}
	}
	return v.newPart(center, earSpan, earSpan*face.AspectRatio)
}

// locateHands returns the skeleton's left and right hand.
func (v *skeletonView) locateHands(fromSkin [2]state.Part) (hands [2]state.Part) {
	centers := [2]state.Keypoint{HandCenter(v.keypoints, state.LeftWrist), HandCenter(v.keypoints, state.RightWrist)}
	radius := handLength * v.height
	distance := func(side, candidate int) float64 {
		if !fromSkin[candidate].Found {
			return radius
		}
		return min(fromSkin[candidate].Center.Dist(centers[side].Point), radius)
	}
	if distance(0, 1)+distance(1, 0) < distance(0, 0)+distance(1, 1) {
		fromSkin[0], fromSkin[1] = fromSkin[1], fromSkin[0]
	}
	for side, center := range centers {
		if distance(side, side) < radius {
			hands[side] = fromSkin[side]
		} else if v.isHandVisible(center.Point) {
			hands[side] = v.newPart(center, handLength, handLength)
		}
	}
	return hands
}

// locateFoot extends the shin beyond an ankle.
func (v *skeletonView) locateFoot(ankle int) state.Part {
	const extension = 0.1 // of the shin
	foot, knee := v.keypoints[ankle], v.keypoints[ankle-state.LeftAnkle+state.LeftKnee]
	foot.Point = foot.Add(foot.Sub(knee.Point).Mul(extension))
	part := v.newPart(foot, 0, 0)
	return state.Part{Found: part.Found, Center: part.Center}
}
