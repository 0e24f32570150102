package depth

// Params holds the tunable values of depth segmentation.
type Params struct {
	// UpdatePeriod is the seconds in which every background pixel is updated once.
	UpdatePeriod float64
	// AbsorbUpdates is the number of updates after which an untracked object becomes background.
	AbsorbUpdates uint8
	// MaxDrift is the mm by which one update may bring the background nearer. More would absorb a person who approaches slowly.
	MaxDrift int
	// FloorClearance is the height in mm below which a reading counts as floor, which would connect all that stands on it.
	FloorClearance float64
	// FloorRetryPeriod is the seconds between fits while the floor is unknown.
	FloorRetryPeriod float64
	// MaxSurfaceArea is the m² from which a foreground surface means that the camera has moved.
	MaxSurfaceArea float64
	// MaxPresegmentedArea is the m² from which it means that the maps are not presegmented after all.
	MaxPresegmentedArea float64
	// MaxInitialArea is the largest surface of the first frame that may be a person, in m².
	MaxInitialArea float64
	// PresegmentedFraction is the fraction of readings on such surfaces from which the maps count as presegmented.
	PresegmentedFraction float64
	// MovedFraction is the uncovered fraction from which such a surface has moved.
	MovedFraction float64
	// VacatedFraction is the uncovered fraction from which it has left.
	VacatedFraction float64
	// StaticShapeTimeout is the seconds for which a human shape that never moves stays in the foreground.
	StaticShapeTimeout float64
	// MinSurfaceArea is the m² below which a surface is noise.
	MinSurfaceArea float64
	// MinBodyArea is the m² from which a surface starts an object: about a head and shoulders.
	MinBodyArea float64
	// MinBodyPixels is the same limit in pixels, because distant noise has the area of a body.
	MinBodyPixels int
	// MaxBodyArea is the m² up to which body-sized surfaces are joined.
	MaxBodyArea float64
	// MaxLimbArea is the m² below which a narrow surface is a limb.
	MaxLimbArea float64
	// MaxLimbWidth is the mean width in meters below which it is narrow.
	MaxLimbWidth float64
	// MaxSideGap is the lateral mm between an object and a surface that joins it.
	MaxSideGap float64
	// MaxLimbOffset is the mm by which a limb may be in front of its torso.
	MaxLimbOffset float64
	// MaxDepthOffset is the same limit for a surface behind the torso, and for a body-sized one in front.
	MaxDepthOffset float64
	// MaxObjects bounds the cost of a frame.
	MaxObjects int
}

var params = Params{
	UpdatePeriod:         0.25,
	AbsorbUpdates:        8,
	MaxDrift:             6,
	FloorClearance:       80,
	FloorRetryPeriod:     2,
	MaxSurfaceArea:       6,
	MaxPresegmentedArea:  3,
	MaxInitialArea:       1.6,
	PresegmentedFraction: 0.8,
	MovedFraction:        0.08,
	VacatedFraction:      0.5,
	StaticShapeTimeout:   20,
	MinSurfaceArea:       0.002,
	MinBodyArea:          0.06,
	MinBodyPixels:        150,
	MaxBodyArea:          0.9,
	MaxLimbArea:          0.15,
	MaxLimbWidth:         0.15,
	MaxSideGap:           120,
	MaxLimbOffset:        900,
	MaxDepthOffset:       400,
	MaxObjects:           32,
}
