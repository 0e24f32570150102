package color

import (
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel"
)

// randomField is the Markov random field. Labels are 0 outside the spans.
type randomField struct {
	grades             []byte
	labels             [2]plane   // each sweep reads one and writes the other
	shadow, softShadow *mask.Mask // from kernel.ComputeDataTerm, valid within the spans
	spans              []span
}

// span is the part of a row that is labeled, in whole 64-pixel words.
type span struct{ start, length, chromaStart int }

func (s *Segmenter) newRandomField() randomField {
	return randomField{
		grades: make([]byte, s.stride*s.size.Y), labels: [2]plane{newPlane(s.stride, s.size.Y, 0), newPlane(s.stride, s.size.Y, 0)},
		shadow: s.newMask(), softShadow: s.newMask(),
	}
}

// labelForeground fills masks.Foreground with the labels of minimum energy, found by iterated conditional modes.
func (s *Segmenter) labelForeground() {
	f, params := &s.field, &s.params.Threshold
	for _, sp := range f.spans {
		clear(f.labels[0].pix[sp.start:][:sp.length])
		clear(f.labels[1].pix[sp.start:][:sp.length])
	}
	f.findSpans(s.changed)
	gain := min(max(s.luma.curve.gain(), 0), maxCurveGain) // the kernel measures contrast in the background before the tone curve
	jitterGain, textureGain := roundToByte(float64(params.JitterGain)*gain), roundToByte(float64(params.ShadowTextureGain)*gain)
	for _, sp := range f.spans {
		i := sp.start
		differenceAbove, difference, differenceBelow := s.luma.difference.window(i)
		backgroundAbove, background, backgroundBelow := s.luma.background.window(i)
		kernel.ComputeDataTerm(f.grades[i:][:sp.length], f.labels[0].pix[i:], f.shadow.Words[i/64:], f.softShadow.Words[i/64:],
			differenceAbove, difference, differenceBelow, backgroundAbove, background, backgroundBelow,
			s.chromaDistance[sp.chromaStart:], s.pixelNoise[i:],
			&s.thresholds.change, &s.thresholds.shadow, s.thresholds.edge, jitterGain, params.LumaBlurGain, textureGain)
	}
	s.masks.Foreground.Clear()
	for sweep := range s.params.SweepCount {
		src, dst := &f.labels[sweep%2], &f.labels[1-sweep%2]
		for _, sp := range f.spans {
			i := sp.start
			above, row, below := src.window(i)
			kernel.SweepICM(dst.pix[i:][:sp.length], s.masks.Foreground.Words[i/64:], above, row, below,
				f.grades[i:], s.previousForeground.Words[i/64:], s.masks.Motion.Words[i/64:], &s.params.DataWeights, s.params.MinLabelScore)
		}
	}
	s.masks.Foreground.ClearPadding()
}

// findSpans covers the words in which two of three adjacent rows have the same pair of changed pixels.
func (f *randomField) findSpans(changed *mask.Mask) {
	f.spans = f.spans[:0]
	stride := changed.Stride * 64
	for y := range changed.Height {
		above, row, below := changed.Row(max(y-1, 0)), changed.Row(y), changed.Row(min(y+1, changed.Height-1))
		first, end := 0, 0
		for i, w := range row {
			if w = w&above[i] | w&below[i] | above[i]&below[i]; w&(w>>1|1|1<<63) != 0 {
				if end == 0 {
					first = i
				}
				end = i + 1
			}
		}
		if end > 0 {
			f.spans = append(f.spans, span{y*stride + first*64, (end - first) * 64, (y/2*stride + first*64) / 2})
		}
	}
}
