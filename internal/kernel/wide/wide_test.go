package wide

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

const guardLength = 40 // elements past those that a kernel may write, which are compared too

func generateSlice[T any](n int, value func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = value()
	}
	return s
}

func TestVectorKernelsMatchPortable(t *testing.T) {
	if !useVector {
		t.Skip("there is no assembly for this processor")
	}
	t.Cleanup(func() { useVector = true })
	for seed := range uint64(300) {
		var results [2]map[string]any
		for i := range results {
			useVector = i == 0
			results[i] = runAll(rand.New(rand.NewPCG(seed, 0)), int(seed))
		}
		for name, expected := range results[1] {
			if got := results[0][name]; !reflect.DeepEqual(got, expected) {
				t.Fatalf("%s of %d elements:\ngot      %v\nexpected %v", name, seed, got, expected)
			}
		}
	}
}

func runAll(r *rand.Rand, n int) map[string]any {
	depth := func() uint16 { return [...]uint16{0, 1, 2000, 2001, 65535, uint16(r.Uint32())}[r.IntN(6)] }
	level := func() float32 { return float32(r.IntN(41)-20) / 7 }
	randomByte := func() byte { return byte(r.Uint32()) }
	descriptor := func() [128]byte { return [128]byte(generateSlice(128, randomByte)) }

	bits, halved, luma := generateSlice(n/64+guardLength, r.Uint64), generateSlice(n+guardLength, depth), generateSlice(n+guardLength, randomByte)
	filtered, distances, extrema := generateSlice(n+guardLength, level), generateSlice(n+guardLength, r.Uint32), generateSlice(n+guardLength, randomByte)
	ThresholdDepth(generateSlice(n, depth), generateSlice(n, depth), bits)
	Decimate(halved[:n], generateSlice(2*n, depth))
	DepthToLuma(luma[:n], generateSlice(n, depth))
	Convolve(filtered[:n], generateSlice(n+60, level), 1+n%5, generateSlice(2+n%6, level))
	SquaredDistances(distances[:n], new(descriptor()), generateSlice(n, descriptor))
	FindExtrema(extrema[:n], generateSlice(8*n+40, level), 19, 2)
	sums, largest := generateSlice(n+guardLength, r.Uint32), generateSlice(n+guardLength, r.Uint32)
	ManhattanDistances(sums[:n], new(descriptor()), generateSlice(n, descriptor))
	ChebyshevDistances(largest[:n], new(descriptor()), generateSlice(n, descriptor))
	return map[string]any{
		"ThresholdDepth": bits, "Decimate": halved, "DepthToLuma": luma, "Convolve": filtered, "FindExtrema": extrema,
		"SquaredDistances": distances, "ManhattanDistances": sums, "ChebyshevDistances": largest,
	}
}
