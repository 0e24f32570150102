package render

import (
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	xdraw "golang.org/x/image/draw"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/video"
)

const (
	// dwellCells is the width of the dwell time grid, and dwellRadius the smoothing radius, both in cells.
	dwellCells  = 160
	dwellRadius = 6
)

// Paths accumulates trajectories and dwell time, and draws them over the least occupied frame.
type Paths struct {
	background   video.Frame
	minOccupancy int // occupancy score of background
	paths        map[int][]trailPoint
	grid         image.Point
	dwell        []float64 // seconds in each cell
	now          float64
}

// NewPaths returns an empty Paths for a video of the given size.
func NewPaths(size image.Point) *Paths {
	grid := image.Pt(dwellCells, max(dwellCells*size.Y/size.X, 1))
	background := video.Frame{Image: image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)}
	return &Paths{background: background, minOccupancy: math.MaxInt, paths: make(map[int][]trailPoint), grid: grid, dwell: make([]float64, grid.X*grid.Y)}
}

// Add takes the next frame.
func (p *Paths) Add(frame video.Frame, result *stance.Result) {
	p.updateBackground(frame, result)
	for i := range result.People {
		person := &result.People[i]
		at, path := floorPoint(person), p.paths[person.ID]
		cell := image.Pt(min(at.X*p.grid.X/result.Size.X, p.grid.X-1), min(at.Y*p.grid.Y/result.Size.Y, p.grid.Y-1))
		p.dwell[cell.Y*p.grid.X+cell.X] += result.Time - p.now
		// A stationary person adds no points.
		if len(path) == 0 || distance(path[len(path)-1].position, at) > 0.1*float64(person.Box[3]) {
			p.paths[person.ID] = appendTrailPoint(path, person, result.Time)
		}
	}
	p.now = result.Time
}

// updateBackground keeps the least occupied frame. It avoids the first seconds, when people may not be detected yet.
func (p *Paths) updateBackground(frame video.Frame, result *stance.Result) {
	const settleSeconds, unknownPeople = 3, 1000
	occupancy := 2 * len(result.People)
	if !result.Foreground.Empty() {
		occupancy++
	}
	if result.Time < settleSeconds {
		occupancy = unknownPeople
	}
	if occupancy < p.minOccupancy {
		frame = ensureImage(frame)
		resample(p.background.Image, frame.Image)
		p.background.FullRange, p.minOccupancy = frame.FullRange, occupancy
	}
}

func distance(a, b image.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }

// Image renders the trajectories and the heatmap.
func (p *Paths) Image() *image.RGBA {
	img := image.NewRGBA(p.background.Image.Rect)
	toRGBA(img, p.background)
	canvas := newCanvas(img)
	canvas.setResultSize(img.Rect.Size())
	canvas.DrawRectangle(0, 0, float64(canvas.Width()), float64(canvas.Height()))
	canvas.fill(withOpacity(nearBlack, 0.4))
	heat, longest := p.renderHeatmap()
	xdraw.BiLinear.Scale(img, img.Rect, heat, heat.Rect, xdraw.Over, nil)
	ids := slices.Sorted(maps.Keys(p.paths))
	for _, id := range ids {
		for _, s := range p.paths[id] {
			canvas.LineTo(canvas.transformPoint(s.position.X, s.position.Y))
		}
		canvas.stroke(idColor(id), max(0.9, 2/canvas.lineWidth))
	}
	for _, id := range ids {
		text, start := strconv.Itoa(id), p.paths[id][0].position
		canvas.drawLabel(text, canvas.layoutLabel(text, start.X, start.Y), idColor(id))
	}
	caption := timeline.FormatCount(len(ids), "person", "people") + " in " + timeline.FormatDuration(p.now) + " · brightest spot " + timeline.FormatDuration(longest)
	canvas.drawLabel(caption, canvas.layoutLabel(caption, 0, 0), withOpacity(nearBlack, 0.7))
	return img
}

// renderHeatmap returns the smoothed dwell time as an image, and its maximum in seconds.
func (p *Paths) renderHeatmap() (*image.NRGBA, float64) {
	near := make([]float64, len(p.dwell))
	bounds := image.Rectangle{Max: p.grid}
	for i, seconds := range p.dwell {
		center := image.Pt(i%p.grid.X, i/p.grid.X)
		spot := image.Rectangle{Min: center, Max: center.Add(image.Pt(1, 1))}.Inset(-dwellRadius).Intersect(bounds)
		for y := spot.Min.Y; y < spot.Max.Y && seconds > 0; y++ {
			for x := spot.Min.X; x < spot.Max.X; x++ {
				d := distance(center, image.Pt(x, y)) / dwellRadius
				near[y*p.grid.X+x] += seconds * math.Pow(max(1-d*d, 0), 2) // Tukey's biweight
			}
		}
	}
	img, longest := image.NewNRGBA(bounds), slices.Max(near)
	for i, seconds := range near {
		if seconds > 0 {
			level := math.Sqrt(seconds / longest) // keeps short dwell times visible
			img.SetNRGBA(i%p.grid.X, i/p.grid.X, color.NRGBA{255, uint8(40 + 200*level*level), uint8(120 * math.Pow(level, 6)), uint8(220 * level)})
		}
	}
	return img, longest
}
