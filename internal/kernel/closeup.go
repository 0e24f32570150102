package kernel

func computeChiSquareTermsPortable(dst, a, b []byte, scale byte, squares *[16]byte) {
	for i := range dst {
		dst[i] = squares[min(mulQ4(absDiff(a[i], b[i]), scale), 15)]
	}
}

func applyChiSquareTestPortable(staticAge, termsAbove, terms, termsBelow []byte, critical, elapsed byte) {
	for i := range staticAge {
		sum := 0
		for x := i; x < i+3; x++ {
			sum += int(termsAbove[x]) + int(terms[x]) + int(termsBelow[x])
		}
		staticAge[i] = addSat(staticAge[i], elapsed) * boolToByte(sum < int(critical))
	}
}

func markColorChangedPortable(luma, lumaPrevious, cb, cbPrevious, cr, crPrevious []byte, bits []uint64, level byte) {
	for i := range luma {
		color := addSat(absDiff(cb[i], cbPrevious[i]), absDiff(cr[i], crPrevious[i]))
		setBit(bits, i, addSat(absDiff(luma[i], lumaPrevious[i])/2, color) >= level)
	}
}

func blendUnmaskedPortable(dst, src []byte, frozen []uint64) {
	for i := range dst {
		if bit(frozen, i) == 0 {
			dst[i] = mean(dst[i], src[i])
		}
	}
}

func addBiasPortable(dst []byte, bits []uint64, ifSet, ifClear byte) {
	for i := range dst {
		dst[i] += ifClear + bit(bits, i)*(ifSet-ifClear)
	}
}
