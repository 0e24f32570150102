package face

import (
	"math"
	"slices"
	"sync"
)

// Channels is the number of features of a pixel: its brightness, that of its 3x3 neighborhood,
// and the strengths of horizontal and of vertical edges there. All are logarithms, so that
// the difference of two does not change with exposure, or with how dark the skin is.
const Channels = 4

// Features holds the cascade's input channels. The zero value is ready, and reuses its memory.
type Features struct {
	// Pix[(y*Width+x)*Channels+channel]; the outermost two pixels are not filled in.
	Pix           []uint8
	Width, Height int

	sums []uint64 // brightness and the two edge strengths, 16 bits each, summed over three columns
}

// Margin is the width of the border of Features that is not computed.
const Margin = 2

type logTables struct{ brightness, edge [9*255 + 1]uint8 }

// loadLogTables returns tables from sums of nine pixels to bytes. Their offsets suppress noise in dark and flat regions.
var loadLogTables = sync.OnceValue(func() *logTables {
	var t logTables
	for sum := range t.brightness {
		t.brightness[sum] = uint8(80 * math.Log1p(float64(sum)/9/12))
		t.edge[sum] = uint8(40 * math.Log1p(float64(sum)/9/1.5))
	}
	return &t
})

// Load computes the features of a gray image without row padding.
func (f *Features) Load(gray []uint8, width, height int) {
	f.Width, f.Height = width, height
	f.Pix = resizeSlice(f.Pix, width*height*Channels)
	f.sums = resizeSlice(f.sums, width*height)
	var beforePrevious, previous uint64
	for i := width; i < len(f.sums)-width; i++ {
		packed := uint64(gray[i]) | absDiff(gray[i-width], gray[i+width])<<16 | absDiff(gray[i-1], gray[i+1])<<32
		f.sums[i-1] = beforePrevious + previous + packed
		beforePrevious, previous = previous, packed
	}
	t := loadLogTables()
	for i := Margin * width; i < len(f.sums)-Margin*width; i++ {
		sum := f.sums[i-width] + f.sums[i] + f.sums[i+width]
		*(*[Channels]uint8)(f.Pix[i*Channels:]) = [Channels]uint8{
			t.brightness[9*int(gray[i])], t.brightness[uint16(sum)], t.edge[uint16(sum>>16)], t.edge[uint16(sum>>32)],
		}
	}
}

func absDiff(a, b uint8) uint64 {
	d := int(a) - int(b)
	return uint64(max(d, -d))
}

func resizeSlice[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
