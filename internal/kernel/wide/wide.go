// Package wide has the hot loops over depth samples and floating-point images. Each gives whole vectors to
// assembly and does the rest in Go, with identical results.
package wide

import "golang.org/x/sys/cpu"

//go:generate go -C ../gen run ./wide -out ../wide/vector_amd64.s -stubs ../wide/vector_amd64.go -pkg wide

var useVector = cpu.X86.HasAVX2

// vectorLength returns how many of n elements go to a kernel that processes step at a time.
func vectorLength(n, step int) int {
	if !useVector {
		return 0
	}
	return n - n%step
}

// ThresholdDepth sets bit i%64 of bits[i/64] if depths[i] is not 0 and at most its limit, and clears the others of those words.
func ThresholdDepth(depths, limits []uint16, bits []uint64) {
	n := vectorLength(len(depths), 64)
	if n > 0 {
		thresholdDepthVector(depths[:n], limits[:n], bits[:n/64])
	}
	for ; n < len(depths); n += 64 {
		var word uint64
		for i := min(n+64, len(depths)) - 1; i >= n; i-- {
			word = word<<1 | (uint64(depths[i]-1)-uint64(limits[i]))>>63
		}
		bits[n/64] = word
	}
}

// Decimate fills dst with the even elements of src, which is at least twice as long.
func Decimate(dst, src []uint16) {
	n := vectorLength(len(dst), 16)
	if n > 0 {
		decimateVector(dst[:n], src[:2*n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = src[2*i]
	}
}

// DepthToLuma maps millimeters to video luma: white at the camera, and black from 7 m on and for 0.
func DepthToLuma(luma []byte, depths []uint16) {
	const white, black, millimetersPerLevel = 235, 16, 32
	n := vectorLength(len(luma), 32)
	if n > 0 {
		depthToLumaVector(luma[:n], depths[:n])
	}
	for i := n; i < len(luma); i++ {
		luma[i] = byte(white - min((depths[i]-1)/millimetersPerLevel, white-black))
	}
}

// Convolve applies a symmetric filter of two taps or more, given from its center outward. With r = len(taps)-1,
// dst[i] is the sum of taps[|k|] * src[i+(r+k)*stride] for k from -r to r. The slices must not overlap.
func Convolve(dst, src []float32, stride int, taps []float32) {
	radius := len(taps) - 1
	src = src[:len(dst)+2*radius*stride]
	center := src[radius*stride:]
	if n := vectorLength(len(dst), 32); n > 0 && radius > 0 {
		convolveVector(dst[:n], center, stride, taps)
		convolveVector(dst[len(dst)-32:], center[len(dst)-32:], stride, taps)
		return
	}
	for i := range dst {
		dst[i] = taps[0] * center[i]
	}
	for k := 1; k <= radius; k++ {
		before, after := src[(radius-k)*stride:][:len(dst)], center[k*stride:][:len(dst)]
		for i := range dst {
			dst[i] += float32(taps[k] * (before[i] + after[i])) // the conversion forbids a fused multiply-add
		}
	}
}

// SquaredDistances writes the squared Euclidean distance from query to each of candidates.
func SquaredDistances(dst []uint32, query *[128]byte, candidates [][128]byte) {
	if vectorLength(len(dst), 1) > 0 {
		squaredDistancesVector(dst, query, candidates[:len(dst)])
		return
	}
	for i := range dst {
		sum := 0
		for k, v := range &candidates[i] {
			sum += (int(v) - int(query[k])) * (int(v) - int(query[k]))
		}
		dst[i] = uint32(sum)
	}
}

// ManhattanDistances is SquaredDistances for the L1 norm.
func ManhattanDistances(dst []uint32, query *[128]byte, candidates [][128]byte) {
	if vectorLength(len(dst), 1) > 0 {
		manhattanDistancesVector(dst, query, candidates[:len(dst)])
		return
	}
	for i := range dst {
		var sum uint32
		for k, v := range &candidates[i] {
			sum += absDiff(v, query[k])
		}
		dst[i] = sum
	}
}

// ChebyshevDistances is SquaredDistances for the L∞ norm.
func ChebyshevDistances(dst []uint32, query *[128]byte, candidates [][128]byte) {
	if vectorLength(len(dst), 1) > 0 {
		chebyshevDistancesVector(dst, query, candidates[:len(dst)])
		return
	}
	for i := range dst {
		var maximum uint32
		for k, v := range &candidates[i] {
			maximum = max(maximum, absDiff(v, query[k]))
		}
		dst[i] = maximum
	}
}

func absDiff(a, b byte) uint32 { return uint32(max(int(a)-int(b), int(b)-int(a))) }

// FindExtrema sets bit i%8 of bits[i/8] if values[i+width+1], in rows of that width, is the highest of the
// nine around it and at least threshold, or the lowest and at most -threshold.
func FindExtrema(bits []byte, values []float32, width int, threshold float32) {
	values = values[:8*len(bits)+2*width+2]
	if vectorLength(len(bits), 1) > 0 {
		findExtremaVector(bits, values, width, &[2]float32{threshold, -threshold})
		return
	}
	clear(bits)
	for i := range 8 * len(bits) {
		v := values[i+width+1]
		isExtremum := v >= threshold || v <= -threshold
		for k := 0; isExtremum && k < 9; k++ {
			other := values[i+k/3*width+k%3]
			isExtremum = v > 0 && other <= v || v < 0 && other >= v
		}
		if isExtremum {
			bits[i/8] |= 1 << (i % 8)
		}
	}
}
