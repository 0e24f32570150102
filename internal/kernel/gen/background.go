package main

func init() {
	define("UpdateMedian", `moves the reference toward the current frame where updateMask is set: by one level and an eighth of
the difference, which makes it a running median that converges quickly. The curve is that of [SubtractBackground].`, func(k *kernel) {
		reference, current, updateMask := k.operand("reference", pixels), k.operand("current", pixels), k.operand("updateMask", bitplane)
		r, c, enabled := reference.get(), current.get(), updateMask.get()
		e := applyCurve(r, k.operand("base", table), k.operand("slope", table))
		stepSize := func(difference *step) *step {
			return difference.min(k.constant(1)).add(difference.shiftRight(3)).and(enabled)
		}
		reference.set(r.addSat(stepSize(c.subSat(e))).subSat(stepSize(e.subSat(c))))
	})

	define("UpdateNoise", `moves noise one level toward twice the magnitude of the difference, where updateMask is set:
upwards always, and downwards by decrement.`, func(k *kernel) {
		noise, difference, updateMask := k.operand("noise", pixels), k.operand("difference", pixels), k.operand("updateMask", bitplane)
		decrement := k.operand("decrement", scalar)
		magnitude, n, enabled := difference.get().absDiff(k.constant(zeroDifference)), noise.get(), updateMask.get()
		target := magnitude.addSat(magnitude)
		noise.set(n.addSat(target.subSat(n).min(k.constant(1)).and(enabled)).subSat(n.subSat(target).min(decrement.get()).and(enabled)))
	})

	define("UpdateStaticAge", `resets the staticAge of the pixels that moved, and adds elapsed to that of the others, up to 255.
reachedShort and reachedLong mark the pixels whose age is at least shortAge and longAge.`, func(k *kernel) {
		staticAge, moved := k.operand("staticAge", pixels), k.operand("moved", bitplane)
		reachedShort, reachedLong := k.operand("reachedShort", bitplane), k.operand("reachedLong", bitplane)
		age := staticAge.get().addSat(k.operand("elapsed", scalar).get()).andNot(moved.get())
		staticAge.set(age)
		reachedShort.set(age.atLeast(k.operand("shortAge", scalar).get()))
		reachedLong.set(age.atLeast(k.operand("longAge", scalar).get()))
	})
}
