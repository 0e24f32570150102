package main

import (
	"fmt"
	"strings"
)

// neon emits the arm64 kernels. The panel kernels assign the general registers as follows:
//
//	R0      *Panel
//	R1      index of the tile's first row
//	R2      weights of the current step
//	R3, R4  loop counter, and offset of the current step in each row
//	R5, R6  temporary
//	R8...   source address of each row
//
// V0 to V15 are accumulators, V24 to V27 hold weights, and V28 to V31 inputs.
type neon struct{ *file }

const (
	neonWeights = 24
	neonInputs  = 28
)

var neonTileRows = []int{4, 2, 1}

// listFour returns a list of four consecutive registers, which holds one panel.
func listFour(first int) string {
	return fmt.Sprintf("[V%d.S4, V%d.S4, V%d.S4, V%d.S4]", first, first+1, first+2, first+3)
}

// emitLanes emits an instruction on 32-bit lanes, with registers in Go's order: the destination is last.
func (n neon) emitLanes(mnemonic string, registers ...int) {
	var operands []string
	for _, register := range registers {
		operands = append(operands, fmt.Sprintf("V%d.S4", register))
	}
	n.emit("%s %s", mnemonic, strings.Join(operands, ", "))
}

// emitByElement emits an instruction that Go's assembler lacks: sum += vector * scalar[index], for index 0 or 1.
func (n neon) emitByElement(mnemonic string, scalar, index, vector, sum int) {
	opcode := map[string]int{"FMLA": 0x4f801000, "SDOT": 0x4f80e000}[mnemonic]
	n.emit("WORD $%#x // %s V%d[%d], V%d, V%d", opcode|index<<21|scalar<<16|vector<<5|sum, mnemonic, scalar, index, vector, sum)
}

func (n neon) emitZero(register int) { n.emit("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", register) }

func (n neon) emitPanelKernels() {
	n.emitPanelKernel("multiplyNEON", neonTileRows, func(t tile) {
		n.emitFloatSums(t, false)
		n.emitStoreFloats(t)
	})
	n.emitPanelKernel("depthwiseNEON", neonTileRows, func(t tile) {
		n.emitFloatSums(t, true)
		n.emitStoreFloats(t)
	})
	n.emitPanelKernel("depthwiseToBytesNEON", neonTileRows, func(t tile) {
		n.emitFloatSums(t, true)
		n.emitStoreBytes(t)
	})
	n.emitMultiplyBytes("multiplyBytesNEON", neonTileRows[1:], n.emitGroupedSums)
	n.emitMultiplyBytes("multiplyBytesSDOT", neonTileRows, n.emitSumsSDOT)
}

// emitPanelKernel emits a function that covers the rows with the largest tiles that fit.
func (n neon) emitPanelKernel(name string, tileRows []int, emitTile func(tile)) {
	n.beginFunction(name, "p *Panel", 0, 8)
	n.emit("MOVD p+0(FP), R0")
	n.emit("MOVD ZR, R1")
	for _, rows := range tileRows {
		t := tile{rows, 4}
		n.emitLabel(t.label("tile"))
		n.emit("ADD $%d, R1, R5", rows)
		n.emit("MOVD Panel_SourceOffsets+8(R0), R6")
		n.emit("CMP R6, R5")
		n.emit("BGT %s", t.label("done"))
		emitTile(t)
		n.emit("ADD $%d, R1", rows)
		n.emit("B %s", t.label("tile"))
		n.emitLabel(t.label("done"))
	}
	n.emit("RET")
}

// emitRowAddresses sets R8+row to &base[offsets[R1+row]], for elements of 1<<shift bytes.
func (n neon) emitRowAddresses(t tile, base, offsets string, shift int) {
	n.emit("MOVD Panel_%s(R0), R5", offsets)
	n.emit("ADD R1<<2, R5")
	n.emit("MOVD Panel_%s(R0), R6", base)
	for row := range t.rows {
		n.emit("MOVW %d(R5), R%d", 4*row, 8+row)
		n.emit("ADD R%d<<%d, R6, R%[1]d", 8+row, shift)
	}
}

// emitLoadField loads the panel that a field points at into count lists of registers.
func (n neon) emitLoadField(field string, first, count int) {
	n.emit("MOVD Panel_%s(R0), R5", field)
	for i := range count {
		n.emit("VLD1 (R5), %s", listFour(first+4*i))
	}
}

