package main

import "math"

// emitRowKernels emits the kernels that are bound by memory, which AVX-512 shares with AVX2.
func (x x86) emitRowKernels() {
	x.emitWeightedSum()
	x.emitBinary("maximum", func() { x.emit("VMAXPS (DX)(AX*4), Y0, Y0") })
	x.emitBinary("prelu", func() {
		x.emit("VMULPS (DX)(AX*4), Y0, Y1")
		x.emitComment("The sign bit selects the product.")
		x.emit("VBLENDVPS Y0, Y1, Y0, Y0")
	})
	x.emitQuantizeRows()
	x.emitConvertHalves()
	x.emitQuantizeWeights()
}

// emitConstant fills a vector register with a 32-bit pattern.
func (x x86) emitConstant(bits uint32, register int) {
	x.emit("MOVL $%#x, AX", bits)
	x.emit("VMOVD AX, X%d", register)
	x.emit("VPBROADCASTD X%d, Y%[1]d", register)
}

func (x x86) emitWeightedSum() {
	x.beginFunction("weightedSum"+x.suffix, "dst, a, b []float32, weightA, weightB float32", 0, 80)
	x.emitBinaryArguments()
	x.emit("VBROADCASTSS weightA+72(FP), Y1")
	x.emit("VBROADCASTSS weightB+76(FP), Y2")
	x.emitLabel("loop")
	x.emit("VMULPS (SI)(AX*4), Y1, Y0")
	x.emit("VFMADD231PS (DX)(AX*4), Y2, Y0")
	x.emitBinaryEnd()
}

// emitBinary emits an elementwise function. emitOperation finds a in Y0 and b at (DX)(AX*4), and leaves the result in Y0.
func (x x86) emitBinary(name string, emitOperation func()) {
	x.beginFunction(name+x.suffix, "dst, a, b []float32", 0, 72)
	x.emitBinaryArguments()
	x.emitLabel("loop")
	x.emit("VMOVUPS (SI)(AX*4), Y0")
	emitOperation()
	x.emitBinaryEnd()
}

func (x x86) emitBinaryArguments() {
	x.emit("MOVQ dst_base+0(FP), DI")
	x.emit("MOVQ dst_len+8(FP), CX")
	x.emit("MOVQ a_base+24(FP), SI")
	x.emit("MOVQ b_base+48(FP), DX")
	x.emit("XORQ AX, AX")
}

func (x x86) emitBinaryEnd() {
	x.emit("VMOVUPS Y0, (DI)(AX*4)")
	x.emitLoopEnd("loop")
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// emitLoopEnd advances AX by eight elements, and repeats while it is below CX.
func (x x86) emitLoopEnd(label string) {
	x.emit("ADDQ $8, AX")
	x.emit("CMPQ AX, CX")
	x.emit("JLT %s", label)
}

// emitQuantizeRows makes two passes over the rows, so that one row's reduction does not delay its conversion.
func (x x86) emitQuantizeRows() {
	x.beginFunction("quantizeRows"+x.suffix, "dst []uint8, scales, src, center []float32", 0, 96)
	x.emit("MOVQ dst_base+0(FP), DI")
	x.emit("MOVQ scales_base+24(FP), DX")
	x.emit("MOVQ scales_len+32(FP), R8")
	x.emit("MOVQ center_base+72(FP), R9")
	x.emit("MOVQ center_len+80(FP), CX")
	x.emitConstant(math.MaxInt32, 15)
	x.emitConstant(math.Float32bits(minMagnitude), 14)
	x.emitConstant(math.Float32bits(zeroPoint-1), 13)
	x.emitConstant(math.Float32bits(zeroPoint), 12)
	emitLoad := func() {
		x.emit("VMOVUPS (SI)(AX*4), Y1")
		x.emit("VSUBPS (R9)(AX*4), Y1, Y1")
	}
	emitRowLoop := func(label string, emitRow func()) {
		x.emit("MOVQ src_base+48(FP), SI")
		x.emit("XORQ BX, BX")
		x.emitLabel(label)
		x.emit("XORQ AX, AX")
		emitRow()
		x.emit("LEAQ (SI)(CX*4), SI")
		x.emit("INCQ BX")
		x.emit("CMPQ BX, R8")
		x.emit("JLT %s", label)
	}
	emitRowLoop("measureRow", func() {
		x.emit("VMOVAPS Y14, Y0")
		x.emitLabel("measure")
		emitLoad()
		x.emit("VANDPS Y1, Y15, Y1")
		x.emit("VMAXPS Y1, Y0, Y0")
		x.emitLoopEnd("measure")
		x.emit("VEXTRACTF128 $1, Y0, X1")
		x.emit("VMAXPS X1, X0, X0")
		for _, order := range []int{0x4e, 0xb1} {
			x.emit("VPSHUFD $%#x, X0, X1", order)
			x.emit("VMAXPS X1, X0, X0")
		}
		x.emit("VMOVSS X0, (DX)(BX*4)")
	})
	emitRowLoop("convertRow", func() {
		x.emit("VBROADCASTSS (DX)(BX*4), Y0")
		x.emit("VDIVPS Y0, Y13, Y0")
		x.emitLabel("convert")
		emitLoad()
		x.emit("VFMADD213PS Y12, Y0, Y1")
		x.emit("VCVTPS2DQ Y1, Y1")
		x.emit("VEXTRACTI128 $1, Y1, X2")
		x.emit("VPACKSSDW X2, X1, X1")
		x.emit("VPACKUSWB X1, X1, X1")
		x.emit("VMOVQ X1, (DI)(AX*1)")
		x.emitLoopEnd("convert")
		x.emit("ADDQ CX, DI")
	})
	x.emit("VZEROUPPER")
	x.emit("RET")
}
