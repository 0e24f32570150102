// Package mask holds binary images as bits, 64 to a word, or as runs.
package mask

import (
	"image"
	"math/bits"
)

// Mask is a binary image. Pixel (x, y) is bit x%64 of Words[y*Stride+x/64].
// Bits beyond Width are always 0.
type Mask struct {
	Words                 []uint64
	Stride, Width, Height int
}

// Run is the pixels Left <= x < Right of row Y.
type Run struct{ Y, Left, Right int32 }

// Len is the number of pixels.
func (r Run) Len() int { return int(r.Right - r.Left) }

// New returns an empty mask.
func New(width, height int) *Mask {
	stride := (width + 63) / 64
	return &Mask{Words: make([]uint64, stride*height), Stride: stride, Width: width, Height: height}
}

// Bounds is the rectangle of all pixels.
func (m *Mask) Bounds() image.Rectangle { return image.Rect(0, 0, m.Width, m.Height) }

// Row returns the words of row y.
func (m *Mask) Row(y int) []uint64 { return m.Words[y*m.Stride : (y+1)*m.Stride] }

// At reports whether a pixel is set. Pixels outside the mask are not.
func (m *Mask) At(x, y int) bool {
	return uint(x) < uint(m.Width) && uint(y) < uint(m.Height) && m.Words[y*m.Stride+x>>6]>>(x&63)&1 != 0
}

// Set sets a pixel, which must be inside the mask.
func (m *Mask) Set(x, y int) { m.Words[y*m.Stride+x>>6] |= 1 << (x & 63) }

// Clear unsets every pixel.
func (m *Mask) Clear() { clear(m.Words) }

// Empty reports whether no pixel is set.
func (m *Mask) Empty() bool { return nextNonzeroWord(m.Words, 0) == len(m.Words) }

// nextNonzeroWord returns the index of the first word from at on that is not 0, or else the length.
func nextNonzeroWord(words []uint64, at int) int {
	rest := words[at:]
	for len(rest) >= 4 && rest[0]|rest[1]|rest[2]|rest[3] == 0 {
		rest = rest[4:]
	}
	for len(rest) > 0 && rest[0] == 0 {
		rest = rest[1:]
	}
	return len(words) - len(rest)
}

// Bits returns those bits of word i of its row that the run covers, which must be some.
func (r Run) Bits(i int32) uint64 {
	return allBits << (max(r.Left-i*64, 0) & 63) & (allBits >> (max(i*64+64-r.Right, 0) & 63))
}

// Fill sets the pixels of the runs, which must be inside the mask.
func (m *Mask) Fill(runs ...Run) {
	for _, r := range runs {
		row := m.Row(int(r.Y))
		for i := r.Left >> 6; i<<6 < r.Right; i++ {
			row[i] |= r.Bits(i)
		}
	}
}

// Erase unsets the pixels of the runs, which must be inside the mask.
func (m *Mask) Erase(runs ...Run) {
	for _, r := range runs {
		row := m.Row(int(r.Y))
		for i := r.Left >> 6; i<<6 < r.Right; i++ {
			row[i] &^= r.Bits(i)
		}
	}
}

// FillRect sets the part of r that is inside the mask.
func (m *Mask) FillRect(r image.Rectangle) {
	r = r.Intersect(m.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		m.Fill(Run{int32(y), int32(r.Min.X), int32(r.Max.X)})
	}
}

// EraseRect unsets the part of r that is inside the mask.
func (m *Mask) EraseRect(r image.Rectangle) {
	r = r.Intersect(m.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		m.Erase(Run{int32(y), int32(r.Min.X), int32(r.Max.X)})
	}
}

// Count is the number of set pixels.
func (m *Mask) Count() int {
	n := 0
	for _, w := range m.Words {
		n += bits.OnesCount64(w)
	}
	return n
}

// CountIn is the number of set pixels under the runs, which must be inside the mask.
func (m *Mask) CountIn(runs ...Run) int {
	n := 0
	for _, r := range runs {
		row := m.Row(int(r.Y))
		for i := r.Left >> 6; i<<6 < r.Right; i++ {
			n += bits.OnesCount64(row[i] & r.Bits(i))
		}
	}
	return n
}

// CountInRect is the number of set pixels in r.
func (m *Mask) CountInRect(r image.Rectangle) (count int) {
	r = r.Intersect(m.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		count += m.CountIn(Run{Y: int32(y), Left: int32(r.Min.X), Right: int32(r.Max.X)})
	}
	return count
}

// AppendRuns appends the runs of set pixels, top to bottom and left to right.
func (m *Mask) AppendRuns(runs []Run) []Run {
	words, stride := m.Words, m.Stride
	for y, start := 0, 0; start < len(words); y, start = y+1, start+stride {
		if next := nextNonzeroWord(words, start); next >= start+stride { // skip empty rows
			if y = next / stride; next == len(words) {
				break
			}
			start = y * stride
		}
		// A set bit of edges starts or ends a run, and the two alternate.
		carry, left := uint64(0), int32(-1)
		for i, word := range words[start : start+stride] {
			for edges := word ^ (word<<1 | carry); edges != 0; edges &= edges - 1 {
				if x := int32(i*64 + bits.TrailingZeros64(edges)); left < 0 {
					left = x
				} else {
					runs, left = append(runs, Run{int32(y), left, x}), -1
				}
			}
			carry = word >> 63
		}
		if left >= 0 {
			runs = append(runs, Run{int32(y), left, int32(stride * 64)})
		}
	}
	return runs
}
