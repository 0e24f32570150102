package microkernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// fenceSize is the number of random elements around each destination. Tests compare them too.
const fenceSize = 40

type number interface{ float32 | uint8 | int8 }

func forEachSet(t *testing.T, test func(t *testing.T, set *Set)) {
	for _, set := range Supported() {
		t.Run(set.Name, func(t *testing.T) { test(t, set) })
	}
}

// compareWithPortable runs compute with both sets on the same random numbers.
func compareWithPortable[T number](t *testing.T, tolerance float64, compute func(set *Set, rng *rand.Rand) []T) {
	forEachSet(t, func(t *testing.T, set *Set) {
		for seed := range uint64(200) {
			expected, actual := compute(Portable, rand.New(rand.NewPCG(seed, 0))), compute(set, rand.New(rand.NewPCG(seed, 0)))
			for i := range expected {
				if e, a := float64(expected[i]), float64(actual[i]); !(math.Abs(e-a) <= tolerance) {
					t.Fatalf("seed %d: element %d is %v, expected %v", seed, i-fenceSize, a, e)
				}
			}
		}
	})
}

// generate returns count values from low to high, at a random alignment.
func generate[T number](rng *rand.Rand, count int, low, high float64) []T {
	values := make([]T, count+8)[rng.IntN(8):][:count]
	for i := range values {
		values[i] = T(low + (high-low)*rng.Float64())
	}
	return values
}

// generateFenced returns count values, and the buffer that holds them between two fences.
func generateFenced[T number](rng *rand.Rand, count int) (values, buffer []T) {
	buffer = generate[T](rng, count+2*fenceSize, 0, 127)
	return buffer[fenceSize:][:count:count], buffer
}

func generateOffsets(rng *rand.Rand, count, limit int) []int32 {
	offsets := make([]int32, count)
	for i := range offsets {
		offsets[i] = int32(rng.IntN(limit + 1))
	}
	return offsets
}

// generatePanel returns operands for every kernel, with overlapping rows, and the buffers of both destinations.
func generatePanel(rng *rand.Rand) (p *Panel, floats []float32, bytes []uint8) {
	const span = 300
	rowCount, tapCount, depth := rng.IntN(24), 1+rng.IntN(30), 8*(1+rng.IntN(14))
	p = &Panel{
		Source:        generate[float32](rng, 2*span+PanelWidth, -2, 2),
		SourceBytes:   generate[uint8](rng, span+depth, 0, MaxLevel+1),
		SourceOffsets: generateOffsets(rng, rowCount, span),
		Taps:          generateOffsets(rng, tapCount, span),
		Depth:         depth,
		RowScales:     generate[float32](rng, rowCount, 0.01, 0.03),
		Weights:       generate[float32](rng, tapCount*PanelWidth, -2, 2),
		WeightBytes:   make([]int8, depth*PanelWidth),
		InitialSums:   (*[PanelWidth]int32)(generateOffsets(rng, PanelWidth, 10000)),
		Scales:        new([PanelWidth]float32),
		Bias:          (*[PanelWidth]float32)(generate[float32](rng, PanelWidth, -2, 2)),
		Min:           -10 * rng.Float32(), Max: 10 * rng.Float32(),

		DestinationOffsets: generateOffsets(rng, rowCount, span),
	}
	Portable.QuantizeWeights(p.WeightBytes, p.Scales, generate[float32](rng, depth*PanelWidth, -1, 1), PanelWidth)
	if rng.IntN(2) == 0 {
		p.Residual = generate[float32](rng, span+PanelWidth, -2, 2)
	}
	p.Destination, floats = generateFenced[float32](rng, span+PanelWidth)
	p.DestinationBytes, bytes = generateFenced[uint8](rng, span+PanelWidth)
	return p, floats, bytes
}

func TestPanelKernelsMatchPortable(t *testing.T) {
	for name, run := range map[string]func(*Set, *Panel){
		"Multiply":      func(s *Set, p *Panel) { s.Multiply(p) },
		"Depthwise":     func(s *Set, p *Panel) { s.Depthwise(p) },
		"MultiplyBytes": func(s *Set, p *Panel) { s.MultiplyBytes(p) },
	} {
		t.Run(name, func(t *testing.T) {
			compareWithPortable(t, 2e-5, func(set *Set, rng *rand.Rand) []float32 {
				p, floats, _ := generatePanel(rng)
				run(set, p)
				return slices.Concat(floats, p.Source, p.Residual)
			})
		})
	}
}

// roundToQuarters makes sums exact, so that rounding them to integers must give equal results.
func roundToQuarters(arrays ...[]float32) {
	for _, values := range arrays {
		for i, value := range values {
			values[i] = float32(math.Round(4*float64(value))) / 4
		}
	}
}

