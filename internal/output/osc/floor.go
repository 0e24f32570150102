package osc

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/stance/stance/internal/geom"
)

// FloorPoint is a point of the floor, in the image and in the room.
type FloorPoint struct {
	// Image is x and y as fractions of the frame size, from the top left.
	Image [2]float64 `yaml:"image"`
	// Meters is the position on the floor, with any origin and any perpendicular axes.
	Meters [2]float64 `yaml:"meters"`
}

// homography maps the image to the floor: (X, Y) = (h0·x + h1·y + h2, h3·x + h4·y + h5) / (h6·x + h7·y + 1).
// x and y are relative to origin, the centroid of the calibration points, so the denominator is positive below the horizon.
type homography struct {
	origin geom.Point
	h      []float64
}

// newHomography returns nil if points is empty.
func newHomography(points []FloorPoint) (*homography, error) {
	if len(points) == 0 {
		return nil, nil
	}
	if err := checkFloorPoints(points); err != nil {
		return nil, err
	}
	m := new(homography)
	for _, p := range points {
		m.origin = m.origin.Add(toPoint(p.Image).Mul(0.25))
	}
	var coefficients, targets []float64
	for _, p := range points {
		from, to := toPoint(p.Image).Sub(m.origin), toPoint(p.Meters)
		coefficients = append(coefficients,
			from.X, from.Y, 1, 0, 0, 0, -from.X*to.X, -from.Y*to.X,
			0, 0, 0, from.X, from.Y, 1, -from.X*to.Y, -from.Y*to.Y)
		targets = append(targets, to.X, to.Y)
	}
	var h mat.VecDense
	if err := h.SolveVec(mat.NewDense(8, 8, coefficients), mat.NewVecDense(8, targets)); err != nil {
		return nil, fmt.Errorf("floor calibration: %w", err)
	}
	m.h = h.RawVector().Data
	return m, nil
}

// checkFloorPoints requires that every triangle of points has an area, and that the mapping keeps
// the orientation of all of them or reverses that of all, as a camera does.
func checkFloorPoints(points []FloorPoint) error {
	const minArea = 1e-4
	if len(points) != 4 {
		return fmt.Errorf("floor calibration needs 4 points, got %d", len(points))
	}
	reversedCount := 0
	for i, a := range points {
		if x, y := a.Image[0], a.Image[1]; !(x >= 0 && x <= 1 && y >= 0 && y <= 1) {
			return fmt.Errorf("floor point %d: the image position must be fractions of the frame size from 0 to 1, got %v, %v", i+1, x, y)
		}
		b, c := points[(i+1)%4], points[(i+2)%4]
		imageArea, floorArea := computeSignedArea(a.Image, b.Image, c.Image), computeSignedArea(a.Meters, b.Meters, c.Meters)
		if !(math.Abs(imageArea) > minArea && math.Abs(floorArea) > minArea) {
			return fmt.Errorf("floor points %d, %d and %d are collinear", i+1, (i+1)%4+1, (i+2)%4+1)
		}
		if imageArea*floorArea < 0 {
			reversedCount++
		}
	}
	if reversedCount%4 != 0 {
		return errors.New("the floor points are in a different order in the image than in meters")
	}
	return nil
}

func toPoint(p [2]float64) geom.Point { return geom.Point{X: p[0], Y: p[1]} }

func computeSignedArea(a, b, c [2]float64) float64 {
	return ((b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0])) / 2
}

// project maps an image point to meters. ok is false at and above the horizon.
func (m *homography) project(point geom.Point) (meters geom.Point, ok bool) {
	p, h := point.Sub(m.origin), m.h
	w := h[6]*p.X + h[7]*p.Y + 1
	return geom.Point{X: h[0]*p.X + h[1]*p.Y + h[2], Y: h[3]*p.X + h[4]*p.Y + h[5]}.Mul(1 / w), w > 0
}
