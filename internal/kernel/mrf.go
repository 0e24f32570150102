package kernel

func contrast(above, row, below []byte) byte {
	return max(absDiff(row[0], row[2]), absDiff(above[1], below[1]))
}

func computeDataTermPortable(grade, label []byte, shadow, softShadow []uint64,
	differenceAbove, difference, differenceBelow, referenceAbove, reference, referenceBelow, chromaDistance, noise []byte,
	threshold, shadowRange *[16]byte, minEdge, jitterGain, blurGain, textureGain byte,
) {
	for i := range grade {
		brightness := reference[i+1] >> 4
		edge := contrast(differenceAbove[i:], difference[i:], differenceBelow[i:])
		texture := contrast(referenceAbove[i:], reference[i:], referenceBelow[i:])
		limit := addSat(max(threshold[brightness], noise[i]), mulQ4(texture, jitterGain))
		evidence := subSat(colorDistance(difference[i+1], chromaDistance[i/2]), mulQ4(edge, blurGain))
		half := limit / 2
		label[i] = boolToByte(evidence >= limit)
		grade[i] = boolToByte(evidence >= half) + boolToByte(evidence >= limit-half/2) + label[i] +
			boolToByte(evidence >= addSat(limit, half)) + boolToByte(evidence >= addSat(addSat(limit, limit), half))

		magnitude := absDiff(difference[i+1], ZeroDifference)
		inShadowRange := magnitude <= shadowRange[brightness] && chromaDistance[i/2] <= 1
		setBit(shadow, i, inShadowRange)
		setBit(softShadow, i, inShadowRange && edge <= addSat(mulQ4(texture, textureGain), minEdge))
	}
}

func sweepICMPortable(dst []byte, bits []uint64, above, row, below, grade []byte, wasForeground, moved []uint64, weight *[16]byte, minScore byte) {
	for i := range dst {
		neighbors := above[i] + above[i+1] + above[i+2] + row[i] + row[i+2] + below[i] + below[i+1] + below[i+2]
		foreground := weight[grade[i]&15]+neighbors+bit(wasForeground, i)+bit(moved, i) >= minScore
		setBit(bits, i, foreground)
		dst[i] = boolToByte(foreground)
	}
}
