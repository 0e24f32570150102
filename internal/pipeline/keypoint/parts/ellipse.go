package parts

import (
	"math"

	"github.com/stance/stance/internal/imgproc/blob"
)

// The ellipse tests of Habili, Lim and Moini. Their limits (an axis ratio of 1.4 to 1.8, a fit of 0.8) suit
// one signer in frontal view. These allow for hair, beards, necks and turned heads.
const (
	faceMaxTilt       = 40 * math.Pi / 180
	faceMaxRatio      = 2.4
	roundRatio        = 1.25 // below which a patch has no orientation
	faceMinEllipseFit = 0.6
)

// IsFaceShaped reports whether a patch of skin is upright, oval and about fills its best-fit ellipse.
func IsFaceShaped(b *blob.Blob) bool {
	major, minor, tilt := b.Axes()
	ratio := major / minor
	return ratio <= faceMaxRatio && (ratio < roundRatio || math.Abs(tilt) <= faceMaxTilt) &&
		computeEllipseFit(b) >= faceMinEllipseFit
}

// computeEllipseFit is the patch's area inside its best-fit ellipse, less that outside, over the ellipse's area.
func computeEllipseFit(b *blob.Blob) float64 {
	determinant := b.XX*b.YY - b.XY*b.XY
	var inside float64
	for _, r := range b.Runs {
		// The ellipse is where the Mahalanobis distance is below 2.
		dy := float64(r.Y) + 0.5 - b.Centroid.Y
		midX, half := b.Centroid.X+b.XY/b.YY*dy, math.Sqrt(max(4-dy*dy/b.YY, 0)*determinant/b.YY)
		inside += max(min(float64(r.Right), midX+half)-max(float64(r.Left), midX-half), 0)
	}
	return (2*inside - float64(b.Area)) / (4 * math.Pi * math.Sqrt(determinant))
}
