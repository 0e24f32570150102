package main

import (
	"fmt"
	"strings"
)

func (k *kernel) privateName() string  { return strings.ToLower(k.name[:1]) + k.name[1:] }
func (k *kernel) vectorName() string   { return k.privateName() + "Vector" }
func (k *kernel) portableName() string { return k.privateName() + "Portable" }

// joinOperands joins the Go source that format returns for each operand.
func (k *kernel) joinOperands(format func(*operand) string) string {
	parts := make([]string, len(k.operands))
	for i, o := range k.operands {
		parts[i] = format(o)
	}
	return strings.Join(parts, ", ")
}

func (k *kernel) parameters() string {
	return k.joinOperands(func(o *operand) string { return o.name + " " + o.goType() })
}

// slices lists the arguments, with the given bounds on each slice.
func (k *kernel) slices(bounds func(*operand) string) string {
	return k.joinOperands(func(o *operand) string {
		if !o.isSlice() {
			return o.name
		}
		return o.name + "[" + bounds(o) + "]"
	})
}

// dispatcher is the exported function: whole vectors go to the assembly, bounds checked, and the rest to the portable implementation.
func (k *kernel) dispatcher() string {
	blockSize := 32
	for _, o := range k.operands {
		if o.layout == bitplane {
			blockSize = 64
		}
	}
	head := k.slices(func(o *operand) string {
		return strings.TrimSuffix(fmt.Sprintf(":%s+%d", o.elements("n"), o.overread), "+0")
	})
	tail := k.slices(func(o *operand) string { return o.elements("n") + ":" })
	return fmt.Sprintf(`
// %[1]s %[2]s
func %[1]s(%[3]s) {
	n := 0
	if useVector && len(%[4]s) >= %[5]d {
		n = len(%[4]s) &^ %[6]d
		%[7]s(%[8]s)
	}
	if n < len(%[4]s) {
		%[9]s(%[10]s)
	}
}
`, k.name, strings.ReplaceAll(k.doc, "\n", "\n// "), k.parameters(), k.operands[0].name, blockSize, blockSize-1,
		k.vectorName(), head, k.portableName(), tail)
}

func (k *kernel) declaration() string {
	return fmt.Sprintf("\n//go:noescape\nfunc %s(%s)\n", k.vectorName(), k.parameters())
}

// stub replaces the assembly on other processors, where it is never called.
func (k *kernel) stub() string {
	return fmt.Sprintf("\nfunc %s(%s) {}\n", k.vectorName(), k.joinOperands((*operand).goType))
}

// testEntry lets one test compare every kernel with its portable implementation.
func (k *kernel) testEntry() string {
	return fmt.Sprintf("\t%q: {%[1]s, %s},\n", k.name, k.portableName())
}
