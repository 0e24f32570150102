package blockmatch

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/resize"
)

const imageWidth, imageHeight = 96, 80

// renderPattern returns a smooth pattern that is translated by shift, plus brightness.
func renderPattern(size image.Point, shift geom.Point, brightness float64) *image.YCbCr {
	img := resize.NewImage(size)
	for x, y := range geom.Points(img.Rect) {
		u, v := float64(x)-shift.X, float64(y)-shift.Y
		img.Y[img.YOffset(x, y)] = byte(math.Round(128 + brightness + 50*math.Sin(u/4) + 50*math.Sin(v/4)))
	}
	return img
}

// measureShift captures a block of 24x24 pixels at center, and searches for it from there after a translation by shift.
func measureShift(center, shift geom.Point, brightness float64) (measured geom.Point, meanError float64) {
	size := image.Pt(imageWidth, imageHeight)
	var template Template
	template.Capture(renderPattern(size, geom.Point{}, 0), geom.BoxAround(center, 24, 24))
	found, meanError := template.Search(renderPattern(size, shift, brightness), center, 8)
	return found.Sub(center), meanError
}

func randomCenter(rng *rand.Rand) geom.Point {
	return geom.Point{X: 25 + 45*rng.Float64(), Y: 25 + 30*rng.Float64()}
}

func TestSearchRecoversIntegerShifts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for x, y := range geom.Points(image.Rect(-4, -4, 5, 5)) {
		center, shift := randomCenter(rng), geom.Point{X: float64(x), Y: float64(y)}
		if measured, meanError := measureShift(center, shift, 0); measured.Dist(shift) > 1e-9 || meanError != 0 {
			t.Errorf("at %v: shift is %v with error %v, expected %v with error 0", center, measured, meanError, shift)
		}
	}
}

func TestSearchRecoversFractionalShifts(t *testing.T) {
	const trialCount = 100
	rng := rand.New(rand.NewPCG(2, 2))
	meanDistance := 0.0
	for range trialCount {
		center, shift := randomCenter(rng), geom.Point{X: 6*rng.Float64() - 3, Y: 6*rng.Float64() - 3}
		measured, _ := measureShift(center, shift, 0)
		if measured.Dist(shift) > 0.5 {
			t.Errorf("at %v: shift is %v, expected %v", center, measured, shift)
		}
		meanDistance += measured.Dist(shift) / trialCount
	}
	if meanDistance > 0.2 { // rounding to whole pixels gives 0.38
		t.Errorf("mean distance from the true shift is %.2f pixels, expected at most 0.2", meanDistance)
	}
}

// The brightness offset makes the minimum cost positive, as noise does, so that the subpixel refinement applies.
func TestStaticBlockAtBorderDoesNotMove(t *testing.T) {
	for _, x := range []float64{-20, 0, imageWidth / 2, imageWidth, imageWidth + 20} {
		for _, y := range []float64{-20, 0, imageHeight / 2, imageHeight, imageHeight + 20} {
			if measured, meanError := measureShift(geom.Point{X: x, Y: y}, geom.Point{}, 1); measured.Len() > 0.15 || meanError != 1 {
				t.Errorf("at (%v, %v): shift is %v with error %v, expected 0 with error 1", x, y, measured, meanError)
			}
		}
	}
}

func TestEmptyTemplateMatchesNothing(t *testing.T) {
	var template Template
	predicted := geom.Point{X: 3, Y: 4}
	if found, meanError := template.Search(resize.NewImage(image.Pt(16, 16)), predicted, 4); found != predicted || meanError != math.MaxUint8 {
		t.Errorf("got %v with error %v, expected %v with error 255", found, meanError, predicted)
	}
}

func TestSmallImagesAndDistantPredictionsStayInBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	randomPoint := func() geom.Point { return geom.Point{X: 30 * rng.NormFloat64(), Y: 30 * rng.NormFloat64()} }
	var template Template
	for width, height := range geom.Points(image.Rect(1, 1, 20, 20)) {
		img := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
		step := 1 + rng.IntN(2)
		template.Capture(img, geom.BoxAround(randomPoint(), float64(step*gridSide)+0.5, float64(step*gridSide)+0.5))
		if expected := min(width, height) <= step*(gridSide-1); template.Empty() != expected {
			t.Fatalf("%dx%d image, step %d: Empty is %v, expected %v", width, height, step, template.Empty(), expected)
		}
		if _, meanError := template.Search(img, randomPoint(), 40*rng.Float64()); !template.Empty() && meanError != 0 {
			t.Errorf("%dx%d uniform image: error is %v, expected 0", width, height, meanError)
		}
	}
}
