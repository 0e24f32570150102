package blob

import (
	"slices"

	"github.com/stance/stance/internal/imgproc/mask"
)

// Finder labels 8-connected regions. The zero value is ready, and reuses its memory.
type Finder struct {
	runs, grouped []mask.Run
	parent        []int32 // union-find over runs; a root is the first run of its region
	area, next    []int32 // by root: its pixels, and where its next run goes in grouped
	blobs         []Blob
}

// Find returns the regions of at least minArea pixels, topmost first. They are valid until the next call.
func (f *Finder) Find(m *mask.Mask, minArea int) []Blob {
	f.runs = m.AppendRuns(f.runs[:0])
	return f.label(minArea)
}

// FindInRuns is Find for sorted runs.
func (f *Finder) FindInRuns(runs []mask.Run, minArea int) []Blob {
	f.runs = append(f.runs[:0], runs...)
	return f.label(minArea)
}

func (f *Finder) label(minArea int) []Blob {
	f.connect()
	n := len(f.runs)
	f.area, f.next = resizeAndClear(f.area, n), resizeAndClear(f.next, n)
	for i, r := range f.runs {
		root := f.parent[f.parent[i]] // parents come earlier, so they are already flat
		f.parent[i] = root
		f.area[root] += r.Right - r.Left
		f.next[root]++
	}
	var start int32
	for i, count := range f.next {
		f.next[i] = start
		start += count
	}
	f.grouped = slices.Grow(f.grouped[:0], n)[:n]
	for i, r := range f.runs {
		f.grouped[f.next[f.parent[i]]] = r
		f.next[f.parent[i]]++
	}
	f.blobs, start = f.blobs[:0], 0
	for i, end := range f.next {
		if f.area[i] == 0 {
			continue
		}
		if int(f.area[i]) >= minArea {
			f.blobs = append(f.blobs, Measure(f.grouped[start:end:end]))
		}
		start = end
	}
	return f.blobs
}

// connect joins each run to those that it touches in the row above.
func (f *Finder) connect() {
	f.parent = resizeAndClear(f.parent, len(f.runs))
	above := 0
	for i, r := range f.runs {
		f.parent[i] = int32(i)
		for f.runs[above].Y < r.Y-1 || f.runs[above].Y == r.Y-1 && f.runs[above].Right < r.Left {
			above++
		}
		for j := above; f.runs[j].Y < r.Y && f.runs[j].Left <= r.Right; j++ {
			a, b := f.root(int32(i)), f.root(int32(j))
			f.parent[max(a, b)] = min(a, b)
		}
	}
}

func (f *Finder) root(i int32) int32 {
	for f.parent[i] != i {
		f.parent[i] = f.parent[f.parent[i]]
		i = f.parent[i]
	}
	return i
}

func resizeAndClear(s []int32, n int) []int32 {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
