package box

import (
	"github.com/stance/stance/internal/pipeline/track/kalman"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
	"github.com/stance/stance/internal/pipeline/track/skeleton"
)

// Params holds the tracker's tunable values. Times are seconds, and lengths are in a person's long side.
type Params struct {
	Lifecycle lifecycle.Params
	Kalman    kalman.Params
	Skeleton  skeleton.Params
	Evidence  EvidenceParams

	// SilhouetteNoise, DetectionNoise, FlowNoise and GroupNoise are the standard deviations of a box's side as measured
	// by a silhouette, a detection, the propagated keypoints, and the appearance search in a group.
	SilhouetteNoise, DetectionNoise, FlowNoise, GroupNoise float64
	// CoastTime is how long a fully occluded person is extrapolated and reported.
	CoastTime float64
	// LyingTimeout replaces the lost timeout for a lying person, and is long enough for a down alert.
	LyingTimeout float64
	// RestTimeout does the same for a person on furniture, where a blanket or a dark sofa may hide them for a night.
	RestTimeout float64

	// PoseLifetime is the time in motion for which a detection overrules the silhouette.
	PoseLifetime float64
	// TrimMargin is how far the silhouette may extend beyond a fresh detection, and TrimGrowth its increase per second in motion.
	TrimMargin, TrimGrowth float64
	// MinCoverage is the fraction of the skeleton that the foreground must cover; below it the silhouette is completed by color.
	MinCoverage float64

	// MaxGroupMisses is the number of misses after which an upright person in a group counts as hidden,
	// since their colors may match anyone's.
	MaxGroupMisses int
	// MinAspect is the least width over height of a walker's box, so that it does not oscillate with the legs.
	MinAspect float64
}

// EvidenceParams holds the values that decide whether a track is a person. Each detection adds its confidence, less
// a threshold, to the track's evidence.
type EvidenceParams struct {
	// MovingThreshold applies on a moving blob. Otherwise UprightThreshold applies to a tall box, and LowThreshold to any other.
	MovingThreshold, UprightThreshold, LowThreshold float64
	// CertainThreshold replaces those where a person is unlikely, as the next fields define, and for a low figure that travels.
	CertainThreshold float64
	// MinSize is a fraction of the image's height, and MinRelativeSize of a standing person's: a magnified bird passes for a person.
	MinSize, MinRelativeSize float64
	// MinLowSize is that fraction of the image's height for a low figure that does not move, such as a bag.
	// MinLowRow is the highest position of its center, from the top: a camera on a wall sees shelves there, not the floor.
	MinLowSize, MinLowRow float64
	// StartupTime is the time after the initialization of the background model from which a new person must show foreground.
	StartupTime float64

	// A detection is weak if its confidence is below ClearConfidence and its evidence below Weak.
	ClearConfidence, Weak float64
	// MissPenalty is subtracted when the network misses an upright person in full view.
	// DuplicatePenalty is subtracted from a detection on a new track that overlaps a person.
	MissPenalty, DuplicatePenalty float64
	// MotionRate is added per second while a confirmed person moves. BlobRate is what an upright blob adds per second without a detector.
	MotionRate, BlobRate float64

	// A detection starts a track above Start. Below Discard, a tentative track stops claiming foreground and inferences.
	Start, Discard float64
	// A track gets an ID at Confirm, and loses it at Revoke. Max caps the sum.
	Confirm, Revoke, Max float64
	// PosterTimeout is the age at which a standing figure that has never moved is taken for a poster or a coat.
	PosterTimeout float64
}

// DefaultParams returns the values that stance runs with.
func DefaultParams() Params {
	return Params{
		Lifecycle: lifecycle.Params{TentativeTimeout: 0.5, BorderTimeout: 0.3, LostTimeout: 6, SplitDelay: 0.5},
		Kalman:    kalman.Params{SideNoise: 0.2, AccelerationNoise: 0.5, InitialSpeed: 0.7},
		Skeleton:  skeleton.DefaultParams(),
		Evidence: EvidenceParams{
			MovingThreshold: 0.27, UprightThreshold: 0.44, LowThreshold: 0.31, CertainThreshold: 0.58,
			MinSize: 0.08, MinRelativeSize: 0.35, MinLowSize: 0.25, MinLowRow: 0.25, StartupTime: 3,
			ClearConfidence: 0.5, Weak: 0.08, MissPenalty: 0.15, DuplicatePenalty: 0.1, MotionRate: 0.4, BlobRate: 2,
			Start: -0.05, Discard: -0.1, Confirm: 0.3, Revoke: -0.2, Max: 1.5, PosterTimeout: 60,
		},

		SilhouetteNoise: 0.05, DetectionNoise: 0.04, FlowNoise: 0.08, GroupNoise: 0.08,
		CoastTime: 1, LyingTimeout: 90, RestTimeout: 12 * 3600,
		PoseLifetime: 0.45, TrimMargin: 0.1, TrimGrowth: 0.6, MinCoverage: 0.7,
		MaxGroupMisses: 4, MinAspect: 0.32,
	}
}