func (n neon) emitFloatSums(t tile, isDepthwise bool) {
	n.emitRowAddresses(t, "Source", "SourceOffsets", 2)
	n.emitLoadField("Bias", 0, t.rows)
	n.emit("MOVD Panel_Weights(R0), R2")
	n.emit("LDP Panel_Taps(R0), (R5, R3)")
	n.emitLabel(t.label("tap"))
	n.emitComment("sum += row[tap] * weights")
	n.emit("MOVW.P 4(R5), R4")
	n.emit("VLD1.P 64(R2), %s", listFour(neonWeights))
	if isDepthwise {
		t.forEach(func(row, v, sum int) {
			inputs := []int{neonInputs, 16}[row%2]
			if v == 0 {
				n.emit("ADD R4<<2, R%d, R6", 8+row)
				n.emit("VLD1 (R6), %s", listFour(inputs))
			}
			n.emitLanes("VFMLA", inputs+v, neonWeights+v, sum)
		})
	} else {
		for row := range t.rows {
			n.emit("FMOVS (R%d)(R4<<2), F%d", 8+row, neonInputs+row)
		}
		t.forEach(func(row, v, sum int) { n.emitByElement("FMLA", neonInputs+row, 0, neonWeights+v, sum) })
	}
	n.emit("SUBS $1, R3")
	n.emit("BNE %s", t.label("tap"))
}

func (n neon) emitClamp(t tile) {
	n.emitComment("sum = min(max(sum, Min), Max)")
	for i, field := range []string{"Min", "Max"} {
		n.emit("ADD $Panel_%s, R0, R5", field)
		n.emit("VLD1R (R5), [V%d.S4]", neonInputs+i)
	}
	for i, mnemonic := range []string{"VFMAX", "VFMIN"} {
		t.forEach(func(_, _, sum int) { n.emitLanes(mnemonic, neonInputs+i, sum, sum) })
	}
}

func (n neon) emitStoreFloats(t tile) {
	n.emit("MOVD Panel_Residual(R0), R6")
	n.emit("CBZ R6, %s", t.label("clamp"))
	n.emitRowAddresses(t, "Residual", "DestinationOffsets", 2)
	t.forEach(func(row, v, sum int) {
		if v == 0 {
			n.emit("VLD1 (R%d), %s", 8+row, listFour(neonInputs))
		}
		n.emitLanes("VFADD", neonInputs+v, sum, sum)
	})
	n.emitLabel(t.label("clamp"))
	n.emitClamp(t)
	n.emitRowAddresses(t, "Destination", "DestinationOffsets", 2)
	for row := range t.rows {
		n.emit("VST1 %s, (R%d)", listFour(4*row), 8+row)
	}
}

// emitRound converts floats to the nearest integers.
func (n neon) emitRound(register int) {
	n.emit("WORD $%#x // FCVTNS V%d.S4, V%[2]d.S4", 0x4e21a800|register<<5|register, register)
}

// emitNarrow keeps the even elements of two registers, in the first. arrangement is that of the result.
func (n neon) emitNarrow(first, second int, arrangement string) {
	n.emit("VUZP1 V%[2]d.%[3]s, V%[1]d.%[3]s, V%[1]d.%[3]s", first, second, arrangement)
}

// emitStoreBytes clamps by saturation to 0..127.
func (n neon) emitStoreBytes(t tile) {
	n.emitRowAddresses(t, "DestinationBytes", "DestinationOffsets", 0)
	t.forEach(func(_, _, sum int) { n.emitRound(sum) })
	n.emitZero(neonInputs)
	for row := range t.rows {
		first := 4 * row
		for _, pair := range []int{first, first + 2} {
			n.emit("VSQXTN V%d.S4, V%[1]d.H4", pair)
			n.emit("VSQXTN2 V%d.S4, V%d.H8", pair+1, pair)
		}
		n.emit("VSQXTN V%d.H8, V%[1]d.B8", first)
		n.emit("VSQXTN2 V%d.H8, V%d.B16", first+2, first)
		n.emit("VSMAX V%d.B16, V%d.B16, V%[2]d.B16", neonInputs, first)
		n.emit("VST1 [V%d.B16], (R%d)", first, 8+row)
	}
}
