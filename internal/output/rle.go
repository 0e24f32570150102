package output

import (
	"image"

	"github.com/stance/stance"
)

// rleEncoder encodes masks as COCO does: column by column, in runs that alternate and begin with background.
type rleEncoder struct {
	edges  [][]int // for each column, the rows at which its runs start and end
	counts []int
}

// encode returns the run lengths of m, valid until the next call.
func (l *rleEncoder) encode(m stance.Mask, size image.Point) []int {
	if len(l.edges) != size.X {
		l.edges = make([][]int, size.X)
	}
	for rect := range m.Rects(size) {
		for x := rect.Min.X; x < rect.Max.X; x++ {
			if column := l.edges[x]; len(column) > 0 && column[len(column)-1] == rect.Min.Y {
				column[len(column)-1] = rect.Max.Y
			} else {
				l.edges[x] = append(column, rect.Min.Y, rect.Max.Y)
			}
		}
	}
	l.counts = l.counts[:0]
	done := 0 // pixels counted
	for x, column := range l.edges {
		for i := 0; i < len(column); i += 2 {
			start, end := x*size.Y+column[i], x*size.Y+column[i+1]
			if start == done && done > 0 { // the run continues from the bottom of the previous column
				l.counts[len(l.counts)-1] += end - start
			} else {
				l.counts = append(l.counts, start-done, end-start)
			}
			done = end
		}
		l.edges[x] = column[:0]
	}
	if rest := size.X*size.Y - done; rest > 0 {
		l.counts = append(l.counts, rest)
	}
	return l.counts
}
