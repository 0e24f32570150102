package landmark

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

func repeatPoint(count int, x, y float64) []Point {
	return slices.Repeat([]Point{{X: x, Y: y, Score: 1}}, count)
}

// newPerson returns a person whose hands are 10 pixels long, with the body's wrists at the given x.
func newPerson(leftX, rightX float64) *person {
	p := &person{body: part{isFound: true, points: repeatPoint(BodyCount, 0, 0), region: region{size: 1}}}
	p.body.region.size = 10 / (handLength * p.getHeight())
	for _, index := range []int{bodyLeftWrist, bodyLeftIndex, bodyLeftPinky} {
		p.body.points[index].X, p.body.points[index+1].X = leftX, rightX
	}
	return p
}

func newHand(x, rightProbability float64) hand {
	return hand{isFound: true, points: repeatPoint(HandCount, x, 0), rightProbability: rightProbability}
}

func TestSidesFollowWristsAndShapes(t *testing.T) {
	const missing = -1
	for name, test := range map[string]struct {
		wrists   [2]float64
		hands    [2]hand
		expected [2]float64
	}{
		"crossed arms":                  {[2]float64{10, 40}, [2]hand{newHand(10, 0), newHand(40, 1)}, [2]float64{10, 40}},
		"exchanged crops":               {[2]float64{10, 40}, [2]hand{newHand(40, 1), newHand(10, 0)}, [2]float64{10, 40}},
		"touching, body exchanged":      {[2]float64{14, 10}, [2]hand{newHand(10, 0), newHand(14, 1)}, [2]float64{10, 14}},
		"touching, crops exchanged":     {[2]float64{12, 12}, [2]hand{newHand(14, 1), newHand(10, 0)}, [2]float64{10, 14}},
		"touching, no evidence":         {[2]float64{12, 12}, [2]hand{newHand(14, 0.6), newHand(10, 0.5)}, [2]float64{14, 10}},
		"wrong shape on a distant arm":  {[2]float64{10, 40}, [2]hand{newHand(10, 1)}, [2]float64{10, missing}},
		"one right hand in both crops":  {[2]float64{12, 12}, [2]hand{newHand(10, 0.9), newHand(12.5, 1)}, [2]float64{missing, 12.5}},
		"the hand of another person":    {[2]float64{10, 40}, [2]hand{newHand(80, 0), newHand(40, 1)}, [2]float64{missing, 40}},
		"a right hand in the left crop": {[2]float64{10, 40}, [2]hand{newHand(40, 1)}, [2]float64{missing, 40}},
	} {
		p := newPerson(test.wrists[left], test.wrists[right])
		p.hands = test.hands
		p.removeDuplicateHand()
		p.assignSides()
		actual := [2]float64{missing, missing}
		for side := range p.hands {
			if h := &p.hands[side]; h.isFound {
				actual[side] = h.points[0].X
			}
		}
		if actual != test.expected {
			t.Errorf("%s: the hands are at %v, expected %v", name, actual, test.expected)
		}
	}
}

func TestSharedHandStaysWithNearerPerson(t *testing.T) {
	a, b := newPerson(10, 40), newPerson(45, 80)
	a.hands[right], b.hands[left] = newHand(44, 0.2), newHand(44.5, 0.2)
	removeSharedParts(a, b)
	if a.hands[right].isFound || !b.hands[left].isFound {
		t.Errorf("found: %v and %v, expected false and true", a.hands[right].isFound, b.hands[left].isFound)
	}
}

func TestSmoothingReducesJitterAndBoundsLag(t *testing.T) {
	const jitter, size, stddev, frameCount = 0.01, 100, 0.25, 200
	rng := rand.New(rand.NewPCG(1, 1))
	for _, speed := range []float64{0, 0.05, 0.5, 5, 50} { // pixels per frame
		p, squaredError := part{isFound: true, region: region{size: size}}, 0.0
		for frame := range frameCount {
			x := speed * float64(frame)
			p.points = repeatPoint(1, x+stddev*rng.NormFloat64(), 0)
			p.smooth(jitter)
			squaredError += (p.smoothed[0].X - x) * (p.smoothed[0].X - x) / frameCount
			if lag := p.smoothed[0].Dist(p.points[0].Point); lag > jitter*size/2 {
				t.Fatalf("speed %v: the lag is %v, expected at most %v", speed, lag, jitter*size/2)
			}
		}
		if speed == 0 && math.Sqrt(squaredError) > 0.7*stddev {
			t.Errorf("the error at rest is %v, expected at most %v", math.Sqrt(squaredError), 0.7*stddev)
		}
	}
}

func TestResultIsReusedUntilPixelsRegionOrTimeChange(t *testing.T) {
	img := image.NewYCbCr(image.Rect(0, 0, 200, 200), image.YCbCrSubsampleRatio420)
	var src source
	src.setFrame(&state.Frame{Image: img, Source: img})
	p, r := &part{}, newRegion(geom.Point{X: 100, Y: 100}, geom.Point{X: 1, Y: -2}, 80)
	p.recordSample(&src, r)
	check := func(name string, time float64, r region, expected bool) {
		if src.time = time; p.isUnchanged(&src, r) != expected {
			t.Errorf("%s: isUnchanged is %v, expected %v", name, !expected, expected)
		}
	}
	check("the next frame", 0.04, r, true)
	check("a second attempt", 0, r, false)
	check("an old result", 1, r, false)
	check("another region", 0.04, r.adjust(0.5, 1), false)
	for x, y := range geom.Points(image.Rect(90, 90, 98, 94)) {
		img.Y[img.YOffset(x, y)] = 40
	}
	check("a blink", 0.04, r, false)
}

func TestEncloseRegionRecoversRotatedSquare(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for range 50 {
		expected := newRegion(geom.Point{X: 100 * rng.Float64(), Y: 100 * rng.Float64()}, geom.Point{X: rng.NormFloat64(), Y: rng.NormFloat64()}, 1+50*rng.Float64())
		points := []Point{{Point: expected.toImage(-0.5, 0.5)}, {Point: expected.toImage(0.5, -0.5)}, {Point: expected.toImage(0.1, 0.3)}}
		if actual := encloseRegion(points, expected.up); !actual.isNear(expected, 1e-9) {
			t.Fatalf("got %v, expected %v", actual, expected)
		}
	}
}

func TestTaskRepeatsPanicInCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "cause" {
			t.Errorf("recovered %v, expected the task's panic", cause)
		}
	}()
	failing := newTask(func() { panic("cause") })
	failing.start()
	failing.wait()
}
