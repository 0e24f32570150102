package color

import (
	"image"
	"math"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
)

// contourVotes counts points of a region's contour: all that were sampled, those that adjoin visible background,
// those whose edge is in the background model (ghost), and those whose edge is in the frame (object).
type contourVotes struct{ total, valid, ghost, object float64 }

// ghostOdds is the log odds of a ghost. The prior grows with the contour, so a few votes on a long one have little weight.
func (v contourVotes) ghostOdds() float64 {
	prior := 1 + 0.08*v.total
	return math.Log((v.ghost + prior) / (v.object + prior))
}

// isIsolated reports whether the region is mostly surrounded by background, and so no part of a moving object.
func (v contourVotes) isIsolated() bool { return v.valid >= 0.7*v.total }

// voteAlongContour samples the contour of b, a component of region. Points that adjoin excluded cast no vote.
func (s *Segmenter) voteAlongContour(b *blob.Blob, region, excluded *mask.Mask) (votes contourVotes) {
	step := 1 + b.Bounds.Dy()/40 // at most 40 points on each side
	for _, r := range b.Runs {
		y, left, right := int(r.Y), int(r.Left), int(r.Right)-1
		if y%step == 0 {
			s.voteAtContourPoint(&votes, excluded, left, y, -1, 0)
			s.voteAtContourPoint(&votes, excluded, right, y, 1, 0)
		}
		for x := left + y%step; x <= right; x += step {
			if !region.At(x, y-1) {
				s.voteAtContourPoint(&votes, excluded, x, y, 0, -1)
			}
			if !region.At(x, y+1) {
				s.voteAtContourPoint(&votes, excluded, x, y, 0, 1)
			}
		}
	}
	return votes
}

// voteAtContourPoint finds the maximum gradient of the difference along the outward normal (dx, dy) at (x, y),
// and votes by whether the frame or the background has the higher contrast there.
func (s *Segmenter) voteAtContourPoint(votes *contourVotes, excluded *mask.Mask, x, y, dx, dy int) {
	const innerRadius, outerRadius, edgeWidth = 4, 3, 3 // pixels
	isInside := func(t int) bool { return image.Pt(x+t*dx, y+t*dy).In(s.activeArea) }
	if !isInside(outerRadius) || !isInside(-innerRadius) {
		return
	}
	votes.total++
	if excluded != nil && excluded.At(x+outerRadius*dx, y+outerRadius*dy) {
		return
	}
	votes.valid++
	index, step, difference := y*s.stride+x, dy*s.stride+dx, s.luma.difference.pix
	magnitudeAt := func(t int) int { return abs(int(difference[index+t*step]) - kernel.ZeroDifference) }
	edgeStart, maxGradient := -1, 0
	for t := -innerRadius; t+edgeWidth <= outerRadius; t++ {
		if gradient := magnitudeAt(t) - magnitudeAt(t+edgeWidth); gradient > maxGradient {
			edgeStart, maxGradient = t, gradient
		}
	}
	current, background := s.luma.measureContrast(index+edgeStart*step, index+(edgeStart+edgeWidth)*step)
	if s.hasColor {
		chromaIndexAt := func(t int) int { return (y+t*dy)/2*(s.stride/2) + (x+t*dx)/2 }
		cbCurrent, cbBackground := s.cb.measureContrast(chromaIndexAt(edgeStart), chromaIndexAt(edgeStart+edgeWidth))
		crCurrent, crBackground := s.cr.measureContrast(chromaIndexAt(edgeStart), chromaIndexAt(edgeStart+edgeWidth))
		current, background = current+2*(cbCurrent+crCurrent), background+2*(cbBackground+crBackground)
	}
	switch margin := int(s.thresholds.edge); {
	case 2*background > 3*current+2*margin:
		votes.ghost++
	case 2*current > 3*background+2*margin:
		votes.object++
	}
}

// measureContrast returns the absolute difference between the pixels at indexes a and b, in the frame and in the background.
func (c *channel) measureContrast(a, b int) (current, background int) {
	return abs(int(c.current[a]) - int(c.current[b])), abs(c.expectedLevel(a) - c.expectedLevel(b))
}

// matchesBackgroundTexture reports whether the frame's gradients in runs, which cover area pixels,
// correlate with the background's, as they do when only the illumination changed.
func (s *Segmenter) matchesBackgroundTexture(runs []mask.Run, area int) bool {
	const gradientWidth, sampleCount = 3, 96
	var product, currentSquared, backgroundSquared float64
	current, background := s.luma.current, s.luma.background.pix
	offset, step := 0, 1+area/sampleCount
	for _, r := range runs {
		if int(r.Y)+gradientWidth >= s.size.Y {
			break
		}
		for start := int(r.Y)*s.stride + int(r.Left); offset < r.Len()-gradientWidth; offset += step {
			for _, neighbor := range [...]int{gradientWidth, gradientWidth * s.stride} {
				i := start + offset
				a, b := float64(current[i+neighbor])-float64(current[i]), float64(background[i+neighbor])-float64(background[i])
				product, currentSquared, backgroundSquared = product+a*b, currentSquared+a*a, backgroundSquared+b*b
			}
		}
		offset -= max(r.Len()-gradientWidth, 0)
	}
	return product > s.params.MinTextureCorrelation*math.Sqrt(currentSquared*backgroundSquared)
}
