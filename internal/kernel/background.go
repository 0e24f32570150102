package kernel

func updateMedianPortable(reference, current []byte, updateMask []uint64, base, slope *[16]byte) {
	stepSize := func(difference byte) byte { return min(difference, 1) + difference/8 }
	for i, r := range reference {
		if bit(updateMask, i) == 1 {
			expected := applyCurve(r, base, slope)
			reference[i] = subSat(addSat(r, stepSize(subSat(current[i], expected))), stepSize(subSat(expected, current[i])))
		}
	}
}

func updateNoisePortable(noise, difference []byte, updateMask []uint64, decrement byte) {
	for i, n := range noise {
		if bit(updateMask, i) == 1 {
			magnitude := absDiff(difference[i], ZeroDifference)
			target := addSat(magnitude, magnitude)
			noise[i] = n + boolToByte(target > n) - min(subSat(n, target), decrement)
		}
	}
}

func updateStaticAgePortable(staticAge []byte, moved, reachedShort, reachedLong []uint64, elapsed, shortAge, longAge byte) {
	for i := range staticAge {
		staticAge[i] = addSat(staticAge[i], elapsed) * (1 - bit(moved, i))
		setBit(reachedShort, i, staticAge[i] >= shortAge)
		setBit(reachedLong, i, staticAge[i] >= longAge)
	}
}
