// Command wide writes the assembly of package wide. Run it with go generate in that package.
package main

import (
	avo "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	emitThresholdDepth()
	emitDecimate()
	emitDepthToLuma()
	emitConvolve()
	emitSquaredDistances()
	emitManhattanDistances()
	emitChebyshevDistances()
	emitFindExtrema()
	emitMulAdd()
	emitResample()
	avo.Generate()
}

func beginFunction(name, signature string) {
	avo.TEXT(name, avo.NOSPLIT, signature)
	avo.Pragma("noescape")
}

func loadBase(slice string) op.Mem {
	return op.Mem{Base: avo.Load(avo.Param(slice).Base(), avo.GP64())}
}

// emitLoop runs body for i = 0, step, ... below the length of a slice, which is a multiple of step above 0, and returns.
func emitLoop(slice string, step int, body func(i reg.Register)) {
	n, i := avo.Load(avo.Param(slice).Len(), avo.GP64()), avo.GP64()
	avo.XORQ(i, i)
	avo.Label("loop")
	body(i)
	avo.ADDQ(op.U32(step), i)
	avo.CMPQ(i, n)
	avo.JB(op.LabelRef("loop"))
	avo.VZEROUPPER()
	avo.RET()
}

// broadcast fills a vector with copies of 32 bits.
func broadcast(bits uint32) reg.VecVirtual {
	scalar, v := avo.GP32(), avo.YMM()
	avo.MOVL(op.U32(bits), scalar)
	avo.VMOVD(scalar, v.AsX())
	avo.VPBROADCASTD(v.AsX(), v)
	return v
}

// deinterleaveLanes undoes the interleaving of 128-bit lanes that packing leaves.
func deinterleaveLanes(v reg.VecVirtual) { avo.VPERMQ(op.U8(0b11011000), v, v) }

func emitThresholdDepth() {
	beginFunction("thresholdDepthVector", "func(depths, limits []uint16, bits []uint64)")
	depths, limits, bits, ones := loadBase("depths"), loadBase("limits"), loadBase("bits"), broadcast(0x00010001)
	zero := broadcast(0)
	emitLoop("depths", 32, func(i reg.Register) {
		halves := [2]reg.VecVirtual{avo.YMM(), avo.YMM()}
		for h, v := range halves { // limit <= depth-1
			limit := avo.YMM()
			avo.VMOVDQU(depths.Idx(i, 2).Offset(32*h), v)
			avo.VMOVDQU(limits.Idx(i, 2).Offset(32*h), limit)
			avo.VPSUBW(ones, v, v)
			avo.VPSUBUSW(v, limit, v)
			avo.VPCMPEQW(zero, v, v)
		}
		word := avo.GP32()
		avo.VPACKSSWB(halves[1], halves[0], halves[0])
		deinterleaveLanes(halves[0])
		avo.VPMOVMSKB(halves[0], word)
		avo.NOTL(word)
		avo.MOVL(word, bits)
		avo.ADDQ(op.U8(4), bits.Base)
	})
}

func emitDecimate() {
	beginFunction("decimateVector", "func(dst, src []uint16)")
	dst, src, low := loadBase("dst"), loadBase("src"), broadcast(0xFFFF)
	emitLoop("dst", 16, func(i reg.Register) {
		a, b := avo.YMM(), avo.YMM()
		avo.VPAND(src.Idx(i, 4), low, a)
		avo.VPAND(src.Idx(i, 4).Offset(32), low, b)
		avo.VPACKUSDW(b, a, a)
		deinterleaveLanes(a)
		avo.VMOVDQU(a, dst.Idx(i, 2))
	})
}

func emitDepthToLuma() {
	beginFunction("depthToLumaVector", "func(luma []byte, depths []uint16)")
	luma, depths := loadBase("luma"), loadBase("depths")
	ones, white, black := broadcast(0x00010001), broadcast(235*0x00010001), broadcast(16*0x00010001)
	emitLoop("luma", 32, func(i reg.Register) {
		halves := [2]reg.VecVirtual{avo.YMM(), avo.YMM()}
		for h, v := range halves { // max(white - (depth-1)/32, black)
			avo.VMOVDQU(depths.Idx(i, 2).Offset(32*h), v)
			avo.VPSUBW(ones, v, v)
			avo.VPSRLW(op.U8(5), v, v)
			avo.VPSUBW(v, white, v)
			avo.VPMAXSW(black, v, v)
		}
		avo.VPACKUSWB(halves[1], halves[0], halves[0])
		deinterleaveLanes(halves[0])
		avo.VMOVDQU(halves[0], luma.Idx(i, 1))
	})
}

