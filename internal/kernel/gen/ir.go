package main

import "fmt"

// kernel is a loop over bytes, described once and translated for each processor.
// Its first operand is a slice whose length is the number of pixels.
type kernel struct {
	name, doc string
	operands  []*operand
	steps     []*step
}

// layout says how an operand's memory relates to the pixels.
type layout int

const (
	pixels   layout = iota // []byte, one for each pixel
	halved                 // []byte, one for each pair of pixels
	doubled                // []byte, two for each pixel
	bitplane               // []uint64, one bit for each pixel
	scalar                 // byte
	table                  // *[16]byte
)

type operand struct {
	kernel   *kernel
	name     string
	layout   layout
	overread int // bytes that are read past the last pixel
}

func (o *operand) goType() string {
	return [...]string{"[]byte", "[]byte", "[]byte", "[]uint64", "byte", "*[16]byte"}[o.layout]
}

func (o *operand) isSlice() bool { return o.layout < scalar }

// elements is the Go expression for the slice's length over n pixels.
func (o *operand) elements(n string) string {
	return fmt.Sprintf([...]string{"%s", "%s/2", "%s*2", "%s/64"}[o.layout], n)
}

type opcode int

const (
	opConstant opcode = iota
	opLoad
	opStore
	opLookup
	opShiftRight
	opMulQ4
	opAdd
	opSub
	opAddSat
	opSubSat
	opMin
	opMax
	opMean
	opAnd
	opOr
	opXor
	opAndNot
	opEqual
)

// step is one operation on a vector of unsigned bytes, and its value. A condition is 0 or 255.
type step struct {
	kernel  *kernel
	op      opcode
	a, b    *step
	operand *operand
	number  int
}

func (k *kernel) operand(name string, l layout) *operand {
	o := &operand{kernel: k, name: name, layout: l}
	k.operands = append(k.operands, o)
	return o
}

func (k *kernel) add(s step) *step {
	s.kernel = k
	k.steps = append(k.steps, &s)
	return &s
}

func (k *kernel) constant(v byte) *step { return k.add(step{op: opConstant, number: int(v)}) }

// at reads the byte that is offset positions to the right. For a doubled operand, 0 and 1 are the even and the odd bytes.
func (o *operand) at(offset int) *step {
	if o.layout == pixels {
		o.overread = max(o.overread, offset)
	}
	return o.kernel.add(step{op: opLoad, operand: o, number: offset})
}

// get reads this pixel's value; a bit becomes a condition.
func (o *operand) get() *step { return o.at(0) }

// set writes a byte, or a condition as a bit.
func (o *operand) set(v *step) { o.kernel.add(step{op: opStore, operand: o, a: v}) }

// lookup reads the table at an index of 0..15.
func (o *operand) lookup(index *step) *step {
	return o.kernel.add(step{op: opLookup, operand: o, a: index})
}

func (a *step) with(op opcode, b *step) *step { return a.kernel.add(step{op: op, a: a, b: b}) }

func (a *step) shiftRight(n int) *step { return a.kernel.add(step{op: opShiftRight, a: a, number: n}) }

// mulQ4 is a*b/16, rounded down, for b of 0..16.
func (a *step) mulQ4(b *step) *step   { return a.with(opMulQ4, b) }
func (a *step) add(b *step) *step     { return a.with(opAdd, b) }
func (a *step) sub(b *step) *step     { return a.with(opSub, b) }
func (a *step) addSat(b *step) *step  { return a.with(opAddSat, b) }
func (a *step) subSat(b *step) *step  { return a.with(opSubSat, b) }
func (a *step) min(b *step) *step     { return a.with(opMin, b) }
func (a *step) max(b *step) *step     { return a.with(opMax, b) }
func (a *step) mean(b *step) *step    { return a.with(opMean, b) } // rounds up
func (a *step) and(b *step) *step     { return a.with(opAnd, b) }
func (a *step) or(b *step) *step      { return a.with(opOr, b) }
func (a *step) xor(b *step) *step     { return a.with(opXor, b) }
func (a *step) andNot(b *step) *step  { return a.with(opAndNot, b) }
func (a *step) equal(b *step) *step   { return a.with(opEqual, b) }
func (a *step) atLeast(b *step) *step { return a.max(b).equal(a) }
func (a *step) absDiff(b *step) *step { return a.subSat(b).or(b.subSat(a)) }

// blend selects ifSet where the condition holds, and ifClear elsewhere.
func (a *step) blend(ifSet, ifClear *step) *step { return ifSet.and(a).or(ifClear.andNot(a)) }
