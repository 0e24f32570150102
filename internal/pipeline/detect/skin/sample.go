package skin

import (
	"image"
	"image/color"

	"github.com/stance/stance/internal/geom"
)

const sampleSide = 12

// sampleCenter samples the central part of a face's box on a grid.
func sampleCenter(img *image.YCbCr, face geom.Box) (samples [sampleSide * sampleSide]color.YCbCr) {
	center, last := face.Expand(-0.19*face.Width(), -0.22*face.Height()), img.Rect.Max.Sub(image.Pt(1, 1))
	for i := range samples {
		x := center.Left + (float64(i%sampleSide)+0.5)/sampleSide*center.Width()
		y := center.Top + (float64(i/sampleSide)+0.5)/sampleSide*center.Height()
		samples[i] = img.YCbCrAt(min(max(int(x), 0), last.X), min(max(int(y), 0), last.Y))
	}
	return samples
}

// SampleFace returns the skin color in a face's box: the median of its central part without the
// darkest quarter, which is eyes, brows, beard and shadow.
func SampleFace(img *image.YCbCr, face geom.Box) color.YCbCr {
	samples := sampleCenter(img, face)
	var luma, cb, cr byteHistogram
	for _, c := range &samples {
		luma[c.Y]++
	}
	dark, lit := luma.orderStatistic(len(samples)/4), 0
	for _, c := range &samples {
		if c.Y >= dark {
			cb[c.Cb]++
			cr[c.Cr]++
			lit++
		}
	}
	return color.YCbCr{Y: luma.orderStatistic(len(samples) * 55 / 100), Cb: cb.orderStatistic(lit / 2), Cr: cr.orderStatistic(lit / 2)}
}

// byteHistogram counts each value of a byte.
type byteHistogram [256]uint8

// orderStatistic is the value with n smaller ones.
func (t *byteHistogram) orderStatistic(n int) uint8 {
	for v, count := range t {
		if n -= int(count); n < 0 {
			return uint8(v)
		}
	}
	return 255
}

// FaceColorScore rates from 0 to 1 how consistent the colors in a box are with a face:
// they are shades of one color, and that color is a plausible skin tone.
func FaceColorScore(img *image.YCbCr, face geom.Box) float64 {
	sample := SampleFace(img, face)
	var own toneModel
	own.Adapt(sample, FullAdaptation)
	samples, matchCount := sampleCenter(img, face), 0.0
	for _, c := range &samples {
		if own.Fit(c) > 0 {
			matchCount++
		}
	}
	fraction := min(matchCount/float64(len(samples))/0.85, 1) // the rest is eyes and mouth
	return fraction * fraction * skinPlausibility(sample)
}

// skinPlausibility is 1 for a skin tone under white light, and less for a color that needs colored light or grayscale.
func skinPlausibility(c color.YCbCr) float64 {
	cb, cr := float64(c.Cb)-128, float64(c.Cr)-128
	switch {
	case c.Y < 40 && cr < 3: // black cloth
		return 0.1
	case cr >= 2.5 && -cb > -0.25*cr && -cb < 1.7*cr+2 && cr < 0.55*float64(c.Y):
		return 1
	default:
		return 0.3
	}
}
