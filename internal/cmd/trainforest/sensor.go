package main

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/video"
)

// noiseField is value noise: random values on a lattice, interpolated bilinearly.
type noiseField struct {
	values []float64
	period int
}

const latticeSide = imageSide + 2

func newNoiseField(d rng.Source, period int, stddev float64) noiseField {
	f := noiseField{make([]float64, latticeSide*(imageSide/period+2)), period}
	for y := range imageSide/period + 2 {
		for x := range imageSide/period + 2 {
			f.values[y*latticeSide+x] = d.Normal(0, stddev)
		}
	}
	return f
}

func (f noiseField) at(x, y int) float64 {
	v := f.values[y/f.period*latticeSide+x/f.period:]
	u, w := float64(x%f.period)/float64(f.period), float64(y%f.period)/float64(f.period)
	return (v[0]*(1-u)+v[1]*u)*(1-w) + (v[latticeSide]*(1-u)+v[latticeSide+1]*u)*w
}

// simulateSensor adds the artifacts of a real sensor and real clothes to an ideal depth map.
func simulateSensor(d rng.Source, m *video.Depth) {
	if d.Bernoulli(0.6) {
		fillGaps(m)
	}
	addSurfaceNoise(d, m)
	if d.Bernoulli(0.8) {
		blur(m, d.Uniform(40, 130))
	}
	if d.Bernoulli(0.5) {
		castShadows(m, 2*d.IntN(2)-1, d.Uniform(100, 400))
	}
	if d.Bernoulli(0.25) { // the image's edge or a table hides the legs
		bottom := len(m.Pix) - 1
		for m.Pix[bottom] == 0 && bottom > 0 {
			bottom--
		}
		hidden := int(math.Pow(d.Float64(), 2) * 0.9 / pixelSize)
		clear(m.Pix[max(bottom/m.Width-hidden, 0)*m.Width:])
	}
}

// mapNearBody replaces the pixels on or next to the body with the result of change on the original map.
func mapNearBody(m *video.Depth, change func(old []uint16, x, y, i int) uint16) {
	const margin = 3
	old := slices.Clone(m.Pix)
	for y := margin; y < m.Height-margin; y++ {
		for x := margin; x < m.Width-margin; x++ {
			if i := y*m.Width + x; old[i]|old[i-1]|old[i+1]|old[i-m.Width]|old[i+m.Width] != 0 {
				m.Pix[i] = change(old, x, y, i)
			}
		}
	}
}

// fillGaps closes slits, as between an arm and the torso, that are finer than the sensor's pattern.
func fillGaps(m *video.Depth) {
	mapNearBody(m, func(old []uint16, _, _, i int) uint16 {
		left, right := max(old[i-1], old[i-2]), max(old[i+1], old[i+2])
		if old[i] == 0 && left != 0 && right != 0 && (old[i-1] != 0 && old[i+1] != 0 || old[i-2]&old[i+2] == 0 || left > right) {
			return max(left, right)
		}
		return old[i]
	})
}

// addSurfaceNoise jitters the edges, and adds folds and noise.
func addSurfaceNoise(d rng.Source, m *video.Depth) {
	edgeJitter := d.Uniform(0.1, 0.6)
	dx, dy := newNoiseField(d, 3, edgeJitter), newNoiseField(d, 3, edgeJitter)
	folds, noise := newNoiseField(d, 6, d.Uniform(3, 14)), newNoiseField(d, 2, d.Uniform(1, 9))
	shift := func(f noiseField, x, y int) int { return min(max(int(math.Round(f.at(x, y))), -2), 2) }
	mapNearBody(m, func(old []uint16, x, y, i int) uint16 {
		z := old[i+shift(dy, x, y)*m.Width+shift(dx, x, y)]
		if z == 0 {
			return 0
		}
		return uint16(float64(z) + folds.at(x, y) + noise.at(x, y))
	})
}

// blur averages across depth differences below step mm, as block matching does.
func blur(m *video.Depth, step float64) {
	mapNearBody(m, func(old []uint16, _, _, i int) uint16 {
		sum, count := 0, 0
		for row := i - m.Width; row <= i+m.Width; row += m.Width {
			for _, z := range old[row-1 : row+2] {
				if math.Abs(float64(z)-float64(old[i])) < step {
					sum, count = sum+int(z), count+1
				}
			}
		}
		return uint16(sum / count)
	})
}

// castShadows removes readings to one side of nearer things: a pixel for each so many millimeters between them.
func castShadows(m *video.Depth, side int, perPixel float64) {
	mapNearBody(m, func(old []uint16, _, _, i int) uint16 {
		for n := 1; n <= 2; n++ {
			if z := old[i+n*side]; z != 0 && float64(old[i])-float64(z) > float64(n)*perPixel {
				return 0
			}
		}
		return old[i]
	})
}
