package main

func init() {
	define("ComputeDataTerm", `computes the data term of the Markov random field: grade, 0..5, is how many of
½, ¾, 1, 1½ and 2½ times its threshold a pixel reaches, and label is the initial label, 0 or 1. shadow marks
pixels that have the background's chroma and a luma difference within shadowRange; softShadow marks those of them
that have no new edge. jitterGain, blurGain and textureGain are in sixteenths.
Windows start one pixel to the left.`, func(k *kernel) {
		grade, label := k.operand("grade", pixels), k.operand("label", pixels)
		shadow, softShadow := k.operand("shadow", bitplane), k.operand("softShadow", bitplane)
		difference, reference := k.window("difference"), k.window("reference")
		chromaDistance, noise := k.operand("chromaDistance", halved), k.operand("noise", pixels)
		threshold, shadowRange := k.operand("threshold", table), k.operand("shadowRange", table)
		minEdge, jitterGain := k.operand("minEdge", scalar), k.operand("jitterGain", scalar)
		blurGain, textureGain := k.operand("blurGain", scalar), k.operand("textureGain", scalar)

		brightness, d, t := reference.row.at(1).shiftRight(4), difference.row.at(1), chromaDistance.get()
		edge, texture := difference.contrast(), reference.contrast()
		limit := threshold.lookup(brightness).max(noise.get()).addSat(texture.mulQ4(jitterGain.get()))
		// Blur spreads a difference past its outline, where it is less than the slope of the edge.
		evidence := colorDistance(d, t).subSat(edge.mulQ4(blurGain.get()))
		half := limit.shiftRight(1)
		exceedsLimit := evidence.atLeast(limit)
		label.set(exceedsLimit.and(k.constant(1)))
		grade.set(k.constant(0).sub(evidence.atLeast(half)).sub(evidence.atLeast(limit.subSat(half.shiftRight(1)))).sub(exceedsLimit).
			sub(evidence.atLeast(limit.addSat(half))).sub(evidence.atLeast(limit.addSat(limit).addSat(half))))

		magnitude := d.absDiff(k.constant(zeroDifference))
		inShadowRange := shadowRange.lookup(brightness).atLeast(magnitude).and(k.constant(1).atLeast(t))
		shadow.set(inShadowRange)
		softShadow.set(texture.mulQ4(textureGain.get()).addSat(minEdge.get()).atLeast(edge).and(inShadowRange))
	})

	define("SweepICM", `is one sweep of iterated conditional modes. A pixel is foreground when the weight of its grade, its foreground
neighbors of eight, and its wasForeground and moved bits sum to minScore or more.
The new labels go to dst as 0 or 1, and to bits. The window starts one pixel to the left.`, func(k *kernel) {
		dst, bits, label := k.operand("dst", pixels), k.operand("bits", bitplane), k.window("label")
		grade, wasForeground, moved := k.operand("grade", pixels), k.operand("wasForeground", bitplane), k.operand("moved", bitplane)
		weight, minScore := k.operand("weight", table), k.operand("minScore", scalar)
		sum := weight.lookup(grade.get().and(k.constant(15))).sub(wasForeground.get()).sub(moved.get()).add(label.row.at(0)).add(label.row.at(2))
		for x := range 3 {
			sum = sum.add(label.above.at(x)).add(label.below.at(x))
		}
		foreground := sum.atLeast(minScore.get())
		bits.set(foreground)
		dst.set(foreground.and(k.constant(1)))
	})
}
