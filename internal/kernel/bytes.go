package kernel

// Scalar equivalents of the vector operations.

func addSat(a, b byte) byte  { return byte(min(int(a)+int(b), 255)) }
func subSat(a, b byte) byte  { return byte(max(int(a)-int(b), 0)) }
func absDiff(a, b byte) byte { return byte(max(int(a)-int(b), int(b)-int(a))) }
func mean(a, b byte) byte    { return byte((int(a) + int(b) + 1) >> 1) }
func mulQ4(a, b byte) byte   { return byte(int(a) * int(b) >> 4) }

func boolToByte(condition bool) byte {
	if condition {
		return 1
	}
	return 0
}

func bit(words []uint64, i int) byte { return byte(words[i>>6] >> (i & 63) & 1) }

func setBit(words []uint64, i int, on bool) {
	words[i>>6] = words[i>>6]&^(1<<(i&63)) | uint64(boolToByte(on))<<(i&63)
}
