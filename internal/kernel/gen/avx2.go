package main

import (
	"fmt"

	avo "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 translates kernels to 32 pixels per iteration.
type avx2 struct {
	constants map[[4]uint64]op.Mem
	bases     map[*operand]op.Mem
	values    map[*step]op.Op // a register, or memory that instructions read in place
	eighths   reg.GPVirtual   // pixels done / 8, which indexes bits, halves and bytes by its scale
}

var avx2Binary = map[opcode]func(b, a, dst op.Op){
	opAdd: adaptVariadic(avo.VPADDB), opSub: adaptVariadic(avo.VPSUBB), opAddSat: adaptVariadic(avo.VPADDUSB), opSubSat: adaptVariadic(avo.VPSUBUSB),
	opMin: adaptVariadic(avo.VPMINUB), opMax: adaptVariadic(avo.VPMAXUB), opMean: adaptVariadic(avo.VPAVGB), opEqual: adaptVariadic(avo.VPCMPEQB),
	opAnd: avo.VPAND, opOr: avo.VPOR, opXor: avo.VPXOR,
}

func adaptVariadic(instruction func(...op.Op)) func(b, a, dst op.Op) {
	return func(b, a, dst op.Op) { instruction(b, a, dst) }
}

func (m *avx2) emit(k *kernel) {
	avo.TEXT(k.vectorName(), 0, "func("+k.parameters()+")")
	m.bases, m.values, m.eighths = map[*operand]op.Mem{}, map[*step]op.Op{}, avo.GP64()
	for _, o := range k.operands {
		m.bases[o] = m.prepare(o)
	}
	end := avo.Load(avo.Param(k.operands[0].name).Len(), avo.GP64())
	avo.SHRQ(op.U8(3), end)
	avo.XORQ(m.eighths, m.eighths)
	avo.Label("loop")
	for _, s := range k.steps {
		m.values[s] = m.translate(s)
	}
	for _, o := range k.operands {
		if o.layout == doubled {
			avo.ADDQ(op.U8(64), m.bases[o].Base)
		}
	}
	avo.ADDQ(op.U8(4), m.eighths)
	avo.CMPQ(m.eighths, end)
	avo.JB(op.LabelRef("loop"))
	avo.VZEROUPPER()
	avo.RET()
}

// prepare returns the address of an operand's current vector. Scalars and tables are broadcast onto the stack.
func (m *avx2) prepare(o *operand) op.Mem {
	if o.isSlice() {
		address := op.Mem{Base: avo.Load(avo.Param(o.name).Base(), avo.GP64())}
		if o.layout == doubled {
			return address
		}
		return address.Idx(m.eighths, map[layout]uint8{pixels: 8, halved: 4, bitplane: 1}[o.layout])
	}
	slot, broadcast := avo.AllocLocal(32), avo.YMM()
	if o.layout == table {
		avo.VBROADCASTI128(op.Mem{Base: avo.Load(avo.Param(o.name), avo.GP64())}, broadcast)
	} else {
		avo.VMOVD(avo.Load(avo.Param(o.name), avo.GP32()), broadcast.AsX())
		avo.VPBROADCASTB(broadcast.AsX(), broadcast)
	}
	avo.VMOVDQU(broadcast, slot)
	return slot
}

func (m *avx2) translate(s *step) op.Op {
	dst := avo.YMM()
	switch s.op {
	case opConstant:
		return m.bytes(byte(s.number))
	case opLoad:
		return m.load(s.operand, s.number)
	case opStore:
		m.store(s.operand, inRegister(m.values[s.a]))
	case opLookup:
		avo.VPSHUFB(m.values[s.a], inRegister(m.bases[s.operand]), dst)
	case opShiftRight:
		avo.VPSRLW(op.U8(s.number), inRegister(m.values[s.a]), dst)
		avo.VPAND(m.bytes(255>>s.number), dst, dst)
	case opMulQ4:
		m.mulQ4(inRegister(m.values[s.a]), inRegister(m.values[s.b]), dst)
	case opAndNot:
		avo.VPANDN(m.values[s.a], inRegister(m.values[s.b]), dst)
	default:
		avx2Binary[s.op](m.values[s.b], inRegister(m.values[s.a]), dst)
	}
	return dst
}

func (m *avx2) load(o *operand, offset int) op.Op {
	address, v, w := m.bases[o], avo.YMM(), avo.YMM()
	switch o.layout {
	case halved:
		avo.VPMOVZXBW(address, v)
		avo.VPSLLW(op.U8(8), v, w)
		avo.VPOR(w, v, v)
	case doubled:
		for i, half := range []reg.VecVirtual{v, w} {
			avo.VMOVDQU(address.Offset(32*i), half)
			if offset == 0 {
				avo.VPAND(m.words(0x00ff), half, half)
			} else {
				avo.VPSRLW(op.U8(8), half, half)
			}
		}
		avo.VPACKUSWB(w, v, v)
		avo.VPERMQ(op.U8(0b11_01_10_00), v, v) // packing interleaves the two lanes
	case bitplane:
		const ones, eachBit = 0x0101010101010101, 0x8040201008040201
		bit := m.constant([4]uint64{eachBit, eachBit, eachBit, eachBit})
		avo.VPBROADCASTD(address, v)
		avo.VPSHUFB(m.constant([4]uint64{0, ones, 2 * ones, 3 * ones}), v, v)
		avo.VPAND(bit, v, v)
		avo.VPCMPEQB(bit, v, v)
	default:
		return address.Offset(offset)
	}
	return v
}

func (m *avx2) store(o *operand, v op.Op) {
	if o.layout != bitplane {
		avo.VMOVDQU(v, m.bases[o])
		return
	}
	bits := avo.GP32()
	avo.VPMOVMSKB(v, bits)
	avo.MOVL(bits, m.bases[o])
}

// mulQ4 multiplies the even and the odd bytes separately, as 16-bit words.
func (m *avx2) mulQ4(a, b, dst op.Op) {
	odd := avo.YMM()
	avo.VPAND(m.words(0x00ff), b, dst)
	avo.VPAND(m.words(0xff00), b, odd)
	avo.VPMADDUBSW(dst, a, dst)
	avo.VPMADDUBSW(odd, a, odd)
	avo.VPSRLW(op.U8(4), dst, dst)
	avo.VPSLLW(op.U8(4), odd, odd)
	avo.VPAND(m.words(0xff00), odd, odd)
	avo.VPOR(odd, dst, dst)
}

func inRegister(v op.Op) op.Op {
	if !op.IsMem(v) {
		return v
	}
	r := avo.YMM()
	avo.VMOVDQU(v, r)
	return r
}

func (m *avx2) bytes(v byte) op.Mem { return m.words(uint16(v) * 0x0101) }

func (m *avx2) words(v uint16) op.Mem {
	q := uint64(v) * 0x0001000100010001
	return m.constant([4]uint64{q, q, q, q})
}

func (m *avx2) constant(quads [4]uint64) op.Mem {
	if _, known := m.constants[quads]; !known {
		m.constants[quads] = avo.GLOBL(fmt.Sprintf("x%016x", quads[3]), avo.RODATA|avo.NOPTR)
		for i, q := range quads {
			avo.DATA(8*i, op.U64(q))
		}
	}
	return m.constants[quads]
}
