package floor

// Params holds the tunable values of the floor fit.
type Params struct {
	// Iterations is the number of RANSAC samples. It suffices when a fifth of the image's lower half is floor.
	Iterations int
	// MaxDepth is the mm beyond which readings are too noisy to fit.
	MaxDepth uint16
	// InlierDistance is the mm to either side of a plane within which a point supports it.
	InlierDistance float64
	// BelowDistance is the mm below a plane from which a point counts against it, since the plane is then a bed or table.
	BelowDistance float64
	// BelowPenalty is the number of inliers that such a point cancels.
	BelowPenalty int
	// MinInlierFraction is the fraction of the image that the floor must cover.
	MinInlierFraction float64
	// MinSpread is the minimum standard deviation of the inliers along the plane, in mm. It rejects a lap or seat.
	MinSpread float64
	// MinCameraHeight is in mm above the floor.
	MinCameraHeight float64
	// MinPitchCosine limits the camera's pitch, to 72°.
	MinPitchCosine float64
	// MaxRollSine limits its roll, to 30°.
	MaxRollSine float64
}

var params = Params{
	Iterations:        300,
	MaxDepth:          6000,
	InlierDistance:    40,
	BelowDistance:     200,
	BelowPenalty:      4,
	MinInlierFraction: 0.03,
	MinSpread:         200,
	MinCameraHeight:   200,
	MinPitchCosine:    0.3,
	MaxRollSine:       0.5,
}
