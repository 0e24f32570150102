package main

func init() {
	define("Downsample2x2", "writes the means of the 2x2 blocks of two rows.", func(k *kernel) {
		dst, top, bottom := k.operand("dst", pixels), k.operand("top", doubled), k.operand("bottom", doubled)
		dst.set(top.at(0).mean(top.at(1)).mean(bottom.at(0).mean(bottom.at(1))))
	})

	define("Average", "writes (a+b)/2, rounded up.", func(k *kernel) {
		dst, a, b := k.operand("dst", pixels), k.operand("a", pixels), k.operand("b", pixels)
		dst.set(a.get().mean(b.get()))
	})

	define("Threshold", "marks the pixels whose value is level or more.", func(k *kernel) {
		src, bits, level := k.operand("src", pixels), k.operand("bits", bitplane), k.operand("level", scalar)
		bits.set(src.get().atLeast(level.get()))
	})

	define("ApplyToneCurve", `maps src through a piecewise linear curve of 16 segments: with i = v/16,
v becomes base[i] + slope[i]*(v%16)/16, up to 255. dst may be src.`, func(k *kernel) {
		dst, src := k.operand("dst", pixels), k.operand("src", pixels)
		dst.set(applyCurve(src.get(), k.operand("base", table), k.operand("slope", table)))
	})
}

func applyCurve(v *step, base, slope *operand) *step {
	segment := v.shiftRight(4)
	return slope.lookup(segment).mulQ4(v.and(v.kernel.constant(15))).addSat(base.lookup(segment))
}
