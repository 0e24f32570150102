package main

import (
	"image"
	"math"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// projectedPose is the exact keypoints of a body in the image.
type projectedPose struct {
	points   [state.KeypointCount]geom.Point
	isHidden [state.KeypointCount]bool // behind furniture or outside the image
	scale    float64                   // pixels per meter
	// difficulty is what the pose and its occlusion subtract from the detector's quality.
	difficulty float64
}

func projectPose(b *synth.Body, s scenario, segmenter *segmenter) (p projectedPose) {
	_, p.scale = s.view.project(b.Capsules[0].A)
	var extent geom.Box
	for i, keypoint := range b.Keypoints {
		if s.isPet {
			keypoint = b.Capsules[i%len(b.Capsules)].B
		}
		p.points[i], _ = s.view.project(keypoint)
		extent = extent.Union(geom.BoxAround(p.points[i], 1, 1))
		if p.isHidden[i] = segmenter.isHidden(p.points[i], b); p.isHidden[i] {
			p.difficulty += 0.022
		}
	}
	// The pose network was trained on upright, unfolded people.
	uprightness := (p.points[state.LeftHip].Y - p.points[state.LeftShoulder].Y) / (skeleton.TrunkLength * p.scale)
	p.difficulty += 0.26*min(max(0.7-uprightness, 0), 1.3) + 0.3*max(1-max(extent.Width(), extent.Height())/p.scale, 0)
	p.difficulty += [state.PostureCount]float64{state.Unknown: 0.08, state.Sitting: 0.08, state.Squatting: 0.12, state.Lying: 0.12}[b.Posture]
	if s.isPet {
		p.difficulty = 0.65
	}
	return p
}

func (p *projectedPose) mirror(width int) {
	for i := range p.points {
		p.points[i].X = float64(width) - p.points[i].X
	}
	swapSides(&p.points)
	swapSides(&p.isHidden)
}

func swapSides[T any](values *[state.KeypointCount]T) {
	for left := state.LeftEye; left < state.KeypointCount; left += 2 {
		values[left], values[left+1] = values[left+1], values[left]
	}
}

// detector is a model of MoveNet's errors. Its constants follow the network's scores, and its disagreement between a
// frame and its mirror image, on real footage: the mean keypoint score is 0.67 for standing and 0.42 for lying people,
// the error is 2 to 4 cm above a score of 0.45 and 20 cm below 0.3, and a sixth of lying people have swapped sides.
type detector struct {
	rng.Source
	bounds geom.Box

	// These are fixed for an episode.
	baseQuality, jitterScale, staleProbability float64
	hipShift                                   float64 // toward the shoulders, as a fraction of the trunk

	// These are autoregressive with unit variance, because errors persist while the image changes little.
	qualityNoise, missNoise, swapNoise, confusionNoise float64
	keypointNoise                                      [state.KeypointCount]struct{ x, y, score float64 }

	previous  *projectedPose // at the last inference
	detection state.Detection
	isFound   bool
}

// maxScores are the mean scores of the face, shoulders, elbows, wrists, hips, knees and ankles at quality 1.
var maxScores = [state.KeypointCount]float64{0.63, 0.63, 0.63, 0.66, 0.66, 0.82, 0.82, 0.69, 0.69, 0.6, 0.6, 0.86, 0.86, 0.74, 0.74, 0.69, 0.69}

func newDetector(random rng.Source, size image.Point) *detector {
	lowLightLoss := random.ValueOrZero(0.3, random.Skewed(0.1, 0.9))
	return &detector{
		Source: random, bounds: geom.BoxOf(image.Rectangle{Max: size}),
		baseQuality: 1.04 - random.Skewed(0, 0.35) - lowLightLoss, jitterScale: random.Uniform(0.7, 1.7),
		staleProbability: random.Skewed(0, 0.3), hipShift: random.Normal(0, 0.07),
	}
}

// detect returns the pose network's result for the next step, or nil for a miss. It is valid until the next call.
func (d *detector) detect(pose *projectedPose) *state.Detection {
	const stillDistance = 0.03 // meters
	motion := 1.0              // mean displacement since the last inference, in meters
	if d.previous != nil {
		motion = 0
		for i, point := range pose.points {
			motion += point.Dist(d.previous.points[i]) / pose.scale / state.KeypointCount
		}
	}
	// The scheduler skips still people, and a few steps fall between two inferences.
	if isSkipped := motion < stillDistance && d.Bernoulli(0.85) || motion < 0.2 && d.Bernoulli(d.staleProbability); !isSkipped {
		d.advanceNoise(math.Exp(-0.08 - 5*motion))
		d.previous = pose
		d.infer(pose, d.baseQuality-pose.difficulty+0.11*d.qualityNoise)
	}
	if !d.isFound {
		return nil
	}
	return &d.detection
}

func (d *detector) advanceNoise(correlation float64) {
	innovation := math.Sqrt(1 - correlation*correlation)
	advance := func(values ...*float64) {
		for _, value := range values {
			*value = correlation**value + innovation*d.NormFloat64()
		}
	}
	advance(&d.qualityNoise, &d.missNoise, &d.swapNoise, &d.confusionNoise)
	for i := range d.keypointNoise {
		noise := &d.keypointNoise[i]
		advance(&noise.x, &noise.y, &noise.score)
	}
}

func (d *detector) infer(pose *projectedPose, quality float64) {
	points, visibleCount := pose.points, 0
	var visible geom.Box
	for i, point := range points {
		if !pose.isHidden[i] {
			visible, visibleCount = visible.Union(geom.BoxAround(point, 1, 1)), visibleCount+1
		}
	}
	if d.isFound = visibleCount >= 3 && quality+0.14*d.missNoise > 0.3 && !d.Bernoulli(0.015); !d.isFound {
		return
	}
	for side := range 2 {
		hip := &points[state.LeftHip+side]
		*hip = hip.Add(points[state.LeftShoulder+side].Sub(*hip).Mul(d.hipShift))
	}
	if quality < 0.38+0.2*d.swapNoise {
		swapSides(&points)
	}
	if quality < 0.33+0.14*d.confusionNoise {
		d.confuse(&points, visible)
	}
	if d.Bernoulli(0.004) { // the keypoints of a neighbor or a coat
		d.confuse(&points, visible.Translate(geom.Point{X: d.Symmetric(pose.scale), Y: d.Symmetric(pose.scale / 2)}))
	}
	d.detection.Score = min(max(0.3+0.7*quality+0.08*d.missNoise, 0.12), 0.98)
	for i, point := range points {
		noise := d.keypointNoise[i]
		// Neighboring joints fail together.
		score := maxScores[i]*quality + 0.07*noise.score + 0.08*d.keypointNoise[[state.KeypointCount]int{5: 5, 5, 7, 8, 7, 8, 11, 11, 13, 13, 13, 13}[i]].score
		if pose.isHidden[i] {
			score *= 0.35
		}
		score = min(max(score, 0.02), 0.95)
		// A keypoint without evidence lands anywhere, and most often near the visible body.
		unreliability := 1 / (1 + math.Exp((score-0.26)/0.05))
		point = point.Add(visible.Center().Sub(point).Mul(unreliability * min(max(0.35+0.35*d.keypointNoise[i/6].x, 0), 1)))
		point = point.Add(geom.Point{X: noise.x, Y: noise.y}.Mul(pose.scale * d.jitterScale * (0.012 + 0.03*(1-score) + 0.11*unreliability)))
		point = geom.Point{X: min(max(point.X, 0), d.bounds.Right), Y: min(max(point.Y, 0), d.bounds.Bottom)}
		d.detection.Keypoints[i] = state.Keypoint{Point: point, Score: score}
	}
}

// confuse replaces the pose with a wrong one in box: reversed from head to feet, or upright.
func (d *detector) confuse(points *[state.KeypointCount]geom.Point, box geom.Box) {
	rows := [state.KeypointCount]float64{0.08, 0.05, 0.05, 0.07, 0.07, 0.22, 0.22, 0.42, 0.42, 0.55, 0.55, 0.65, 0.65, 0.78, 0.78, 0.97, 0.97}
	center, halfWidth := box.Center(), min(box.Width(), box.Height())/4
	for i, point := range points {
		if d.swapNoise > 0.5 {
			points[i] = center.Add(center.Sub(point))
			continue
		}
		offset := halfWidth * float64(1-2*(i%2)) * min(5*rows[i], 1)
		points[i] = geom.Point{X: center.X + offset + box.Width()/4*d.qualityNoise*(rows[i]-0.5), Y: box.Top + rows[i]*box.Height()}
	}
}
