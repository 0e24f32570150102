package depth

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// noiseAt is the spread of readings at distance z, in mm. A depth camera measures disparity,
// so its error grows with z²: 4 mm/m² covers a Kinect.
func noiseAt(z uint16) int { return 30 + int(z)*int(z)>>18 }

// maxDepthStep is the maximum difference between two adjacent readings of one surface at distance z.
func maxDepthStep(z uint16) int {
	const slope = 30 // mm that a steep surface adds from one pixel to the next
	return noiseAt(z) + slope
}

func isContinuous(a, b uint16) bool { return max(int(a)-int(b), int(b)-int(a)) <= maxDepthStep(a) }

// surface is a connected set of pixels without a depth discontinuity.
type surface struct {
	pixels int
	bounds image.Rectangle
	center geom.Point
	depth  float64 // mean, mm
	area   float64 // as the camera faces it, m²
}

// surfaceFinder splits a mask into surfaces. The zero value is ready, and reuses its memory.
type surfaceFinder struct {
	maskRuns []mask.Run
	runs     []mask.Run // split at the discontinuities
	labels   []int32    // by run: its union-find parent, and after measure its surface
	sums     []int      // by run: the sum of its readings
	surfaces []surface
}

// find stores the surfaces of m in f. Every pixel of m must have a reading.
func (f *surfaceFinder) find(d *state.Depth, m *mask.Mask) {
	f.maskRuns = m.AppendRuns(f.maskRuns[:0])
	f.runs, f.labels, f.sums = f.runs[:0], f.labels[:0], f.sums[:0]
	for _, run := range f.maskRuns {
		f.splitRun(d.Row(int(run.Y)), run)
	}
	f.connect(d)
	f.measure(d.Camera)
}

func (f *surfaceFinder) splitRun(row []uint16, run mask.Run) {
	for x := run.Left; x < run.Right; {
		left, sum := x, int(row[x])
		maxStep := uint(maxDepthStep(row[x])) // one threshold for the whole run
		for x++; x < run.Right && uint(int(row[x])-int(row[x-1]))+maxStep <= 2*maxStep; x++ {
			sum += int(row[x])
		}
		f.labels = append(f.labels, int32(len(f.runs)))
		f.runs, f.sums = append(f.runs, mask.Run{Y: run.Y, Left: left, Right: x}), append(f.sums, sum)
	}
}

func (f *surfaceFinder) connect(d *state.Depth) {
	f.forEachAdjacentPair(func(i, j int, left, right int32) {
		y := int(f.runs[i].Y)
		row, above := d.Row(y), d.Row(y-1)
		for x := left; x < right; x++ {
			if isContinuous(row[x], above[x]) {
				a, b := f.findRoot(int32(i)), f.findRoot(int32(j))
				f.labels[max(a, b)] = min(a, b)
				return
			}
		}
	})
}

// forEachAdjacentPair visits each run i with each run j of the row above that shares the columns left..right with it.
func (f *surfaceFinder) forEachAdjacentPair(visit func(i, j int, left, right int32)) {
	initial := 0
	for i, r := range f.runs {
		for f.runs[initial].Y < r.Y-1 || f.runs[initial].Y == r.Y-1 && f.runs[initial].Right <= r.Left {
			initial++
		}
		for j := initial; f.runs[j].Y < r.Y && f.runs[j].Left < r.Right; j++ {
			visit(i, j, max(r.Left, f.runs[j].Left), min(r.Right, f.runs[j].Right))
		}
	}
}

func (f *surfaceFinder) findRoot(i int32) int32 {
	for f.labels[i] != i {
		f.labels[i] = f.labels[f.labels[i]]
		i = f.labels[i]
	}
	return i
}

func (f *surfaceFinder) measure(camera state.Camera) {
	f.surfaces = f.surfaces[:0]
	for i, r := range f.runs {
		if parent := f.labels[i]; int(parent) == i {
			f.labels[i] = int32(len(f.surfaces))
			f.surfaces = append(f.surfaces, surface{})
		} else {
			f.labels[i] = f.labels[parent] // a parent precedes its children, so its label is already a surface
		}
		s := &f.surfaces[f.labels[i]]
		s.pixels += r.Len()
		s.center = s.center.Add(geom.Point{X: float64(r.Left+r.Right) / 2, Y: float64(r.Y) + 0.5}.Mul(float64(r.Len())))
		s.depth += float64(f.sums[i])
		s.bounds = s.bounds.Union(image.Rect(int(r.Left), int(r.Y), int(r.Right), int(r.Y)+1))
	}
	for i := range f.surfaces {
		s := &f.surfaces[i]
		s.depth, s.center = s.depth/float64(s.pixels), s.center.Mul(1/float64(s.pixels))
		s.area = float64(s.pixels) * s.depth * s.depth / (camera.Focal.X * camera.Focal.Y * 1e6)
	}
}

// surfaceOf returns the surface of run i.
func (f *surfaceFinder) surfaceOf(i int) *surface { return &f.surfaces[f.labels[i]] }
