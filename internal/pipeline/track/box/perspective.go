package box

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

const bandCount = 16

// heightEstimator learns the perspective from people who walk upright. It keeps a robust running mean of height for
// each band of rows, so that neither a long stay in one position nor a period of stooping bends the line.
type heightEstimator struct {
	footY, height, seconds [bandCount]float64
	changed                bool
}

func (e *heightEstimator) add(box geom.Box, imageHeight, dt float64) {
	const maxSeconds, maxInnovation = 5, 0.15 // the latter is a fraction of the height
	band := min(max(int(box.Bottom/imageHeight*bandCount), 0), bandCount-1)
	alpha := dt / (e.seconds[band] + dt)
	if e.seconds[band] == 0 {
		e.height[band] = box.Height()
	}
	limit := maxInnovation * e.height[band]
	e.footY[band] += alpha * (box.Bottom - e.footY[band])
	e.height[band] += alpha * min(max(box.Height()-e.height[band], -limit), limit)
	e.seconds[band] = min(e.seconds[band]+dt, maxSeconds)
	e.changed = true
}

// fit is a line through the bands by iteratively reweighted least squares. While the bands are close together,
// a prior puts the horizon at the top of the image.
func (e *heightEstimator) fit(p *state.Perspective, imageHeight float64) {
	if !e.changed {
		return
	}
	e.changed = false
	for iteration := range 3 {
		var n, sumY, sumH, sumYY, sumYH float64
		for band, seconds := range e.seconds {
			y, h, w := e.footY[band], e.height[band], math.Sqrt(seconds)
			if iteration > 0 && w > 0 {
				residual := (p.HeightAt(y) - h) / (0.12 * h)
				w /= 1 + residual*residual
			}
			n, sumY, sumH, sumYY, sumYH = n+w, sumY+w*y, sumH+w*h, sumYY+w*y*y, sumYH+w*y*h
		}
		priorSpread := 0.03 * imageHeight
		prior := n * priorSpread * priorSpread
		p.Slope = max((sumYH-sumY*sumH/n+prior*sumH/sumY)/(sumYY-sumY*sumY/n+prior), 0)
		p.Base, p.Confidence = (sumH-p.Slope*sumY)/n, min(n/4, 1)
	}
}

// expectedHeight is the height of someone whose feet are on row y, or 0 while the perspective is unknown.
func expectedHeight(p state.Perspective, y float64) float64 {
	const minConfidence = 0.5
	if p.Confidence < minConfidence {
		return 0
	}
	return max(p.HeightAt(y), 0)
}

// SetPerspective replaces the learned perspective, such as with one from before a restart. It seeds every band below
// the horizon with a small weight, so that new observations soon prevail.
func (k *Tracker) SetPerspective(p state.Perspective, imageHeight float64) {
	const fullConfidenceWeight = 4 // as in fit
	e, seededCount := &k.heights, 0.0
	*e, k.step.perspective = heightEstimator{}, p
	for band := range bandCount {
		if y := (float64(band) + 0.5) / bandCount * imageHeight; p.HeightAt(y) > 0 {
			e.footY[band], e.height[band] = y, p.HeightAt(y)
			seededCount++
		}
	}
	for band, height := range e.height {
		if weight := fullConfidenceWeight * p.Confidence / seededCount; height > 0 {
			e.seconds[band] = weight * weight
		}
	}
}
