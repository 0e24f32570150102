package geodesic_test

import (
	"image"
	"math"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
	"github.com/stance/stance/internal/pipeline/state"
)

func newBlob(rects ...image.Rectangle) *blob.Blob {
	m := mask.New(100, 100)
	for _, r := range rects {
		m.FillRect(r)
	}
	return new(blob.Measure(m.AppendRuns(nil)))
}

func buildGraph(grid *geodesic.Grid) *geodesic.Graph {
	graph := new(geodesic.Graph)
	graph.Build(grid)
	return graph
}

func TestAxisOfBarIsCenterLine(t *testing.T) {
	var grid geodesic.Grid
	grid.FromSilhouette(newBlob(image.Rect(10, 20, 70, 29)), 1)
	graph, cellCount := buildGraph(&grid), 0
	for _, c := range graph.Axis {
		if at := grid.ToPixels(c.Center()); at.X > 15 && at.X < 65 { // near the ends it forks
			if cellCount++; at.Y != 24.5 || graph.Clearance(c) != 5 {
				t.Errorf("the axis has %v, with clearance %v", at, graph.Clearance(c))
			}
		}
	}
	if cellCount != 50 {
		t.Errorf("the axis has %d cells of 50", cellCount)
	}
}

func TestExtremaAreLimbEndsByFallingLength(t *testing.T) {
	var grid geodesic.Grid
	hook := []image.Rectangle{image.Rect(60, 40, 90, 43), image.Rect(87, 20, 90, 43), image.Rect(66, 20, 90, 23)}
	grid.FromSilhouette(newBlob(append(hook, image.Rect(35, 30, 60, 55), image.Rect(46, 55, 49, 95), image.Rect(20, 40, 35, 43))...), 1)
	graph := buildGraph(&grid)
	extrema := graph.Extrema(3)
	for i, expected := range []geom.Point{{X: 66, Y: 21.5}, {X: 47.5, Y: 95}, {X: 20, Y: 41.5}} {
		if got := grid.ToPixels(extrema[i].Tip.Center()); got.Dist(expected) > 2 || graph.Enclosure(extrema[i].Tip, 4) > 0.2 {
			t.Errorf("extremum %d is at %v, expected %v", i, got, expected)
		}
	}
	if got := extrema[0].Length; math.Abs(got-76) > 6 {
		t.Errorf("the path around the hook is %v cells long", got)
	}
}

// An arm lies across the torso, joined to it only at the elbow. The outline shows nothing of it.
func TestDepthFindsHandInFrontOfTorso(t *testing.T) {
	const distance = 2500
	d := &state.Depth{Pix: make([]uint16, 100*100), Width: 100, Height: 100, Camera: state.Camera{Focal: geom.Point{X: 100, Y: 100}}}
	for i := range d.Pix {
		d.Pix[i] = distance
		if x, y := i%100, i/100; y >= 32 && y < 36 && x > 42 {
			d.Pix[i] -= uint16(min(50*max(70-x, 0), 300))
		}
	}
	var grid geodesic.Grid
	grid.FromDepth(newBlob(image.Rect(30, 25, 72, 44)), d)
	graph := buildGraph(&grid)
	tip := graph.Extrema(1)[0].Tip
	if got := grid.ToPixels(tip.Center()); got.Dist(geom.Point{X: 43, Y: 34}) > 3 || math.Abs(grid.Depth(tip)-(distance-300)) > geodesic.LevelSize {
		t.Errorf("the farthest point is %v, %v mm away", got, grid.Depth(tip))
	}
}
