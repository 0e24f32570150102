package parts

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
)

// Proportions of an adult, as fraction of their height.
const (
	headHeight   = 0.13
	headWidth    = 0.1
	wristWidth   = 0.055 // with a sleeve, or an open hand
	handLength   = 0.1
	neckLength   = 0.12 // from the center of the head to between the shoulders
	shoulderSpan = 0.21
	armLength    = 0.43 // from the shoulder
)

// bodyModel is a body's size and orientation in the image.
type bodyModel struct {
	// height is the person's standing height.
	height float64
	// up is a unit vector from the body's center towards the head.
	up   geom.Point
	head geom.Point
}

func dot(a, b geom.Point) float64 { return a.X*b.X + a.Y*b.Y }

// fitBodyModel finds the head at one end of a silhouette. For a horizontal body, upBefore selects the end.
func fitBodyModel(b *blob.Blob, upBefore geom.Point) bodyModel {
	const heightPerRootArea = 2.4 // holds in any posture
	major, minor, tilt := b.Axes()
	f := bodyModel{height: max(heightPerRootArea*math.Sqrt(float64(b.Area)), 0.85*major), up: geom.Point{Y: -1}}
	if major > 1.6*minor {
		sin, cos := math.Sincos(tilt)
		f.up = geom.Point{X: sin, Y: -cos}
		if cos < 0.5 && dot(f.up, upBefore) < 0 {
			f.up = f.up.Mul(-1)
		}
	}
	f.head = f.findHeadTop(b).Sub(f.up.Mul(headHeight / 2 * f.height))
	f.head = centroidWithin(b, f.headBox().Expand(0.3*headWidth*f.height, 0))
	return f
}

// findHeadTop returns the farthest point along up that is near the body's axis and too wide for a raised arm.
func (f *bodyModel) findHeadTop(b *blob.Blob) geom.Point {
	crown, best := b.Centroid, math.Inf(-1)
	minWidth, across := int32(0.65*headWidth*f.height), f.rightVector()
	for _, r := range b.Runs {
		if r.Right-r.Left < minWidth {
			continue
		}
		at := geom.Point{X: (float64(r.Left+r.Right) + f.up.X*float64(r.Right-r.Left)) / 2, Y: float64(r.Y)}
		from := at.Sub(b.Centroid)
		if extent := dot(from, f.up) - 0.9*math.Abs(dot(from, across)); extent > best {
			crown, best = at, extent
		}
	}
	return crown
}

// centroidWithin is the centroid of the pixels inside a box, or the box's center if there are none.
func centroidWithin(b *blob.Blob, box geom.Box) geom.Point {
	rect := box.Rect()
	var area, sumX, sumY int
	for _, r := range b.Runs {
		if int(r.Y) >= rect.Max.Y {
			break
		}
		if left, correct := max(int(r.Left), rect.Min.X), min(int(r.Right), rect.Max.X); int(r.Y) >= rect.Min.Y && left < correct {
			area += correct - left
			sumX += (correct - left) * (left + correct)
			sumY += (correct - left) * (2*int(r.Y) + 1)
		}
	}
	if area == 0 {
		return box.Center()
	}
	return geom.Point{X: float64(sumX), Y: float64(sumY)}.Mul(0.5 / float64(area))
}

func (f *bodyModel) headBox() geom.Box {
	return geom.BoxAround(f.head, headWidth*f.height, headHeight*f.height)
}

// rightVector is a unit vector towards the image's right, for an upright person.
func (f *bodyModel) rightVector() geom.Point { return geom.Point{X: -f.up.Y, Y: f.up.X} }

// shoulder is on the side of rightVector for side 1, and on the other for -1.
func (f *bodyModel) shoulder(side float64) geom.Point {
	return f.head.Sub(f.up.Mul(neckLength * f.height)).Add(f.rightVector().Mul(side * shoulderSpan / 2 * f.height))
}
