package color

// Params holds the segmenter's tunable values. Times are seconds, and levels are 8-bit sample values.
type Params struct {
	Threshold    ThresholdParams
	Ghost        GhostParams
	GlobalChange GlobalChangeParams

	// NoisePeriod is the interval between estimates of the noise and the color balance under constant illumination.
	NoisePeriod float64
	// UpdatePeriod is the interval between updates of the running median.
	UpdatePeriod float64
	// AbsorbPeriod is the interval between checks for abandoned objects. One that is static for a whole interval becomes background.
	AbsorbPeriod float64
	// MotionInterval is the minimum time between the frames whose difference is motion, so that high frame rates detect slow motion too.
	MotionInterval float64
	// ShortStaticTime is the time without motion after which a pixel is tested for a ghost,
	// and LongStaticTime that after which its background is updated. Both are at most 10.
	ShortStaticTime, LongStaticTime float64

	// DataWeights is the data term for each grade of kernel.ComputeDataTerm, in units of one foreground neighbor, and MinLabelScore
	// the sum from which a pixel is foreground. By default the top grade needs two neighbors, and half the threshold needs five.
	DataWeights   [16]byte
	MinLabelScore byte
	// SweepCount is the number of sweeps of iterated conditional modes.
	SweepCount int

	// MinBlobFraction is the fraction of the image below which a blob is noise.
	MinBlobFraction float64
	// MinTextureCorrelation is the correlation with the background's gradients above which a region differs only in illumination.
	// MinTextureFraction is the fraction of the image from which a moving blob has enough gradients for that test.
	MinTextureCorrelation, MinTextureFraction float64

	// EmptySkipTime and OccupiedSkipTime bound the skipping of static frames without and with foreground,
	// so that the model still follows gradual illumination changes and removes ghosts.
	EmptySkipTime, OccupiedSkipTime float64
}

// ThresholdParams holds the values that decide whether a pixel differs from the background. A threshold
// is hypot(floor, sigmas*noise), where the floor is in levels and noise is the measured standard deviation.
type ThresholdParams struct {
	// ChangeFloor and ChangeSigmas apply to the luma difference from the background. WeberFraction of the pixel's brightness adds to the floor.
	ChangeFloor, ChangeSigmas, WeberFraction float64
	// EdgeFloor and EdgeSigmas apply to the gradient of that difference, and MotionFloor and MotionSigmas to its change over time.
	EdgeFloor, EdgeSigmas, MotionFloor, MotionSigmas float64
	// ChromaFloor + ChromaSigmas*noise is subtracted from the chroma distance.
	ChromaFloor, ChromaSigmas float64
	// ShadowFraction is the maximum fraction of a pixel's brightness that a shadow or a patch of light changes.
	ShadowFraction float64
	// DarkBrightness is the mean level above black below which Masks.Dark is set.
	DarkBrightness float64

	// The remaining values are in sixteenths. JitterGain is the fraction of the background's contrast by which camera vibration
	// changes a pixel. ShadowTextureGain and ShadowChromaGain are the fractions of its contrast and saturation that a shadow removes.
	JitterGain, ShadowTextureGain, ShadowChromaGain byte
	// LumaBlurGain and ChromaBlurGain are the fractions of an edge's contrast that blur spreads beyond it.
	LumaBlurGain, ChromaBlurGain byte
}

// GhostParams holds the values of ghost removal. Odds are the log odds of a region's contour votes for a ghost.
type GhostParams struct {
	// Period is the interval between searches for ghosts.
	Period float64
	// StartupTime is the time after the initialization of the background model in which ghosts are likely.
	StartupTime float64
	// WeakOdds removes a region outside people that moved recently or adjoins motion. ModerateOdds removes a region
	// of a person during StartupTime. After it, StrongOdds is needed for a region of a person or one that adjoins motion.
	WeakOdds, ModerateOdds, StrongOdds float64
	// IsolatedOdds removes an isolated static region outside people, and RevertedOdds one that matches the previous background.
	IsolatedOdds, RevertedOdds float64
	// UnknownPartOdds and UnknownOdds apply to a person whose background is unknown, the former to less than half of the silhouette.
	// Both fall by OddsDecay for each second that the region is static.
	UnknownPartOdds, UnknownOdds, OddsDecay float64
}

// GlobalChangeParams holds the values that detect a camera shift, an illumination change or a scene cut.
type GlobalChangeParams struct {
	// TestFraction is the fraction of the image, away from people, that must become foreground in one frame to start the tests
	// for a camera shift and a local illumination change. ResetFraction reinitializes the model whatever their result.
	TestFraction, ResetFraction float64
	// RetryDelay is the time after a negative test before the next.
	RetryDelay float64
	// MismatchNoise is the standard deviation of the difference, in levels, above which the model may not match the scene.
	MismatchNoise float64
	// IlluminationStep is the change of the tone curve in one frame, in levels, above which Masks.IlluminationChanging is set.
	// It stays set for SettleTime, in which the camera adjusts its exposure.
	IlluminationStep, SettleTime float64
}

// DefaultParams returns the values that stance runs with.
func DefaultParams() Params {
	return Params{
		Threshold: ThresholdParams{
			ChangeFloor: 4, ChangeSigmas: 3, WeberFraction: 0.05, EdgeFloor: 6, EdgeSigmas: 3, MotionFloor: 6, MotionSigmas: 5,
			ChromaFloor: 2, ChromaSigmas: 3, ShadowFraction: 0.33, DarkBrightness: 3,
			JitterGain: 2, ShadowTextureGain: 6, ShadowChromaGain: 5, LumaBlurGain: 5, ChromaBlurGain: 8,
		},
		Ghost: GhostParams{
			Period: 0.09, StartupTime: 12,
			WeakOdds: 0.4, ModerateOdds: 0.8, StrongOdds: 1.4, IsolatedOdds: -0.1, RevertedOdds: -0.6,
			UnknownPartOdds: 0.45, UnknownOdds: 0.5, OddsDecay: 0.05,
		},
		GlobalChange: GlobalChangeParams{
			TestFraction: 0.015, ResetFraction: 0.5, RetryDelay: 0.3, MismatchNoise: 5, IlluminationStep: 2, SettleTime: 0.5,
		},

		NoisePeriod: 0.19, UpdatePeriod: 0.19, AbsorbPeriod: 30, MotionInterval: 0.06, ShortStaticTime: 0.2, LongStaticTime: 1,
		DataWeights: [16]byte{0, 3, 3, 4, 5, 6}, MinLabelScore: 8, SweepCount: 2,
		MinBlobFraction: 0.0003, MinTextureCorrelation: 0.75, MinTextureFraction: 0.004,
		EmptySkipTime: 3, OccupiedSkipTime: 0.19,
	}
}
