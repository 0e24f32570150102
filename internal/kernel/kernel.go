// Package kernel has the hot loops over rows of bytes. Each is described once in gen, which writes its
// AVX2 and NEON assembly, and has a portable implementation here with identical results.
//
// The length of a kernel's first slice is the number of pixels; the other slices may be longer.
// Pixel i of a []uint64 is bit i%64 of word i/64, and such kernels take a multiple of 64 pixels.
package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

//go:generate go -C gen run . -out ../vector_amd64.s -pkg kernel
//go:generate gofmt -w .

// useVector is false on x86 without AVX2, as under GODEBUG=cpu.avx2=off. Every arm64 has NEON.
var useVector = cpu.X86.HasAVX2 || runtime.GOARCH == "arm64"

// InstructionSet names the kernels in use.
func InstructionSet() string {
	switch {
	case !useVector:
		return "portable"
	case runtime.GOARCH == "arm64":
		return "NEON"
	}
	return "AVX2"
}
