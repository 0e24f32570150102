package main

import "fmt"

// x86 emits kernels for one vector width. The panel kernels assign the general registers as follows:
//
//	DI      *Panel
//	SI      index of the tile's first row
//	BX      weights of the current step
//	CX, DX  loop counter, and offset of the current step in each row
//	R8...   source address of each row
//	AX      temporary
//
// Vector registers 0 to 11 are accumulators, 12 and 13 hold weights, and 14 and 15 are temporary.
type x86 struct {
	*file
	suffix, prefix string
	vectorSize     int   // bytes
	tileRows       []int // in descending order, ending with 1
	hasVNNI        bool
}

// vector returns the name of a vector register.
func (x x86) vector(index int) string { return fmt.Sprint(x.prefix, index) }

func (x x86) emitPanelKernels() {
	x.emitPanelKernel("multiply", 0, func() {}, func(t tile) {
		x.emitFloatSums(t, false)
		x.emitStoreFloats(t)
	})
	x.emitPanelKernel("depthwise", 0, func() {}, func(t tile) {
		x.emitFloatSums(t, true)
		x.emitStoreFloats(t)
	})
	x.emitPanelKernel("depthwiseToBytes", 0, func() {}, func(t tile) {
		x.emitFloatSums(t, true)
		x.emitStoreBytes(t)
	})
	x.emitMultiplyBytes()
}

