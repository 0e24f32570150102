package main

// window is three rows around a pixel. Each starts one pixel to its left.
type window struct{ above, row, below *operand }

func (k *kernel) window(name string) window {
	return window{k.operand(name+"Above", pixels), k.operand(name, pixels), k.operand(name+"Below", pixels)}
}

// contrast is the larger of the differences across the pixel, left to right and top to bottom.
func (w window) contrast() *step {
	return w.row.at(0).absDiff(w.row.at(2)).max(w.above.at(1).absDiff(w.below.at(1)))
}

// zeroDifference encodes a pixel that equals the reference.
const zeroDifference = 128

func init() {
	define("MarkChanged", `marks the pixels that, averaged with their right neighbor, differ by level or more
between two images.`, func(k *kernel) {
		current, currentRight := k.operand("current", pixels), k.operand("currentRight", pixels)
		previous, previousRight := k.operand("previous", pixels), k.operand("previousRight", pixels)
		bits, level := k.operand("bits", bitplane), k.operand("level", scalar)
		bits.set(current.get().mean(currentRight.get()).absDiff(previous.get().mean(previousRight.get())).atLeast(level.get()))
	})

	define("SubtractBackground", `writes 128 + current - expected within 0..255, where expected is the reference
through the curve of [ApplyToneCurve].`, func(k *kernel) {
		difference, current, reference := k.operand("difference", pixels), k.operand("current", pixels), k.operand("reference", pixels)
		c, e := current.get(), applyCurve(reference.get(), k.operand("base", table), k.operand("slope", table))
		difference.set(c.subSat(e).addSat(k.constant(zeroDifference)).subSat(e.subSat(c)))
	})

	define("BlurBinomial", "blurs by the 3x3 binomial. The three rows start one pixel to the left of dst.", func(k *kernel) {
		dst, src := k.operand("dst", pixels), k.window("src")
		blurColumn := func(x int) *step { return src.above.at(x).mean(src.below.at(x)).mean(src.row.at(x)) }
		// Means round up, so the second direction works on the complement, where they round down.
		invert := func(v *step) *step { return v.xor(k.constant(255)) }
		dst.set(invert(invert(blurColumn(0)).mean(invert(blurColumn(2))).mean(invert(blurColumn(1)))))
	})

	define("ComputeChromaDistance", `writes the chroma distance from the background, less what shadow and noise explain. cb and cr are
differences as from [SubtractBackground]. A shadow removes up to shadowRange/16 of the background's saturation.`, func(k *kernel) {
		dst := k.operand("dst", pixels)
		cb, backgroundCb := k.operand("cb", pixels), k.operand("backgroundCb", pixels)
		cr, backgroundCr := k.operand("cr", pixels), k.operand("backgroundCr", pixels)
		shadowRange, noise := k.operand("shadowRange", scalar), k.operand("noise", scalar)
		gray := k.constant(zeroDifference)
		excess := func(difference, background *step) *step {
			up := difference.subSat(gray).subSat(gray.subSat(background).mulQ4(shadowRange.get()))
			return up.or(gray.subSat(difference).subSat(background.subSat(gray).mulQ4(shadowRange.get())))
		}
		dst.set(excess(cb.get(), backgroundCb.get()).addSat(excess(cr.get(), backgroundCr.get())).subSat(noise.get()))
	})

	define("SubtractContrast", `subtracts fraction/16 of the local contrast from each pixel, which undoes the
dilation of an outline by blur. The window starts one pixel to the left of dst.`, func(k *kernel) {
		dst, src := k.operand("dst", pixels), k.window("src")
		dst.set(src.row.at(1).subSat(src.contrast().mulQ4(k.operand("fraction", scalar).get())))
	})

	define("ThresholdChange", `marks the pixels that changed, whose difference and chromaDistance reach the threshold for their brightness
in the reference, and those that moved, whose difference is at least motionThreshold from the previous one.`, func(k *kernel) {
		difference, changed, moved := k.operand("difference", pixels), k.operand("changed", bitplane), k.operand("moved", bitplane)
		previous, reference, chromaDistance := k.operand("previous", pixels), k.operand("reference", pixels), k.operand("chromaDistance", halved)
		threshold, motionThreshold := k.operand("threshold", table), k.operand("motionThreshold", scalar)
		d := difference.get()
		changed.set(colorDistance(d, chromaDistance.get()).atLeast(threshold.lookup(reference.get().shiftRight(4))))
		moved.set(d.absDiff(previous.get()).atLeast(motionThreshold.get()))
	})
}

// colorDistance is |luma difference| + 2·chromaDistance, saturated.
func colorDistance(difference, chromaDistance *step) *step {
	return difference.absDiff(chromaDistance.kernel.constant(zeroDifference)).addSat(chromaDistance.addSat(chromaDistance))
}
