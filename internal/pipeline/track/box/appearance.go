package box

import (
	"image"

	"github.com/stance/stance/internal/geom"
)

const (
	gridColumns, gridRows = 5, 10
	// appearanceTimeConstant is the time over which an appearance adapts, in seconds.
	appearanceTimeConstant = 1.0
	// maxColorDistance is the difference, in levels, at which two colors have nothing in common.
	maxColorDistance = 60
)

// appearance is the colors of a person on a grid over their box. Luma carries most of it, so it works in grayscale.
type appearance [gridColumns * gridRows]cell

type cell struct {
	y, cb, cr float32
	weight    float32 // how often the person covers the cell, 0..1
}

// grid is the image coordinates of a box's cells. Those outside the image are -1.
type grid struct {
	x [gridColumns]int
	y [gridRows]int
}

func newGrid(s *step, box geom.Box) (g grid) {
	fill := func(coordinates []int, start, length float64, limit int) {
		spacing := length / float64(len(coordinates))
		for i := range coordinates {
			v := start + (float64(i)+0.5)*spacing
			if coordinates[i] = int(v); v < 0 || coordinates[i] >= limit {
				coordinates[i] = -1
			}
		}
	}
	fill(g.x[:], box.Left, box.Width(), s.masks.Foreground.Width)
	fill(g.y[:], box.Top, box.Height(), s.masks.Foreground.Height)
	return g
}

// markCovered sets the bit of each cell that lies in box.
func (g *grid) markCovered(covered *[gridRows]uint8, box geom.Box) {
	var columns uint8
	for column, x := range g.x {
		if float64(x) >= box.Left && float64(x) < box.Right {
			columns |= 1 << column
		}
	}
	for row, y := range g.y {
		if float64(y) >= box.Top && float64(y) < box.Bottom {
			covered[row] |= columns
		}
	}
}

func sampleCell(img *image.YCbCr, x, y int) cell {
	chromaIndex := y>>1*img.CStride + x>>1
	return cell{float32(img.Y[y*img.YStride+x]), float32(img.Cb[chromaIndex]), float32(img.Cr[chromaIndex]), 1}
}

// sample reads the colors of the foreground in box. With a detector, the middle column counts as foreground,
// because the person may be in the background model.
func (a *appearance) sample(s *step, box geom.Box) {
	g := newGrid(s, box)
	for row, y := range g.y {
		for column, x := range g.x {
			a[row*gridColumns+column] = cell{}
			if s.masks.Foreground.At(x, y) || s.hasDetector && column == gridColumns/2 && row < gridRows*2/3 && x >= 0 && y >= 0 {
				a[row*gridColumns+column] = sampleCell(s.frame.Image, x, y)
			}
		}
	}
}

// blend moves the appearance a fraction alpha of the way to another.
func (a *appearance) blend(target *appearance, alpha float32) {
	for i := range a {
		c, seen := &a[i], &target[i]
		c.weight += alpha * (seen.weight - c.weight)
		if seen.weight > 0 && c.weight > 0 {
			gain := alpha / c.weight // the color is a mean over the times that the cell was covered
			c.y, c.cb, c.cr = c.y+gain*(seen.y-c.y), c.cb+gain*(seen.cb-c.cb), c.cr+gain*(seen.cr-c.cr)
		}
	}
}

// distance is 0 for the same color and 1 for an unrelated one.
func (c *cell) distance(other cell) float32 {
	abs := func(v float32) float32 { return max(v, -v) }
	return min(abs(c.y-other.y)+2*(abs(c.cb-other.cb)+abs(c.cr-other.cr)), maxColorDistance) / maxColorDistance
}

// distance is 0..1: the mean of rowDistance and the distance over the cells that both cover.
func (a *appearance) distance(other *appearance) float64 {
	sum, totalWeight := float32(0.5), float32(1)
	for i := range a {
		weight := a[i].weight * other[i].weight
		sum, totalWeight = sum+weight*a[i].distance(other[i]), totalWeight+weight
	}
	return (float64(sum/totalWeight) + a.rowDistance(other)) / 2
}

// rowDistance compares the mean color at each height, which is much the same from any side and in any stride.
func (a *appearance) rowDistance(other *appearance) float64 {
	sum, totalWeight := float32(0.5), float32(1)
	for row := range gridRows {
		first, second := a.averageRow(row), other.averageRow(row)
		weight := min(first.weight, second.weight)
		sum, totalWeight = sum+weight*first.distance(second), totalWeight+weight
	}
	return float64(sum / totalWeight)
}

func (a *appearance) averageRow(row int) (sum cell) {
	for _, c := range a[row*gridColumns:][:gridColumns] {
		sum = cell{sum.y + c.weight*c.y, sum.cb + c.weight*c.cb, sum.cr + c.weight*c.cr, sum.weight + c.weight}
	}
	scale := 1 / max(sum.weight, 1e-3)
	return cell{scale * sum.y, scale * sum.cb, scale * sum.cr, sum.weight}
}

// appearanceWeight is the weight of an observation that stands for elapsed seconds.
func (t *track) appearanceWeight(s *step, elapsed float64) float32 {
	return float32(min(max(t.averagingWeight(s, elapsed), elapsed/appearanceTimeConstant), 1))
}

func (t *track) updateAppearance(s *step, box geom.Box, elapsed float64) {
	var seen appearance
	seen.sample(s, box)
	t.appearance.blend(&seen, t.appearanceWeight(s, elapsed))
}
