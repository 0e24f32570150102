package main

import (
	"image"
	"testing"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/face"
)

// The embedded cascade is tested on faces that it was not trained on, at one exposure for all.
func TestCascadeDetectsFacesOfEveryAlbedo(t *testing.T) {
	const size, trials, confidentScore = 80, 40, 4
	random := rng.New(99)
	var detector face.Detector
	for _, albedo := range []float64{0.07, 0.2, 0.55} {
		truePositives, falsePositives := 0, 0
		for range trials {
			c, p := newCanvas(2*size), newPortrait(random)
			c.drawDeadLeaves(random, 40)
			p.skin, p.hair = albedo, min(p.hair, albedo/2)
			at, width := geom.Point{X: random.Uniform(30, 50), Y: random.Uniform(30, 50)}, random.Uniform(20, 34)
			p.paint(c, 2*at.X, 2*at.Y, width, 0)
			img := &image.Gray{Pix: c.simulateCamera(random, 1.3), Stride: size, Rect: image.Rect(0, 0, size, size)}
			for _, f := range detector.Find(img, geom.BoxOf(img.Rect), face.WindowFaceWidth, size) {
				if f.Center.Dist(at) < width/4 {
					truePositives++
				} else if f.Score > confidentScore {
					falsePositives++
				}
			}
		}
		if truePositives < trials*85/100 || falsePositives > trials/10 {
			t.Errorf("skin of albedo %v: %d of %d faces found, and %d false ones", albedo, truePositives, trials, falsePositives)
		}
	}
}
