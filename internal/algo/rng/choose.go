package rng

// Symmetric samples the uniform distribution on [-limit, limit).
func (s Source) Symmetric(limit float64) float64 { return s.Uniform(-limit, limit) }

// Skewed samples [low, high) with a density that falls from low to high: the product of two uniform variates.
func (s Source) Skewed(low, high float64) float64 { return low + (high-low)*s.Float64()*s.Float64() }

// Sign is -1 or 1.
func (s Source) Sign() float64 { return float64(2*s.IntN(2) - 1) }

// Choose returns an index with a probability proportional to its weight.
func (s Source) Choose(weights ...float64) int {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	remaining := s.Uniform(0, total)
	for i, weight := range weights {
		if remaining -= weight; remaining < 0 {
			return i
		}
	}
	return 0
}
