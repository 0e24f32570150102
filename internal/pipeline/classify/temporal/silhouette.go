package temporal

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
)

// The silhouette is sampled on a grid, and its change since the previous step on a grid of half that resolution.
const (
	gridWidth, gridHeight = 12, 16
	gridSize              = gridWidth * gridHeight
	cellCount             = gridSize + gridSize/4
	scalarFeatureCount    = 56

	historyLength = 15 // steps
)

// SilhouetteInput is the silhouette network's input: the cells of both grids, then the scalar features.
type SilhouetteInput [cellCount + scalarFeatureCount]float32

// SilhouetteEncoder turns one person's silhouettes into the silhouette network's inputs. The zero value is ready.
// The constants in its formulas only bring each input to about -2..2.
type SilhouetteEncoder struct {
	// Outline is that of the latest silhouette.
	Outline Outline

	stepCount    int
	firstBox     geom.Box
	history      [historyLength]Outline // the latest first
	previousRuns []mask.Run

	staticOutline Outline // at the last movement
	staticSteps   int
}

// Encode describes a silhouette that is not empty, interval seconds after the previous one. It returns false for someone
// who has been still for maxStaticTime seconds.
func (e *SilhouetteEncoder) Encode(dst *SilhouetteInput, b *blob.Blob, size image.Point, interval, maxStaticTime float64) bool {
	e.Outline = measureOutline(b, size)
	current := &e.Outline
	if e.staticSteps++; current.differsFrom(&e.staticOutline) {
		e.staticOutline, e.staticSteps = *current, 0
	}
	if float64(e.staticSteps) >= math.Round(maxStaticTime/Period) {
		return false
	}
	if e.stepCount == 0 {
		e.firstBox, e.previousRuns = current.box, append(e.previousRuns, b.Runs...)
		for i := range e.history {
			e.history[i] = *current
		}
	}
	change := e.fillCells(dst[:cellCount], b)
	f := features(dst[:cellCount])
	f.addChiral(current, &e.history[0], b.XY, size)
	f.addPosition(current, size)
	f.addShape(current, b.XY)
	for _, lag := range [...]int{1, 3, 7, historyLength} {
		f.addOutlineMotion(current, &e.history[lag-1])
	}
	f.add(squash(12*change)-1, 3*current.box.IoA(e.firstBox)-1, 8/float64(e.stepCount+4), squash(2*(interval/Period-1)))

	copy(e.history[1:], e.history[:])
	e.history[0], e.previousRuns = *current, append(e.previousRuns[:0], b.Runs...)
	e.stepCount++
	return true
}

// fillCells fills both grids, and returns the fraction of the silhouette's grid that changed.
func (e *SilhouetteEncoder) fillCells(cells []float32, b *blob.Blob) (change float64) {
	var previous [gridSize]float32
	grid, changes := cells[:gridSize], cells[gridSize:]
	clear(cells)
	sampleGrid(grid, b.Runs, &e.Outline)
	sampleGrid(previous[:], e.previousRuns, &e.Outline)
	for y := range gridHeight {
		for x := range gridWidth {
			i := y*gridWidth + x
			changes[y/2*(gridWidth/2)+x/2] += grid[i] - previous[i]
			change += math.Abs(float64(grid[i] - previous[i]))
			grid[i] -= 0.5
		}
	}
	return change / gridSize
}

// sampleGrid adds to each cell the fraction of it that runs cover. The grid is centered on the outline's centroid.
func sampleGrid(grid []float32, runs []mask.Run, o *Outline) {
	const (
		radius       = 2.2 // standard deviations
		linesPerCell = 2
		lines        = gridHeight * linesPerCell
		unit         = 256 // subdivisions of a cell's width; integers add up identically on every processor
	)
	unitsPerPixel := unit * gridWidth / (2 * radius * o.stddevX)
	toUnits := func(x int32) int {
		return min(max(int((float64(x)-o.centroid.X)*unitsPerPixel)+unit*gridWidth/2, 0), unit*gridWidth)
	}
	for line := range lines {
		y := int32(math.Floor(o.centroid.Y + float64(radius*o.stddevY*(float64(2*line+1-lines)/lines))))
		for len(runs) > 0 && runs[0].Y < y {
			runs = runs[1:]
		}
		row := grid[line/linesPerCell*gridWidth:]
		for i := 0; i < len(runs) && runs[i].Y == y; i++ {
			left, right := toUnits(runs[i].Left), toUnits(runs[i].Right)
			for x := left / unit; x*unit < right; x++ {
				row[x] += float32(min(right, (x+1)*unit)-max(left, x*unit)) / (unit * linesPerCell)
			}
		}
	}
}

