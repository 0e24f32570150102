package skin

import "image/color"

// The adaptive CbCr rectangle of Girondel et al.
const (
	cbLow, cbHigh = 86, 140
	crLow, crHigh = 139, 175
	minSide       = 15
	// unitsPerSecond is the paper's one color unit a frame.
	unitsPerSecond = 30
)

type rectangle struct{ cb, cr interval }

type interval struct{ low, high float64 }

func (r *rectangle) Reset() { *r = rectangle{interval{cbLow, cbHigh}, interval{crLow, crHigh}} }

// Fit is flat inside the rectangle, which has no likelihood of its own.
func (r *rectangle) Fit(c color.YCbCr) float64 {
	const certainty = 4
	if r.cb.contains(float64(c.Cb)) && r.cr.contains(float64(c.Cr)) {
		return certainty
	}
	return -2 * certainty
}

func (r *rectangle) Adapt(face color.YCbCr, seconds float64) {
	r.cb.adapt(float64(face.Cb), seconds*unitsPerSecond, interval{cbLow, cbHigh})
	r.cr.adapt(float64(face.Cr), seconds*unitsPerSecond, interval{crLow, crHigh})
}

func (i interval) contains(v float64) bool { return v >= i.low && v <= i.high }

// adapt shrinks the interval and translates it towards a mean, each by at most step, within its initial bounds.
func (i *interval) adapt(mean, step float64, initial interval) {
	half := max(i.high-i.low-step, minSide) / 2
	center := (i.low + i.high) / 2
	center += min(max(mean-center, -step), step)
	center = min(max(center, initial.low+half), initial.high-half)
	*i = interval{center - half, center + half}
}
