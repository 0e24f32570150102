package person

// Params holds the tunable values of the detector and its scheduler. Times are seconds of video.
type Params struct {
	// MinScore and MinConfidence are the lowest that are passed to the tracker, which decides what to make of weak detections.
	MinScore, MinConfidence float64
	// FrameArea is the number of input pixels for the whole frame at the base scale.
	FrameArea float64
	// MinPersonSize and MaxPersonSize bound a person's long side in input pixels; a window leaves the base scale to keep them.
	MinPersonSize, MaxPersonSize float64
	// MaxZoom limits a window's scale, in multiples of the base scale.
	MaxZoom float64
	// WindowMargin is the context on each side of a person's box, in their long sides.
	WindowMargin float64
	// ContextFactor multiplies that margin after a miss, or a detection with less than ClearConfidence.
	ContextFactor, ClearConfidence float64

	// CertainConfidence is that above which a detection in the first frame needs no further views.
	CertainConfidence float64

	// MovingInterval is the time between inferences on a moving person, and UrgentInterval that in a fast descent,
	// before an alert, and on a new blob.
	MovingInterval, UrgentInterval float64
	// MaxRetryInterval limits the backoff for a track that the network keeps missing, while it moves.
	MaxRetryInterval float64
	// MinActivity is the Track.Activity from which a person counts as moving.
	MinActivity float64
	// DescentSpeed is the downward speed, in long sides per second, that counts as a fast descent.
	DescentSpeed float64
	// SlowInterval replaces MovingInterval for a person whose Track.Activity is below FastActivity, and for one who is
	// alone and too distant for precise keypoints.
	SlowInterval, FastActivity float64
	// VerificationCount is the number of inferences that a new track gets even if it does not move.
	VerificationCount int
	// UprightOnly disables rotated windows, which find people who lie.
	UprightOnly bool
	// SurveyInterval is the time between whole-frame inferences after the first few.
	SurveyInterval float64
}

// DefaultParams returns the values that stance runs with.
func DefaultParams() Params {
	return Params{
		MinScore: 0.1, MinConfidence: 0.2, FrameArea: 256 * 192, MinPersonSize: 80, MaxPersonSize: 130, MaxZoom: 3, WindowMargin: 0.2,
		ContextFactor: 2.5, ClearConfidence: 0.45, CertainConfidence: 0.66,
		MovingInterval: 0.25, UrgentInterval: 0.12, MaxRetryInterval: 2, MinActivity: 0.02, DescentSpeed: 0.35,
		SlowInterval: 0.42, FastActivity: 0.3, VerificationCount: 6, SurveyInterval: 60,
	}
}
