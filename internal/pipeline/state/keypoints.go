package state

import (
	"slices"

	"github.com/stance/stance/internal/geom"
)

// Indexes of Keypoints, in COCO order. Left and right are the person's own in an image that is not mirrored.
const (
	Nose = iota
	LeftEye
	RightEye
	LeftEar
	RightEar
	LeftShoulder
	RightShoulder
	LeftElbow
	RightElbow
	LeftWrist
	RightWrist
	LeftHip
	RightHip
	LeftKnee
	RightKnee
	LeftAnkle
	RightAnkle
	KeypointCount
)

// Keypoint is the position of a joint and its confidence, 0..1.
type Keypoint struct {
	geom.Point
	Score float64
}

// Keypoints is a person's skeleton.
type Keypoints [KeypointCount]Keypoint

// Midpoint returns the point between the joint at index left and its right counterpart, with their mean score.
func (k *Keypoints) Midpoint(left int) Keypoint {
	a, b := k[left], k[left+1]
	return Keypoint{a.Add(b.Point).Mul(0.5), (a.Score + b.Score) / 2}
}

// Detection is a person whom the pose network found.
type Detection struct {
	// Score is the network's center score. Confidence adds its best keypoint scores, which tell people from objects better.
	Score, Confidence float64
	// ViewCount is the number of inferences that Confidence is the mean of.
	ViewCount int
	Box       geom.Box
	Keypoints Keypoints
}

// IsTall reports whether a box has the proportions of an upright person.
func IsTall(box geom.Box) bool { return box.Height() > 1.3*box.Width() }

// AddView averages the scores of another inference on the same person into d.
func (d *Detection) AddView(view *Detection) {
	d.ViewCount++
	weight := 1 / float64(d.ViewCount)
	d.Confidence += weight * (view.Confidence - d.Confidence)
	for i := range d.Keypoints {
		d.Keypoints[i].Score += weight * (view.Keypoints[i].Score - d.Keypoints[i].Score)
	}
}

// Detections is the output of the person detector. It is empty on a frame without inference.
type Detections struct {
	// Enabled is false when the pipeline runs without the pose network.
	Enabled bool
	// Windows are the regions that the network examined in this frame.
	Windows []geom.Box
	// People are sorted by falling confidence.
	People []Detection
}

// MeanScore is the mean of the count highest keypoint scores, so that hidden joints do not count.
func (k *Keypoints) MeanScore(count int) (mean float64) {
	var scores [KeypointCount]float64
	for i := range k {
		scores[i] = k[i].Score
	}
	slices.Sort(scores[:])
	for _, score := range scores[KeypointCount-count:] {
		mean += score / float64(count)
	}
	return mean
}

// UpperBodyScore is the mean score of the head, shoulders and arms.
func (k *Keypoints) UpperBodyScore() (mean float64) {
	for i := range LeftHip {
		mean += k[i].Score / LeftHip
	}
	return mean
}

// MeanDistance is the mean distance between corresponding joints, weighted by the product of their scores.
func (k *Keypoints) MeanDistance(other *Keypoints) float64 {
	sum, totalWeight := 0.0, 0.0
	for i := range k {
		weight := k[i].Score*other[i].Score + 1e-6
		sum, totalWeight = sum+weight*k[i].Dist(other[i].Point), totalWeight+weight
	}
	return sum / totalWeight
}
