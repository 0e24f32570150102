package microkernel

import "golang.org/x/sys/cpu"

func listVectorSets() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := Set{
		Name:             "avx2",
		Multiply:         multiplyAVX2,
		Depthwise:        depthwiseAVX2,
		DepthwiseToBytes: depthwiseToBytesAVX2,
		MultiplyBytes:    multiplyBytesAVX2,
		weightedSum:      weightedSumAVX2,
		maximum:          maximumAVX2,
		prelu:            preluAVX2,
		quantizeRows:     quantizeRowsAVX2,
		convertHalves:    convertHalvesAVX2,
		quantizeWeights:  quantizeWeightsAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512VNNI {
		return []*Set{&avx2}
	}
	avx512 := avx2
	avx512.Name, avx512.Fallback = "avx512-vnni", &avx2
	avx512.Multiply = multiplyAVX512
	avx512.Depthwise = depthwiseAVX512
	avx512.DepthwiseToBytes = depthwiseToBytesAVX512
	avx512.MultiplyBytes = multiplyBytesAVX512
	return []*Set{&avx512, &avx2}
}
