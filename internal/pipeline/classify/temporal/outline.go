package temporal

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
)

// Outline holds the position and the moments of a silhouette, in pixels.
type Outline struct {
	box              geom.Box
	centroid         geom.Point
	stddevX, stddevY float64
	side             float64 // of a square of the same area
	// upperDecile and lowerDecile are the rows with a tenth of the area above and below them.
	// Unlike the box, they ignore a raised arm or noise.
	upperDecile, lowerDecile float64
	// borderContact is the number of pixels of the image's left, top, right and bottom border that the silhouette covers.
	borderContact [4]float64
}

func measureOutline(b *blob.Blob, size image.Point) Outline {
	o := Outline{box: b.Box(), centroid: b.Centroid, stddevX: math.Sqrt(b.XX), stddevY: math.Sqrt(b.YY), side: math.Sqrt(float64(b.Area))}
	for i, above := 0, 0; above*10 <= b.Area; i++ {
		o.upperDecile, above = float64(b.Runs[i].Y), above+b.Runs[i].Len()
	}
	for i, below := len(b.Runs)-1, 0; below*10 <= b.Area; i-- {
		o.lowerDecile, below = float64(b.Runs[i].Y+1), below+b.Runs[i].Len()
	}
	o.borderContact = measureBorderContact(b, size)
	return o
}

// MirrorCentroid mirrors the one value that KeypointEncoder reads and that a mirror changes.
func (o *Outline) MirrorCentroid(width int) { o.centroid.X = float64(width) - o.centroid.X }

// length approximates that of a straight body.
func (o *Outline) length() float64 {
	return float64(3.5 * geom.Point{X: o.stddevX, Y: o.stddevY}.Len())
}

// differsFrom reports whether the change from another outline is more than breathing and noise.
func (o *Outline) differsFrom(from *Outline) bool {
	const tolerance = 0.04 // of the length
	change := o.centroid.Dist(from.centroid) + math.Abs(o.stddevX-from.stddevX) + math.Abs(o.stddevY-from.stddevY)
	return change > tolerance*from.length()
}

// measureBorderContact measures a silhouette along lines just inside the image's borders, which codecs and morphology leave ragged.
func measureBorderContact(b *blob.Blob, size image.Point) (lengths [4]float64) {
	margin := size.Y/80 + 1
	inner := image.Rectangle{Max: size}.Inset(margin)
	if b.Bounds.In(inner) {
		return lengths
	}
	for _, r := range b.Runs {
		if int(r.Left) < inner.Min.X {
			lengths[0]++
		}
		if int(r.Y) == inner.Min.Y-1 {
			lengths[1] += float64(r.Len())
		}
		if int(r.Right) > inner.Max.X {
			lengths[2]++
		}
		if int(r.Y) == inner.Max.Y {
			lengths[3] += float64(r.Len())
		}
	}
	return lengths
}
