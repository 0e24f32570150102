package wide

import (
	"bytes"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestResamplerInterpolatesAndMatchesPortable(t *testing.T) {
	vector := useVector
	defer func() { useVector = vector }()
	var s Resampler
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.SliceOfN(rapid.Byte(), rapid.IntRange(1, 70).Draw(t, "from"), 70).Draw(t, "src")
		n := rapid.IntRange(1, 70).Draw(t, "to")
		got, portable := make([]byte, n+8), make([]byte, n+8)
		useVector = vector
		s.ResampleRow(got[:n], src)
		useVector = false
		if s.ResampleRow(portable[:n], src); !bytes.Equal(got, portable) {
			t.Fatalf("vector %v, portable %v", got, portable)
		}
		for i := range n {
			left, fraction := math.Modf(max((float64(i)+0.5)*float64(len(src))/float64(n)-0.5, 0))
			expected := float64(src[int(left)])*(1-fraction) + float64(src[min(int(left)+1, len(src)-1)])*fraction
			if math.Abs(float64(got[i])-expected) > 4.5 {
				t.Fatalf("output %d is %d, expected %.1f", i, got[i], expected)
			}
		}
	})
}
