package mask

import (
	"image"
	"math/bits"
)

// And keeps the pixels that are also set in other, a mask of the same size.
func (m *Mask) And(other *Mask) {
	for i, w := range other.Words[:len(m.Words)] {
		m.Words[i] &= w
	}
}

// Or adds the pixels of other, a mask of the same size.
func (m *Mask) Or(other *Mask) {
	for i, w := range other.Words[:len(m.Words)] {
		m.Words[i] |= w
	}
}

// AndNot removes the pixels of other, a mask of the same size.
func (m *Mask) AndNot(other *Mask) {
	for i, w := range other.Words[:len(m.Words)] {
		m.Words[i] &^= w
	}
}

// Dilate grows the set pixels by a square of side 2*radius+1, in place.
func (m *Mask) Dilate(radius int) { m.dilateWords(m.occupiedWords(radius), radius, 0) }

// Open removes what is thinner than that square. The border of the image does not erode.
func (m *Mask) Open(radius int) { m.OpenClose(radius, 0) }

// Close fills gaps that are narrower than that square.
func (m *Mask) Close(radius int) { m.OpenClose(0, radius) }

// OpenClose is Open and then Close, in fewer passes.
func (m *Mask) OpenClose(openRadius, closeRadius int) {
	area := m.occupiedWords(closeRadius + 1)
	m.dilateWords(area, openRadius, allBits)
	m.dilateWords(area, openRadius+closeRadius, 0)
	m.dilateWords(area, closeRadius, allBits)
}

const allBits = ^uint64(0)

// lastWordMask has the bits of a row's last word that are pixels.
func (m *Mask) lastWordMask() uint64 { return allBits >> (m.Stride*64 - m.Width) }

// ClearPadding clears the bits beyond Width, after Words were written directly.
func (m *Mask) ClearPadding() {
	validBits := m.lastWordMask()
	for i := m.Stride - 1; i < len(m.Words) && validBits != allBits; i += m.Stride {
		m.Words[i] &= validBits
	}
}

// occupiedWords returns the rows and columns of words that have a set pixel within margin, which is below 64.
func (m *Mask) occupiedWords(margin int) (words image.Rectangle) {
	first := nextNonzeroWord(m.Words, 0)
	if first == len(m.Words) {
		return words
	}
	last := len(m.Words) - 1
	for m.Words[last] == 0 {
		last--
	}
	top, bottom := first/m.Stride, last/m.Stride+1
	left, right := m.Width, 0
	for x := range m.Stride {
		var column uint64
		for i := top*m.Stride + x; i <= last; i += m.Stride {
			column |= m.Words[i]
		}
		if column != 0 {
			left, right = min(left, x*64+bits.TrailingZeros64(column)), x*64+bits.Len64(column)
		}
	}
	pixels := image.Rect(left, top, right, bottom).Inset(-margin).Intersect(m.Bounds())
	return image.Rect(pixels.Min.X/64, pixels.Min.Y, (pixels.Max.X+63)/64, pixels.Max.Y)
}

// dilateWords dilates the given words, taking all beyond them as unset. With invert set to allBits, it dilates
// their complement, which erodes.
func (m *Mask) dilateWords(area image.Rectangle, radius int, invert uint64) {
	if area.Empty() || radius == 0 {
		return
	}
	validBits := allBits
	if area.Max.X == m.Stride {
		validBits = m.lastWordMask()
	}
	words, stride := m.Words[area.Min.Y*m.Stride:area.Max.Y*m.Stride], m.Stride
	for at := 0; at < len(words); at += stride {
		dilateRow(words[at+area.Min.X:at+area.Max.X], radius, invert, validBits)
	}
	for x := area.Min.X; x < area.Max.X; x++ {
		for range radius {
			dilateColumn(words[x:], stride, invert)
		}
	}
}

func dilateRow(row []uint64, radius int, invert, validBits uint64) {
	last := len(row) - 1
	for range radius {
		before, w := uint64(0), row[0]^invert
		for i := range last {
			after := row[i+1] ^ invert
			row[i] = (w | w<<1 | w>>1 | before>>63 | after<<63) ^ invert
			before, w = w, after
		}
		w &= validBits
		row[last] = ((w | w<<1 | w>>1 | before>>63) ^ invert) & validBits
	}
}

func dilateColumn(column []uint64, stride int, invert uint64) {
	above, w, i := uint64(0), column[0]^invert, 0
	for ; i+stride < len(column); i += stride {
		below := column[i+stride] ^ invert
		column[i] = (above | w | below) ^ invert
		above, w = w, below
	}
	column[i] = (above | w) ^ invert
}
