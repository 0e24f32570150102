package posture

import (
	"image"
	"math"

	"github.com/stance/stance/internal/algo/belief"
	"github.com/stance/stance/internal/pipeline/state"
)

// The postures as hypotheses.
const (
	standing belief.Set = 1 << iota
	sitting
	squatting
	lying
)

func toSet(p state.Posture) belief.Set { return 1 << (p - state.Standing) }

// The sets that each measurement supports. A body that lies toward a high camera is as tall in the image
// as one that sits, so only the extremes rule a posture out.
var (
	// As fractions of the standing value: head to lowest point, head to centroid, and the major axis.
	heightBands   = []belief.Band{{To: 0.3, Set: lying}, {From: 0.42, To: 0.52, Set: sitting | squatting | lying}, {From: 0.62, To: 0.8, Set: belief.Any}, {From: 0.92, Set: standing}}
	centroidBands = []belief.Band{{To: 0.3, Set: lying}, {From: 0.45, To: 0.82, Set: belief.Any}, {From: 0.95, Set: standing | sitting}}
	axisBands     = []belief.Band{{To: 0.55, Set: sitting | squatting | lying}, {From: 0.7, To: 0.85, Set: belief.Any}, {From: 0.98, Set: standing | lying}}
	// The major axis over the minor.
	elongationBands = []belief.Band{{To: 1.4, Set: sitting | squatting | lying}, {From: 2, To: 2.8, Set: belief.Any}, {From: 3.8, Set: standing | lying}}
	// Degrees from the vertical.
	leanBands = []belief.Band{{To: 15, Set: standing | sitting | squatting}, {From: 28, To: 50, Set: belief.Any}, {From: 68, Set: lying}}
	// Meters from the floor to the highest point.
	statureBands = []belief.Band{{To: 0.55, Set: lying}, {From: 0.75, To: 0.9, Set: sitting | squatting | lying}, {From: 1.05, To: 1.2, Set: belief.Any}, {From: 1.35, To: 1.42, Set: standing | sitting}, {From: 1.52, Set: standing}}
)

// evidence is the input of one fusion.
type evidence struct {
	params      *Params
	track       *state.Track
	estimate    *state.TemporalEstimate
	reference   *standingReference
	perspective state.Perspective
	stature     float64
	confidence  float64 // that the silhouette is the whole body, 0..1
}

// computeSilhouetteConfidence discounts a body that is truncated, occluded, fragmented, or part of the background model.
func (e *evidence) computeSilhouetteConfidence(size image.Point) float64 {
	confidence := (1 - e.track.UnknownBackgroundFraction) * min(max(float64(2.5*e.estimate.Coverage)-1, 0), 1)
	if borderMargin := size.Y/80 + 1; !e.track.Silhouette.Bounds.In(image.Rectangle{Max: size}.Inset(borderMargin)) {
		confidence *= e.params.TruncatedConfidence
	}
	if e.track.Occluded {
		confidence *= e.params.OccludedConfidence
	}
	return confidence
}

// fuse returns the pignistic probability of each posture, with the conflict as Unknown.
func (e *evidence) fuse() (beliefs [state.PostureCount]float64) {
	mass := e.networkMass().Combine(e.fallMass()).Combine(e.keypointMass()).
		Combine(e.distanceMass()).Combine(e.shapeMass()).Combine(e.heightMass())
	probabilities := mass.Pignistic()
	copy(beliefs[state.Standing:], probabilities[:])
	beliefs[state.Unknown] = mass.Conflict()
	return beliefs
}

// networkMass is the temporal classifier's estimate.
func (e *evidence) networkMass() (m belief.Mass) {
	weights, total := e.estimate.Postures, 0.0
	for p := range weights {
		weights[p] *= e.params.Priors[p]
		total += float64(weights[p])
	}
	for p := state.Standing; p <= state.Lying; p++ {
		m[toSet(p)] = weights[p] / total
	}
	return m.Discount(e.params.NetworkReliability)
}

// fallMass says that someone who has fallen most likely lies. With keypoints, the networks can tell.
func (e *evidence) fallMass() belief.Mass {
	if e.track.HasKeypoints {
		return belief.Categorical(belief.Any)
	}
	return belief.Categorical(lying).Discount(e.params.FallReliability * e.estimate.Fell)
}

// distanceMass is the three distances of Girondel et al., each divided by the same person's standing value.
func (e *evidence) distanceMass() belief.Mass {
	mass, reference := belief.Categorical(belief.Any), e.reference
	if reference.confidence == 0 {
		return mass
	}
	scale := reference.scaleAt(e.perspective, e.track.Silhouette.Box().Bottom)
	distances, reliability := measureDistances(&e.track.Silhouette), e.params.DistanceReliability*reference.confidence*e.confidence
	for i, bands := range [...][]belief.Band{heightBands, centroidBands, axisBands} {
		mass = mass.Combine(belief.Fuzzify(distances[i]/(reference.distances[i]*scale), bands).Discount(reliability))
	}
	return mass
}

// shapeMass is the silhouette's elongation, and the angle of its axis, which is unreliable when it is round.
func (e *evidence) shapeMass() belief.Mass {
	major, minor, lean := e.track.Silhouette.Axes()
	elongation, degrees := roundToFloat32(major/minor), roundToFloat32(math.Abs(lean)*180/math.Pi)
	leanMass := belief.Fuzzify(degrees, leanBands).Discount(e.params.LeanReliability * e.confidence * min(max(elongation-1.5, 0), 1))
	return belief.Fuzzify(elongation, elongationBands).Discount(e.params.ElongationReliability * e.confidence).Combine(leanMass)
}

// heightMass is the height that a depth camera measures, or else the height relative to the perspective's prediction.
func (e *evidence) heightMass() belief.Mass {
	if e.stature > 0 {
		return belief.Fuzzify(e.stature, statureBands).Discount(e.params.StatureReliability)
	}
	box := e.track.Silhouette.Box()
	expected := max(e.perspective.HeightAt(box.Bottom), 1)
	return belief.Fuzzify(box.Height()/expected, heightBands).Discount(e.params.PerspectiveReliability * e.perspective.Confidence * e.confidence)
}
