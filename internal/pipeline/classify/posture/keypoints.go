package posture

import (
	"math"

	"github.com/stance/stance/internal/algo/belief"
	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/state"
)

// The sets that the skeleton supports. A body that lies with its feet toward a high camera projects like one that stands.
var (
	// Degrees between the vertical and the line from the shoulders to the knees, or to the hips when the legs are hidden.
	inclinationBands = []belief.Band{{To: 25, Set: standing | sitting | squatting}, {From: 40, To: 55, Set: belief.Any}, {From: 72, Set: lying}}
	// The vertical extent of the thighs, as a fraction of their length.
	thighBands = []belief.Band{{To: 0.5, Set: sitting | squatting | lying}, {From: 0.68, To: 0.75, Set: belief.Any}, {From: 0.9, Set: standing | lying}}
	// The height of the hips above the ankles, as a fraction of the legs' length.
	legBands = []belief.Band{{To: 0.3, Set: sitting | squatting | lying}, {From: 0.45, To: 0.65, Set: sitting | squatting}, {From: 0.78, To: 0.82, Set: belief.Any}, {From: 0.92, Set: standing | lying}}
)

// keypointMass is the geometry of the skeleton in this frame. Each measurement is discounted by its keypoints' scores.
func (e *evidence) keypointMass() belief.Mass {
	if !skeleton.IsCurrent(e.track) {
		return belief.Categorical(belief.Any)
	}
	s := skeleton.New(&e.track.Keypoints)
	fuzzify := func(value float64, bands []belief.Band, a, b state.Keypoint) belief.Mass {
		// A wrong skeleton has a few high scores, but a low mean.
		return belief.Fuzzify(value, bands).Discount(e.params.KeypointReliability * skeleton.Reliability(min(a.Score, b.Score, s.MeanScore)-0.1))
	}
	lowerEnd := s.Knees
	if skeleton.Reliability(lowerEnd.Score) < 0.5 {
		lowerEnd = s.Hips
	}
	axis := lowerEnd.Sub(s.Shoulders.Point)
	inclination := math.Atan2(math.Abs(axis.X), axis.Y) * 180 / math.Pi
	thighExtent := (s.Knees.Y - s.Hips.Y) / (skeleton.ThighLength * s.Scale)
	legExtent := (s.Ankles.Y - s.Hips.Y) / ((skeleton.ThighLength + skeleton.ShankLength) * s.Scale)
	return fuzzify(inclination, inclinationBands, s.Shoulders, lowerEnd).
		Combine(fuzzify(thighExtent, thighBands, s.Hips, s.Knees)).Combine(fuzzify(legExtent, legBands, s.Hips, s.Ankles))
}
