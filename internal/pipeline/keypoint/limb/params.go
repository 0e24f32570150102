package limb

// Params holds the tunable values of limb labeling.
type Params struct {
	// MinBodyCells is the size of the grid below which a body gets no labels.
	MinBodyCells int
	// MaxBodyDistance is the cells from the body beyond which a joint counts as not visible.
	MaxBodyDistance float64
	// TrackingTimeout is the seconds for which a joint is tracked after its last confident estimate, since tracking drifts.
	TrackingTimeout float64
	// VelocityRetention is the fraction of a joint's velocity that the prediction keeps.
	VelocityRetention float64
	// RecessionDistance is the mm by which the distance must exceed its 1 s average for a person to face away.
	RecessionDistance float64
	// PatchWidth is the side of the patch that ASIFT matches, in mm.
	PatchWidth float64
	// PatchDepth is the mm in front of and behind a joint beyond which a pixel of the patch is background.
	PatchDepth int
	// MaxPredictionError is the cells beyond which a match and a prediction disagree.
	MaxPredictionError float64
	// MaxTiltLevel is the last ASIFT level that is tried. A joint rotates by less than its 45° between frames.
	MaxTiltLevel int
	// MinPeakFraction is the fraction of the largest peak's votes that another peak needs.
	MinPeakFraction float64
	// EndBonus multiplies the support of a peak at a limb end by 1+EndBonus.
	EndBonus float64
	// PredictionBonus does the same for a peak at the predicted position.
	PredictionBonus float64
	// ProtrusionBonus does the same for a hand in front of the body.
	ProtrusionBonus float64
	// ProximityRadius is the cells at which EndBonus and PredictionBonus are halved.
	ProximityRadius float64
	// FullBranchLength is the cells from which a branch's end earns all of EndBonus.
	FullBranchLength float64
	// FullProtrusion is the mm from which a hand earns all of ProtrusionBonus.
	FullProtrusion float64
	// ConfidentSupport is the support, in cells, below which a joint is tracked instead.
	ConfidentSupport float64
	// MinSupport is the support below which it is not found.
	MinSupport float64
	// MinLegLength is the geodesic distance from the centroid to a foot, in body heights.
	MinLegLength float64
	// MinFootDrop is the distance of a foot below the centroid, in body heights.
	MinFootDrop float64
	// MinFootDistance is the distance between the feet, in body heights.
	MinFootDistance float64
	// MinArmLength is the length of a branch that ends in a hand, in body heights.
	MinArmLength float64
	// HandClearance is the radius within which a hand must be mostly free of the body, in body heights.
	HandClearance float64
	// SilhouetteCells is the height of a standing silhouette on the grid. It trades detail for time.
	SilhouetteCells float64
	// MinSilhouetteHeight is the pixels below which limbs are too thin to label.
	MinSilhouetteHeight float64
	// RelabelPeriod is the seconds between labelings of a moving person who fills the image's height. It is longer for smaller people.
	RelabelPeriod float64
	// StaticFraction is the change of shape, in body heights, below which a silhouette is static.
	StaticFraction float64
	// StaticRelabelPeriod is the seconds between labelings of a static silhouette.
	StaticRelabelPeriod float64
}

var params = Params{
	MinBodyCells:        60,
	MaxBodyDistance:     6,
	TrackingTimeout:     0.5,
	VelocityRetention:   0.5,
	RecessionDistance:   450,
	PatchWidth:          400,
	PatchDepth:          250,
	MaxPredictionError:  6,
	MaxTiltLevel:        1,
	MinPeakFraction:     0.15,
	EndBonus:            2,
	PredictionBonus:     1,
	ProtrusionBonus:     3,
	ProximityRadius:     5,
	FullBranchLength:    15,
	FullProtrusion:      100,
	ConfidentSupport:    8,
	MinSupport:          4,
	MinLegLength:        0.38,
	MinFootDrop:         0.28,
	MinFootDistance:     0.04,
	MinArmLength:        0.12,
	HandClearance:       0.05,
	SilhouetteCells:     32,
	MinSilhouetteHeight: 40,
	RelabelPeriod:       0.08,
	StaticFraction:      0.03,
	StaticRelabelPeriod: 1.0,
}
