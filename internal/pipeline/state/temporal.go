package state

// TemporalEstimate is the output of the temporal classifier for one person. It is zero until they have been visible.
type TemporalEstimate struct {
	// Updated is set on the frames in which the person was sampled, about five times a second.
	Updated bool
	// Postures are probabilities.
	Postures [PostureCount]float64
	// HeadHeight is the height of the head's center above the floor, in body heights: 0.93 when upright.
	HeadHeight float64
	// OnFloor is the probability that the person lies, sits or crawls on the floor, and Fell that a fall caused it.
	OnFloor, Fell float64
	// Coverage estimates the intersection over union of the silhouette and the body.
	Coverage float64
}

// Reference values of TemporalEstimate.HeadHeight and Coverage.
const (
	// UprightHeadHeight is the minimum for someone who stands straight, and SeatedHeadHeight for someone on a seat.
	UprightHeadHeight = 0.82
	SeatedHeadHeight  = 0.58
	// A silhouette shows a fragment of the body below FragmentCoverage, most of it above PartialCoverage, and all of it above FullCoverage.
	FragmentCoverage = 0.4
	PartialCoverage  = 0.55
	FullCoverage     = 0.7
)

// Support is the output of the surface estimator for one person.
type Support struct {
	Surface    Surface
	InRestZone bool
}

// IsAboveBottom reports whether row y is clear of the image's bottom border, so that feet on it are in view.
func (f *Frame) IsAboveBottom(y float64) bool { return y < 0.98*float64(f.Size().Y) }
