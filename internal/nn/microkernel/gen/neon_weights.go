package main

import "math"

func (n neon) emitConvertHalves() {
	n.beginFunction("convertHalvesNEON", "dst []float32, src []byte", 0, 48)
	n.emit("MOVD dst_base+0(FP), R0")
	n.emit("MOVD dst_len+8(FP), R3")
	n.emit("MOVD src_base+24(FP), R1")
	n.emitLabel("loop")
	n.emit("VLD1.P 16(R1), [V2.H8]")
	n.emit("WORD $0x0e217840 // FCVTL V2.H4, V0.S4")
	n.emit("WORD $0x4e217841 // FCVTL2 V2.H8, V1.S4")
	n.emit("VST1.P [V0.S4, V1.S4], 32(R0)")
	n.emitLoopEnd("R3", 8, "loop")
	n.emit("RET")
}

// emitQuantizeWeights handles four channels at a time. R2 is their offset in bytes, and R8 the depth.
func (n neon) emitQuantizeWeights() {
	n.beginFunction("quantizeWeightsNEON", "dst []int8, steps *[PanelWidth]float32, src []float32, stride int", 0, 64)
	n.emit("MOVD dst_len+8(FP), R8")
	n.emit("LSR $4, R8")
	n.emit("MOVD stride+56(FP), R9")
	n.emit("LSL $2, R9")
	n.emit("MOVD ZR, R2")
	n.emitLabel("channels")
	n.emitWeightSteps()
	n.emitWeightLevels()
	n.emit("ADD $16, R2")
	n.emit("CMP $64, R2")
	n.emit("BLT channels")
	n.emit("RET")
}

// emitWeightCursor points R1 at the first weights of the current channels, and sets R3 to the depth.
func (n neon) emitWeightCursor() {
	n.emit("MOVD src_base+32(FP), R1")
	n.emit("ADD R2, R1")
	n.emit("MOVD R8, R3")
}

// emitWeightSteps leaves the steps in V0.
func (n neon) emitWeightSteps() {
	const sums, magnitudes = 2, 4 // two registers each
	n.emitComment("V0 = largestWeight, V1 = largestSum")
	n.emitConstant(minMagnitude, 0)
	n.emitZero(1)
	n.emitWeightCursor()
	n.emitLabel("group")
	n.emitGroupStart()
	for i := range 4 {
		n.emitZero(sums + i)
	}
	n.emitLabel("measure")
	for k := range 4 {
		n.emit("VLD1.P (R1)(R9), [V6.S4]")
		n.emitLanes("VFADD", 6, sums+k/2, sums+k/2)
		n.emitLanes("VFABS", 6, 6)
		n.emitLanes("VFADD", 6, magnitudes+k/2, magnitudes+k/2)
		n.emitLanes("VFMAX", 6, 0, 0)
	}
	n.emitLoopEnd("R4", 4, "measure")
	for half := range 2 {
		n.emitLanes("VFABS", sums+half, 6)
		n.emitLanes("VFADD", magnitudes+half, 6, 6)
		n.emitLanes("VFMAX", 6, 1, 1)
	}
	n.emit("CBNZ R3, group")
	for register, limit := range []float32{math.MaxInt8, 2 * maxGroupSum} {
		n.emitConstant(limit, 6)
		n.emitLanes("VFDIV", 6, register, register)
	}
	n.emitLanes("VFMAX", 1, 0, 0)
	n.emit("MOVD steps+24(FP), R5")
	n.emit("ADD R2, R5")
	n.emit("VST1 [V0.S4], (R5)")
}

// emitWeightLevels joins the levels of four inputs into each channel's 32-bit lane.
func (n neon) emitWeightLevels() {
	n.emitConstant(1, 1)
	n.emitLanes("VFDIV", 0, 1, 0)
	n.emitWeightCursor()
	n.emit("MOVD dst_base+0(FP), R0")
	n.emit("ADD R2, R0")
	n.emitLabel("convert")
	for k := range 4 {
		n.emit("VLD1.P (R1)(R9), [V2.S4]")
		n.emitLanes("VFMUL", 0, 2, 2)
		n.emitRound(2)
		n.emit("VSLI $%d, V2.S4, V1.S4", 8*k)
	}
	n.emit("FMOVQ.P F1, 64(R0)")
	n.emitLoopEnd("R3", 4, "convert")
}
