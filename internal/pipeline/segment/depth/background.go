package depth

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	// The confidence of a pixel and its coveredCount count updates, of which there is one in each Params.UpdatePeriod.
	initialConfidence = 4
	maxConfidence     = 8
	// farReadingPenalty is the confidence that a reading from behind the background costs: the model cannot be right then.
	farReadingPenalty = 4
)

// background is the minimum-depth model of Stone and Skubic: each pixel's nearest reading of the empty scene.
// They train it offline. This one learns continuously from the pixels outside people.
type background struct {
	minDepth     []uint16 // mm; 0 where the background has had no reading
	limit        []uint16 // a reading up to this is foreground
	floorLimit   []uint16 // the limit where minDepth is 0
	confidence   []uint8
	coveredCount []uint8 // rises while a reading is in front of the background
	pendingRows  float64 // rows whose update is due
	nextRow      int
}

func newBackground(pixels int) *background {
	return &background{
		minDepth: make([]uint16, pixels), limit: make([]uint16, pixels), floorLimit: make([]uint16, pixels),
		confidence: make([]uint8, pixels), coveredCount: make([]uint8, pixels),
	}
}

// setFloor computes floorLimit, so that sporadic readings of a specular or dark floor are not foreground.
func (b *background) setFloor(d *state.Depth, plane state.Plane) {
	for y := range d.Height {
		for x := range d.Width {
			i, limit := y*d.Width+x, float64(math.MaxUint16)
			ray := d.Camera.Unproject(geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}, 1)
			if descent := -plane.Up.Dot(ray); descent > 0 {
				limit = min((plane.Offset-params.FloorClearance)/descent, limit)
			}
			if b.floorLimit[i] = uint16(limit); b.minDepth[i] == 0 {
				b.limit[i] = b.floorLimit[i]
			}
		}
	}
}

// resetPixel reinitializes pixel i with the reading z, which may be 0.
func (b *background) resetPixel(i int, z uint16) {
	b.minDepth[i], b.limit[i], b.confidence[i], b.coveredCount[i] = z, computeLimit(z), initialConfidence, 0
	if z == 0 {
		b.limit[i] = b.floorLimit[i]
	}
}

func computeLimit(z uint16) uint16 { return uint16(max(int(z)-noiseAt(z), 0)) }

// update learns the rows that are due after the given seconds, except for the protected pixels.
func (b *background) update(d *state.Depth, protected *mask.Mask, seconds float64) {
	b.pendingRows = min(b.pendingRows+float64(seconds*float64(d.Height)/params.UpdatePeriod), float64(d.Height))
	for ; b.pendingRows >= 1; b.pendingRows-- {
		protectedRow, start := protected.Row(b.nextRow), b.nextRow*d.Width
		minDepth := b.minDepth[start:][:d.Width]
		for x, z := range d.Row(b.nextRow) {
			if z|minDepth[x] != 0 && protectedRow[x>>6]>>(x&63)&1 == 0 {
				b.updatePixel(start+x, z)
			}
		}
		b.nextRow = (b.nextRow + 1) % d.Height
	}
}

func (b *background) updatePixel(i int, z uint16) {
	switch minDepth := b.minDepth[i]; {
	case z == 0:
		// A pixel at maxConfidence is in a sensor shadow. Any other may hold an object that has left, with nothing in range behind it.
		if b.confidence[i] < maxConfidence {
			b.lowerConfidence(i, z, 1)
		}
	case minDepth == 0:
		b.resetPixel(i, z)
	case z <= b.limit[i]:
		if b.coveredCount[i] += 2; b.coveredCount[i] >= 2*params.AbsorbUpdates {
			b.resetPixel(i, z)
		}
	case int(z)-int(minDepth) > 2*int(minDepth-b.limit[i]):
		b.lowerConfidence(i, z, farReadingPenalty)
	default:
		minDepth = uint16(int(minDepth) + min(max(int(z)-int(minDepth), -params.MaxDrift), 1))
		b.minDepth[i], b.limit[i] = minDepth, computeLimit(minDepth)
		b.confidence[i], b.coveredCount[i] = min(b.confidence[i]+2, maxConfidence), max(b.coveredCount[i], 1)-1
	}
}

// lowerConfidence subtracts cost from the confidence of pixel i, and resets it to z when none is left.
func (b *background) lowerConfidence(i int, z uint16, cost uint8) {
	if b.confidence[i] <= cost {
		b.resetPixel(i, z)
	} else {
		b.confidence[i] -= cost
	}
}