func TestDepthwiseToBytesMatchesPortable(t *testing.T) {
	compareWithPortable(t, 0, func(set *Set, rng *rand.Rand) []uint8 {
		p, _, bytes := generatePanel(rng)
		p.Bias = (*[PanelWidth]float32)(generate[float32](rng, PanelWidth, -100, 300))
		roundToQuarters(p.Source, p.Weights, p.Bias[:])
		set.DepthwiseToBytes(p)
		return bytes
	})
}

func TestWeightedSumMatchesPortable(t *testing.T) {
	compareWithPortable(t, 1e-6, func(set *Set, rng *rand.Rand) []float32 {
		dst, buffer := generateFenced[float32](rng, rng.IntN(70))
		set.WeightedSum(dst, generate[float32](rng, len(dst), -1, 1), generate[float32](rng, len(dst), -1, 1), rng.Float32(), -rng.Float32())
		return buffer
	})
}

func TestBinaryKernelsMatchPortable(t *testing.T) {
	for name, run := range map[string]func(s *Set, dst, a, b []float32){"Maximum": (*Set).Maximum, "PReLU": (*Set).PReLU} {
		t.Run(name, func(t *testing.T) {
			compareWithPortable(t, 0, func(set *Set, rng *rand.Rand) []float32 {
				dst, buffer := generateFenced[float32](rng, rng.IntN(70))
				run(set, dst, generate[float32](rng, len(dst), -2, 2), generate[float32](rng, len(dst), -2, 2))
				return buffer
			})
		})
	}
}

func TestQuantizeRowsMatchesPortable(t *testing.T) {
	quantize := func(set *Set, rng *rand.Rand) ([]uint8, []float32) {
		center := generate[float32](rng, 8*(1+rng.IntN(9)), -5, 5)
		scales, scalesBuffer := generateFenced[float32](rng, rng.IntN(12))
		dst, buffer := generateFenced[uint8](rng, len(scales)*len(center))
		src := generate[float32](rng, len(dst), -9, 9)
		copy(src, center) // a row without deviation
		set.QuantizeRows(dst, scales, src, center)
		return buffer, scalesBuffer
	}
	compareWithPortable(t, 0, func(set *Set, rng *rand.Rand) []float32 { _, scales := quantize(set, rng); return scales })
	// A fused multiply-add may round a near tie the other way.
	compareWithPortable(t, 1, func(set *Set, rng *rand.Rand) []uint8 { levels, _ := quantize(set, rng); return levels })
}

func TestQuantizeWeightsMatchesPortable(t *testing.T) {
	compareWithPortable(t, 0, func(set *Set, rng *rand.Rand) []float32 {
		depth, stride := 8*(1+rng.IntN(14)), 1+rng.IntN(40)
		dst, buffer := generateFenced[int8](rng, depth*PanelWidth)
		steps, results := generateFenced[float32](rng, PanelWidth)
		src := generate[float32](rng, (depth-1)*stride+PanelWidth, -1, 1)
		src[rng.IntN(len(src))] = -20 // an outlier, which the range of int8 limits
		set.QuantizeWeights(dst, (*[PanelWidth]float32)(steps), src, stride)
		for _, level := range buffer {
			results = append(results, float32(level))
		}
		return results
	})
}

func TestMultiplyBytesCannotOverflow(t *testing.T) {
	compareWithPortable(t, 1e-4, func(set *Set, rng *rand.Rand) []float32 {
		p, floats, _ := generatePanel(rng)
		sign := float64(2*rng.IntN(2) - 1)
		set.QuantizeWeights(p.WeightBytes, p.Scales, generate[float32](rng, len(p.WeightBytes), 0.98*sign, sign), PanelWidth)
		p.SourceBytes, p.Min, p.Max = slices.Repeat([]uint8{MaxLevel}, len(p.SourceBytes)), -math.MaxFloat32, math.MaxFloat32
		set.MultiplyBytes(p)
		return floats
	})
}

func TestConvertHalvesIsExact(t *testing.T) {
	var halves []byte
	var expected []float32
	for bits := range 1 << 16 {
		exponent, mantissa := bits>>10&31, float64(bits&1023)
		if exponent == 31 {
			continue
		}
		if exponent > 0 {
			mantissa += 1024
		}
		halves = binary.LittleEndian.AppendUint16(halves, uint16(bits))
		expected = append(expected, float32(math.Ldexp(mantissa, max(exponent, 1)-25)*float64(1-bits>>15*2)))
	}
	forEachSet(t, func(t *testing.T, set *Set) {
		count := len(expected) - 3 // leaves a tail for the scalar loop, and a fence
		actual := make([]float32, len(expected))
		set.ConvertHalves(actual[:count], halves)
		if !slices.Equal(actual, append(expected[:count:count], 0, 0, 0)) {
			t.Error("converted values differ from the definition of binary16")
		}
	})
}
