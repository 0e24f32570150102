package nn

import (
	"testing"

	"github.com/stance/stance/internal/nn/microkernel"
)

func TestSelfCheckAcceptsCorrectKernels(t *testing.T) {
	for _, kernels := range microkernel.Supported() {
		candidate := *kernels
		candidate.Fallback = microkernel.Portable
		if selectKernels(&candidate) != &candidate {
			t.Errorf("%s was rejected", kernels.Name)
		}
	}
}

func TestSelfCheckRejectsEachFaultyKernel(t *testing.T) {
	candidate := *microkernel.Portable
	candidate.Fallback = microkernel.Portable
	for name, kernel := range map[string]*func(*microkernel.Panel){
		"Multiply": &candidate.Multiply, "Depthwise": &candidate.Depthwise,
		"DepthwiseToBytes": &candidate.DepthwiseToBytes, "MultiplyBytes": &candidate.MultiplyBytes,
	} {
		original := *kernel
		*kernel = func(p *microkernel.Panel) { // omits the last of several rows
			shortened := *p
			shortened.SourceOffsets = p.SourceOffsets[:max(len(p.SourceOffsets)-1, 1)]
			original(&shortened)
		}
		if selectKernels(&candidate) != microkernel.Portable {
			t.Errorf("a faulty %s was accepted", name)
		}
		*kernel = original
	}
}
