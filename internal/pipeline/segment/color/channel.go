package color

import (
	"bytes"

	"github.com/stance/stance/internal/kernel"
)

// plane is a byte for each pixel, padded above and below so that kernels can read any pixel's neighbors.
type plane struct {
	pix    []byte // pixel (x, y) is pix[y*stride+x]
	padded []byte // pix and the padding
	stride int
}

const sidePadding = 64

func newPlane(stride, height int, value byte) plane {
	padded := bytes.Repeat([]byte{value}, stride*(height+2)+2*sidePadding)
	return plane{padded[stride+sidePadding:][:stride*height], padded, stride}
}

// window returns the rows above, at and below pix[index], each from one pixel to its left.
func (p *plane) window(index int) (above, row, below []byte) {
	start := index + sidePadding - 1
	return p.padded[start:], p.padded[start+p.stride:], p.padded[start+2*p.stride:]
}

// channel is the background model of one of Y, Cb and Cr.
type channel struct {
	current            []byte
	background         plane                  // under the illumination at initialization, or at the latest bakeCurve
	previousBackground []byte                 // each pixel's background before it was last replaced
	latchedBackground  [samplePointCount]byte // the background at the sample points, with hysteresis
	curve              toneCurve              // from background to the current illumination
	difference         plane                  // kernel.ZeroDifference + current - expected, blurred to reduce the noise
	tile               plane                  // tileRows rows of difference before the blur
	noiseStddev        float64                // of difference, in levels
}

// tileRows keeps a tile in the L1 cache.
const tileRows = 24

func newChannel(initial []byte, stride int) channel {
	height := len(initial) / stride
	c := channel{
		background: newPlane(stride, height, 0), previousBackground: bytes.Clone(initial), curve: newIdentityCurve(),
		difference: newPlane(stride, height, kernel.ZeroDifference), tile: newPlane(stride, tileRows+2, kernel.ZeroDifference),
	}
	copy(c.background.pix, initial)
	copy(c.background.padded[sidePadding:], initial[:stride]) // replicated, so that the top and bottom rows have no false gradient
	copy(c.background.padded[sidePadding+stride+len(initial):], initial[len(initial)-stride:])
	return c
}

// expectedLevel is the background at index under the current illumination.
func (c *channel) expectedLevel(index int) int { return int(c.curve.forward[c.background.pix[index]]) }

func (c *channel) computeDifference() {
	stride, size := c.tile.stride, len(c.current)
	subtract := func(dst []byte, index int) {
		kernel.SubtractBackground(dst, c.current[index:], c.background.pix[index:], &c.curve.base, &c.curve.slope)
	}
	for start := 0; start < size; start += tileRows * stride {
		length := min(tileRows*stride, size-start)
		subtract(c.tile.pix[:stride], max(start-stride, 0))
		subtract(c.tile.pix[stride:][:length], start)
		subtract(c.tile.pix[stride+length:][:stride], min(start+length, size-stride))
		above, row, below := c.tile.window(stride)
		kernel.BlurBinomial(c.difference.pix[start:][:length], above, row, below)
	}
}

// replaceBackground sets the background from current[start:end]. A pixel that reverts to previousBackground
// discards the level in between, which may have been a person who will return to that position.
func (c *channel) replaceBackground(start, end int) {
	const tolerance = 12 // levels
	for i := start; i < end; i++ {
		level := c.curve.applyInverse(c.current[i])
		if abs(int(level)-int(c.previousBackground[i])) > tolerance {
			c.previousBackground[i] = c.background.pix[i]
		}
		c.background.pix[i], c.difference.pix[i] = level, kernel.ZeroDifference
	}
}

// updateMedian moves the background one step toward the current frame where updateMask is set.
func (c *channel) updateMedian(updateMask []uint64) {
	kernel.UpdateMedian(c.background.pix[:len(c.current)&^63], c.current, updateMask, &c.curve.base, &c.curve.slope)
}

// bakeCurve applies the tone curve to the stored backgrounds, and resets it to the identity.
func (c *channel) bakeCurve() {
	kernel.ApplyToneCurve(c.background.pix, c.background.pix, &c.curve.base, &c.curve.slope)
	kernel.ApplyToneCurve(c.previousBackground, c.previousBackground, &c.curve.base, &c.curve.slope)
	c.curve = newIdentityCurve()
}

func abs(v int) int { return max(v, -v) }
