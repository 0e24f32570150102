// Package belief is Smets' transferable belief model on a frame of discernment of four hypotheses.
// Evidence gives mass to sets of hypotheses, so it can say "one of these" and "I don't know".
package belief

import "math/bits"

// Hypotheses is the size of the frame.
const Hypotheses = 4

// Set has bit i set when it holds hypothesis i.
type Set uint8

// None holds the mass of conflict, and Any the mass of ignorance.
const (
	None Set = 0
	Any  Set = 1<<Hypotheses - 1
)

// Mass is a basic belief assignment, indexed by Set. The masses sum to 1.
type Mass [Any + 1]float64

// Categorical assigns all mass to s. Categorical(Any) is the vacuous belief.
func Categorical(s Set) (m Mass) {
	m[s] = 1
	return m
}

// Combine is the conjunctive rule, with no normalization: m(C) = Σ m(A)·n(B) over A∩B = C.
func (m Mass) Combine(n Mass) (combined Mass) {
	for b, mass := range n {
		if mass == 0 {
			continue
		}
		for a := range m {
			combined[a&b] += float64(m[a] * mass) // the conversion forbids a fused multiply-add
		}
	}
	return combined
}

// Discount scales each mass by reliability, 0..1, and assigns the rest to Any.
func (m Mass) Discount(reliability float64) Mass {
	for s := range m {
		m[s] *= reliability
	}
	m[Any] = float64(m[Any]) + (1 - float64(reliability))
	return m
}

// Conflict returns the mass of the empty set.
func (m Mass) Conflict() float64 { return m[None] }

// Pignistic divides each set's mass equally among its hypotheses. The probabilities and the conflict sum to 1.
func (m Mass) Pignistic() (probabilities [Hypotheses]float64) {
	for s := None + 1; s <= Any; s++ {
		perHypothesis := m[s] / float64(bits.OnesCount8(uint8(s)))
		for i := range probabilities {
			if s>>i&1 != 0 {
				probabilities[i] += perHypothesis
			}
		}
	}
	return probabilities
}

// Band is a range of a measurement that supports a set.
type Band struct {
	From, To float64
	Set      Set
}

// Fuzzify converts a measurement to masses by trapezoidal membership functions. Inside a band all mass goes to its
// set, and between bands it is interpolated linearly. bands must ascend; the outer ones are unbounded.
func Fuzzify(value float64, bands []Band) (m Mass) {
	for i, band := range bands[:len(bands)-1] {
		next := bands[i+1]
		if value < next.From {
			fraction := max(value-band.To, 0) / (next.From - band.To)
			m[band.Set] += 1 - fraction
			m[next.Set] += fraction
			return m
		}
	}
	return Categorical(bands[len(bands)-1].Set)
}
