// Package rng provides the seeded random distributions that the trainers sample from.
package rng

import (
	"math"
	"math/rand/v2"
)

// Source is a seeded source of random numbers.
type Source struct{ *rand.Rand }

// New returns a Source whose sequence depends only on seed.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 2))} }

// Uniform samples the uniform distribution on [low, high).
func (s Source) Uniform(low, high float64) float64 { return low + (high-low)*s.Float64() }

// Normal samples the normal distribution.
func (s Source) Normal(mean, stddev float64) float64 { return mean + stddev*s.NormFloat64() }

// Bernoulli is true with probability p.
func (s Source) Bernoulli(p float64) bool { return s.Float64() < p }

// LogUniform samples [low, high) uniformly in the logarithm.
func (s Source) LogUniform(low, high float64) float64 { return low * math.Pow(high/low, s.Float64()) }

// ValueOrZero is v with probability p, and otherwise 0.
func (s Source) ValueOrZero(p, v float64) float64 {
	if s.Bernoulli(p) {
		return v
	}
	return 0
}

// ValueNoise is smoothly interpolated lattice noise in -1..1, with a cell size of 1.
func ValueNoise(x, y float64) float64 {
	corner := func(i, j int) float64 {
		h := uint32(i*374761393 + j*668265263)
		h = (h ^ h>>13) * 1274126177
		return float64(h>>16)/32768 - 1
	}
	lerp := func(a, b, alpha float64) float64 { return a + (b-a)*alpha }
	fx, fy := math.Floor(x), math.Floor(y)
	i, j, u, v := int(fx), int(fy), x-fx, y-fy
	u, v = u*u*(3-2*u), v*v*(3-2*v)
	return lerp(lerp(corner(i, j), corner(i+1, j), u), lerp(corner(i, j+1), corner(i+1, j+1), u), v)
}
