package blob

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
)

// floodFill erases the region at (x, y), and returns its area.
func floodFill(m *mask.Mask, x, y int) int {
	if !m.At(x, y) {
		return 0
	}
	m.EraseRect(image.Rect(x, y, x+1, y+1))
	area := 1
	for i := range 9 {
		area += floodFill(m, x+i%3-1, y+i/3-1)
	}
	return area
}

func TestFindMatchesFloodFill(t *testing.T) {
	var finder Finder
	for seed := range uint64(100) {
		random, m := rand.New(rand.NewPCG(seed, 0)), mask.New(70, 20)
		for range random.IntN(1200) {
			m.Set(random.IntN(m.Width), random.IntN(m.Height))
		}
		var got, expected []int
		for _, b := range finder.Find(m, 3) {
			got = append(got, b.Area)
		}
		for i := range m.Width * m.Height {
			if area := floodFill(m, i%m.Width, i/m.Width); area >= 3 {
				expected = append(expected, area)
			}
		}
		if !slices.Equal(got, expected) {
			t.Fatalf("seed %d: areas %v, expected %v", seed, got, expected)
		}
	}
}

func TestMeasureSlantedBar(t *testing.T) {
	var runs []mask.Run
	for y := range int32(60) {
		runs = append(runs, mask.Run{Y: y, Left: 100 - y, Right: 104 - y})
	}
	b := Measure(runs)
	major, minor, lean := b.Axes()
	if b.Area != 240 || b.Bounds != image.Rect(41, 0, 104, 60) || b.Centroid != (geom.Point{X: 72.5, Y: 30}) {
		t.Errorf("area %d, bounds %v, centroid %v", b.Area, b.Bounds, b.Centroid)
	}
	if math.Abs(lean-math.Pi/4) > 0.01 || major < 20*minor {
		t.Errorf("axes %.1f and %.1f, leaning by %.2f", major, minor, lean)
	}
}
