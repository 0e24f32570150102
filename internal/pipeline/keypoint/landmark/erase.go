package landmark

import (
	"image"

	"github.com/stance/stance/internal/geom"
)

// eraseHand paints a hand gray in the crop, with discs along each finger from the wrist.
func (n *network) eraseHand(h *hand) {
	const fingerJointCount, discsPerBone, gray = 4, 4, 76
	side := float64(n.size)
	radius := 0.06 * h.region.size / n.region.size * side
	for i := 1; i < HandCount; i++ {
		parent := i - 1
		if parent%fingerJointCount == 0 {
			parent = handWrist
		}
		for step := range discsPerBone {
			x, y := n.region.fromImage(interpolate(h.points[i].Point, h.points[parent].Point, float64(step)/discsPerBone))
			center := geom.Point{X: (x + 0.5) * side, Y: (y + 0.5) * side}
			for column, row := range geom.Points(geom.BoxAround(center, 2*radius, 2*radius).Rect().Intersect(image.Rect(0, 0, n.size, n.size))) {
				if dx, dy := float64(column)-center.X, float64(row)-center.Y; dx*dx+dy*dy <= radius*radius {
					pixel := n.rgb[3*(row*n.size+column):][:3]
					pixel[0], pixel[1], pixel[2] = gray, gray, gray
				}
			}
		}
	}
}
