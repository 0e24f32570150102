package closeup

import (
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
	"github.com/stance/stance/internal/pipeline/track/skeleton"
)

// Params holds the tunable values of the close-up view.
type Params struct {
	// Lifecycle holds the timeouts.
	Lifecycle lifecycle.Params
	// StaticTimeout is the seconds after which a face that neither moves nor has a high score is a false positive.
	StaticTimeout float64
	// MaxPeople bounds the cost of a frame.
	MaxPeople int
	// FaceDetectionPeriod is the seconds between runs of the face detector around a tracked face.
	FaceDetectionPeriod float64
	// LowFaceScore is the face detector's score that suffices where a face is expected, or moves.
	LowFaceScore float64
	// MediumFaceScore suffices for a static face in the first second.
	MediumFaceScore float64
	// HighFaceScore suffices anywhere.
	HighFaceScore float64
	// UnoccludedMatchError is the template error, 0..1, below which no hand covers the face.
	UnoccludedMatchError float64
	// MaxMatchError is the template error from which the face is not visible.
	MaxMatchError float64
	// ColorUpdatePeriod is the seconds between updates of the color models.
	ColorUpdatePeriod float64
	// MinChangedFraction is the fraction of a skin patch that must have moved recently for it to enter the object plane.
	MinChangedFraction float64
	// MinNoise is the lowest noise estimate, in luma levels. Compressed video has no noise between most frames, and then jumps.
	MinNoise float64
	// ChangeThreshold is the color difference from the reference, in levels, from which a cell has changed.
	ChangeThreshold uint8
	// ReferencePeriod is the seconds between updates of the reference image.
	ReferencePeriod float64
	// MovingTime is the seconds for which a cell counts as moving.
	MovingTime float64
	// RecentTime is the seconds for which it counts as recently moved.
	RecentTime float64

	// The remaining values apply with the pose network. Scores are from 0 to 1.

	// Skeleton configures keypoint propagation.
	Skeleton skeleton.Params
	// DetectorFrameArea is the number of input pixels for the whole frame. Fewer are faster, and locate the wrists less precisely.
	DetectorFrameArea float64
	// DetectorMargin is the context around a person's box, in its long sides.
	DetectorMargin float64
	// DetectorInterval is the seconds between inferences on a moving person.
	DetectorInterval float64
	// SearchPeriod is the seconds between inferences on motion outside the people. Each person adds as much again.
	SearchPeriod float64
	// MinSearchMotion is the moving fraction of the image that starts such an inference.
	MinSearchMotion float64
	// MinStartScore is the confidence and face score that start a tentative track, and MinMatchScore the confidence that updates a track.
	MinStartScore, MinMatchScore float64
	// MinPersonScore is the center and face score of a strong detection, which animals do not reach.
	MinPersonScore float64
	// MinDetectionCount is the number of strong detections that confirm a track. One with a center score of InstantScore suffices.
	MinDetectionCount int
	InstantScore      float64
	// MinMovingFraction is the fraction of the upper body that must move to confirm a second person.
	MinMovingFraction float64
	// A detection may update a track if their faces are within MaxFaceDistance face widths, or their boxes have MinIoU.
	MaxFaceDistance, MinIoU float64
	// MinHandScore is the wrist score that gives a hand on skin, and HighHandScore anywhere.
	MinHandScore, HighHandScore float64
}

var params = Params{
	Lifecycle:            lifecycle.Params{TentativeTimeout: 0.3, LostTimeout: 1.5},
	StaticTimeout:        10,
	MaxPeople:            4,
	FaceDetectionPeriod:  0.2,
	LowFaceScore:         0.7,
	MediumFaceScore:      4,
	HighFaceScore:        14,
	UnoccludedMatchError: 0.55,
	MaxMatchError:        0.62,
	ColorUpdatePeriod:    0.25,
	MinChangedFraction:   0.4,
	MinNoise:             3,
	ChangeThreshold:      16,
	ReferencePeriod:      0.25,
	MovingTime:           0.1,
	RecentTime:           1,

	Skeleton:          skeleton.Params{BlockSize: 0.12, MaxSpeed: 2, MaxError: 22, MinScore: 0.2, Jitter: 0.015},
	DetectorFrameArea: 256 * 192,
	DetectorMargin:    0.1,
	DetectorInterval:  0.1,
	SearchPeriod:      0.3,
	MinSearchMotion:   0.005,
	MinStartScore:     0.45,
	MinMatchScore:     0.3,
	MinPersonScore:    0.5,
	MinDetectionCount: 3,
	InstantScore:      0.7,
	MinMovingFraction: 0.02,
	MaxFaceDistance:   1.5,
	MinHandScore:      0.25,
	HighHandScore:     0.45,
	MinIoU:            0.25,
}
