package temporal

import (
	"image"
	"math"

	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/state"
)

const poseFeatureCount, motionFeatureCount = 64, 32

// KeypointInput is the keypoint network's input: the silhouette's scalar features, the pose, and its motion.
type KeypointInput [scalarFeatureCount + poseFeatureCount + motionFeatureCount]float32

// motionLags are the intervals over which the motion is measured, in steps.
var motionLags = [...]int{1, 2, 4, 8, historyLength}

// KeypointEncoder turns one person's keypoints into the keypoint network's inputs. The zero value is ready.
// The constants in its formulas only bring each input to about -2..2.
type KeypointEncoder struct {
	history     [historyLength]skeleton.Skeleton // the latest detection at each earlier step, the latest step first
	stepCount   int                              // since the first detection
	missedSteps int
}

// Encode fills dst for one step. detection is nil if the pose network missed the person.
func (e *KeypointEncoder) Encode(dst *KeypointInput, silhouette *SilhouetteInput, outline *Outline, detection *state.Detection, size image.Point) {
	clear(dst[copy(dst[:], silhouette[cellCount:]):])
	current := e.history[0]
	if e.missedSteps++; detection != nil {
		current, e.missedSteps = skeleton.New(&detection.Keypoints), 0
		if e.stepCount == 0 {
			for i := range e.history {
				e.history[i] = current
			}
		}
		f := features(dst[:scalarFeatureCount])
		f.addJoints(&detection.Keypoints, &current)
		f.addBones(&detection.Keypoints, &current)
		f.addPlacement(&current, outline, size)
		f.add(1, 4*detection.Score-2, 8*current.MeanScore-4)
		for _, lag := range motionLags {
			f.addJointMotion(&current, &e.history[lag-1])
			f.add(min(float64(e.stepCount)/float64(lag), 1))
		}
	} else if e.stepCount == 0 {
		return
	}
	tail := features(dst[:len(dst)-2])
	tail.add(squash(float64(e.missedSteps)/3), squash(3*(outline.centroid.Y-current.Center.Y)/current.Scale))

	copy(e.history[1:], e.history[:])
	e.history[0] = current
	e.stepCount++
}

// addJoints adds the position of the head and of each joint relative to the center, in meters, and its score.
func (f *features) addJoints(keypoints *state.Keypoints, s *skeleton.Skeleton) {
	addJoint := func(k state.Keypoint) {
		offset := k.Sub(s.Center).Mul(3 * skeleton.Reliability(k.Score) / s.Scale)
		f.add(offset.X, offset.Y, 3*k.Score-1.5)
	}
	addJoint(s.Head)
	for _, k := range keypoints[state.LeftShoulder:] {
		addJoint(k)
	}
}

// addBones adds the direction and the foreshortening of the trunk and of the bones of the legs, and the shoulder width.
func (f *features) addBones(k *state.Keypoints, s *skeleton.Skeleton) {
	addBone := func(from, to state.Keypoint, meters float64) {
		bone, weight := to.Sub(from.Point), skeleton.Reliability(min(from.Score, to.Score))
		length := bone.Len() + 1e-6
		f.add(1.5*weight*bone.X/length, 1.5*weight*bone.Y/length, 4*weight*(length/(meters*s.Scale)-0.75))
	}
	addBone(s.Shoulders, s.Hips, skeleton.TrunkLength)
	for side := range 2 {
		addBone(k[state.LeftHip+side], k[state.LeftKnee+side], skeleton.ThighLength)
		addBone(k[state.LeftKnee+side], k[state.LeftAnkle+side], skeleton.ShankLength)
	}
	f.add(3*k[state.LeftShoulder].Dist(k[state.RightShoulder].Point)/(skeleton.ShoulderWidth*s.Scale) - 1.5)
}

// addPlacement adds the skeleton's position and scale relative to the image and to the silhouette.
func (f *features) addPlacement(s *skeleton.Skeleton, outline *Outline, size image.Point) {
	height, offset := float64(size.Y), outline.centroid.Sub(s.Center).Mul(4/s.Scale)
	f.add(3*(s.Center.X/float64(size.X)-0.5), 5*(s.Center.Y/height-0.5), 2*math.Log(3*s.Scale/height),
		squash(offset.X), squash(offset.Y), 2*math.Log(outline.length()/(1.3*s.Scale)))
}

// addJointMotion adds the descent of the head, hips and ankles, the lateral travel and the change of scale.
func (f *features) addJointMotion(current, earlier *skeleton.Skeleton) {
	perPixel := 8 / (current.Scale + earlier.Scale)
	measureDescent := func(to, from state.Keypoint) float64 {
		return skeleton.Reliability(min(to.Score, from.Score)+0.1) * squash(perPixel*(to.Y-from.Y))
	}
	travel := math.Abs(current.Center.X - earlier.Center.X)
	f.add(measureDescent(current.Head, earlier.Head), measureDescent(current.Hips, earlier.Hips), measureDescent(current.Ankles, earlier.Ankles),
		squash(perPixel*travel), squash(perPixel*(current.Scale-earlier.Scale)))
}
