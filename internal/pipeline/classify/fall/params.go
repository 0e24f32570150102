package fall

// Params holds the tunable values of the Detector. Times are in seconds.
type Params struct {
	// FallDelay is the time on the floor after a fast descent that raises Fall.
	FallDelay float64
	// RecoveryDelay is the time standing or on furniture that raises Recovered.
	RecoveryDelay float64
	// ConfirmationTime is how long before an alert fresh inferences are requested, and the longest that it waits for one.
	ConfirmationTime float64
	// MinTrackScore is the Track.Score that Fall needs with the pose network. A track that has stayed on a chair or a
	// shadow shrinks like a falling body, but the network keeps missing it.
	MinTrackScore float64
	// LostTimeout is the time out of sight after which a person's open alert may pass to a track in the same position.
	LostTimeout float64

	// A fall can begin only if, within DescentTime, the silhouette's center has sunk by MinDescent or its height has
	// shrunk to MaxShrinkage. Both are fractions of its greatest height in that time.
	DescentTime, MinDescent, MaxShrinkage float64
	// MinHeadDescent is the distance in meters by which reliable keypoints must show the head lower than before a fall.
	MinHeadDescent float64
	// A top that sinks by PlungeDescent of the height within PlungeTime, with the feet in place, is lower than in any
	// squat and faster than lying down. The fall threshold is then scaled by PlungeThresholdScale.
	PlungeTime, PlungeDescent, PlungeThresholdScale float64
	// Someone who lay in a rest zone and, within RollTime, lies outside it and RollDescent body lengths lower has fallen out.
	RollTime, RollDescent float64
	// MinPersonEvidence is the OnFloor or Coverage that a figure lying on an unknown surface needs for Down.
	MinPersonEvidence float64

	// With depth, the body's center sinks by DepthDescent meters within a second in a fall from standing or a seat,
	// and by DepthRollDescent within DepthRollTime in a fall from a bed.
	DepthDescent, DepthRollDescent, DepthRollTime float64
	// With depth, someone on a seat has their center above MinSeatElevation and their top above MinSeatStature, in meters.
	MinSeatElevation, MinSeatStature float64

	// A real person's size, relative to the perspective's prediction, is at least MinStandingSize when they stand, and
	// from MinLyingSize to MaxLyingSize on the floor.
	MinStandingSize, MinLyingSize, MaxLyingSize float64
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{
		FallDelay: 1.2, RecoveryDelay: 1.5, ConfirmationTime: 0.6, MinTrackScore: 0.9, LostTimeout: 1,
		DescentTime: 2.5, MinDescent: 0.1, MaxShrinkage: 0.7, MinHeadDescent: 0.25,
		PlungeTime: 0.8, PlungeDescent: 0.58, PlungeThresholdScale: 0.125, RollTime: 3, RollDescent: 0.12,
		MinPersonEvidence: 0.2,
		DepthDescent:      0.45, DepthRollDescent: 0.3, DepthRollTime: 0.45, MinSeatElevation: 0.5, MinSeatStature: 1.1,
		MinStandingSize: 0.6, MinLyingSize: 0.35, MaxLyingSize: 2.5,
	}
}
