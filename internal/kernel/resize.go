package kernel

func downsample2x2Portable(dst, top, bottom []byte) {
	for i := range dst {
		dst[i] = mean(mean(top[2*i], top[2*i+1]), mean(bottom[2*i], bottom[2*i+1]))
	}
}

func averagePortable(dst, a, b []byte) {
	for i := range dst {
		dst[i] = mean(a[i], b[i])
	}
}

func thresholdPortable(src []byte, bits []uint64, level byte) {
	for i, v := range src {
		setBit(bits, i, v >= level)
	}
}

func applyToneCurvePortable(dst, src []byte, base, slope *[16]byte) {
	for i := range dst {
		dst[i] = applyCurve(src[i], base, slope)
	}
}

func applyCurve(v byte, base, slope *[16]byte) byte {
	return addSat(base[v>>4], mulQ4(slope[v>>4], v&15))
}
