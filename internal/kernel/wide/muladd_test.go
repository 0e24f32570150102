package wide

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMulAddMatchesPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	floats := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.NormFloat64()) * float32(random.IntN(4))
		}
		return values
	}
	for _, width := range []int{0, 5, 8, 56, 64, 72, 200} {
		for _, rows := range []int{0, 1, 37} {
			got, x, matrix := floats(width+9), floats(rows), floats(rows*width)
			expected := slices.Clone(got)
			MulAdd(got[1:1+width], x, matrix)
			mulAddPortable(expected[1:1+width], x, matrix)
			if !slices.Equal(got, expected) {
				t.Errorf("%d rows of %d:\nvector   %v\nportable %v", rows, width, got, expected)
			}
		}
	}
}
