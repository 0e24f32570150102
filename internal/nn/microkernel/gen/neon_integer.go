package main

// emitMultiplyBytes treats the activations as signed, which they can be because they have seven bits.
func (n neon) emitMultiplyBytes(name string, tileRows []int, emitSums func(tile)) {
	n.emitPanelKernel(name, tileRows, func(t tile) {
		n.emitRowAddresses(t, "SourceBytes", "SourceOffsets", 0)
		n.emitLoadField("InitialSums", 0, t.rows)
		n.emit("MOVD Panel_WeightBytes(R0), R2")
		n.emit("MOVD Panel_Depth(R0), R3")
		emitSums(t)
		n.emitDequantize(t)
		n.emitStoreFloats(t)
	})
}

func (n neon) emitSumsSDOT(t tile) {
	weights := []int{neonWeights - 4, neonWeights}
	n.emitLabel(t.label("step"))
	n.emit("PRFM %d(R2), PLDL1KEEP", prefetchDistance)
	n.emit("PRFM %d(R2), PLDL1KEEP", prefetchDistance+64)
	for row := range t.rows {
		n.emit("FMOVD.P 8(R%d), F%d", 8+row, neonInputs+row)
	}
	for _, first := range weights {
		n.emit("VLD1.P 64(R2), %s", listFour(first))
	}
	for index, first := range weights {
		t.forEach(func(row, v, sum int) { n.emitByElement("SDOT", neonInputs+row, index, first+v, sum) })
	}
	n.emit("SUBS $8, R3")
	n.emit("BGT %s", t.label("step"))
}

// emitGroupStart moves min(R3, GroupDepth) from R3 to R4.
func (n neon) emitGroupStart() {
	n.emit("MOVD $const_GroupDepth, R4")
	n.emit("CMP R4, R3")
	n.emit("CSEL LT, R3, R4, R4")
	n.emit("SUB R4, R3")
}

// emitGroupedSums accumulates in 16 bits, in two registers for each 32-bit accumulator, and widens once per group.
func (n neon) emitGroupedSums(t tile) {
	getPartialSum := func(sum, half int) int { return 8 + 2*sum + half }
	n.emitLabel(t.label("group"))
	n.emitGroupStart()
	t.forEach(func(_, _, sum int) {
		n.emitZero(getPartialSum(sum, 0))
		n.emitZero(getPartialSum(sum, 1))
	})
	n.emitLabel(t.label("step"))
	n.emit("PRFM %d(R2), PLDL1KEEP", prefetchDistance)
	n.emit("VLD1.P 64(R2), %s", listFour(neonWeights))
	for row := range t.rows {
		n.emit("VLD1R.P 4(R%d), [V%d.S4]", 8+row, neonInputs+row)
	}
	t.forEach(func(row, v, sum int) {
		n.emit("VSMLAL V%d.B8, V%d.B8, V%d.H8", neonInputs+row, neonWeights+v, getPartialSum(sum, 0))
		n.emit("VSMLAL2 V%d.B16, V%d.B16, V%d.H8", neonInputs+row, neonWeights+v, getPartialSum(sum, 1))
	})
	n.emit("SUBS $4, R4")
	n.emit("BGT %s", t.label("step"))
	t.forEach(func(_, _, sum int) {
		pairs := getPartialSum(sum, 0)
		n.emit("VADDP V%d.H8, V%d.H8, V%[2]d.H8", getPartialSum(sum, 1), pairs)
		n.emit("WORD $%#x // SADALP V%d.H8, V%d.S4", 0x4e606800|pairs<<5|sum, pairs, sum)
	})
	n.emit("CBNZ R3, %s", t.label("group"))
}

func (n neon) emitDequantize(t tile) {
	const bias = neonWeights - 4
	n.emitComment("sum = float32(sum)*Scales*RowScales[row] + Bias")
	n.emitLoadField("Scales", neonWeights, 1)
	n.emitLoadField("Bias", bias, 1)
	n.emit("MOVD Panel_RowScales(R0), R5")
	n.emit("ADD R1<<2, R5")
	t.forEach(func(row, v, sum int) {
		if v == 0 {
			n.emit("VLD1R.P 4(R5), [V%d.S4]", neonInputs+row)
		}
		n.emitLanes("VSCVTF", sum, sum)
		n.emitLanes("VFMUL", neonWeights+v, sum, 16+v)
		n.emit("VMOV V%d.B16, V%d.B16", bias+v, sum)
		n.emitLanes("VFMLA", neonInputs+row, 16+v, sum)
	})
}
