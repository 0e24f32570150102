package kalman

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance/internal/geom"
)

const frameTime = 0.04

var (
	testParams = Params{SideNoise: 0.2, AccelerationNoise: 0.5, InitialSpeed: 0.7}
	bodyBox    = geom.Box{Left: 100, Top: 50, Right: 140, Bottom: 150}
	faceBox    = geom.Box{Left: 112, Top: 50, Right: 128, Bottom: 68}
)

func randomOffset(rng *rand.Rand, sigma float64) geom.Point {
	return geom.Point{X: sigma * rng.NormFloat64(), Y: sigma * rng.NormFloat64()}
}

// newMovingFilter returns a filter that has measured both boxes at velocity for 4 s, and their displacement in that time.
func newMovingFilter(velocity geom.Point) (f Filter, displacement geom.Point) {
	f = New(bodyBox, 2, &testParams)
	f.Reset(Face, faceBox, 2)
	for range 100 {
		displacement = displacement.Add(velocity.Mul(frameTime))
		f.Predict(frameTime, &testParams)
		f.Update(Body, bodyBox.Translate(displacement), 2)
		f.Update(Face, faceBox.Translate(displacement), 2)
	}
	return f, displacement
}

func TestFilterConvergesToConstantVelocity(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		velocity := randomOffset(rng, 60)
		f, displacement := newMovingFilter(velocity)
		if f.Velocity().Dist(velocity) > 0.01 {
			t.Errorf("Velocity is %v, expected %v", f.Velocity(), velocity)
		}
		stddev := f.PositionStddev()
		f.Predict(1, &testParams)
		if expected := bodyBox.Translate(displacement.Add(velocity)); f.Box().IoU(expected) < 0.999 {
			t.Errorf("Box after 1 s without measurements is %v, expected %v", f.Box(), expected)
		}
		if grown := f.PositionStddev(); grown.X <= stddev.X || grown.Y <= stddev.Y {
			t.Errorf("PositionStddev went from %v to %v without measurements, expected an increase", stddev, grown)
		}
	}
}

func TestUpdateIsInverseVarianceWeightedMean(t *testing.T) {
	f := New(bodyBox, 3, &testParams)
	f.Update(Body, bodyBox.Translate(geom.Point{X: 25, Y: -50}), 4)
	// The gain is 3²/(3²+4²), and the posterior standard deviation 3·4/5.
	if expected := bodyBox.Translate(geom.Point{X: 9, Y: -18}); f.Box().IoU(expected) < 1-1e-9 {
		t.Errorf("Box is %v, expected %v", f.Box(), expected)
	}
	if stddev := f.PositionStddev(); stddev.Dist(geom.Point{X: 2.4, Y: 2.4}) > 1e-9 {
		t.Errorf("PositionStddev is %v, expected 2.4", stddev)
	}
}

// isSymmetricPositiveDefinite tests by Gaussian elimination, whose pivots are all positive for such a matrix.
func isSymmetricPositiveDefinite(p [stateCount][stateCount]float64) bool {
	for i := range stateCount {
		for j := range i {
			if math.Abs(p[i][j]-p[j][i]) > 1e-6*math.Sqrt(p[i][i]*p[j][j]) {
				return false
			}
		}
	}
	for i := range stateCount {
		if !(p[i][i] > 0) {
			return false
		}
		for j := i + 1; j < stateCount; j++ {
			factor := p[j][i] / p[i][i]
			for k := range stateCount {
				p[j][k] -= factor * p[i][k]
			}
		}
	}
	return true
}

func TestCovarianceStaysSymmetricAndPositiveDefinite(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		f, _ := newMovingFilter(geom.Point{})
		for step := range 2000 {
			target, sigma := []Target{Body, Face}[rng.IntN(2)], math.Pow(10, 3*rng.Float64()-1)
			box := bodyBox.Translate(randomOffset(rng, 10))
			switch rng.IntN(8) {
			case 0:
				f.Reset(target, box, sigma)
			case 1:
				f.UpdateVelocity(randomOffset(rng, 50), sigma)
			case 2, 3, 4:
				f.Update(target, box, sigma)
			default:
				f.Predict([]float64{0, frameTime, 0.2, 5}[rng.IntN(4)], &testParams)
			}
			if !isSymmetricPositiveDefinite(f.x.covariance) || !isSymmetricPositiveDefinite(f.y.covariance) {
				t.Fatalf("seed %d, step %d: covariances are %v and %v", seed, step, f.x.covariance, f.y.covariance)
			}
		}
	}
}

func TestInfiniteSigmaHasNoEffect(t *testing.T) {
	f, _ := newMovingFilter(geom.Point{X: 30, Y: -10})
	expected, inf := f, math.Inf(1)
	f.Update(Body, bodyBox, inf)
	f.Update(Face, faceBox, inf)
	f.UpdateVelocity(geom.Point{}, inf)
	if f != expected {
		t.Errorf("filter is %v, expected %v", f, expected)
	}
}

func TestUpdateSidesOrdersSigmasLeftTopRightBottom(t *testing.T) {
	sidesOf := func(b geom.Box) [4]float64 { return [4]float64{b.Left, b.Top, b.Right, b.Bottom} }
	for side := range 4 {
		f, inf := New(bodyBox, 2, &testParams), math.Inf(1)
		sigmas, expected := [4]float64{inf, inf, inf, inf}, sidesOf(bodyBox)
		sigmas[side] = 2
		expected[side] += 5
		f.UpdateSides(Body, bodyBox.Translate(geom.Point{X: 10, Y: 10}), sigmas)
		if actual := sidesOf(f.Box()); actual != expected {
			t.Errorf("sigmas %v: sides are %v, expected %v", sigmas, actual, expected)
		}
	}
}

func TestResetKeepsVelocity(t *testing.T) {
	f, _ := newMovingFilter(geom.Point{X: 30, Y: -10})
	velocity := f.Velocity()
	f.Reset(Body, bodyBox, 3)
	if f.Box() != bodyBox || f.Velocity() != velocity || f.PositionStddev() != (geom.Point{X: 3, Y: 3}) {
		t.Errorf("got %v ± %v at velocity %v, expected %v ± 3 at %v", f.Box(), f.PositionStddev(), f.Velocity(), bodyBox, velocity)
	}
}

func TestFaceMeasurementsMoveBody(t *testing.T) {
	f, _ := newMovingFilter(geom.Point{})
	velocity := geom.Point{X: 40, Y: 10}
	for i := range 50 {
		f.Predict(frameTime, &testParams)
		f.Update(Face, faceBox.Translate(velocity.Mul(float64(i+1)*frameTime)), 2)
	}
	// The body follows through the shared velocity, so it lags by the time that the velocity takes to converge.
	displacement, expected := f.Box().Center().Sub(bodyBox.Center()), velocity.Mul(50*frameTime)
	if displacement.Dist(expected) > 0.15*expected.Len() {
		t.Errorf("the body moved by %v, expected %v within 15%%", displacement, expected)
	}
}
