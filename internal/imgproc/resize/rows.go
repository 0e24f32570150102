package resize

import "image"

// axisScale describes the downscaling of one axis to its working length.
type axisScale struct {
	halvings int
	exact    bool // no resampling is needed after the halvings
}

func newAxisScale(from, to int) (s axisScale) {
	for from>>(s.halvings+1) >= to {
		s.halvings++
	}
	s.exact = from>>s.halvings == to
	return s
}

// halvedLength returns the length of a plane's side after the halvings.
func (s axisScale) halvedLength(from, to int) int {
	if s.exact {
		return to
	}
	return max(from>>s.halvings, 1)
}

// rowsInBlock returns the two rows that are averaged in a block 2^halvings high. In a tall block they are the
// same row: memory bandwidth dominates on large frames, and one row still has four samples or more.
func rowsInBlock(halvings int, chroma bool) (first, last int) {
	if halvings < 2 {
		return 0, halvings
	}
	middle := 1 << (halvings - 1)
	if chroma {
		middle /= 2 // as in an image cropped at the luma's row
	}
	return middle, middle
}

// SampledRows returns the rows that Downscale reads of an image of the given size: first + i·2^halvings, for i < count.
// An image of only those rows gives the same working image. With no halvings, every row is read.
func SampledRows(size image.Point) (first, halvings, count int) {
	count = WorkingSize(size).Y
	if size.Y > 0 {
		halvings = newAxisScale(size.Y, count).halvings
	}
	if halvings < 2 {
		return 0, 0, size.Y
	}
	first, _ = rowsInBlock(halvings, false)
	return first, halvings, count
}
