package main

import "math"

func (x x86) emitConvertHalves() {
	x.beginFunction("convertHalves"+x.suffix, "dst []float32, src []byte", 0, 48)
	x.emit("MOVQ dst_base+0(FP), DI")
	x.emit("MOVQ dst_len+8(FP), CX")
	x.emit("MOVQ src_base+24(FP), SI")
	x.emit("XORQ AX, AX")
	x.emitLabel("loop")
	x.emit("VCVTPH2PS (SI)(AX*2), Y0")
	x.emit("VMOVUPS Y0, (DI)(AX*4)")
	x.emitLoopEnd("loop")
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// emitQuantizeWeights handles eight channels at a time. BX is their offset in bytes, and R8 the depth.
func (x x86) emitQuantizeWeights() {
	x.beginFunction("quantizeWeights"+x.suffix, "dst []int8, steps *[PanelWidth]float32, src []float32, stride int", 0, 64)
	x.emit("MOVQ dst_len+8(FP), R8")
	x.emit("SHRQ $4, R8")
	x.emit("MOVQ stride+56(FP), R9")
	x.emitConstant(math.MaxInt32, 15)
	x.emitConstant(0xff, 14)
	x.emit("XORQ BX, BX")
	x.emitLabel("channels")
	x.emitWeightSteps()
	x.emitWeightLevels()
	x.emit("ADDQ $32, BX")
	x.emit("CMPQ BX, $64")
	x.emit("JLT channels")
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// emitWeightSteps leaves the steps in Y0.
func (x x86) emitWeightSteps() {
	const sums, magnitudes = 2, 4 // two registers each
	x.emitComment("Y0 = largestWeight, Y1 = largestSum")
	x.emitConstant(math.Float32bits(minMagnitude), 0)
	x.emitZero(1)
	x.emit("MOVQ src_base+32(FP), SI")
	x.emit("XORQ DX, DX")
	x.emitLabel("group")
	x.emitGroupEnd("R8")
	for i := range 4 {
		x.emitZero(sums + i)
	}
	x.emitLabel("measure")
	for k := range 4 {
		x.emit("VMOVUPS (SI)(BX*1), Y6")
		x.emit("LEAQ (SI)(R9*4), SI")
		x.emit("VADDPS Y6, Y%d, Y%[1]d", sums+k/2)
		x.emit("VANDPS Y15, Y6, Y6")
		x.emit("VADDPS Y6, Y%d, Y%[1]d", magnitudes+k/2)
		x.emit("VMAXPS Y6, Y0, Y0")
	}
	x.emit("ADDQ $4, DX")
	x.emit("CMPQ DX, CX")
	x.emit("JLT measure")
	for half := range 2 {
		x.emit("VANDPS Y15, Y%d, Y6", sums+half)
		x.emit("VADDPS Y%d, Y6, Y6", magnitudes+half)
		x.emit("VMAXPS Y6, Y1, Y1")
	}
	x.emit("CMPQ DX, R8")
	x.emit("JLT group")
	for register, limit := range []float32{math.MaxInt8, 2 * maxGroupSum} {
		x.emitConstant(math.Float32bits(limit), 6)
		x.emit("VDIVPS Y6, Y%d, Y%[1]d", register)
	}
	x.emit("VMAXPS Y1, Y0, Y0")
	x.emit("MOVQ steps+24(FP), AX")
	x.emit("VMOVUPS Y0, (AX)(BX*1)")
}

// emitWeightLevels joins the levels of four inputs into each channel's 32-bit lane.
func (x x86) emitWeightLevels() {
	x.emitConstant(math.Float32bits(1), 1)
	x.emit("VDIVPS Y0, Y1, Y0")
	x.emit("MOVQ src_base+32(FP), SI")
	x.emit("MOVQ dst_base+0(FP), DI")
	x.emit("MOVQ R8, CX")
	x.emitLabel("convert")
	x.emitZero(1)
	for k := range 4 {
		x.emit("VMULPS (SI)(BX*1), Y0, Y2")
		x.emit("LEAQ (SI)(R9*4), SI")
		x.emit("VCVTPS2DQ Y2, Y2")
		x.emit("VPAND Y14, Y2, Y2")
		x.emit("VPSLLD $%d, Y2, Y2", 8*k)
		x.emit("VPOR Y2, Y1, Y1")
	}
	x.emit("VMOVDQU Y1, (DI)(BX*1)")
	x.emit("ADDQ $64, DI")
	x.emit("SUBQ $4, CX")
	x.emit("JGT convert")
}
