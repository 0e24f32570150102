package color

import (
	"image"
)

// estimateCameraShift returns the translation of the frame from the background, by a coarse-to-fine search on the sample points.
// It returns zero unless a translation lowers their truncated absolute difference by a fifth.
func (s *Segmenter) estimateCameraShift(curve *toneCurve) image.Point {
	const maxPointCost = 30 // levels; limits the influence of foreground
	maxShift := min(s.size.X/16, s.size.Y/8)
	var best image.Point
	if maxShift < 2 {
		return best
	}
	computeCost := func(shift image.Point) (sum int) {
		for _, p := range s.samplePoints.all {
			if source := int(p[lumaIndex]) - shift.Y*s.stride - shift.X; uint(source) < uint(len(s.luma.background.pix)) {
				sum += min(abs(int(s.luma.current[p[lumaIndex]])-int(curve.forward[s.luma.background.pix[source]])), maxPointCost)
			} else {
				sum += maxPointCost / 2
			}
		}
		return sum
	}
	zeroShiftCost := computeCost(best)
	minCost := zeroShiftCost
	searchGrid := func(center image.Point, radius, step int) {
		for y := -radius; y <= radius; y += step {
			for x := -radius; x <= radius; x += step {
				if cost := computeCost(center.Add(image.Pt(x, y))); cost < minCost {
					best, minCost = center.Add(image.Pt(x, y)), cost
				}
			}
		}
	}
	searchGrid(best, maxShift/3*3, 3)
	searchGrid(best, 2, 1)
	if 10*minCost > 8*zeroShiftCost {
		return image.Point{}
	}
	return best
}

// applyCameraShift translates the background model. The pixels that enter at the border are invalid until reinitializeBackground.
func (s *Segmenter) applyCameraShift(shift image.Point) {
	translate := func(pix []byte, offset int) { copy(pix[max(offset, 0):], pix[max(-offset, 0):]) }
	lumaOffset, chromaOffset := shift.Y*s.stride+shift.X, shift.Y/2*(s.stride/2)+shift.X/2
	translate(s.luma.background.pix, lumaOffset)
	translate(s.luma.previousBackground, lumaOffset)
	translate(s.pixelNoise, lumaOffset)
	translate(s.cb.background.pix, chromaOffset)
	translate(s.cr.background.pix, chromaOffset)
	s.masks.CameraShift = shift
}
