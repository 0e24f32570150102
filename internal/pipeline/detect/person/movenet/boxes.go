package movenet

import (
	"cmp"
	"math"
	"slices"

	"github.com/stance/stance/internal/nn"
)

const (
	// MaxPoses limits the result of Detect.
	MaxPoses = 50

	maxPeaks       = 2 * MaxPoses
	peakRadius     = 2   // cells within which a center is the maximum
	suppressionIoU = 0.5 // overlap with a better box at which a box is a duplicate
)

// findPeaks sets s.peaks to the best local maxima of the center head, by descending score.
func (s *Session) findPeaks(minScore float32) {
	logits := s.getCenterLogits()
	probability := float64(min(max(minScore, 0), 1))
	minLogit := float32(math.Log(probability / (1 - probability)))
	s.peaks = s.peaks[:0]
	for i, logit := range logits.Data {
		if logit >= minLogit {
			if c := (cell{i / logits.Width, i % logits.Width}); isLocalMaximum(logits, c) {
				s.peaks = append(s.peaks, c)
			}
		}
	}
	slices.SortStableFunc(s.peaks, func(a, b cell) int { return cmp.Compare(logits.Pixel(b.y, b.x)[0], logits.Pixel(a.y, a.x)[0]) })
	s.peaks = s.peaks[:min(len(s.peaks), maxPeaks)]
}

func isLocalMaximum(logits *nn.Tensor, c cell) bool {
	value := logits.Data[c.y*logits.Width+c.x]
	for y := max(c.y-peakRadius, 0); y <= min(c.y+peakRadius, logits.Height-1); y++ {
		for x := max(c.x-peakRadius, 0); x <= min(c.x+peakRadius, logits.Width-1); x++ {
			if logits.Data[y*logits.Width+x] > value {
				return false
			}
		}
	}
	return true
}

// decodeBoxes sets s.poses and s.centers from the peaks, with non-maximum suppression.
func (s *Session) decodeBoxes() {
	sizes, offsets := s.evaluateHead(boxSizeHead, s.peaks), s.evaluateHead(boxOffsetHead, s.peaks)
	s.poses, s.centers = s.poses[:0], s.centers[:0]
	for i, peak := range s.peaks {
		y, x := float32(peak.y)+offsets[2*i], float32(peak.x)+offsets[2*i+1]
		height, width := max(sizes[2*i], 0), max(sizes[2*i+1], 0)
		pose := Pose{
			Score: nn.Sigmoid(s.getCenterLogits().Pixel(peak.y, peak.x)[0]),
			Left:  outputStride * (x - width/2), Top: outputStride * (y - height/2),
			Right: outputStride * (x + width/2), Bottom: outputStride * (y + height/2),
		}
		if len(s.poses) < MaxPoses && !s.isDuplicate(&pose) {
			s.poses, s.centers = append(s.poses, pose), append(s.centers, peak)
		}
	}
}

func (s *Session) isDuplicate(a *Pose) bool {
	for i := range s.poses {
		b := &s.poses[i]
		intersection := max(min(a.Right, b.Right)-max(a.Left, b.Left), 0) * max(min(a.Bottom, b.Bottom)-max(a.Top, b.Top), 0)
		union := (a.Right-a.Left)*(a.Bottom-a.Top) + (b.Right-b.Left)*(b.Bottom-b.Top) - intersection
		if intersection > suppressionIoU*union {
			return true
		}
	}
	return false
}
