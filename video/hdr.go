package video

import (
	"image"
	"math"
	"strings"
)

// toneMap converts HDR frames to SDR. Without it they are desaturated, which breaks skin detection.
// Its colors are exact near gray, where the conversion is linear in chroma with the luma curve's slope as its gain.
type toneMap struct {
	luma [256]uint8
	gain [256]int32 // of chroma at each luma, in 256ths
}

// Luminance of an HDR signal from 0 to 1, in candelas per square meter (ITU-R BT.2100).
func luminanceFromPQ(signal float64) float64 {
	p := math.Pow(signal, 1/78.84375)
	return 10_000 * math.Pow(max(p-0.8359375, 0)/(18.8515625-float64(18.6875*p)), 1/0.1593017578125)
}

func luminanceFromHLG(signal float64) float64 {
	scene := signal * signal / 3
	if signal > 0.5 {
		scene = (math.Exp((signal-0.55991073)/0.17883277) + 0.28466892) / 12
	}
	return 1000 * math.Pow(scene, 1.2)
}

// newToneMap takes ffmpeg's description of a video stream, and returns nil unless that is HDR.
func newToneMap(stream string, fullRange bool) *toneMap {
	luminance := luminanceFromPQ
	if strings.Contains(stream, "arib-std-b67") {
		luminance = luminanceFromHLG
	} else if !strings.Contains(stream, "smpte2084") {
		return nil
	}
	black, span := 16.0, 219.0
	if fullRange {
		black, span = 0, 255
	}
	curve := func(level float64) float64 {
		const white, knee = 203, 0.85 // BT.2408's reference; highlights are compressed above the knee
		v := math.Pow(luminance(min(max(level-black, 0)/span, 1))/white, 1/2.4)
		if v > knee {
			v = knee + float64((1-knee)*math.Tanh((v-knee)/(1-knee)))
		}
		return black + float64(span*v)
	}
	m := new(toneMap)
	for i := range m.luma {
		level := float64(i)
		m.luma[i], m.gain[i] = uint8(math.Round(curve(level))), int32(math.Round(128*(curve(level+1)-curve(level-1))))
	}
	return m
}

// apply converts an image in place.
func (m *toneMap) apply(img *image.YCbCr) {
	size := img.Rect.Size()
	for y := 0; y < size.Y; y += 2 {
		luma, cb, cr := img.Y[y*img.YStride:][:size.X], img.Cb[y/2*img.CStride:], img.Cr[y/2*img.CStride:]
		for x := range (size.X + 1) / 2 {
			// From BT.2020's matrix and primaries to BT.601's matrix and sRGB's primaries, in 256ths.
			blue, red, gain := int32(cb[x])-128, int32(cr[x])-128, m.gain[luma[2*x]]
			cb[x] = uint8(min(max(128+(gain*(290*blue-46*red)+1<<15)>>16, 0), 255))
			cr[x] = uint8(min(max(128+(gain*(-28*blue+445*red)+1<<15)>>16, 0), 255))
		}
	}
	for i, level := range img.Y {
		img.Y[i] = m.luma[level]
	}
}
