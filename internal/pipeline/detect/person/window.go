package person

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/crop"
	"github.com/stance/stance/internal/pipeline/detect/person/movenet"
)

// window is a region of the working image that needs an inference.
type window struct {
	box geom.Box
	// scale is input pixels per working pixel.
	scale float64
	// quarterTurns rotates the input, so that the network sees a lying person upright.
	quarterTurns int
	// magnified is set for a survey above the base scale.
	magnified bool
}

// inputSize rounds the window up to the network's size multiple. A slight excess is cropped instead.
func (w window) inputSize() image.Point {
	const tolerance = 0.15 // of a multiple
	roundUp := func(length float64) int {
		return max(int(math.Ceil(length*w.scale/movenet.SizeMultiple-tolerance)), 2) * movenet.SizeMultiple
	}
	return image.Pt(roundUp(w.box.Width()), roundUp(w.box.Height()))
}

// cost estimates the time of an inference, in input pixels.
func (w window) cost() int {
	const overhead = 2000 // reading the weights
	size := w.inputSize()
	return size.X*size.Y + overhead
}

// union covers both windows at the finer scale.
func (w window) union(other window) window {
	return window{w.box.Union(other.box), max(w.scale, other.scale), w.quarterTurns, w.magnified || other.magnified}
}

// toCrop returns the input's geometry. The slack of rounding up goes to the inside of activeArea.
func (w window) toCrop(activeArea geom.Box) crop.Window {
	size := w.inputSize()
	box := geom.BoxAround(w.box.Center(), float64(size.X)/w.scale, float64(size.Y)/w.scale).ShiftInto(activeArea)
	right := [...]geom.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}[w.quarterTurns].Mul(1 / w.scale)
	if w.quarterTurns%2 == 1 {
		size.X, size.Y = size.Y, size.X
	}
	return crop.Around(box.Center(), size, right)
}

// mergeWindows joins windows wherever one inference is cheaper than two, and the scales are compatible.
func mergeWindows(windows []window) []window {
	const maxScaleRatio = 1.5
	for i := 0; i < len(windows); i++ {
		for j := range i {
			a, b := windows[i], windows[j]
			compatible := a.quarterTurns == b.quarterTurns && max(a.scale, b.scale) <= maxScaleRatio*min(a.scale, b.scale)
			if merged := a.union(b); compatible && merged.cost() <= a.cost()+b.cost() {
				windows[j], windows[i] = merged, windows[len(windows)-1]
				windows, i = windows[:len(windows)-1], 0
				break
			}
		}
	}
	return windows
}
