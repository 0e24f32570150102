package main

import (
	"fmt"

	avo "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func emitMulAdd() {
	const lanes, floatBytes = 8, 4
	beginFunction("mulAddVector", "func(dst, x, matrix []float32)")
	dst, left := avo.Load(avo.Param("dst").Base(), avo.GP64()), avo.Load(avo.Param("dst").Len(), avo.GP64())
	x, rows := avo.Load(avo.Param("x").Base(), avo.GP64()), avo.Load(avo.Param("x").Len(), avo.GP64())
	column, stride := avo.Load(avo.Param("matrix").Base(), avo.GP64()), avo.GP64()
	avo.IMUL3Q(op.U8(floatBytes), left, stride)

	// Eight sums at once hide the latency of an addition; what is left goes in smaller blocks.
	for _, vectors := range []int{8, 4, 1} {
		block, row, done := fmt.Sprint("block", vectors), fmt.Sprint("row", vectors), fmt.Sprint("done", vectors)
		at := func(base reg.Register, i int) op.Mem { return op.Mem{Base: base, Disp: i * lanes * floatBytes} }
		avo.Label(block)
		avo.CMPQ(left, op.U8(vectors*lanes))
		avo.JL(op.LabelRef(done))
		sums := make([]reg.VecVirtual, vectors)
		for i := range sums {
			sums[i] = avo.YMM()
			avo.VMOVUPS(at(dst, i), sums[i])
		}
		cell, index, factor, product := avo.GP64(), avo.GP64(), avo.YMM(), avo.YMM()
		avo.MOVQ(column, cell)
		avo.XORQ(index, index)
		avo.Label(row)
		avo.Comment("dst[j] += x[i] * matrix[i*len(dst)+j]")
		avo.VBROADCASTSS(op.Mem{Base: x, Index: index, Scale: floatBytes}, factor)
		for i := range sums {
			avo.VMULPS(at(cell, i), factor, product)
			avo.VADDPS(product, sums[i], sums[i])
		}
		avo.ADDQ(stride, cell)
		avo.INCQ(index)
		avo.CMPQ(index, rows)
		avo.JL(op.LabelRef(row))
		for i := range sums {
			avo.VMOVUPS(sums[i], at(dst, i))
		}
		avo.ADDQ(op.U32(vectors*lanes*floatBytes), dst)
		avo.ADDQ(op.U32(vectors*lanes*floatBytes), column)
		avo.SUBQ(op.U8(vectors*lanes), left)
		avo.JMP(op.LabelRef(block))
		avo.Label(done)
	}
	avo.VZEROUPPER()
	avo.RET()
}
