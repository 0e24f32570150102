// Package skeleton reduces a person's keypoints to the axial landmarks and the scale that the classifiers share.
package skeleton

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// The lengths of an adult of AdultHeight, between COCO keypoints, in meters.
const (
	AdultHeight = 1.75

	TrunkLength   = 0.51
	ThighLength   = 0.42
	ShankLength   = 0.39
	ShoulderWidth = 0.38
)

// Skeleton holds the center of the face keypoints and the midpoints of the paired joints.
type Skeleton struct {
	Head, Shoulders, Hips, Knees, Ankles state.Keypoint
	// Center is the mean of the keypoints, weighted by their scores.
	Center geom.Point
	// Scale is in pixels per meter. Projection only shortens a bone, so it comes from the least foreshortened one.
	Scale float64
	// MeanScore is that of the keypoints below the head.
	MeanScore float64
}

// Reliability maps a keypoint's score to 0..1. The median error is 2% of the body's length above a score of 0.45,
// and over 10% below 0.3.
func Reliability(score float64) float64 { return min(max((score-0.12)/0.28, 0), 1) }

// New measures keypoints.
func New(k *state.Keypoints) Skeleton {
	body := average(k[state.LeftShoulder:])
	s := Skeleton{
		Head:      average(k[:state.LeftShoulder]),
		Shoulders: k.Midpoint(state.LeftShoulder), Hips: k.Midpoint(state.LeftHip),
		Knees: k.Midpoint(state.LeftKnee), Ankles: k.Midpoint(state.LeftAnkle),
		Center: body.Point, MeanScore: body.Score,
	}
	// An unreliable bone counts half, so that one misplaced keypoint does not set the scale.
	estimateScale := func(a, b state.Keypoint, meters float64) float64 {
		return a.Dist(b.Point) / meters * (1 + Reliability(min(a.Score, b.Score))) / 2
	}
	s.Scale = max(1, estimateScale(s.Shoulders, s.Hips, TrunkLength), estimateScale(s.Hips, s.Knees, ThighLength),
		estimateScale(s.Knees, s.Ankles, ShankLength), estimateScale(k[state.LeftShoulder], k[state.RightShoulder], ShoulderWidth))
	return s
}

// average returns the score-weighted mean position, and the mean score.
func average(keypoints []state.Keypoint) state.Keypoint {
	const epsilon = 1e-6 // keeps the mean defined when all scores are 0
	var sum state.Keypoint
	for _, k := range keypoints {
		sum.Point, sum.Score = sum.Add(k.Mul(k.Score+epsilon)), sum.Score+k.Score+epsilon
	}
	return state.Keypoint{Point: sum.Mul(1 / sum.Score), Score: sum.Score / float64(len(keypoints))}
}

// IsCurrent reports whether the latest inference that covered a person found them. Otherwise their keypoints show an
// earlier pose.
func IsCurrent(person *state.Track) bool {
	return person.HasKeypoints && person.MissCount == 0
}

// HasReliableAnkles reports whether the latest inference showed the person's feet.
func HasReliableAnkles(person *state.Track) bool {
	return IsCurrent(person) && Reliability(person.Keypoints.Midpoint(state.LeftAnkle).Score) == 1
}
