package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

const (
	imageSide    = 160
	pixelSize    = 0.017 // meters, at the body
	cellsPerBody = 110
	armBias      = 2.5 // the oversampling of arm cells, since hands are the hardest joints
)

// sample is one cell of one body.
type sample struct {
	at      int32 // index into dataset.levels
	region  uint8
	offsets [forest.JointCount][2]int8
}

// dataset holds the grids of many bodies, stacked vertically, and samples from them.
type dataset struct {
	levels  []uint8
	samples []sample

	depth video.Depth
	grid  geodesic.Grid
}

func newDataset(seed uint64, bodies int) *dataset {
	const rowsPerBody = 64 + geodesic.Border // about
	l := &dataset{
		levels: make([]uint8, 0, bodies*rowsPerBody*geodesic.Stride), samples: make([]sample, 0, bodies*cellsPerBody),
		depth: video.Depth{Pix: make([]uint16, imageSide*imageSide), Width: imageSide, Height: imageSide},
	}
	d := rng.Source{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range bodies {
		l.addBody(newBodyModel(d))
	}
	l.levels = append(l.levels, l.grid.Levels[:geodesic.CellAt(0, 0)]...)
	return l
}

// placeBody scales a body, and positions it in front of a camera that is aimed at its waist.
func placeBody(f *bodyModel) synth.Camera {
	size, distance, tilt := f.Uniform(0.86, 1.1), f.Uniform(1.8, 4.5), f.Normal(0, 6)
	if f.Bernoulli(0.06) { // a child
		size = f.Uniform(0.62, 0.86)
	}
	if f.Bernoulli(0.25) {
		tilt = f.Uniform(5, 40)
	}
	sin, cos := math.Sincos(tilt * math.Pi / 180)
	hips := r3.Vec{Y: -distance*sin - 0.15, Z: distance * cos}
	for i, b := range f.bones {
		f.bones[i] = bone{r3.Add(hips, r3.Scale(size, b.a)), r3.Add(hips, r3.Scale(size, b.b)), size * b.radius, b.region}
	}
	for i, j := range f.joints {
		f.joints[i] = r3.Add(hips, r3.Scale(size, j))
	}
	return synth.Camera{Tilt: tilt, FieldOfView: 2 * math.Atan(imageSide*pixelSize/2/distance) * 180 / math.Pi}
}

func (l *dataset) addBody(f *bodyModel) {
	camera := placeBody(f)
	clear(l.depth.Pix)
	for _, b := range f.bones {
		camera.DrawDepth(&l.depth, synth.Capsule{A: geom.Vec3(b.a), B: geom.Vec3(b.b), Radius: b.radius})
	}
	simulateSensor(f.Source, &l.depth)
	focal := imageSide / 2 / math.Tan(camera.FieldOfView*math.Pi/360)
	intrinsics := state.Camera{Focal: geom.Point{X: focal, Y: focal}, Center: geom.Point{X: imageSide / 2, Y: imageSide / 2}}
	silhouette := blob.Measure(maskValidPixels(&l.depth).AppendRuns(nil))
	l.grid.FromDepth(&silhouette, &state.Depth{Pix: l.depth.Pix, Width: imageSide, Height: imageSide, Camera: intrinsics})
	if len(l.grid.Body) < cellsPerBody {
		return
	}
	l.sampleCells(f, camera, intrinsics)
	l.levels = append(l.levels, l.grid.Levels[:geodesic.CellAt(0, l.grid.Height)]...)
}

func maskValidPixels(d *video.Depth) *mask.Mask {
	m := mask.New(d.Width, d.Height)
	for i, z := range d.Pix {
		if z != 0 {
			m.Set(i%imageSide, i/imageSide)
		}
	}
	return m
}

func (l *dataset) sampleCells(f *bodyModel, camera synth.Camera, intrinsics state.Camera) {
	g := &l.grid
	var joints [forest.JointCount]geom.Point
	for j, at := range f.joints {
		x, y, _ := camera.Project(geom.Vec3(at), imageSide, imageSide)
		joints[j] = g.ToCells(geom.Point{X: x, Y: y})
	}
	sin, cos := math.Sincos(camera.Tilt * math.Pi / 180)
	for count := 0; count < cellsPerBody; {
		c := g.Body[f.IntN(len(g.Body))]
		p := intrinsics.Unproject(g.ToPixels(c.Center()), g.Depth(c)).Mul(0.001)
		region := f.regionAt(r3.Vec{X: p.X, Y: -p.Y*cos - p.Z*sin, Z: p.Z*cos - p.Y*sin})
		if r := region % regionsPerSide; (r < elbow || r > hand) && !f.Bernoulli(1/armBias) {
			continue
		}
		e := sample{at: int32(len(l.levels)) + int32(c), region: uint8(region)}
		for j, at := range joints {
			offset := at.Sub(c.Center())
			e.offsets[j] = [2]int8{toByte(offset.X), toByte(offset.Y)}
		}
		l.samples = append(l.samples, e)
		count++
	}
}

func toByte(v float64) int8 { return int8(min(max(math.Round(v), math.MinInt8), math.MaxInt8)) }

func (f *bodyModel) regionAt(p r3.Vec) (region int) {
	minDistance := math.Inf(1)
	for _, b := range f.bones {
		if d := b.distance(p); d < minDistance {
			minDistance, region = d, b.region
		}
	}
	return region
}
