package osc

import "math"

// derivativeCutoff is the cutoff frequency of the speed estimate, in Hz.
const derivativeCutoff = 1

type oneEuroParams struct{ minCutoff, beta float64 }

// oneEuroFilter is the 1€ filter of Casiez, Roussel and Vogel (CHI 2012): a first-order low-pass filter whose
// cutoff is minCutoff + beta·|speed|, so it removes jitter at rest and adds little lag in motion.
type oneEuroFilter struct {
	value, derivative float64
	initialized       bool
}

// update returns the filtered value of x, which was sampled dt seconds after the previous one.
func (f *oneEuroFilter) update(params oneEuroParams, x, dt float64) float64 {
	switch {
	case !f.initialized || params.minCutoff == 0:
		*f = oneEuroFilter{value: x, initialized: true}
	case dt > 0:
		f.derivative += computeAlpha(derivativeCutoff, dt) * ((x-f.value)/dt - f.derivative)
		f.value += computeAlpha(params.minCutoff+params.beta*math.Abs(f.derivative), dt) * (x - f.value)
	}
	return f.value
}

// computeAlpha is the smoothing factor 1/(1 + τ/dt), with τ = 1/(2π·cutoff).
func computeAlpha(cutoff, dt float64) float64 { return 1 / (1 + 1/(2*math.Pi*cutoff*dt)) }
