package skin

// Params holds the tunable values of the skin models.
type Params struct {
	// AdaptationTimeConstant is the seconds over which the Gaussian and Adaptive models follow a face.
	AdaptationTimeConstant float64
	// ThresholdDensity is the likelihood, per cubic unit of color, at which the Adaptive model's Fit is 0. A lower one accepts more colors.
	ThresholdDensity float64
	// ChromaNoise is the standard deviation that the sensor and compression add to chroma, in levels.
	ChromaNoise float64
}

var params = Params{
	AdaptationTimeConstant: 0.5,
	ThresholdDensity:       1.5e-6,
	ChromaNoise:            1.5,
}
