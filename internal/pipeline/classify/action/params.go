package action

// Params holds the tunable values of training and classification. The features' scales are part of the model format, and stay constants.
type Params struct {
	// VoteTimeConstant smooths the label over time, in seconds. A longer one flickers less and responds later.
	VoteTimeConstant float64
	// MaxRangeExcess is the levels beyond a class's range from which a frame has no pose: 0.15 body heights.
	MaxRangeExcess int
	// MinMargin is the ratio of the second class's distance to the nearest one's below which a frame has no pose.
	MinMargin float64
	// VarianceFloor is added to each variance of naive Bayes, so that a feature that was constant in training cannot decide alone.
	VarianceFloor int64
	// MinScoreGain is the selection score by which a method must beat an earlier one. On a few clips, less is noise.
	MinScoreGain float64
	// CommonRatio is the ratio of a frame's distance to its own class over that to the other classes above which it may be common to them.
	CommonRatio float64
	// OutlierRatio is the ratio of its distance to its own class over that to the nearest other above which it is an outlier.
	OutlierRatio float64
	// NeutralFraction is the fraction of common frames from which a class is itself the neutral pose.
	NeutralFraction float64
	// MaxOutlierFraction is the largest fraction of a class that is relabeled as outliers.
	MaxOutlierFraction float64
}

var params = Params{
	VoteTimeConstant:   0.08,
	MaxRangeExcess:     18,
	MinMargin:          1.1,
	VarianceFloor:      9,
	MinScoreGain:       0.05,
	CommonRatio:        0.7,
	OutlierRatio:       1.35,
	NeutralFraction:    0.8,
	MaxOutlierFraction: 0.75,
}
