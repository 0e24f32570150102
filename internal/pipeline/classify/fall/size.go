package fall

import (
	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/state"
)

// sizeCheck compares a figure's size with the perspective, to recognize one on a screen or in a mirror.
type sizeCheck struct {
	votes    int // for a real person, minus those against
	hasStood bool
}

func (s *sizeCheck) isImplausible() bool { return s.votes <= -5 }

// update adds a vote. Standing figures give the better measurement, so the others count only until one has been seen.
func (s *sizeCheck) update(params *Params, p *personState, o observation) {
	const maxVotes, minConfidence = 15, 0.9
	isStanding := o.posture == state.Standing && o.estimate.HeadHeight > state.UprightHeadHeight
	if o.perspective.Confidence < minConfidence || p.Occluded || s.hasStood && !isStanding {
		return
	}
	size := max(p.Box.Width(), p.Box.Height())
	if skeleton.IsCurrent(&p.Track) {
		size = max(size, skeleton.AdultHeight*skeleton.New(&p.Keypoints).Scale)
	} else if o.estimate.Coverage < state.PartialCoverage {
		return
	}
	// Above the horizon there is no floor, and expected is negative.
	expected, vote := o.perspective.HeightAt(p.Box.Bottom), 1
	isTooLarge := size > params.MaxLyingSize*expected
	switch {
	case !o.frame.IsAboveBottom(p.Box.Bottom): // only someone near the camera reaches the bottom border
	case isStanding && isTooLarge: // furniture may hide the legs
		return
	case isStanding && size < params.MinStandingSize*expected, size < params.MinLyingSize*expected, isTooLarge:
		vote = -1
	}
	s.votes, s.hasStood = min(max(s.votes+vote, -maxVotes), maxVotes), s.hasStood || isStanding
}
