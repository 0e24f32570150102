// Package geodesic resamples a person on a coarse grid, and finds the medial axis and the
// ends of the limbs on it (Brandão, Fernandes and Clua 2014, sections 3.2 to 3.4).
package geodesic

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	// MaxSide is the maximum width and height of a body, in cells.
	MaxSide = 96
	// Border is the width of the empty margin, so neighbors within this distance need no bounds check.
	Border = 32
	// Stride is the difference between a Cell and the one above. Each row's border also serves the next row.
	Stride = MaxSide + Border
	// CellSize is the side of a cell in millimeters, with depth.
	CellSize = 25
	// LevelSize is the millimeters of depth between two levels.
	LevelSize = 8
	// Outside is the level of a cell that is not on the body.
	Outside = 255

	middleLevel = 120
	maxLevel    = 240
	origin      = (Border + 1) * Stride
	cellCount   = 2*origin + MaxSide*Stride
)

// Cell is an index into Grid.Levels.
type Cell int32

// CellAt returns the cell in a column and row.
func CellAt(x, y int) Cell { return Cell(origin + y*Stride + x) }

// XY returns the column and row of a cell of the body.
func (c Cell) XY() (x, y int) { return int(uint32(c) % Stride), int(uint32(c)/Stride) - Border - 1 }

// Center is the center of a body cell, in cells.
func (c Cell) Center() geom.Point {
	x, y := c.XY()
	return geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}
}

// Grid is one person at a scale that does not depend on their distance. The zero value is ready, and reuses its memory.
type Grid struct {
	// Levels has each cell's depth, rising away from the camera, or Outside.
	Levels []uint8
	// Body lists the cells that are not Outside, row by row.
	Body          []Cell
	Width, Height int
	// Distance is the body's median depth in millimeters, and 0 without depth.
	Distance float64
	// CellPixels is the side of a cell in pixels.
	CellPixels float64

	topLeft geom.Point // of cell (0, 0), in pixels
	samples []uint16
}

// FromSilhouette fills the grid with a flat body, in cells of step pixels.
func (g *Grid) FromSilhouette(b *blob.Blob, step float64) {
	g.Distance = 0
	g.fill(b, nil, step)
}

// FromDepth fills the grid with cells of CellSize. It omits readings more than a meter from the median depth.
func (g *Grid) FromDepth(b *blob.Blob, d *state.Depth) {
	const maxSampledRuns = 64
	g.samples = g.samples[:0]
	for i := 0; i < len(b.Runs); i += 1 + len(b.Runs)/maxSampledRuns {
		run := b.Runs[i]
		row := d.Row(int(run.Y))
		for x := run.Left + int32(run.Len()%4); x < run.Right; x += 1 + int32(b.Bounds.Dx()/8) {
			if row[x] != 0 {
				g.samples = append(g.samples, row[x])
			}
		}
	}
	if len(g.samples) == 0 {
		g.FromSilhouette(&blob.Blob{}, 1)
		return
	}
	slices.Sort(g.samples)
	g.Distance = float64(g.samples[len(g.samples)/2])
	g.fill(b, d, CellSize*d.Camera.Focal.Y/g.Distance)
}

func (g *Grid) fill(b *blob.Blob, d *state.Depth, step float64) {
	g.reset(b, step)
	runs := b.Runs
	for y := range g.Height {
		pixelRow := int32(g.ToPixels(CellAt(0, y).Center()).Y)
		for len(runs) > 0 && runs[0].Y < pixelRow {
			runs = runs[1:]
		}
		for _, run := range runs {
			if run.Y != pixelRow {
				break
			}
			for x, end := g.columnAt(run.Left), g.columnAt(run.Right); x < end; x++ {
				level := middleLevel
				if d != nil {
					z := d.Row(int(pixelRow))[min(int32(g.ToPixels(CellAt(x, y).Center()).X), run.Right-1)]
					if level = (int(z) - int(g.Distance) + middleLevel*LevelSize) / LevelSize; z == 0 || level < 0 || level > maxLevel {
						continue
					}
				}
				g.Levels[CellAt(x, y)] = uint8(level)
				g.Body = append(g.Body, CellAt(x, y))
			}
		}
	}
}

// columnAt is the first column whose center is not left of pixel x.
func (g *Grid) columnAt(x int32) int {
	return min(max(int(math.Ceil((float64(x)-g.topLeft.X)/g.CellPixels-0.5)), 0), g.Width)
}

// reset empties the grid and aligns it with b, or with its centroid if b exceeds MaxSide.
func (g *Grid) reset(b *blob.Blob, step float64) {
	if g.Levels == nil {
		g.Levels = slices.Repeat([]uint8{Outside}, cellCount)
	}
	for _, c := range g.Body {
		g.Levels[c] = Outside
	}
	box, side, half := b.Box(), float64(MaxSide*step), float64(MaxSide/2*step)
	g.Body, g.CellPixels = g.Body[:0], step
	g.topLeft = geom.Point{
		X: max(box.Left, min(b.Centroid.X-half, box.Right-side)),
		Y: max(box.Top, min(b.Centroid.Y-half, box.Bottom-side)),
	}
	g.Width, g.Height = min(int(box.Width()/step)+1, MaxSide), min(int(box.Height()/step)+1, MaxSide)
}

// ToPixels converts a position in cells to the image.
func (g *Grid) ToPixels(p geom.Point) geom.Point { return g.topLeft.Add(p.Mul(g.CellPixels)) }

// ToCells converts a position in the image to cells.
func (g *Grid) ToCells(p geom.Point) geom.Point { return p.Sub(g.topLeft).Mul(1 / g.CellPixels) }

// Depth is the distance of a cell of the body, in millimeters.
func (g *Grid) Depth(c Cell) float64 {
	return g.Distance + float64((int(g.Levels[c])-middleLevel)*LevelSize+LevelSize/2)
}

// Covers reports whether a position, in cells, is on the body.
func (g *Grid) Covers(p geom.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X < MaxSide && p.Y < MaxSide && g.Levels[CellAt(int(p.X), int(p.Y))] != Outside
}

// Nearest returns the cell of the body that is closest to a position. The body must not be empty.
func (g *Grid) Nearest(p geom.Point) Cell {
	if g.Covers(p) {
		return CellAt(int(p.X), int(p.Y))
	}
	best, minDistance := g.Body[0], math.Inf(1)
	for _, c := range g.Body {
		if d := c.Center().Dist(p); d < minDistance {
			best, minDistance = c, d
		}
	}
	return best
}
