package face

import (
	"bytes"
	_ "embed" // for the trained cascade
	"encoding/binary"
	"sync"
)

// Geometry of the detection window, in pixels of a pyramid level.
const (
	Window = 24
	// WindowFaceWidth is the width, cheek to cheek, of a face that fits the window.
	WindowFaceWidth = 17.0
	// FernDepth is the number of tests in a fern.
	FernDepth = 5
	// ScoreUnit is the integer score that stands for one unit of half the log odds.
	ScoreUnit = 256
)

// Test compares two features of a window: A - B > Threshold.
type Test struct {
	A, B      Feature
	Threshold int16
}

// Feature is a byte of a window: Column is x*Channels + channel.
type Feature struct{ Row, Column uint8 }

// Fern is one stage of a boosted soft cascade. Its tests are the bits of an index into Votes,
// and it rejects a window whose running score is below RejectionThreshold.
type Fern struct {
	Tests              [FernDepth]Test
	Votes              [1 << FernDepth]int16
	RejectionThreshold int32
}

//go:generate go run ../../../cmd/trainface -o cascade.bin
//go:embed cascade.bin
var cascadeFile []byte

var loadCascade = sync.OnceValue(func() []Fern {
	ferns := make([]Fern, len(cascadeFile)/binary.Size(Fern{}))
	_ = binary.Read(bytes.NewReader(cascadeFile), binary.LittleEndian, ferns) // ferns is sized from the file, so this cannot fail
	return ferns
})

// Rejected is the score of a window that a fern rejected.
const Rejected = -1 << 30

// Score runs the cascade on the window whose top left pixel is (x, y).
func (f *Features) Score(ferns []Fern, x, y int) int32 {
	window := f.Pix[(y*f.Width+x)*Channels:]
	stride := f.Width * Channels
	var score int32
	for i := range ferns {
		fern, leaf := &ferns[i], 0
		for j := range fern.Tests {
			t := &fern.Tests[j]
			difference := int(window[int(t.A.Row)*stride+int(t.A.Column)]) - int(window[int(t.B.Row)*stride+int(t.B.Column)])
			leaf += leaf + int(uint64(int(t.Threshold)-difference)>>63)
		}
		if score += int32(fern.Votes[leaf%len(fern.Votes)]); score < fern.RejectionThreshold {
			return Rejected
		}
	}
	return score
}
