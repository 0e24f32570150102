package parts

// Params holds the tunable values of the part locator.
type Params struct {
	// UpdatePeriod is the seconds between searches of a person's skin. In between, the parts move with the silhouette.
	UpdatePeriod float64
	// HistoryTimeout is the seconds for which a part's last position affects the ranking.
	HistoryTimeout float64
	// MinHeight is the height in pixels below which a face has hardly one chroma sample, and skin is not searched.
	MinHeight float64
	// BackgroundPeriod is the initial seconds between samplings of the background colors. It grows fourfold.
	BackgroundPeriod float64
	// FaceDetectionPeriod is the seconds between runs of the face detector while no face is found.
	FaceDetectionPeriod float64
	// SkinTimeout is the seconds without skin after which the illumination counts as changed.
	SkinTimeout float64

	// MinKeypointScore is the score below which a joint gives no part.
	MinKeypointScore float64
	// MinFaceScore is the mean score of the nose and eyes below which they give no face.
	MinFaceScore float64
	// MinFacing is the cosine of the angle between the chest and the camera below which a person shows no face.
	MinFacing float64
	// HandExtension is the distance from the wrist to the hand's center, in forearm lengths.
	HandExtension float64
}

var params = Params{
	UpdatePeriod:        0.075,
	HistoryTimeout:      0.6,
	MinHeight:           40,
	BackgroundPeriod:    1.0,
	FaceDetectionPeriod: 2.0,
	SkinTimeout:         3.0,

	MinKeypointScore: 0.3,
	MinFaceScore:     0.4,
	MinFacing:        -0.3,
	HandExtension:    0.25,
}