// features appends scalar features to an input, within its capacity.
type features []float32

// add rounds the values, so that the last bit of a logarithm, which depends on the processor, has no effect.
func (f *features) add(values ...float64) {
	const limit, steps = 5, 1024
	const offset = 0.4903 // not 0.5, which simple fractions would hit exactly
	for _, v := range values {
		*f = append(*f, float32(math.Floor(min(max(v, -limit), limit)*steps+offset))/steps)
	}
}

// addChiral adds the features that a mirror changes: two that it negates, and then for the left, top, right and bottom
// side its contact with the border and its outward motion.
func (f *features) addChiral(current, previous *Outline, covariance float64, size image.Point) {
	f.add(3*(current.centroid.X/float64(size.X)-0.5), 2.5*covariance/(current.stddevX*current.stddevY))
	to, from := current.box, previous.box
	motion := [4]float64{from.Left - to.Left, from.Top - to.Top, to.Right - from.Right, to.Bottom - from.Bottom}
	for side, contact := range current.borderContact {
		f.add(2*math.Sqrt(contact/current.side), squash(20*motion[side]/(current.length()+previous.length())))
	}
}

// Mirror turns the input into that of the mirrored image.
func (in *SilhouetteInput) Mirror() {
	for row := range slices.Chunk(in[:gridSize], gridWidth) {
		slices.Reverse(row)
	}
	for row := range slices.Chunk(in[gridSize:cellCount], gridWidth/2) {
		slices.Reverse(row)
	}
	f := in[cellCount:]
	f[0], f[1], f[2], f[3], f[6], f[7] = -f[0], -f[1], f[6], f[7], f[2], f[3]
}

// addPosition adds the outline's row and size in the image, from which the networks infer the perspective.
func (f *features) addPosition(o *Outline, size image.Point) {
	width, height := float64(size.X), float64(size.Y)
	normalizeRow := func(y float64) float64 { return 5 * (y/height - 0.5) }
	f.add(normalizeRow(o.centroid.Y), normalizeRow(o.box.Top), normalizeRow(o.box.Bottom), math.Log(width/height/1.5),
		2*math.Log(o.stddevX/height*16), 2*math.Log(o.stddevY/height*10), 2*math.Log(o.side/height*4),
		5*o.box.Height()/height-2, 5*o.box.Width()/height-1.5)
}

func (f *features) addShape(o *Outline, covariance float64) {
	spread := o.stddevX * o.stddevY
	f.add(2*math.Log(o.stddevY/o.stddevX/1.5), 3*math.Abs(covariance)/spread-1, o.side*o.side/spread/2.5-3.5,
		(o.centroid.Y-o.box.Top)/o.stddevY*2-4, (o.box.Bottom-o.centroid.Y)/o.stddevY*2-4)
}

// addOutlineMotion adds the translation and the growth since an earlier outline.
func (f *features) addOutlineMotion(to, from *Outline) {
	scale := 16 / (to.length() + from.length())
	measureGrowth := func(to, from float64) float64 { return squash(8 * (to - from) / (to + from)) }
	f.add(squash(scale*(to.upperDecile-from.upperDecile)), squash(scale*(to.centroid.Y-from.centroid.Y)), squash(scale*(to.lowerDecile-from.lowerDecile)),
		squash(scale*math.Abs(to.centroid.X-from.centroid.X)),
		measureGrowth(to.stddevX, from.stddevX), measureGrowth(to.stddevY, from.stddevY), measureGrowth(to.side, from.side))
}

// squash is a soft limit: it keeps small values, and maps large ones into ±4.
func squash(v float64) float64 { return 4 * v / (4 + math.Abs(v)) }
