package microkernel

import "golang.org/x/sys/cpu"

func listVectorSets() []*Set {
	if !cpu.ARM64.HasASIMD {
		return nil
	}
	neon := Set{
		Name:             "neon",
		Multiply:         multiplyNEON,
		Depthwise:        depthwiseNEON,
		DepthwiseToBytes: depthwiseToBytesNEON,
		MultiplyBytes:    multiplyBytesNEON,
		weightedSum:      weightedSumNEON,
		maximum:          maximumNEON,
		prelu:            preluNEON,
		quantizeRows:     quantizeRowsNEON,
		convertHalves:    convertHalvesNEON,
		quantizeWeights:  quantizeWeightsNEON,
	}
	if !cpu.ARM64.HasASIMDDP {
		return []*Set{&neon}
	}
	dotProduct := neon
	dotProduct.Name = "neon-sdot"
	dotProduct.MultiplyBytes = multiplyBytesSDOT
	return []*Set{&dotProduct, &neon}
}
