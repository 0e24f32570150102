package asift_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stance/stance/internal/algo/asift"
	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
)

// renderTexture renders a noise texture. toTexture maps image coordinates to texture coordinates.
func renderTexture(side int, toTexture func(geom.Point) geom.Point) *image.Gray {
	const samples = 3
	img := image.NewGray(image.Rect(0, 0, side, side))
	for i := range img.Pix {
		sum := 0.0
		for k := range samples * samples {
			p := toTexture(geom.Point{X: float64(i%side) + (float64(k%samples)+0.5)/samples, Y: float64(i/side) + (float64(k/samples)+0.5)/samples})
			sum += 60*rng.ValueNoise(p.X/13, p.Y/13) + 45*rng.ValueNoise((p.X+p.Y)/9, (p.X-p.Y)/9)
		}
		img.Pix[i] = uint8(128 + sum/(samples*samples))
	}
	return img
}

// newTiltTransform compresses the texture by tilt along a direction, about the image's center.
func newTiltTransform(side int, tilt, degrees float64) func(geom.Point) geom.Point {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return func(p geom.Point) geom.Point {
		x, y := (p.X-float64(side)/2)*tilt, p.Y-float64(side)/2
		return geom.Point{X: x*cos - y*sin, Y: x*sin + y*cos}
	}
}

func TestTiltedViewsMatchWherePlainSIFTFails(t *testing.T) {
	const side = 160
	front, oblique := newTiltTransform(side, 1, 0), newTiltTransform(side, 3.5, 35)
	var m asift.Matcher
	var correctCounts, all []int // after each view
	for matches := range m.Matches(renderTexture(side, front), renderTexture(side, oblique), 3) {
		count := 0
		for _, match := range matches {
			if front(match.From).Dist(oblique(match.To)) < 4 {
				count++
			}
		}
		correctCounts, all = append(correctCounts, count), append(all, len(matches))
	}
	if last := len(correctCounts) - 1; correctCounts[0] > 3 || correctCounts[last] < 40 || correctCounts[last] < all[last]*2/3 {
		t.Errorf("correct matches %v of %v", correctCounts, all)
	}
}

func TestTrackPoint(t *testing.T) {
	const side = 80
	var m asift.Matcher
	center := geom.Point{X: side / 2, Y: side / 2}
	before := renderTexture(side, newTiltTransform(side, 1, 0))
	for _, c := range []struct{ dx, dy, tilt, degrees float64 }{{0, 0, 1, 0}, {9, -6, 1, 0}, {-4, 11, 1, 10}, {5, 5, 1.2, -8}} {
		motion := geom.Point{X: c.dx, Y: c.dy}
		after := renderTexture(side, func(p geom.Point) geom.Point { return newTiltTransform(side, c.tilt, c.degrees)(p.Sub(motion)) })
		if got, ok := m.TrackPoint(before, after, center, 2); !ok || got.Dist(center.Add(motion)) > 2.5 {
			t.Errorf("%+v: got %v, %v", c, got, ok)
		}
	}
	unrelated := renderTexture(side, func(p geom.Point) geom.Point { return p.Add(geom.Point{X: 5000}) })
	for name, other := range map[string]*image.Gray{"unrelated": unrelated, "blank": image.NewGray(before.Rect), "tiny": image.NewGray(image.Rect(0, 0, 3, 1))} {
		if got, ok := m.TrackPoint(before, other, center, 1); ok {
			t.Errorf("%s: tracked to %v", name, got)
		}
	}
}

func TestInpaintExtendsForeground(t *testing.T) {
	patch := image.NewGray(image.Rect(0, 0, 7, 1))
	patch.Pix[1], patch.Pix[5] = 100, 200
	new(asift.Inpainter).Inpaint(patch)
	if expected := []byte{100, 100, 100, 150, 200, 200, 200}; !slices.Equal(patch.Pix, expected) {
		t.Errorf("got %v, expected %v", patch.Pix, expected)
	}
}

func BenchmarkTrackPoint(b *testing.B) {
	var m asift.Matcher
	before, after := renderTexture(80, newTiltTransform(80, 1, 0)), renderTexture(80, newTiltTransform(80, 1.2, 8))
	for b.Loop() {
		m.TrackPoint(before, after, geom.Point{X: 40, Y: 40}, asift.MaxLevel)
	}
}
