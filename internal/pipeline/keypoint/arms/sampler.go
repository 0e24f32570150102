// Package arms locates the hands of a person who faces the camera, from binary masks, when there are no keypoints.
// A small convolutional network sees the whole upper body, so it distinguishes a bare arm's hand from its elbow,
// and left from right when the arms cross or the hands touch.
//
// internal/cmd/trainarms trains the network on synthetic bodies alone.
package arms

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
)

// An Input is Side cells square, with the center of the face at (FaceX, FaceY).
const (
	Side         = 40
	CellsPerFace = 5.0 // in a face's width
	FaceX        = Side / 2
	FaceY        = 8
)

// BitPlane is one bit for each cell: cell (x, y) is bit x of row y.
type BitPlane [Side]uint64

// FullRow has every cell of a row set.
const FullRow = 1<<Side - 1

// Input is the network's input: the masks around a face.
type Input struct {
	// Body is the silhouette.
	Skin, Body BitPlane
	// Moving differs from the previous frames, and Changed from the reference image.
	Moving, Changed BitPlane
	// Outside is beyond the image's edge.
	Outside BitPlane
}

// Sampler maps the cells of an Input to the pixels of an image.
type Sampler struct {
	columns, rows [Side]int
	// Outside is the cells beyond the image's edge.
	Outside BitPlane
}

// NewSampler returns the sampler for a face with the given center and width, in an image of the given size.
func NewSampler(center geom.Point, width float64, size image.Point) (f Sampler) {
	var outsideColumns uint64
	for i := range Side {
		position := center.Add(CellCenter(i, i).Mul(width))
		f.columns[i], f.rows[i] = int(math.Floor(position.X)), int(math.Floor(position.Y))
		if uint(f.columns[i]) >= uint(size.X) {
			f.columns[i], outsideColumns = 0, outsideColumns|1<<i
		}
	}
	for y, row := range &f.rows {
		if f.Outside[y] = outsideColumns; uint(row) >= uint(size.Y) {
			f.Outside[y] = FullRow
		}
	}
	return f
}

// Sample samples a mask of the image's size.
func (f *Sampler) Sample(m *mask.Mask) (l BitPlane) {
	for y, outside := range &f.Outside {
		if outside == FullRow {
			continue
		}
		var cells uint64
		for i, row := 0, m.Row(f.rows[y]); i < Side; i++ {
			cells |= row[f.columns[i]>>6] >> (f.columns[i] & 63) & 1 << i
		}
		l[y] = cells &^ outside
	}
	return l
}

// CellCenter is the center of a cell, in face widths from the center of the face.
func CellCenter(x, y int) geom.Point {
	return geom.Point{X: float64(x-FaceX) + 0.5, Y: float64(y-FaceY) + 0.5}.Mul(1 / CellsPerFace)
}

// CellsIn returns the cells whose CellCenter is in box.
func CellsIn(box geom.Box) image.Rectangle {
	return box.Scale(CellsPerFace).Rect().Add(image.Pt(FaceX, FaceY)).Intersect(image.Rect(0, 0, Side, Side))
}
