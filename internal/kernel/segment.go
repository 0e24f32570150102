package kernel

// ZeroDifference encodes a pixel that equals the reference.
const ZeroDifference = 128

func markChangedPortable(current, currentRight, previous, previousRight []byte, bits []uint64, level byte) {
	for i := range current {
		setBit(bits, i, absDiff(mean(current[i], currentRight[i]), mean(previous[i], previousRight[i])) >= level)
	}
}

func subtractBackgroundPortable(difference, current, reference []byte, base, slope *[16]byte) {
	for i := range difference {
		difference[i] = byte(min(max(ZeroDifference+int(current[i])-int(applyCurve(reference[i], base, slope)), 0), 255))
	}
}

func blurBinomialPortable(dst, above, row, below []byte) {
	blurColumn := func(x int) byte { return ^mean(mean(above[x], below[x]), row[x]) }
	for i := range dst {
		dst[i] = ^mean(mean(blurColumn(i), blurColumn(i+2)), blurColumn(i+1))
	}
}

func computeChromaDistancePortable(dst, cb, backgroundCb, cr, backgroundCr []byte, shadowRange, noise byte) {
	excess := func(difference, background byte) byte {
		if difference > ZeroDifference {
			return subSat(difference-ZeroDifference, mulQ4(subSat(ZeroDifference, background), shadowRange))
		}
		return subSat(ZeroDifference-difference, mulQ4(subSat(background, ZeroDifference), shadowRange))
	}
	for i := range dst {
		dst[i] = subSat(addSat(excess(cb[i], backgroundCb[i]), excess(cr[i], backgroundCr[i])), noise)
	}
}

func subtractContrastPortable(dst, above, row, below []byte, fraction byte) {
	for i := range dst {
		dst[i] = subSat(row[i+1], mulQ4(contrast(above[i:], row[i:], below[i:]), fraction))
	}
}

func colorDistance(difference, chromaDistance byte) byte {
	return addSat(absDiff(difference, ZeroDifference), addSat(chromaDistance, chromaDistance))
}

func thresholdChangePortable(difference []byte, changed, moved []uint64, previous, reference, chromaDistance []byte, threshold *[16]byte, motionThreshold byte) {
	for i, d := range difference {
		setBit(changed, i, colorDistance(d, chromaDistance[i/2]) >= threshold[reference[i]>>4])
		setBit(moved, i, absDiff(d, previous[i]) >= motionThreshold)
	}
}
