package main

func init() {
	define("ComputeChiSquareTerms", `writes the terms of a chi-square test: squares[min(|a-b|*scale/16, 15)].`, func(k *kernel) {
		dst, a, b := k.operand("dst", pixels), k.operand("a", pixels), k.operand("b", pixels)
		scale, squares := k.operand("scale", scalar), k.operand("squares", table)
		dst.set(squares.lookup(a.get().absDiff(b.get()).mulQ4(scale.get()).min(k.constant(15))))
	})

	define("ApplyChiSquareTest", `resets the staticAge of the pixels whose 3x3 terms sum to critical or more, and adds
elapsed to that of the others. The window starts one pixel to the left.`, func(k *kernel) {
		staticAge, terms := k.operand("staticAge", pixels), k.window("terms")
		critical, elapsed := k.operand("critical", scalar), k.operand("elapsed", scalar)
		sumRow := func(row *operand) *step { return row.at(0).addSat(row.at(1)).addSat(row.at(2)) }
		moving := sumRow(terms.above).addSat(sumRow(terms.row)).addSat(sumRow(terms.below)).atLeast(critical.get())
		staticAge.set(staticAge.get().addSat(elapsed.get()).andNot(moving))
	})

	define("MarkColorChanged", "marks the pixels where |ΔY|/2 + |ΔCb| + |ΔCr| >= level.", func(k *kernel) {
		change := func(name string) *step {
			return k.operand(name, pixels).get().absDiff(k.operand(name+"Previous", pixels).get())
		}
		sum := change("luma").shiftRight(1).addSat(change("cb")).addSat(change("cr"))
		k.operand("bits", bitplane).set(sum.atLeast(k.operand("level", scalar).get()))
	})

	define("BlendUnmasked", "moves dst halfway to src, except where frozen is set.", func(k *kernel) {
		dst, src, frozen := k.operand("dst", pixels), k.operand("src", pixels), k.operand("frozen", bitplane)
		old := dst.get()
		dst.set(frozen.get().blend(old, old.mean(src.get())))
	})

	define("AddBias", "adds ifSet where the bit is set and ifClear elsewhere, modulo 256.", func(k *kernel) {
		dst, bits := k.operand("dst", pixels), k.operand("bits", bitplane)
		ifSet, ifClear := k.operand("ifSet", scalar), k.operand("ifClear", scalar)
		dst.set(dst.get().add(bits.get().blend(ifSet.get(), ifClear.get())))
	})
}
