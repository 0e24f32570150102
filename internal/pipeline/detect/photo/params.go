package photo

// Params holds the tunable values of skin segmentation in photographs.
type Params struct {
	// MaxPixels bounds the size at which an image is analyzed. A face a sixtieth of its width is still found.
	MaxPixels int
	// MinFaceScore is the size-weighted detector score below which the image counts as having no face.
	MinFaceScore float64
	// LikelyFaceScore is the score that a further face of the same size needs.
	LikelyFaceScore float64
	// MaxFaces bounds the number of skin models.
	MaxFaces int
	// Iterations is the number of classification and estimation rounds.
	Iterations int
	// SmoothingRadius is the radius of the edge-preserving filter, as a fraction of the image's side.
	SmoothingRadius float64
	// EdgeStep is the color step, in levels, that attenuates the filter by 1/e.
	EdgeStep float64
	// TexturePenalty is the log odds against skin per unit of texture.
	TexturePenalty float32
}

var params = Params{
	MaxPixels:       1_600_000,
	MinFaceScore:    2,
	LikelyFaceScore: 6,
	MaxFaces:        100,
	Iterations:      4,
	SmoothingRadius: 0.04,
	EdgeStep:        30,
	TexturePenalty:  15,
}
