package posture

import (
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/state"
)

// standingReference is a person's size when they last stood in full view. It replaces the paper's reference pose.
type standingReference struct {
	distances  [3]float64
	footY      float64
	confidence float64 // 0..1
}

// measureDistances returns head to lowest point, head to centroid, and half the major axis.
func measureDistances(b *blob.Blob) [3]float64 {
	major, _, _ := b.Axes()
	return [3]float64{float64(b.Bounds.Dy()), b.Centroid.Y - float64(b.Bounds.Min.Y), roundToFloat32(major / 2)}
}

func (r *standingReference) update(e *evidence, posture state.Posture) {
	const (
		minHeadHeight = 0.85 // body heights
		learningRate  = 0.4  // for each step
	)
	if posture != state.Standing || e.estimate.HeadHeight < minHeadHeight || e.confidence == 0 {
		return
	}
	weight := learningRate * e.confidence
	r.confidence += float64(weight * (1 - r.confidence))
	alpha := weight / r.confidence // 1 the first time
	for i, distance := range measureDistances(&e.track.Silhouette) {
		r.distances[i] += float64(alpha * (distance - r.distances[i]))
	}
	r.footY += float64(alpha * (e.track.Silhouette.Box().Bottom - r.footY))
}

// scaleAt is the factor by which the person's size changes when they stand on row footY.
func (r *standingReference) scaleAt(p state.Perspective, footY float64) float64 {
	return 1 + float64(p.Confidence*(max(p.HeightAt(footY), 1)/max(p.HeightAt(r.footY), 1)-1))
}

// roundToFloat32 drops the last bits, in which functions such as math.Atan2 differ between processors.
func roundToFloat32(v float64) float64 { return float64(float32(v)) }
