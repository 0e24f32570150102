package skin

import (
	"image/color"
	"math"
)

// toneModel is the Adaptive model: a normal distribution about the curve along which one skin's color moves
// from shade to highlight. As in rg chromaticity, hue holds along that curve and chroma grows with
// luma; as in the CbCr models, the spread about it is measured in the CbCr plane.
type toneModel struct {
	luma, cb, cr float64 // of evenly lit skin; chroma is about 0
	// Standard deviations: of luma as a fraction of luma, and along and across the hue as fractions of the chroma.
	// Along the hue, paleSpread applies towards gray.
	lumaSpread, alongSpread, paleSpread, acrossSpread float64
}

func (t *toneModel) Reset() {
	*t = toneModel{luma: 140, cb: -17, cr: 23, lumaSpread: 0.4, alongSpread: 0.4, paleSpread: 0.21, acrossSpread: 0.17}
}

func (t *toneModel) Adapt(face color.YCbCr, seconds float64) {
	alpha := adaptationAlpha(seconds)
	*t = toneModel{
		lerp(t.luma, float64(face.Y), alpha), lerp(t.cb, float64(face.Cb)-128, alpha), lerp(t.cr, float64(face.Cr)-128, alpha),
		lerp(t.lumaSpread, 0.36, alpha), lerp(t.alongSpread, 0.22, alpha), lerp(t.paleSpread, 0.27, alpha), lerp(t.acrossSpread, 0.085, alpha),
	}
}

// relativeChroma is the chroma of a surface at a luma, up to a factor. It falls again where red clips.
func relativeChroma(luma float64) float64 {
	headroom := min(max((240-luma)/55, 0.05), 1)
	return math.Sqrt(max(luma-12, 2) * headroom * math.Sqrt(headroom))
}

func (t *toneModel) Fit(c color.YCbCr) float64 {
	const minLuma = 26 // a luma too dark to have a color
	if c.Y < minLuma {
		return math.Inf(-1)
	}
	luma, cb, cr := float64(c.Y), float64(c.Cb)-128, float64(c.Cr)-128
	chroma := math.Sqrt(t.cb*t.cb+t.cr*t.cr) + 1e-3
	expected := chroma * relativeChroma(luma) / relativeChroma(t.luma)
	sdLuma := t.lumaSpread * max(t.luma, 70)
	sdAlong, sdAcross := t.alongSpread*max(expected, 0.7*chroma)+params.ChromaNoise, t.acrossSpread*expected+params.ChromaNoise
	dLuma := (luma - t.luma) / sdLuma
	if dLuma < 0 { // shadow cannot darken below black
		dLuma = (luma - t.luma) / min(sdLuma, 0.36*max(t.luma-16, 10))
	}
	dAlong := ((cb*t.cb+cr*t.cr)/chroma - expected) / sdAlong
	if dAlong < 0 {
		dAlong *= sdAlong / (t.paleSpread*expected + params.ChromaNoise)
	}
	dAcross := (cb*t.cr - cr*t.cb) / chroma / sdAcross
	const normal = 15.75 // (2π)^1.5
	return -(dLuma*dLuma+dAlong*dAlong+dAcross*dAcross)/2 - math.Log(normal*params.ThresholdDensity*sdLuma*sdAlong*sdAcross)
}
