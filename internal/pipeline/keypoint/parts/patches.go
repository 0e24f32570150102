package parts

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// gridSide is the number of samples along a silhouette's longer side, at most. It bounds the cost of a person.
const gridSide = 64

// patch is a connected component of skin, in image pixels.
type patch struct {
	cells  *blob.Blob
	center geom.Point
	box    geom.Box
	area   float64
}

// clampInside returns the point nearest to to that is at least inset inside the patch's box.
func (p *patch) clampInside(to geom.Point, inset float64) geom.Point {
	box := p.box.Expand(-min(inset, p.box.Width()/2), -min(inset, p.box.Height()/2))
	return geom.Point{X: min(max(to.X, box.Left), box.Right), Y: min(max(to.Y, box.Top), box.Bottom)}
}

// sampler finds the skin inside silhouettes, on a grid laid over each in turn.
type sampler struct {
	grid    *mask.Mask
	origin  image.Point
	step    int // pixels
	finder  blob.Finder
	patches []patch
}

// findPatches returns the largest patches of at least minArea pixels, by falling area.
func (s *sampler) findPatches(img *image.YCbCr, silhouette *blob.Blob, odds *skin.Table, minArea float64) []patch {
	bounds := silhouette.Bounds
	s.origin, s.step = bounds.Min, max((max(bounds.Dx(), bounds.Dy())+gridSide-1)/gridSide, 2)
	s.grid.Clear()
	palette, row, y := skin.SharedQuantizer(), 0, s.origin.Y
	for _, r := range silhouette.Runs {
		for y < int(r.Y) {
			row, y = row+1, y+s.step
		}
		if y != int(r.Y) {
			continue
		}
		luma, cb, cr := img.Y[y*img.YStride:], img.Cb[y/2*img.CStride:], img.Cr[y/2*img.CStride:]
		column := uint32(int(r.Left)-s.origin.X+s.step-1) / uint32(s.step)
		var bits uint64
		for x := s.origin.X + int(column)*s.step; x < int(r.Right); x, column = x+s.step, column+1 {
			bits |= uint64(uint8(-odds.At(palette.Quantize(luma[x], cb[x>>1], cr[x>>1])))>>7) << (column % gridSide)
		}
		s.grid.Words[row] |= bits
	}
	s.patches = s.patches[:0]
	cellArea := float64(s.step * s.step)
	blobs := s.finder.Find(s.grid, int(math.Ceil(minArea/cellArea)))
	for i := range blobs {
		b := &blobs[i]
		corner, other := s.toImage(geom.Point{X: b.Box().Left, Y: b.Box().Top}), s.toImage(geom.Point{X: b.Box().Right, Y: b.Box().Bottom})
		box := geom.Box{Left: corner.X, Top: corner.Y, Right: other.X, Bottom: other.Y}
		s.patches = append(s.patches, patch{b, s.toImage(b.Centroid), box, float64(b.Area) * cellArea})
	}
	slices.SortStableFunc(s.patches, func(a, b patch) int { return cmp.Compare(b.area, a.area) })
	return s.patches[:min(len(s.patches), maxPatches)]
}

func (s *sampler) toImage(p geom.Point) geom.Point {
	step := float64(s.step)
	return geom.Point{X: float64(s.origin.X) + (p.X-0.5)*step + 0.5, Y: float64(s.origin.Y) + (p.Y-0.5)*step + 0.5}
}

// meanColor is the mean color of a patch of the latest silhouette.
func (s *sampler) meanColor(img *image.YCbCr, p *patch) color.YCbCr {
	var luma, cb, cr int
	for _, r := range p.cells.Runs {
		for x := r.Left; x < r.Right; x++ {
			c := img.YCbCrAt(s.origin.X+int(x)*s.step, s.origin.Y+int(r.Y)*s.step)
			luma, cb, cr = luma+int(c.Y), cb+int(c.Cb), cr+int(c.Cr)
		}
	}
	mean := func(sum int) uint8 { return uint8((sum + p.cells.Area/2) / p.cells.Area) }
	return color.YCbCr{Y: mean(luma), Cb: mean(cb), Cr: mean(cr)}
}

// findEnds returns the center of a hand of the given length at each end of a patch.
// The two coincide for a patch that is no longer than the hand.
func (s *sampler) findEnds(p *patch, hand float64) (a, b geom.Point) {
	const lengthPerMajorAxis = 0.87 // of a bar
	major, _, tilt := p.cells.Axes()
	if hand /= float64(s.step); lengthPerMajorAxis*major <= hand {
		return p.center, p.center
	}
	sin, cos := math.Sincos(tilt)
	return s.findEnd(p.cells, geom.Point{X: sin, Y: -cos}, hand), s.findEnd(p.cells, geom.Point{X: -sin, Y: cos}, hand)
}

// findEnd returns the centroid of the cells within length of the extreme cell in direction.
func (s *sampler) findEnd(b *blob.Blob, direction geom.Point, length float64) geom.Point {
	tip := b.Centroid
	for _, r := range b.Runs {
		for _, x := range [...]int32{r.Left, r.Right} {
			if at := (geom.Point{X: float64(x), Y: float64(r.Y) + 0.5}); dot(at, direction) > dot(tip, direction) {
				tip = at
			}
		}
	}
	return s.toImage(centroidWithin(b, geom.BoxAround(tip, 1.7*length, 1.7*length)))
}

// toGrid is the inverse of toImage.
func (s *sampler) toGrid(p geom.Point) geom.Point {
	return p.Sub(s.toImage(geom.Point{})).Mul(1 / float64(s.step))
}
