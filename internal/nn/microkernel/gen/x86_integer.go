package main

func (x x86) emitMultiplyBytes() {
	frameSize, emitPrologue, emitSums := 0, func() {}, x.emitSumsVNNI
	if !x.hasVNNI {
		frameSize, emitPrologue, emitSums = 2*spillSize+64, x.emitInitialSums, x.emitGroupedSums
	}
	x.emitPanelKernel("multiplyBytes", frameSize, emitPrologue, func(t tile) {
		x.emitRowAddresses(t, "SourceBytes", "SourceOffsets", 1)
		x.emit("MOVQ Panel_WeightBytes(DI), BX")
		x.emit("XORQ DX, DX")
		emitSums(t)
		x.emitDequantize(t)
		x.emitStoreFloats(t)
	})
}

// emitStep emits a loop that consumes four bytes of each row per iteration, until DX reaches CX.
func (x x86) emitStep(t tile, emitProduct func(weights, sum string)) {
	x.emit("PCALIGN $32")
	x.emitLabel(t.label("step"))
	x.emit("PREFETCHT0 %d(BX)", prefetchDistance)
	x.emitLoadPanel(t, "BX")
	t.forEach(func(row, v, sum int) {
		if v == 0 {
			x.emit("VBROADCASTSS (R%d)(DX*1), %s", 8+row, x.vector(14))
		}
		emitProduct(x.vector(12+v), x.vector(sum))
	})
	x.emit("ADDQ $64, BX")
	x.emit("ADDQ $4, DX")
	x.emit("CMPQ DX, CX")
	x.emit("JLT %s", t.label("step"))
}

func (x x86) emitSumsVNNI(t tile) {
	x.emit("MOVQ Panel_InitialSums(DI), AX")
	t.forEach(func(_, v, sum int) { x.emit("VMOVUPS %d(AX), %s", v*x.vectorSize, x.vector(sum)) })
	x.emit("MOVQ Panel_Depth(DI), CX")
	x.emitStep(t, func(weights, sum string) { x.emit("VPDPBUSD %s, %s, %s", weights, x.vector(14), sum) })
}

// spillSize is the size in bytes of the twelve AVX2 accumulators.
const spillSize = 12 * 32

// emitInitialSums points R14 at two aligned blocks on the stack: InitialSums for each row, then the 32-bit sums.
func (x x86) emitInitialSums() {
	x.emit("LEAQ 63(SP), R14")
	x.emit("ANDQ $-64, R14")
	x.emit("MOVQ Panel_InitialSums(DI), AX")
	t := tile{x.tileRows[0], 2}
	x.emitLoadPanel(t, "AX")
	t.forEach(func(_, v, sum int) { x.emit("VMOVDQA Y%d, %d(R14)", 12+v, 32*sum) })
}

// emitGroupedSums accumulates in 16 bits, and widens once per group. R15 points at the sums of the previous groups.
func (x x86) emitGroupedSums(t tile) {
	x.emit("MOVQ R14, R15")
	x.emitLabel(t.label("group"))
	x.emitGroupEnd("Panel_Depth(DI)")
	t.forEach(func(_, _, sum int) { x.emitZero(sum) })
	x.emitStep(t, func(weights, sum string) {
		x.emit("VPMADDUBSW %s, Y14, Y15", weights)
		x.emit("VPADDW Y15, %s, %[1]s", sum)
	})
	x.emitComment("Add adjacent 16-bit sums by multiplying them with ones.")
	x.emit("VPCMPEQW Y15, Y15, Y15")
	x.emit("VPSRLW $15, Y15, Y15")
	t.forEach(func(_, _, sum int) {
		x.emit("VPMADDWD Y15, Y%d, Y%[1]d", sum)
		x.emit("VPADDD %d(R15), Y%d, Y%[2]d", 32*sum, sum)
	})
	x.emit("CMPQ DX, Panel_Depth(DI)")
	x.emit("JGE %s", t.label("dequantize"))
	x.emit("LEAQ %d(R14), R15", spillSize)
	t.forEach(func(_, _, sum int) { x.emit("VMOVDQA Y%d, %d(R15)", sum, 32*sum) })
	x.emit("JMP %s", t.label("group"))
	x.emitLabel(t.label("dequantize"))
}

func (x x86) emitDequantize(t tile) {
	x.emitComment("sum = float32(sum)*Scales*RowScales[row] + Bias")
	x.emit("MOVQ Panel_Bias(DI), AX")
	x.emitLoadPanel(t, "AX")
	x.emit("MOVQ Panel_Scales(DI), AX")
	x.emit("MOVQ Panel_RowScales(DI), DX")
	t.forEach(func(row, v, sum int) {
		if v == 0 {
			x.emit("VBROADCASTSS %d(DX)(SI*4), %s", 4*row, x.vector(14))
		}
		x.emit("VCVTDQ2PS %s, %[1]s", x.vector(sum))
		x.emit("VMULPS %d(AX), %s, %[2]s", v*x.vectorSize, x.vector(sum))
		x.emit("VFMADD213PS %s, %s, %s", x.vector(12+v), x.vector(14), x.vector(sum))
	})
}

// emitGroupEnd sets CX to min(DX+GroupDepth, depth).
func (x x86) emitGroupEnd(depth string) {
	x.emit("LEAQ const_GroupDepth(DX), CX")
	x.emit("CMPQ CX, %s", depth)
	x.emit("CMOVQGT %s, CX", depth)
}
