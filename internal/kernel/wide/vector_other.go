//go:build !amd64

package wide

// These stubs replace the assembly, and are never called.

func thresholdDepthVector(_, _ []uint16, _ []uint64)             {}
func decimateVector(_, _ []uint16)                               {}
func depthToLumaVector([]byte, []uint16)                         {}
func convolveVector(_, _ []float32, _ int, _ []float32)          {}
func squaredDistancesVector([]uint32, *[128]byte, [][128]byte)   {}
func manhattanDistancesVector([]uint32, *[128]byte, [][128]byte) {}
func chebyshevDistancesVector([]uint32, *[128]byte, [][128]byte) {}
func findExtremaVector([]byte, []float32, int, *[2]float32)      {}
func mulAddVector(_, _, _ []float32)                             {}
func resampleVector(_, _, _, _ []byte, _ []uint32)               {}
