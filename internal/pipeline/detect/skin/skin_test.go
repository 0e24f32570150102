package skin_test

import (
	"image/color"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance/internal/pipeline/detect/skin"
)

var kinds = []skin.Kind{skin.Adaptive, skin.Rectangle, skin.Mahalanobis, skin.Chromaticity}

// lit is an sRGB color in video range, with each channel multiplied.
func lit(rgb int, red, green, blue float64) color.YCbCr {
	y, cb, cr := color.RGBToYCbCr(uint8(float64(rgb>>16)*red), uint8(float64(rgb>>8&255)*green), uint8(float64(rgb&255)*blue))
	return color.YCbCr{Y: uint8(16 + int(y)*219/255), Cb: uint8(16 + int(cb)*224/255), Cr: uint8(16 + int(cr)*224/255)}
}

func underWhiteLight(rgb int) color.YCbCr { return lit(rgb, 1, 1, 1) }

var skinTones = []int{0xf3d3bd, 0xeebfa3, 0xcf9672, 0xb07a55, 0x9c6644, 0x7d4f35, 0x62402d, 0x4a2e21}

func TestEveryModelAcceptsEveryToneAfterAdaptation(t *testing.T) {
	for _, kind := range kinds {
		for _, toneModel := range skinTones {
			m := kind.New()
			m.Adapt(underWhiteLight(toneModel), skin.FullAdaptation)
			if m.Fit(underWhiteLight(toneModel)) <= 0 {
				t.Errorf("%s rejects the tone %06x that it adapted to", kind, toneModel)
			}
			for _, cloth := range []int{0x2f6fc0, 0x2f9e62, 0x8e44ad, 0x808080, 0x080808} {
				if gray := cloth == 0x808080; m.Fit(underWhiteLight(cloth)) > 0 && (!gray || kind != skin.Chromaticity) { // in rg, pale skin is nearly gray
					t.Errorf("%s, adapted to %06x, accepts %06x", kind, toneModel, cloth)
				}
			}
		}
	}
}

func TestAdaptiveFollowsLightAndShade(t *testing.T) {
	for _, toneModel := range skinTones {
		if skin.Adaptive.New().Fit(underWhiteLight(toneModel)) <= 0 {
			t.Errorf("%06x is rejected by the generic model", toneModel)
		}
		for _, light := range [][3]float64{{1, 1, 1}, {1, 0.85, 0.55}, {0.55, 0.75, 1}, {0.7, 1, 0.7}} {
			m := skin.Adaptive.New()
			m.Adapt(lit(toneModel, light[0], light[1], light[2]), skin.FullAdaptation)
			for _, shade := range []float64{1, 0.8} {
				if m.Fit(lit(toneModel, shade*light[0], shade*light[1], shade*light[2])) <= 0 {
					t.Errorf("%06x under the light %v is lost at %v of it", toneModel, light, shade)
				}
			}
		}
	}
}

func TestRectangleTranslatesShrinksAndResets(t *testing.T) {
	face, far := color.YCbCr{Y: 120, Cb: 100, Cr: 160}, color.YCbCr{Y: 120, Cb: 130, Cr: 142}
	m := skin.Rectangle.New()
	if m.Adapt(face, 1.0/30); m.Fit(far) <= 0 {
		t.Error("one frame must move it by one unit only")
	}
	for range 45 {
		m.Adapt(face, 1.0/30)
	}
	for cb, expected := range map[uint8]bool{92: false, 93: true, 107: true, 108: false} {
		if got := m.Fit(color.YCbCr{Y: 120, Cb: cb, Cr: 160}) > 0; got != expected {
			t.Errorf("Cb %d is skin: %v; the side must be 15, around 100", cb, got)
		}
	}
	if m.Reset(); m.Fit(far) <= 0 {
		t.Error("a reset must bring back the large rectangle")
	}
}

func TestRectangleStaysInsideInitialBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sample := rapid.Custom(func(t *rapid.T) color.YCbCr {
			return color.YCbCr{Y: 120, Cb: rapid.Byte().Draw(t, "cb"), Cr: rapid.Byte().Draw(t, "cr")}
		})
		m, probe := skin.Rectangle.New(), sample.Draw(t, "probe")
		for _, face := range append(rapid.SliceOf(sample).Draw(t, "faces"), probe) {
			m.Adapt(face, rapid.Float64Range(0, 5).Draw(t, "seconds"))
		}
		if m.Fit(probe) > 0 && skin.Rectangle.New().Fit(probe) <= 0 {
			t.Fatalf("the adapted model accepts %v", probe)
		}
	})
}

func TestChromaticityIgnoresShadeAboveMinLuma(t *testing.T) {
	m := skin.Chromaticity.New()
	for shade, expected := range map[float64]bool{1: true, 0.5: true, 0.12: false} {
		if got := m.Fit(lit(0xcf9672, shade, shade, shade)) > 0; got != expected {
			t.Errorf("at %v of the light, skin is %v", shade, got)
		}
	}
}

func TestLikelihoodRatioRejectsBackgroundColor(t *testing.T) {
	face, wall := underWhiteLight(0xcf9672), underWhiteLight(0xd6955f)
	bin := func(c color.YCbCr) skin.Bin { return skin.SharedQuantizer().Quantize(c.Y, c.Cb, c.Cr) }
	ratio := skin.NewLikelihoodRatio(skin.Adaptive)
	ratio.Models = []skin.Model{skin.Adaptive.New()}
	ratio.Models[0].Adapt(face, skin.FullAdaptation)
	ratio.Skin.Add(bin(face), 1)
	if ratio.At(bin(wall)) < 0 {
		t.Fatal("the wall must fit the skin model for this test")
	}
	ratio.NonSkin.Add(bin(wall), 1)
	if ratio.Invalidate(); ratio.At(bin(wall)) > 0 || ratio.At(bin(face)) < 0 {
		t.Errorf("odds: wall %d, face %d", ratio.At(bin(wall)), ratio.At(bin(face)))
	}
}