func emitConvolve() {
	beginFunction("convolveVector", "func(dst, center []float32, stride int, taps []float32)")
	dst, center, taps := loadBase("dst"), loadBase("center"), loadBase("taps")
	stride, count := avo.Load(avo.Param("stride"), avo.GP64()), avo.Load(avo.Param("taps").Len(), avo.GP64())
	avo.SHLQ(op.U8(2), stride)
	emitLoop("dst", 32, func(i reg.Register) {
		before, after, k, tap := avo.GP64(), avo.GP64(), avo.GP64(), avo.YMM()
		sums := [4]reg.VecVirtual{avo.YMM(), avo.YMM(), avo.YMM(), avo.YMM()}
		avo.LEAQ(center.Idx(i, 4), before)
		avo.MOVQ(before, after)
		avo.VBROADCASTSS(taps, tap)
		for v, sum := range sums {
			avo.VMULPS(op.Mem{Base: before, Disp: 32 * v}, tap, sum)
		}
		avo.MOVQ(op.U32(1), k)
		avo.Label("tap")
		avo.SUBQ(stride, before)
		avo.ADDQ(stride, after)
		avo.VBROADCASTSS(taps.Idx(k, 4), tap)
		for v, sum := range sums { // sum += tap * (before + after), not fused
			pair := avo.YMM()
			avo.VMOVUPS(op.Mem{Base: before, Disp: 32 * v}, pair)
			avo.VADDPS(op.Mem{Base: after, Disp: 32 * v}, pair, pair)
			avo.VMULPS(tap, pair, pair)
			avo.VADDPS(pair, sum, sum)
		}
		avo.INCQ(k)
		avo.CMPQ(k, count)
		avo.JB(op.LabelRef("tap"))
		for v, sum := range sums {
			avo.VMOVUPS(sum, dst.Idx(i, 4).Offset(32*v))
		}
	})
}

func emitSquaredDistances() {
	beginFunction("squaredDistancesVector", "func(dst []uint32, query *[128]byte, candidates [][128]byte)")
	dst, candidates, query := loadBase("dst"), loadBase("candidates"), op.Mem{Base: avo.Load(avo.Param("query"), avo.GP64())}
	var chunks [8]reg.VecVirtual
	for p := range chunks {
		chunks[p] = avo.YMM()
		avo.VPMOVZXBW(query.Offset(16*p), chunks[p])
	}
	emitLoop("dst", 1, func(i reg.Register) {
		sum, v := avo.YMM(), avo.YMM()
		avo.VPXOR(sum, sum, sum)
		for p, chunk := range chunks {
			avo.VPMOVZXBW(candidates.Offset(16*p), v)
			avo.VPSUBW(chunk, v, v)
			avo.VPMADDWD(v, v, v)
			avo.VPADDD(v, sum, sum)
		}
		avo.VEXTRACTI128(op.U8(1), sum, v.AsX())
		for _, order := range []uint8{0b01001110, 0b10110001} {
			avo.VPADDD(v.AsX(), sum.AsX(), sum.AsX())
			avo.VPSHUFD(op.U8(order), sum.AsX(), v.AsX())
		}
		avo.VPADDD(v.AsX(), sum.AsX(), sum.AsX())
		avo.VMOVD(sum.AsX(), dst.Idx(i, 4))
		avo.ADDQ(op.U32(128), candidates.Base)
	})
}

