package render

import (
	"image"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// cachedFace rasterizes each glyph once, at whole-pixel positions. opentype would do so on every call.
type cachedFace struct {
	font.Face
	glyphs map[rune]glyph
}

type glyph struct {
	mask    *image.Alpha // bounds are relative to the glyph origin
	advance fixed.Int26_6
	found   bool
}

// newCachedFace returns Go Medium at a size in pixels.
func newCachedFace(size float64) cachedFace {
	typeface, _ := opentype.Parse(gomedium.TTF) // embedded, so neither call fails
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72, Hinting: font.HintingFull})
	return cachedFace{face, map[rune]glyph{}}
}

func (f cachedFace) loadGlyph(r rune) glyph {
	g, cached := f.glyphs[r]
	if !cached {
		bounds, mask, maskOrigin, advance, found := f.Face.Glyph(fixed.Point26_6{}, r)
		g = glyph{image.NewAlpha(bounds), advance, found}
		if mask != nil {
			draw.Draw(g.mask, bounds, mask, maskOrigin, draw.Src)
		}
		f.glyphs[r] = g
	}
	return g
}

func (f cachedFace) Glyph(dot fixed.Point26_6, r rune) (image.Rectangle, image.Image, image.Point, fixed.Int26_6, bool) {
	g := f.loadGlyph(r)
	return g.mask.Rect.Add(image.Pt(dot.X.Round(), dot.Y.Round())), g.mask, g.mask.Rect.Min, g.advance, g.found
}

func (f cachedFace) GlyphAdvance(r rune) (fixed.Int26_6, bool) {
	g := f.loadGlyph(r)
	return g.advance, g.found
}
