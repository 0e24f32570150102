package belief

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func drawMass(t *rapid.T) (m Mass) {
	remaining := 1.0
	for range 4 {
		mass := remaining * rapid.Float64Range(0, 1).Draw(t, "fraction")
		m[rapid.IntRange(0, int(Any)).Draw(t, "set")] += mass
		remaining -= mass
	}
	m[Any] += remaining
	return m
}

func assertMassEqual(t rapid.TB, law string, got, expected Mass) {
	for s := range got {
		if math.Abs(got[s]-expected[s]) > 1e-12 {
			t.Fatalf("%s: got %v, expected %v", law, got, expected)
		}
	}
}

func TestAlgebra(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := drawMass(t), drawMass(t), drawMass(t)
		k, l := rapid.Float64Range(0, 1).Draw(t, "k"), rapid.Float64Range(0, 1).Draw(t, "l")
		assertMassEqual(t, "commutative", a.Combine(b), b.Combine(a))
		assertMassEqual(t, "associative", a.Combine(b).Combine(c), a.Combine(b.Combine(c)))
		assertMassEqual(t, "ignorance is neutral", a.Combine(Categorical(Any)), a)
		assertMassEqual(t, "conflict absorbs", a.Combine(Categorical(None)), Categorical(None))
		assertMassEqual(t, "discounts multiply", a.Discount(k).Discount(l), a.Discount(k*l))
		assertMassEqual(t, "no reliability", a.Discount(0), Categorical(Any))
		fused := a.Combine(b.Discount(k))
		if fused.Conflict() < a.Conflict()-1e-12 || fused.Conflict() > a.Combine(b).Conflict()+1e-12 {
			t.Fatalf("conflict %v: evidence must add to it, and a discount take from it", fused.Conflict())
		}
		sum := fused.Conflict()
		for _, mass := range fused.Pignistic() {
			sum += mass
		}
		if math.Abs(sum-1) > 1e-12 {
			t.Fatalf("the probabilities and the conflict sum to %v", sum)
		}
	})
}

func TestWorkedExample(t *testing.T) {
	fused := Mass{0b0011: 0.6, Any: 0.4}.Combine(Mass{0b0010: 0.5, 0b0100: 0.5})
	assertMassEqual(t, "combined", fused, Mass{None: 0.3, 0b0010: 0.5, 0b0100: 0.2})
	if got := (Mass{0b0011: 0.5, Any: 0.5}).Pignistic(); got != [4]float64{0.375, 0.375, 0.125, 0.125} {
		t.Errorf("pignistic probabilities %v", got)
	}
}

func TestFuzzify(t *testing.T) {
	bands := []Band{{0, 1, 1}, {2, 3, 2}, {5, 6, 4}}
	for value, expected := range map[float64]Mass{-4: {1: 1}, 1.25: {1: 0.75, 2: 0.25}, 2.5: {2: 1}, 4: {2: 0.5, 4: 0.5}, 9: {4: 1}} {
		assertMassEqual(t, "trapezoids", Fuzzify(value, bands), expected)
	}
}