// emitDistanceKernel emits a kernel that reduces the query and each candidate, four vectors each, to a distance.
func emitDistanceKernel(name string, reduce func(chunks [4]reg.VecVirtual, candidates op.Mem) reg.VecVirtual) {
	beginFunction(name, "func(dst []uint32, query *[128]byte, candidates [][128]byte)")
	dst, candidates, query := loadBase("dst"), loadBase("candidates"), op.Mem{Base: avo.Load(avo.Param("query"), avo.GP64())}
	var chunks [4]reg.VecVirtual
	for p := range chunks {
		chunks[p] = avo.YMM()
		avo.VMOVDQU(query.Offset(32*p), chunks[p])
	}
	emitLoop("dst", 1, func(i reg.Register) {
		avo.VMOVD(reduce(chunks, candidates).AsX(), dst.Idx(i, 4))
		avo.ADDQ(op.U32(128), candidates.Base)
	})
}

func emitManhattanDistances() {
	emitDistanceKernel("manhattanDistancesVector", func(chunks [4]reg.VecVirtual, candidates op.Mem) reg.VecVirtual {
		sum, v := avo.YMM(), avo.YMM()
		avo.VPXOR(sum, sum, sum)
		for p, chunk := range chunks {
			avo.VPSADBW(candidates.Offset(32*p), chunk, v)
			avo.VPADDD(v, sum, sum)
		}
		avo.VEXTRACTI128(op.U8(1), sum, v.AsX())
		avo.VPADDD(v.AsX(), sum.AsX(), sum.AsX())
		avo.VPSRLDQ(op.U8(8), sum.AsX(), v.AsX())
		avo.VPADDD(v.AsX(), sum.AsX(), sum.AsX())
		return sum
	})
}

func emitChebyshevDistances() {
	emitDistanceKernel("chebyshevDistancesVector", func(chunks [4]reg.VecVirtual, candidates op.Mem) reg.VecVirtual {
		maximum, high, low := avo.YMM(), avo.YMM(), avo.YMM()
		avo.VPXOR(maximum, maximum, maximum)
		for p, chunk := range chunks {
			avo.VPMAXUB(candidates.Offset(32*p), chunk, high)
			avo.VPMINUB(candidates.Offset(32*p), chunk, low)
			avo.VPSUBB(low, high, high)
			avo.VPMAXUB(high, maximum, maximum)
		}
		avo.VEXTRACTI128(op.U8(1), maximum, high.AsX())
		for _, bytes := range []uint8{8, 4, 2, 1} {
			avo.VPMAXUB(high.AsX(), maximum.AsX(), maximum.AsX())
			avo.VPSRLDQ(op.U8(bytes), maximum.AsX(), high.AsX())
		}
		avo.VPMAXUB(high.AsX(), maximum.AsX(), maximum.AsX())
		avo.VPMOVZXBD(maximum.AsX(), maximum.AsX())
		return maximum
	})
}

func emitFindExtrema() {
	beginFunction("findExtremaVector", "func(bits []byte, values []float32, width int, threshold *[2]float32)")
	bits, values, width := loadBase("bits"), loadBase("values"), avo.Load(avo.Param("width"), avo.GP64())
	threshold, high, low := op.Mem{Base: avo.Load(avo.Param("threshold"), avo.GP64())}, avo.YMM(), avo.YMM()
	avo.VBROADCASTSS(threshold, high)
	avo.VBROADCASTSS(threshold.Offset(4), low)
	emitLoop("bits", 1, func(i reg.Register) {
		top, bottom, v, word := avo.YMM(), avo.YMM(), avo.YMM(), avo.GP32()
		avo.VMOVUPS(high, top)
		avo.VMOVUPS(low, bottom)
		for _, row := range []op.Mem{values, values.Idx(width, 4), values.Idx(width, 8)} {
			for column := range 3 {
				avo.VMOVUPS(row.Offset(4*column), v)
				avo.VMAXPS(v, top, top)
				avo.VMINPS(v, bottom, bottom)
			}
		}
		const equal = 0
		avo.VMOVUPS(values.Idx(width, 4).Offset(4), v)
		avo.VCMPPS(op.U8(equal), v, top, top)
		avo.VCMPPS(op.U8(equal), v, bottom, bottom)
		avo.VORPS(top, bottom, v)
		avo.VMOVMSKPS(v, word)
		avo.MOVB(word.As8(), bits.Idx(i, 1))
		avo.ADDQ(op.U8(32), values.Base)
	})
}
