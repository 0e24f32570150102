package asift

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// view is a simulated oblique view of an image, and the features found in it.
type view struct {
	// The image is rotated by an angle with this sine and cosine, and its height divided by tilt.
	sin, cos, tilt        float32
	rotatedCenter, center [2]float32 // of the rotated image, and of the original

	points      []geom.Point // in the original
	descriptors []descriptor
}

// toSource maps a point of the view to the source image, and reports whether it lies at least sigma inside the image.
func (v *view) toSource(x, y, sigma float32) (geom.Point, bool) {
	x, y = v.unrotate(x, float32(y*v.tilt))
	inside := min(x, y, 2*v.center[0]-x, 2*v.center[1]-y) >= sigma
	return geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}, inside
}

func (v *view) unrotate(x, y float32) (float32, float32) {
	x, y = x-v.rotatedCenter[0], y-v.rotatedCenter[1]
	return v.center[0] + det(x, y, v.sin, v.cos), v.center[1] + dot(x, y, v.sin, v.cos)
}

// tiltOf is √2 to the power of a level: the sampling of Morel and Yu.
func tiltOf(level int) float64 { return math.Sqrt(float64(int(1) << level)) }

// rotationCount is the number of rotations over 180° at a level: one for each 72°/tilt.
func rotationCount(level int) int {
	if level == 0 {
		return 1
	}
	return int(math.Ceil(180 / 72.0 * tiltOf(level)))
}

// simulator makes views. The zero value is ready, and reuses its memory.
type simulator struct {
	detector
	rotated, tilted plane
	antialias       [MaxLevel + 1][]float32
}

// simulate fills v with the features of one view of an image.
func (s *simulator) simulate(v *view, img *plane, level, rotation int) {
	tilt := tiltOf(level)
	sin, cos := math.Sincos(math.Pi * float64(rotation) / float64(rotationCount(level)))
	sin, cos = math.Round(sin*1e6)/1e6, math.Round(cos*1e6)/1e6 // the last digits differ between processors
	w, h := float32(img.width), float32(img.height)
	width, height := int(dot(w, h, float32(math.Abs(cos)), float32(sin))+0.5), int(dot(w, h, float32(sin), float32(math.Abs(cos)))+0.5)
	*v = view{
		sin: float32(sin), cos: float32(cos), tilt: float32(tilt),
		rotatedCenter: [2]float32{float32(width-1) / 2, float32(height-1) / 2}, center: [2]float32{(w - 1) / 2, (h - 1) / 2},
		points: v.points[:0], descriptors: v.descriptors[:0],
	}
	if level == 0 {
		s.detect(v, img)
		return
	}
	s.rotated.resize(width, height)
	for y := range height {
		row := s.rotated.row(y)
		fromX, fromY := v.unrotate(0, float32(y))
		for x := range row {
			row[x] = img.at(fromX+float32(float32(x)*v.cos), fromY+float32(float32(x)*v.sin))
		}
	}
	if s.antialias[level] == nil {
		s.antialias[level] = gaussian(0.8 * math.Sqrt(float64(int(1)<<level-1)))
	}
	s.blurColumns(&s.rotated, &s.rotated, s.antialias[level])
	s.subsampleRows(tilt)
	s.detect(v, &s.tilted)
}

// subsampleRows fills s.tilted with rows of s.rotated that are tilt apart.
func (s *simulator) subsampleRows(tilt float64) {
	s.tilted.resize(s.rotated.width, int(float64(s.rotated.height-2)/tilt)+1)
	for y := range s.tilted.height {
		index, fraction := math.Modf(float64(float64(y) * tilt))
		row, above, below := s.tilted.row(y), s.rotated.row(int(index)), s.rotated.row(int(index)+1)
		for x := range row {
			row[x] = lerp(above[x], below[x], float32(fraction))
		}
	}
}
