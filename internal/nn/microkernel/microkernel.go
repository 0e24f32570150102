// Package microkernel holds the inner loops of the inference engine, in generated assembly and in portable Go.
//
// The assembly checks no bounds. The portable implementation does, and states each kernel's contract.
package microkernel

import "math"

//go:generate go -C gen run .

const (
	// PanelWidth is the number of output channels that one call of a panel kernel computes.
	PanelWidth = 16

	// MaxLevel is the largest quantized activation.
	MaxLevel = 127
	// ZeroPoint is the level of the center in the result of QuantizeRows.
	ZeroPoint = 64

	// GroupDepth is the number of input channels whose products MultiplyBytes may add in 16 bits.
	GroupDepth = 32

	// minMagnitude keeps the scale of an all-zero row finite.
	minMagnitude = 1e-10

	// maxGroupSum bounds the sum of the positive weights, and of the negative ones, that share a 16-bit accumulator:
	// inputs 0 and 1, or 2 and 3, of every four in a group. Rounding adds at most 0.5 to each of these GroupDepth/2.
	maxGroupSum = math.MaxInt16/MaxLevel - GroupDepth/4
)

// Panel is the operands of a panel kernel, which computes PanelWidth output channels for a list of rows. A row is
// one output pixel. Offsets count elements, and address any pixel, so one kernel serves all strides and paddings.
type Panel struct {
	Source        []float32
	SourceBytes   []uint8 // at most MaxLevel
	SourceOffsets []int32 // one per row
	Taps          []int32 // offsets of a row's inputs from its source offset; not empty
	Depth         int     // bytes per row; a positive multiple of 8
	RowScales     []float32

	Weights     []float32 // [tap][PanelWidth]
	WeightBytes []int8    // [Depth/4][PanelWidth][4]
	InitialSums *[PanelWidth]int32
	Scales      *[PanelWidth]float32
	Bias        *[PanelWidth]float32

	Residual           []float32 // nil, or added at DestinationOffsets before the clamp
	Min, Max           float32
	Destination        []float32
	DestinationBytes   []uint8
	DestinationOffsets []int32 // one per row; rows are stored in order, so they may overlap
}

// Set is the kernels for one instruction set.
type Set struct {
	Name string
	// Fallback is nil, or the set whose results this one must reproduce on a processor before it is used there.
	Fallback *Set

	// Multiply computes Destination[row][c] = clamp(Bias[c] + Σ Source[row+tap]·Weights[tap][c] + Residual[row][c]).
	Multiply func(*Panel)
	// Depthwise is Multiply with Source[row+tap+c] as the input of channel c.
	Depthwise func(*Panel)
	// DepthwiseToBytes rounds the sums of Depthwise, clamps them to 0..MaxLevel and stores them in DestinationBytes.
	DepthwiseToBytes func(*Panel)
	// MultiplyBytes is Multiply with RowScales[row]·Scales[c]·(InitialSums[c] + Σ SourceBytes[row+k]·WeightBytes[k][c])
	// as the sum. The weights must come from QuantizeWeights, which bounds the 16-bit partial sums.
	MultiplyBytes func(*Panel)

	// The vector forms of these take a positive multiple of 8 elements.
	weightedSum     func(dst, a, b []float32, weightA, weightB float32)
	maximum         func(dst, a, b []float32)
	prelu           func(dst, src, slopes []float32)
	quantizeRows    func(dst []uint8, scales, src, center []float32)
	convertHalves   func(dst []float32, src []byte)
	quantizeWeights func(dst []int8, steps *[PanelWidth]float32, src []float32, stride int)
}

// WeightedSum computes dst = weightA·a + weightB·b. dst may be a or b.
func (s *Set) WeightedSum(dst, a, b []float32, weightA, weightB float32) {
	count := len(dst) &^ 7
	if count > 0 {
		s.weightedSum(dst[:count], a[:count], b[:count], weightA, weightB)
	}
	weightedSumPortable(dst[count:], a[count:], b[count:], weightA, weightB)
}

// Maximum computes dst = max(a, b). dst may be a or b.
func (s *Set) Maximum(dst, a, b []float32) { runBinary(s.maximum, maximumPortable, dst, a, b) }

// PReLU computes dst = max(src, 0) + slopes·min(src, 0).
func (s *Set) PReLU(dst, src, slopes []float32) { runBinary(s.prelu, preluPortable, dst, src, slopes) }

// runBinary gives vector the largest multiple of 8 elements, and portable the rest.
func runBinary(vector, portable func(dst, a, b []float32), dst, a, b []float32) {
	count := len(dst) &^ 7
	if count > 0 {
		vector(dst[:count], a[:count], b[:count])
	}
	if count < len(dst) {
		portable(dst[count:], a[count:], b[count:])
	}
}

// QuantizeRows subtracts center from each row of src, stores the largest magnitude in scales, and computes
// dst = round((src-center)·(ZeroPoint-1)/scale) + ZeroPoint. The length of center is a positive multiple of 8.
func (s *Set) QuantizeRows(dst []uint8, scales, src, center []float32) {
	if count := len(scales) * len(center); count > 0 {
		s.quantizeRows(dst[:count], scales, src[:count], center)
	}
}

// ConvertHalves converts finite little-endian half-precision numbers.
func (s *Set) ConvertHalves(dst []float32, src []byte) {
	count := len(dst) &^ 7
	if count > 0 {
		s.convertHalves(dst[:count], src[:2*count])
	}
	convertHalvesPortable(dst[count:], src[2*count:])
}

// QuantizeWeights converts one panel of weights, src[k*stride+c], to the layout of Panel.WeightBytes, and stores the
// value of one level in steps. Each channel gets the smallest step with which no input can overflow a 16-bit sum.
func (s *Set) QuantizeWeights(dst []int8, steps *[PanelWidth]float32, src []float32, stride int) {
	s.quantizeWeights(dst, steps, src[:(len(dst)/PanelWidth-1)*stride+PanelWidth], stride)
}

// Supported returns the sets that this processor can execute, the fastest first and Portable last.
func Supported() []*Set { return append(listVectorSets(), Portable) }
