package state

// Perspective relates a standing person's height to where their feet are. On a flat floor it is
// a line: height = Base + Slope*footY.
type Perspective struct {
	Base, Slope float64
	// Confidence grows from 0, when nothing is known, to 1.
	Confidence float64
}

// HeightAt is the height of an average person who stands with their feet on row y.
func (p Perspective) HeightAt(y float64) float64 { return p.Base + p.Slope*y }