// emitPanelKernel emits a function that covers the rows with the largest tiles that fit.
func (x x86) emitPanelKernel(name string, frameSize int, emitPrologue func(), emitTile func(tile)) {
	x.beginFunction(name+x.suffix, "p *Panel", frameSize, 8)
	x.emit("MOVQ p+0(FP), DI")
	x.emit("XORQ SI, SI")
	emitPrologue()
	for _, rows := range x.tileRows {
		t := tile{rows, 64 / x.vectorSize}
		x.emitLabel(t.label("tile"))
		x.emit("LEAQ %d(SI), AX", rows)
		x.emit("CMPQ AX, Panel_SourceOffsets+8(DI)")
		x.emit("JGT %s", t.label("done"))
		emitTile(t)
		x.emit("ADDQ $%d, SI", rows)
		x.emit("JMP %s", t.label("tile"))
		x.emitLabel(t.label("done"))
	}
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// emitRowAddresses sets R8+row to &base[offsets[SI+row]].
func (x x86) emitRowAddresses(t tile, base, offsets string, elementSize int) {
	x.emit("MOVQ Panel_%s(DI), AX", offsets)
	x.emit("MOVQ Panel_%s(DI), DX", base)
	for row := range t.rows {
		x.emit("MOVLQSX %d(AX)(SI*4), R%d", 4*row, 8+row)
		x.emit("LEAQ (DX)(R%d*%d), R%[1]d", 8+row, elementSize)
	}
}

// emitLoadPanel loads the 64 bytes at a register's address into vector registers 12 and up.
func (x x86) emitLoadPanel(t tile, address string) {
	for v := range t.vectors {
		x.emit("VMOVUPS %d(%s), %s", v*x.vectorSize, address, x.vector(12+v))
	}
}

func (x x86) emitFloatSums(t tile, isDepthwise bool) {
	x.emitRowAddresses(t, "Source", "SourceOffsets", 4)
	x.emitComment("sum = Bias")
	x.emit("MOVQ Panel_Bias(DI), AX")
	t.forEach(func(_, v, sum int) { x.emit("VMOVUPS %d(AX), %s", v*x.vectorSize, x.vector(sum)) })
	x.emit("MOVQ Panel_Weights(DI), BX")
	x.emit("MOVQ Panel_Taps+8(DI), CX")
	x.emit("MOVQ Panel_Taps(DI), AX")
	x.emit("LEAQ (AX)(CX*4), AX")
	x.emit("NEGQ CX")
	if t.rows == 1 {
		x.emitInterleavedTaps(t, isDepthwise)
	}
	x.emit("PCALIGN $32")
	x.emitLabel(t.label("tap"))
	x.emitTap(t, isDepthwise, 0)
	x.emit("JNE %s", t.label("tap"))
}

// emitTap emits sum += row[tap]*weights with the accumulators from firstSum. CX counts up to 0, and sets the flags.
func (x x86) emitTap(t tile, isDepthwise bool, firstSum int) {
	x.emit("MOVLQSX (AX)(CX*4), DX")
	x.emitLoadPanel(t, "BX")
	t.forEach(func(row, v, sum int) {
		source := fmt.Sprintf("%d(R%d)(DX*4)", v*x.vectorSize, 8+row)
		if !isDepthwise {
			if v == 0 {
				x.emit("VBROADCASTSS %s, %s", source, x.vector(14))
			}
			source = x.vector(14)
		}
		x.emit("VFMADD231PS %s, %s, %s", source, x.vector(12+v), x.vector(firstSum+sum))
	})
	x.emit("ADDQ $64, BX")
	x.emit("INCQ CX")
}

// emitInterleavedTaps hides the latency of a single row, as in a fully connected layer, with several sets of
// accumulators. It leaves at least one tap.
func (x x86) emitInterleavedTaps(t tile, isDepthwise bool) {
	const setCount = 4
	for sum := t.vectors; sum < setCount*t.vectors; sum++ {
		x.emitZero(sum)
	}
	x.emitLabel("interleave")
	x.emit("CMPQ CX, $-%d", setCount)
	x.emit("JGE reduce")
	for set := range setCount {
		x.emitTap(t, isDepthwise, set*t.vectors)
	}
	x.emit("JMP interleave")
	x.emitLabel("reduce")
	for sum := t.vectors; sum < setCount*t.vectors; sum++ {
		x.emit("VADDPS %s, %s, %[2]s", x.vector(sum), x.vector(sum%t.vectors))
	}
}

func (x x86) emitZero(register int) { x.emit("VPXOR X%d, X%[1]d, X%[1]d", register) }

func (x x86) emitClamp(t tile) {
	x.emitComment("sum = min(max(sum, Min), Max)")
	x.emit("VBROADCASTSS Panel_Min(DI), %s", x.vector(14))
	x.emit("VBROADCASTSS Panel_Max(DI), %s", x.vector(15))
	t.forEach(func(_, _, sum int) {
		x.emit("VMAXPS %s, %s, %[2]s", x.vector(14), x.vector(sum))
		x.emit("VMINPS %s, %s, %[2]s", x.vector(15), x.vector(sum))
	})
}

func (x x86) emitStoreFloats(t tile) {
	x.emit("MOVQ Panel_DestinationOffsets(DI), AX")
	for row := range t.rows {
		x.emit("MOVLQSX %d(AX)(SI*4), R%d", 4*row, 8+row)
	}
	x.emit("MOVQ Panel_Residual(DI), DX")
	x.emit("TESTQ DX, DX")
	x.emit("JEQ %s", t.label("clamp"))
	t.forEach(func(row, v, sum int) {
		x.emit("VADDPS %d(DX)(R%d*4), %s, %[3]s", v*x.vectorSize, 8+row, x.vector(sum))
	})
	x.emitLabel(t.label("clamp"))
	x.emitClamp(t)
	x.emit("MOVQ Panel_Destination(DI), DX")
	t.forEach(func(row, v, sum int) { x.emit("VMOVUPS %s, %d(DX)(R%d*4)", x.vector(sum), v*x.vectorSize, 8+row) })
}

// emitStoreBytes clamps by saturation to 0..127. Two rows fill one AVX2 register.
func (x x86) emitStoreBytes(t tile) {
	x.emitRowAddresses(t, "DestinationBytes", "DestinationOffsets", 1)
	t.forEach(func(_, _, sum int) { x.emit("VCVTPS2DQ %s, %[1]s", x.vector(sum)) })
	x.emitZero(14)
	if t.vectors == 1 {
		for row := range t.rows {
			x.emit("VPMAXSD Z14, Z%d, Z%[1]d", row)
			x.emit("VPMOVSDB Z%d, (R%d)", row, 8+row)
		}
		return
	}
	for row := range t.rows {
		x.emit("VPACKSSDW Y%d, Y%d, Y%[2]d", 2*row+1, 2*row)
	}
	for row := 0; row < t.rows; row += 2 {
		next := min(row+1, t.rows-1)
		x.emit("VPACKSSWB Y%d, Y%d, Y15", 2*next, 2*row)
		x.emit("VPMAXSB Y14, Y15, Y15")
		x.emitComment("Packing works within 128-bit lanes; interleaving them restores the order.")
		x.emit("VEXTRACTI128 $1, Y15, X13")
		x.emit("VPUNPCKLDQ X13, X15, X12")
		x.emit("VPUNPCKHDQ X13, X15, X13")
		x.emit("VMOVDQU X12, (R%d)", 8+row)
		x.emit("VMOVDQU X13, (R%d)", 8+next)
	}
}
