package web

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestSwappingTwoCornersOfAConvexPolygonCrossesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cornerCount, radius := rapid.IntRange(4, 12).Draw(t, "cornerCount"), rapid.Float64Range(0.005, 0.5).Draw(t, "radius")
		points := make([][2]float64, cornerCount)
		for i := range points {
			y, x := math.Sincos(2 * math.Pi * float64(i) / float64(cornerCount))
			points[i] = [2]float64{0.5 + radius*x, 0.5 + radius*y}
		}
		if isSelfIntersecting(points) {
			t.Fatalf("the convex polygon %v is rejected", points)
		}
		i := rapid.IntRange(0, cornerCount-1).Draw(t, "index")
		j := (i + 1) % cornerCount
		if points[i], points[j] = points[j], points[i]; !isSelfIntersecting(points) {
			t.Fatalf("the crossed polygon %v is accepted", points)
		}
	})
}

func TestConcaveAndClosedPolygonsAreNotCrossed(t *testing.T) {
	if points := [][2]float64{{0, 0}, {0.5, 0}, {1, 0}, {1, 1}, {0.5, 0.2}, {0, 1}, {0, 0}}; isSelfIntersecting(points) {
		t.Errorf("%v is rejected", points)
	}
}
