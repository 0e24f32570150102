package animation

import "image/color"

// quantizer picks a palette for the colors that it is given.
type quantizer struct {
	bins     []colorBin
	binIndex map[color.YCbCr]int // index into bins
}

// colorBin is a histogram bin of colors that are equal after roundColor.
type colorBin struct {
	color        color.YCbCr
	pixels       int
	paletteIndex uint8 // nearest palette entry
	squaredError int   // the squared distance to it
}

func roundColor(c color.YCbCr) color.YCbCr {
	return color.YCbCr{Y: c.Y &^ 1, Cb: c.Cb &^ 1, Cr: c.Cr &^ 1}
}

func (q *quantizer) add(c color.YCbCr) {
	c = roundColor(c)
	i, known := q.binIndex[c]
	if !known {
		if q.binIndex == nil {
			q.binIndex = map[color.YCbCr]int{}
		}
		i, q.binIndex[c] = len(q.bins), len(q.bins)
		q.bins = append(q.bins, colorBin{color: c, squaredError: 1 << 20})
	}
	q.bins[i].pixels++
}

// palette starts with transparency, then greedily adds the bin with the largest pixel-weighted error.
func (q *quantizer) palette() color.Palette {
	palette := color.Palette{color.Transparent}
	for worst := q.bins[0]; worst.squaredError > 0 && len(palette) < 256; {
		chosen := worst.color
		worst = colorBin{}
		for i := range q.bins {
			s := &q.bins[i]
			if squaredError := squaredDistance(s.color, chosen); squaredError < s.squaredError {
				s.paletteIndex, s.squaredError = uint8(len(palette)), squaredError
			}
			if s.squaredError*s.pixels > worst.squaredError*worst.pixels {
				worst = *s
			}
		}
		palette = append(palette, fullRange(chosen))
	}
	return palette
}

// index is the palette's entry for a color that was added.
func (q *quantizer) index(c color.YCbCr) uint8 { return q.bins[q.binIndex[roundColor(c)]].paletteIndex }

// fullRange converts limited range to the 0..255 that package color expects.
func fullRange(c color.YCbCr) color.YCbCr {
	level := func(v int) uint8 { return uint8(min(max(v, 0), 255)) }
	chroma := func(v uint8) uint8 { return level(128 + (int(v)-128)*255/224) }
	return color.YCbCr{Y: level((int(c.Y) - 16) * 255 / 219), Cb: chroma(c.Cb), Cr: chroma(c.Cr)}
}
