package microkernel

import (
	"encoding/binary"
	"math"
	"slices"
)

// Portable is the reference implementation.
var Portable = &Set{
	Name:             "portable",
	Multiply:         multiplyPortable,
	Depthwise:        depthwisePortable,
	DepthwiseToBytes: depthwiseToBytesPortable,
	MultiplyBytes:    multiplyBytesPortable,
	weightedSum:      weightedSumPortable,
	maximum:          maximumPortable,
	prelu:            preluPortable,
	quantizeRows:     quantizeRowsPortable,
	convertHalves:    convertHalvesPortable,
	quantizeWeights:  quantizeWeightsPortable,
}

func multiplyPortable(p *Panel) {
	for row, offset := range p.SourceOffsets {
		sums := *p.Bias
		for i, tap := range p.Taps {
			value, weights := p.Source[offset+tap], (*[PanelWidth]float32)(p.Weights[i*PanelWidth:])
			for c := range sums {
				sums[c] += value * weights[c]
			}
		}
		p.storeRow(row, &sums)
	}
}

func (p *Panel) sumDepthwise(offset int32) [PanelWidth]float32 {
	sums := *p.Bias
	for i, tap := range p.Taps {
		values, weights := p.Source[offset+tap:][:PanelWidth], (*[PanelWidth]float32)(p.Weights[i*PanelWidth:])
		for c := range sums {
			sums[c] += values[c] * weights[c]
		}
	}
	return sums
}

func depthwisePortable(p *Panel) {
	for row, offset := range p.SourceOffsets {
		sums := p.sumDepthwise(offset)
		p.storeRow(row, &sums)
	}
}

func depthwiseToBytesPortable(p *Panel) {
	for row, offset := range p.SourceOffsets {
		dst := p.DestinationBytes[p.DestinationOffsets[row]:][:PanelWidth]
		for c, sum := range p.sumDepthwise(offset) {
			dst[c] = uint8(roundToEven(min(max(sum, 0), MaxLevel)))
		}
	}
}

// One 64-bit multiplication serves three rows, in signed fields of 21 bits. Such a field holds 64 products of any
// weights, so this implementation does not rely on the bound of QuantizeWeights.
const (
	fieldCount = 3
	fieldBits  = 21
	fieldDepth = 64
)

func multiplyBytesPortable(p *Panel) {
	for first := 0; first < len(p.SourceOffsets); first += fieldCount {
		offsets := p.SourceOffsets[first:min(first+fieldCount, len(p.SourceOffsets))]
		sums := [fieldCount][PanelWidth]int32{*p.InitialSums, *p.InitialSums, *p.InitialSums}
		for start := 0; start < p.Depth; start += fieldDepth {
			for c, fields := range p.sumFields(offsets, start, min(start+fieldDepth, p.Depth)) {
				for row := range sums {
					field := fields << (64 - fieldBits) >> (64 - fieldBits)
					sums[row][c] += int32(field)
					fields = (fields - field) >> fieldBits
				}
			}
		}
		for row := range offsets {
			var results [PanelWidth]float32
			for c, sum := range sums[row] {
				results[c] = float32(sum)*p.Scales[c]*p.RowScales[first+row] + p.Bias[c]
			}
			p.storeRow(first+row, &results)
		}
	}
}

// sumFields returns the products of inputs start to end-1, with one field for each of offsets.
func (p *Panel) sumFields(offsets []int32, start, end int) (sums [PanelWidth]int64) {
	var fields [fieldDepth]int64
	for _, offset := range slices.Backward(offsets) {
		for k, level := range p.SourceBytes[offset:][start:end] {
			fields[k] = fields[k]<<fieldBits | int64(level)
		}
	}
	for k := start; k < end; k += 4 {
		values, weights := (*[4]int64)(fields[k-start:]), (*[4 * PanelWidth]int8)(p.WeightBytes[k*PanelWidth:])
		v0, v1, v2, v3 := values[0], values[1], values[2], values[3]
		for i := 0; i < len(weights)-3; i += 4 {
			sums[i/4] += v0*int64(weights[i]) + v1*int64(weights[i+1]) + v2*int64(weights[i+2]) + v3*int64(weights[i+3])
		}
	}
	return sums
}

func (p *Panel) storeRow(row int, sums *[PanelWidth]float32) {
	offset := p.DestinationOffsets[row]
	if p.Residual != nil {
		for c, value := range p.Residual[offset:][:PanelWidth] {
			sums[c] += value
		}
	}
	dst := p.Destination[offset:][:PanelWidth]
	for c, sum := range sums {
		dst[c] = min(max(sum, p.Min), p.Max)
	}
}

func weightedSumPortable(dst, a, b []float32, weightA, weightB float32) {
	for i := range dst {
		dst[i] = weightA*a[i] + weightB*b[i]
	}
}

func maximumPortable(dst, a, b []float32) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

func preluPortable(dst, src, slopes []float32) {
	for i := range dst {
		dst[i] = max(src[i], 0) + slopes[i]*min(src[i], 0)
	}
}

func quantizeRowsPortable(dst []uint8, scales, src, center []float32) {
	for row := range scales {
		values := src[row*len(center):][:len(center)]
		magnitude := float32(minMagnitude)
		for k, value := range values {
			magnitude = max(magnitude, abs(value-center[k]))
		}
		scales[row] = magnitude
		factor := (ZeroPoint - 1) / magnitude
		for k, value := range values {
			dst[row*len(center)+k] = uint8(roundToEven((value-center[k])*factor + ZeroPoint))
		}
	}
}

// convertHalvesPortable moves the bits into place, and corrects the exponent's bias by 127-15.
func convertHalvesPortable(dst []float32, src []byte) {
	for i := range dst {
		half := uint32(binary.LittleEndian.Uint16(src[2*i:]))
		dst[i] = math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
	}
}

func quantizeWeightsPortable(dst []int8, steps *[PanelWidth]float32, src []float32, stride int) {
	depth := len(dst) / PanelWidth
	for c := range PanelWidth {
		// The larger of the positive and the negative sum is (Σ|w| + |Σw|)/2.
		largestWeight, largestSum := float32(minMagnitude), float32(0)
		for start := 0; start < depth; start += GroupDepth {
			var sums, magnitudes [2]float32
			for k := start; k < min(start+GroupDepth, depth); k++ {
				weight := src[k*stride+c]
				sums[k>>1&1] += weight
				magnitudes[k>>1&1] += abs(weight)
				largestWeight = max(largestWeight, abs(weight))
			}
			largestSum = max(largestSum, magnitudes[0]+abs(sums[0]), magnitudes[1]+abs(sums[1]))
		}
		steps[c] = max(largestWeight/math.MaxInt8, largestSum/(2*maxGroupSum))
		factor := 1 / steps[c]
		for k := range depth {
			dst[(k&^3)*PanelWidth+4*c+k&3] = int8(roundToEven(float32(src[k*stride+c] * factor)))
		}
	}
}

func abs(value float32) float32 { return math.Float32frombits(math.Float32bits(value) &^ (1 << 31)) }

// roundToEven rounds a value of magnitude below 2²². Adding 1.5·2²³ leaves the integer in the low mantissa bits.
func roundToEven(value float32) int32 {
	const bias = 3 << 22
	return int32(math.Float32bits(value+bias) - math.Float32bits(bias))
}
