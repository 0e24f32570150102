//go:build !amd64 && !arm64

package microkernel

func listVectorSets() []*Set { return nil }
