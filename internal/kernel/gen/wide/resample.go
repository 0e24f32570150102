package main

import (
	avo "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitResample follows wide.Resampler: each eight outputs have 16 bytes of shuffles, 16 of weights and a 32-bit offset.
func emitResample() {
	beginFunction("resampleVector", "func(dst, src, shuffles, weights []byte, offsets []uint32)")
	dst, src, shuffles, weights, offsets := loadBase("dst"), loadBase("src"), loadBase("shuffles"), loadBase("weights"), loadBase("offsets")
	half := broadcast(512<<16 | 512).AsX() // VPMULHRSW by it is (v + 32) / 64
	emitLoop("offsets", 1, func(i reg.Register) {
		offset, v := avo.GP64(), avo.XMM()
		avo.MOVL(offsets.Idx(i, 4), offset.As32())
		avo.VMOVDQU(src.Idx(offset, 1), v)
		avo.VPSHUFB(shuffles, v, v)
		avo.VPMADDUBSW(weights, v, v)
		avo.VPMULHRSW(half, v, v)
		avo.VPACKUSWB(v, v, v)
		avo.VMOVQ(v, dst.Idx(i, 8))
		avo.ADDQ(op.U8(16), shuffles.Base)
		avo.ADDQ(op.U8(16), weights.Base)
	})
}
