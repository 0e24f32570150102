package main

import "math"

func (n neon) emitRowKernels() {
	n.emitWeightedSum()
	n.emitMaximum()
	n.emitPReLU()
	n.emitQuantizeRows()
	n.emitConvertHalves()
	n.emitQuantizeWeights()
}

func (n neon) emitConstant(value float32, register int) {
	n.emit("MOVD $%#x, R5 // %g", math.Float32bits(value), value)
	n.emit("VDUP R5, V%d.S4", register)
}

// emitLoadEight loads eight floats into two registers, and advances the address.
func (n neon) emitLoadEight(address string, first int) {
	n.emit("VLD1.P 32(%s), [V%d.S4, V%d.S4]", address, first, first+1)
}

// emitLoopEnd subtracts count from a register, and repeats while the rest is positive.
func (n neon) emitLoopEnd(register string, count int, label string) {
	n.emit("SUBS $%d, %s", count, register)
	n.emit("BGT %s", label)
}

func (n neon) emitWeightedSum() {
	n.beginFunction("weightedSumNEON", "dst, a, b []float32, weightA, weightB float32", 0, 80)
	n.emit("MOVWU weightA+72(FP), R5")
	n.emit("VDUP R5, V4.S4")
	n.emit("MOVWU weightB+76(FP), R5")
	n.emit("VDUP R5, V5.S4")
	n.emitBinaryLoop(func(a, b int) {
		n.emitLanes("VFMUL", 4, a, a)
		n.emitLanes("VFMLA", 5, b, a)
	})
}

func (n neon) emitMaximum() {
	n.beginFunction("maximumNEON", "dst, a, b []float32", 0, 72)
	n.emitBinaryLoop(func(a, b int) { n.emitLanes("VFMAX", b, a, a) })
}

func (n neon) emitPReLU() {
	n.beginFunction("preluNEON", "dst, a, b []float32", 0, 72)
	n.emitZero(4)
	n.emitBinaryLoop(func(a, b int) {
		n.emitLanes("VFMIN", 4, a, 5)
		n.emitLanes("VFMAX", 4, a, a)
		n.emitLanes("VFMLA", 5, b, a)
	})
}

// emitBinaryLoop emits the rest of an elementwise function. emitOperation leaves its result in register a.
func (n neon) emitBinaryLoop(emitOperation func(a, b int)) {
	n.emit("MOVD dst_base+0(FP), R0")
	n.emit("MOVD dst_len+8(FP), R3")
	n.emit("MOVD a_base+24(FP), R1")
	n.emit("MOVD b_base+48(FP), R2")
	n.emitLabel("loop")
	n.emitLoadEight("R1", 0)
	n.emitLoadEight("R2", 2)
	for v := range 2 {
		emitOperation(v, 2+v)
	}
	n.emit("VST1.P [V0.S4, V1.S4], 32(R0)")
	n.emitLoopEnd("R3", 8, "loop")
	n.emit("RET")
}

func (n neon) emitQuantizeRows() {
	n.beginFunction("quantizeRowsNEON", "dst []uint8, scales, src, center []float32", 0, 96)
	n.emit("MOVD dst_base+0(FP), R0")
	n.emitConstant(minMagnitude, 16)
	n.emitConstant(zeroPoint-1, 17)
	n.emitConstant(zeroPoint, 18)
	emitRowLoop := func(label string, emitStart, emitEight, emitEnd func()) {
		n.emit("MOVD scales_base+24(FP), R2")
		n.emit("MOVD scales_len+32(FP), R4")
		n.emit("MOVD src_base+48(FP), R1")
		n.emitLabel(label + "Row")
		n.emit("MOVD center_base+72(FP), R6")
		n.emit("MOVD center_len+80(FP), R3")
		emitStart()
		n.emitLabel(label)
		n.emitLoadEight("R1", 0)
		n.emitLoadEight("R6", 2)
		n.emitLanes("VFSUB", 2, 0, 0)
		n.emitLanes("VFSUB", 3, 1, 1)
		emitEight()
		n.emitLoopEnd("R3", 8, label)
		emitEnd()
		n.emitLoopEnd("R4", 1, label+"Row")
	}
	emitRowLoop("measure", func() { n.emit("VMOV V16.B16, V4.B16") }, func() {
		n.emitLanes("VFABS", 0, 0)
		n.emitLanes("VFABS", 1, 1)
		n.emitLanes("VFMAX", 1, 0, 0)
		n.emitLanes("VFMAX", 0, 4, 4)
	}, func() {
		n.emit("VFMAXV V4.S4, V4")
		n.emit("FMOVS.P F4, 4(R2)")
	})
	emitRowLoop("convert", func() {
		n.emit("VLD1R.P 4(R2), [V4.S4]")
		n.emitLanes("VFDIV", 4, 17, 4)
	}, func() {
		for v := range 2 {
			n.emit("VMOV V18.B16, V%d.B16", 2+v)
			n.emitLanes("VFMLA", 4, v, 2+v)
			n.emitRound(2 + v)
		}
		n.emitNarrow(2, 3, "H8")
		n.emitNarrow(2, 2, "B16")
		n.emit("FMOVD.P F2, 8(R0)")
	}, func() {})
	n.emit("RET")
}
