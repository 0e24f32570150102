package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// neon translates a kernel to 16 pixels per iteration. Each operand has a register, and the count is in R25.
type neon struct {
	prologue, loop strings.Builder
	free           []int
	invariants     map[string]int // vector registers that are loaded before the loop, by the text that loads them
	values         map[*step]int
	lastUse        map[*step]int
}

// The two highest vector registers hold the temporaries of one step.
const scratch, scratch2 = 30, 31

var neonNames = map[opcode]string{
	opAdd: "VADD", opSub: "VSUB", opMin: "VUMIN", opMax: "VUMAX", opAnd: "VAND", opOr: "VORR", opXor: "VEOR", opEqual: "VCMEQ",
}

// encoding is an instruction that Go's assembler has no name for, with all its registers 0.
type encoding struct {
	name string
	bits uint32
}

var neonEncodings = map[opcode]encoding{
	opAddSat: {"UQADD", 0x6e200c00}, opSubSat: {"UQSUB", 0x6e202c00}, opMean: {"URHADD", 0x6e201400}, opAndNot: {"BIC", 0x4e601c00},
}

// neonText is the assembly of one kernel.
func (k *kernel) neonText() string {
	m := &neon{invariants: map[string]int{}, values: map[*step]int{}, lastUse: map[*step]int{}}
	for v := range scratch {
		m.free = append(m.free, v)
	}
	for i, s := range k.steps {
		m.lastUse[s.a], m.lastUse[s.b] = i, i
	}
	size := m.loadArguments(k)
	for i, s := range k.steps {
		m.values[s] = m.translate(s)
		for _, used := range slices.Compact([]*step{s.a, s.b}) {
			if used != nil && m.lastUse[used] == i && !used.isInvariant() {
				m.free = append(m.free, m.values[used])
			}
		}
	}
	for _, o := range k.operands {
		if o.isSlice() {
			m.emit("ADD $%d, R%d", [...]int{pixels: 16, halved: 8, doubled: 32, bitplane: 2}[o.layout], k.register(o))
		}
	}
	return fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $0-%d\n%sloop:\n%s\tSUBS $16, R25\n\tBGT loop\n\tRET\n", k.vectorName(), size, &m.prologue, &m.loop)
}

// register skips R18, which belongs to the operating system.
func (k *kernel) register(o *operand) int {
	i := slices.Index(k.operands, o)
	return i + i/18
}

func (s *step) isInvariant() bool {
	return s.op == opConstant || s.op == opLoad && s.operand.layout == scalar
}

// loadArguments returns their size in bytes.
func (m *neon) loadArguments(k *kernel) (offset int) {
	fmt.Fprintf(&m.prologue, "\tMOVD %s_len+8(FP), R25\n", k.operands[0].name)
	for _, o := range k.operands {
		move, name, size := "MOVD", o.name, 8
		if o.layout == scalar {
			move, size = "MOVBU", 1
		} else if offset = (offset + 7) &^ 7; o.isSlice() {
			name, size = name+"_base", 24
		}
		fmt.Fprintf(&m.prologue, "\t%s %s+%d(FP), R%d\n", move, name, offset, k.register(o))
		offset += size
	}
	return offset
}

func (m *neon) emit(format string, args ...any) { fmt.Fprintf(&m.loop, "\t"+format+"\n", args...) }

func (m *neon) emitWord(e encoding, dst, a, b int) {
	m.emit("WORD $%#08x // %s V%d, V%d, V%d", e.bits|uint32(b<<16|a<<5|dst), e.name, b, a, dst)
}

// allocate reuses the register that was freed last, which leaves the untouched ones at the front for invariants.
func (m *neon) allocate() (v int) {
	v, m.free = m.free[len(m.free)-1], m.free[:len(m.free)-1]
	return v
}

// invariant returns the register that the instruction loads before the loop. Its text has @ for that register.
func (m *neon) invariant(instruction string) int {
	if _, known := m.invariants[instruction]; !known {
		v := m.free[0]
		if m.free = m.free[1:]; v != len(m.invariants) {
			log.Fatal("a kernel needs more than 32 vector registers")
		}
		m.invariants[instruction] = v
		fmt.Fprintf(&m.prologue, "\t%s\n", strings.Replace(instruction, "@", fmt.Sprint("V", v), 1))
	}
	return m.invariants[instruction]
}

func (m *neon) eachBit() int { return m.invariant("VMOVQ $0x8040201008040201, $0x8040201008040201, @") }

func (m *neon) translate(s *step) int {
	a, b, address := m.values[s.a], m.values[s.b], s.kernel.register(s.operand)
	switch {
	case s.op == opConstant:
		return m.invariant(fmt.Sprintf("VMOVI $%d, @.B16", s.number))
	case s.isInvariant():
		return m.invariant(fmt.Sprintf("VDUP R%d, @.B16", address))
	case s.op == opStore:
		m.store(s.operand.layout, address, a)
		return 0
	}
	dst := m.allocate()
	switch s.op {
	case opLoad:
		m.load(s.operand.layout, address, s.number, dst)
	case opLookup:
		m.emit("VTBL V%d.B16, [V%d.B16], V%d.B16", a, m.invariant(fmt.Sprintf("VLD1 (R%d), [@.B16]", address)), dst)
	case opShiftRight:
		m.emit("VUSHR $%d, V%d.B16, V%d.B16", s.number, a, dst)
	case opMulQ4:
		m.emitWord(encoding{"UMULL", 0x2e20c000}, scratch, a, b)
		m.emitWord(encoding{"UMULL2", 0x6e20c000}, scratch2, a, b)
		m.emitWord(encoding{"SHRN by 4", 0x0f0c8400}, dst, scratch, 0)
		m.emitWord(encoding{"SHRN2 by 4", 0x4f0c8400}, dst, scratch2, 0)
	case opAddSat, opSubSat, opMean, opAndNot:
		m.emitWord(neonEncodings[s.op], dst, a, b)
	default:
		m.emit("%s V%d.B16, V%d.B16, V%d.B16", neonNames[s.op], b, a, dst)
	}
	return dst
}

func (m *neon) load(l layout, address, offset, dst int) {
	switch l {
	case halved:
		m.emit("FMOVD (R%d), F%d", address, dst)
		m.emit("VZIP1 V%d.B16, V%[1]d.B16, V%[1]d.B16", dst)
	case doubled:
		m.emit("VLD1 (R%d), [V%d.B16, V%d.B16]", address, scratch, scratch2)
		m.emit("VUZP%d V%d.B16, V%d.B16, V%d.B16", offset+1, scratch2, scratch, dst)
	case bitplane:
		m.emit("VLD1R (R%d), [V%d.H8]", address, dst)
		m.emit("VTBL V%d.B16, [V%d.B16], V%[2]d.B16", m.invariant("VMOVQ $0, $0x0101010101010101, @"), dst)
		m.emit("VCMTST V%d.B16, V%d.B16, V%[2]d.B16", m.eachBit(), dst)
	default:
		m.emit("FMOVQ %d(R%d), F%d", offset, address, dst)
	}
}

func (m *neon) store(l layout, address, v int) {
	if l != bitplane {
		m.emit("FMOVQ F%d, (R%d)", v, address)
		return
	}
	m.emit("VAND V%d.B16, V%d.B16, V%d.B16", m.eachBit(), v, scratch)
	for range 3 { // each halves the number of bytes
		m.emit("VADDP V%d.B16, V%[1]d.B16, V%[1]d.B16", scratch)
	}
	m.emit("VST1 V%d.H[0], (R%d)", scratch, address)
}
