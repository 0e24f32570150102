package face

// Params holds the tunable values of the face detector.
type Params struct {
	// ScaleStep is the ratio between pyramid levels. A smaller one finds more faces and takes longer.
	ScaleStep float64
	// WindowStride is the pixels of a level between windows.
	WindowStride int
	// MaxOverhang is the pixels of a level by which a window may leave the image.
	MaxOverhang float64
	// ScoreMargin is the score above the last rejection threshold that a window needs.
	ScoreMargin int32
}

var params = Params{
	ScaleStep:    1.19,
	WindowStride: 2,
	MaxOverhang:  4,
	ScoreMargin:  3 * ScoreUnit,
}
