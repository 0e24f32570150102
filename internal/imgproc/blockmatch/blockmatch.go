// Package blockmatch finds a block of luma from one image in another, by the least absolute difference.
package blockmatch

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
)

// gridSide is the number of samples along each side of a block.
const gridSide = 8

// Template is a grid of luma samples over a box. The zero value matches nothing.
type Template struct {
	samples [gridSide][gridSide]uint8
	step    image.Point // between samples, in pixels; zero while the template is empty
	origin  geom.Point  // the first sample's position relative to the box's center
}

// Empty reports whether the template holds no block.
func (t *Template) Empty() bool { return t.step.X == 0 }

// Capture samples box, shifted into img if it crosses the border. The template is empty if img is smaller than the grid.
func (t *Template) Capture(img *image.YCbCr, box geom.Box) {
	t.step = image.Pt(max(int(box.Width()/gridSide), 1), max(int(box.Height()/gridSide), 1))
	limit, center := t.maxCorner(img), box.Center()
	if limit.X < 0 || limit.Y < 0 {
		*t = Template{}
		return
	}
	corner := clamp(round(center).Sub(t.step.Mul(gridSide-1).Div(2)), limit)
	t.origin = geom.Point{X: float64(corner.X), Y: float64(corner.Y)}.Sub(center)
	for row := range gridSide {
		pixels := img.Y[(corner.Y+row*t.step.Y)*img.YStride+corner.X:]
		for column := range gridSide {
			t.samples[row][column] = pixels[column*t.step.X]
		}
	}
}

// Search descends from the predicted center to the best match, in steps that halve from about radius/2 pixels.
// It returns the center, refined to a fraction of a pixel, and the mean absolute difference there in luma levels.
func (t *Template) Search(img *image.YCbCr, predicted geom.Point, radius float64) (center geom.Point, meanError float64) {
	if t.Empty() {
		return predicted, math.MaxUint8
	}
	limit := t.maxCorner(img)
	best := clamp(round(predicted.Add(t.origin)), limit)
	minCost := t.computeCost(img, best)
	var costs [4]int // left of, right of, above and below best
	for step, moves := max(int(radius/2), 1), 0; step > 0; {
		start := best
		for i, offset := range [...]image.Point{{-step, 0}, {step, 0}, {0, -step}, {0, step}} {
			corner := clamp(start.Add(offset), limit)
			if costs[i] = t.computeCost(img, corner); costs[i] < minCost {
				best, minCost = corner, costs[i]
			}
		}
		if moves++; best == start || step > 1 {
			step, moves = step/2, 0
		} else if moves == 3 {
			costs, step = [4]int{}, 0
		}
	}
	center = geom.Point{X: float64(best.X), Y: float64(best.Y)}
	// At the border one neighbor is clamped to best, and its cost would bias the fit by half a pixel.
	if best.X > 0 && best.X < limit.X {
		center.X += refine(costs[0], minCost, costs[1])
	}
	if best.Y > 0 && best.Y < limit.Y {
		center.Y += refine(costs[2], minCost, costs[3])
	}
	return center.Sub(t.origin), float64(minCost) / (gridSide * gridSide)
}

// refine fits a symmetric V to three costs one pixel apart, and returns the offset of its minimum, -0.5..0.5.
func refine(before, at, after int) float64 {
	slope := max(before, after) - at
	if slope <= 0 || at == 0 {
		return 0
	}
	return float64(before-after) / float64(2*slope)
}

// computeCost is the sum of absolute differences from the block whose first sample is at corner.
func (t *Template) computeCost(img *image.YCbCr, corner image.Point) (sum int) {
	for row := range gridSide {
		pixels := img.Y[(corner.Y+row*t.step.Y)*img.YStride+corner.X:]
		for column, sample := range &t.samples[row] {
			difference := int(sample) - int(pixels[column*t.step.X])
			sum += max(difference, -difference)
		}
	}
	return sum
}

func (t *Template) maxCorner(img *image.YCbCr) image.Point {
	return img.Rect.Max.Sub(t.step.Mul(gridSide - 1)).Sub(image.Pt(1, 1))
}

func round(p geom.Point) image.Point {
	return image.Pt(int(math.Floor(p.X+0.5)), int(math.Floor(p.Y+0.5)))
}

func clamp(p, limit image.Point) image.Point {
	return image.Pt(min(max(p.X, 0), limit.X), min(max(p.Y, 0), limit.Y))
}
