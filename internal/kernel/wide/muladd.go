package wide

// MulAdd adds the product of a row vector and a matrix: dst[j] += Σ x[i]·matrix[i*len(dst)+j].
// Terms are added in order, and none is fused, so both paths round alike.
// It is fast when len(dst) is a multiple of 8. Dst must overlap neither of the others.
func MulAdd(dst, x, matrix []float32) {
	matrix = matrix[:len(x)*len(dst)]
	if useVector && len(dst)%8 == 0 && len(x) > 0 {
		mulAddVector(dst, x, matrix)
		return
	}
	mulAddPortable(dst, x, matrix)
}

func mulAddPortable(dst, x, matrix []float32) {
	for i, factor := range x {
		if factor == 0 {
			continue
		}
		for j, cell := range matrix[i*len(dst):][:len(dst)] {
			dst[j] += float32(factor * cell)
		}
	}
}
