package landmark

// part is the state of one body, hand or face.
type part struct {
	isFound bool
	points  []Point // the latest network output
	region  region  // that the points imply, for the next crop
	// smoothed is empty after a frame in which the part was not found.
	smoothed []Point

	// The region and time of the latest inference, and its pixels then.
	sampledRegion region
	sampledAt     float64
	thumbnail     thumbnail
}

// coincidesWith reports whether both parts were found, at a mean distance below maxDistance.
func (p *part) coincidesWith(other *part, maxDistance float64) bool {
	return p.isFound && other.isFound && measureDistance(p.points, other.points) < maxDistance
}

// recordSample remembers the pixels that an inference examines.
func (p *part) recordSample(src *source, r region) {
	p.sampledRegion, p.sampledAt = r, src.time
	src.sampleThumbnail(&p.thumbnail, r)
}

// isUnchanged reports whether an inference on r would repeat the latest one, which then stands, found or not.
func (p *part) isUnchanged(src *source, r region) bool {
	const maxRegionShift = 0.1
	// At age 0 the part was just lost, and r is the second attempt.
	if age := src.time - p.sampledAt; age == 0 || age > params.MaxReuseTime || !p.sampledRegion.isNear(r, maxRegionShift) {
		return false
	}
	var current thumbnail
	src.sampleThumbnail(&current, p.sampledRegion)
	changedCount := 0
	for i, level := range &current {
		if difference := int(level) - int(p.thumbnail[i]); max(difference, -difference) >= params.ChangeLevel {
			changedCount++
		}
	}
	return changedCount < params.MinChangedCount
}

// smooth moves each smoothed point by the fraction d²/(d²+τ²) of its distance d to the measurement, with
// τ = jitter·size. The remaining distance is at most τ/2 at any speed and frame rate, so there is no lag.
func (p *part) smooth(jitter float64) {
	switch {
	case !p.isFound:
		p.smoothed = p.smoothed[:0]
	case len(p.smoothed) == 0:
		p.smoothed = append(p.smoothed, p.points...)
	default:
		const minGain = 0.1 // removes the remaining distance at rest
		tau := jitter * p.region.size
		getGain := func(d float64) float64 { return max(d*d/(d*d+tau*tau), minGain) }
		for i, point := range p.points {
			s := &p.smoothed[i]
			s.Point, s.Score = interpolate(s.Point, point.Point, getGain(s.Dist(point.Point))), point.Score
			s.Z += (point.Z - s.Z) * getGain((point.Z-s.Z)/2) // depth is noisier
		}
	}
}
