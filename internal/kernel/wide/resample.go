package wide

// Resampler resamples rows of one length to another, by linear interpolation. The zero value is ready.
type Resampler struct {
	srcLength int
	// Output i is the mean of two samples, by weights[2i] and weights[2i+1] in 64ths. The first is left[i].
	left    []int
	weights []byte
	// For each eight outputs that draw on 16 samples: where those start, and which of them each weight is for.
	offsets  []uint32
	shuffles []byte
}

// ResampleRow fills dst from src.
func (s *Resampler) ResampleRow(dst, src []byte) {
	if s.srcLength != len(src) || len(s.left) != len(dst) {
		s.computeTables(len(dst), len(src))
	}
	n := vectorLength(8*len(s.offsets), 8)
	if n > 0 {
		resampleVector(dst, src, s.shuffles, s.weights, s.offsets)
	}
	for i := n; i < len(dst); i++ {
		left, right := src[s.left[i]], src[min(s.left[i]+1, len(src)-1)]
		dst[i] = byte((int(left)*int(s.weights[2*i]) + int(right)*int(s.weights[2*i+1]) + 32) >> 6)
	}
}

func (s *Resampler) computeTables(dstLength, srcLength int) {
	*s = Resampler{srcLength: srcLength}
	for i := range dstLength {
		at := max((2*i+1)*srcLength*32/dstLength-32, 0) // the output's center, in 64ths of a sample
		s.left, s.weights = append(s.left, at/64), append(s.weights, byte(64-at%64), byte(at%64))
	}
	for i := 0; i+8 <= dstLength && srcLength >= 16; i += 8 {
		offset := min(s.left[i], srcLength-16)
		if min(s.left[i+7]+1, srcLength-1)-offset >= 16 {
			return
		}
		s.offsets = append(s.offsets, uint32(offset))
		for _, left := range s.left[i : i+8] {
			s.shuffles = append(s.shuffles, byte(left-offset), byte(min(left+1, srcLength-1)-offset))
		}
	}
}
