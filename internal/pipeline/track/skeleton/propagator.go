// Package skeleton carries a person's keypoints from one inference to the next, and draws the body that they imply.
package skeleton

import (
	"image"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blockmatch"
	"github.com/stance/stance/internal/pipeline/state"
)

// Params holds the tunable values of keypoint propagation. Lengths are fractions of the detection's long side.
type Params struct {
	// BlockSize is the side of the block that is matched around each joint.
	BlockSize float64
	// MaxSpeed bounds the search around a joint's predicted position, per second.
	MaxSpeed float64
	// MaxError is the mean luma difference beyond which a block has no match.
	MaxError float64
	// MinScore is the keypoint score below which a joint is not matched, and moves with the body.
	MinScore float64
	// Jitter is the network's noise. A new keypoint at this distance from the propagated one gets a weight of about 0.65.
	Jitter float64
}

// DefaultParams returns the values that stance runs with.
func DefaultParams() Params {
	return Params{BlockSize: 0.14, MaxSpeed: 1.2, MaxError: 22, MinScore: 0.12, Jitter: 0.025}
}

// Propagator moves one person's keypoints by block matching. The blocks are those of the latest inference,
// so errors do not accumulate between frames. The zero value has no keypoints.
type Propagator struct {
	Keypoints state.Keypoints
	// Box is the latest detection's, moved with the keypoints. It is empty until the first detection.
	Box geom.Box

	templates [state.KeypointCount]blockmatch.Template
	offsets   [state.KeypointCount]geom.Point // from each joint's predicted motion, in the last call of Propagate
}

// Correct takes a detection in img. Small differences from the propagated keypoints are smoothed as noise,
// and large ones are applied at once, so there is no lag.
func (p *Propagator) Correct(img *image.YCbCr, detection *state.Detection, params *Params) {
	const minWeight = 0.3
	size, first := detection.Box.LongSide(), p.Box.Empty()
	for i, measured := range &detection.Keypoints {
		k := &p.Keypoints[i]
		weight := 1.0
		if !first {
			ratio := measured.Dist(k.Point) / (params.Jitter * size)
			weight -= (1 - minWeight) / (1 + ratio*ratio)
		}
		*k = state.Keypoint{Point: k.Add(measured.Sub(k.Point).Mul(weight)), Score: measured.Score}
		p.templates[i] = blockmatch.Template{}
		if k.Score >= params.MinScore && i != state.LeftEye && i != state.RightEye { // the eyes are inside the nose's block
			p.templates[i].Capture(img, geom.BoxAround(k.Point, params.BlockSize*size, params.BlockSize*size))
		}
	}
	p.Box = detection.Box
}

// Propagate moves the keypoints into img, dt seconds after the last call, given the body's predicted displacement.
// It reports whether enough joints matched; if not, they all move as predicted.
func (p *Propagator) Propagate(img *image.YCbCr, predicted geom.Point, dt float64, params *Params) bool {
	const minMatches = 3
	var matched [state.KeypointCount]bool
	var bufferX, bufferY [state.KeypointCount]float64
	offsetsX, offsetsY := bufferX[:0], bufferY[:0]
	for i := range p.Keypoints {
		start := p.Keypoints[i].Add(predicted)
		position, meanError := p.templates[i].Search(img, start, params.MaxSpeed*p.Box.LongSide()*min(dt, 0.15))
		if matched[i] = meanError <= params.MaxError; matched[i] {
			p.offsets[i] = position.Sub(start)
			offsetsX, offsetsY = append(offsetsX, p.offsets[i].X), append(offsetsY, p.offsets[i].Y)
		}
	}
	if len(offsetsX) < minMatches {
		p.Translate(predicted)
		return false
	}
	bodyOffset := geom.Point{X: median(offsetsX), Y: median(offsetsY)}
	for i := range p.Keypoints {
		if source := parentJoints[i]; !matched[i] && matched[source] {
			p.offsets[i] = p.offsets[source]
		} else if !matched[i] {
			p.offsets[i] = bodyOffset
		}
		p.Keypoints[i].Point = p.Keypoints[i].Add(predicted).Add(p.offsets[i])
	}
	p.Box = p.Box.Translate(predicted.Add(bodyOffset))
	return true
}

// parentJoints names the joint whose motion each one takes when its own block has no match.
var parentJoints = [state.KeypointCount]int{
	state.LeftShoulder: state.RightShoulder, state.RightShoulder: state.LeftShoulder,
	state.LeftElbow: state.LeftShoulder, state.RightElbow: state.RightShoulder,
	state.LeftWrist: state.LeftElbow, state.RightWrist: state.RightElbow,
	state.LeftHip: state.RightHip, state.RightHip: state.LeftHip,
	state.LeftKnee: state.LeftHip, state.RightKnee: state.RightHip,
	state.LeftAnkle: state.LeftKnee, state.RightAnkle: state.RightKnee,
}

// Translate moves all keypoints and the box.
func (p *Propagator) Translate(displacement geom.Point) {
	for i := range p.Keypoints {
		p.Keypoints[i].Point = p.Keypoints[i].Add(displacement)
	}
	p.Box = p.Box.Translate(displacement)
}

// FitTo stretches the keypoints from Box to another box, for a person whom only the silhouette follows.
func (p *Propagator) FitTo(box geom.Box) {
	if p.Box.Empty() || box.Empty() {
		return
	}
	for i := range p.Keypoints {
		k := &p.Keypoints[i]
		k.X = box.Left + (k.X-p.Box.Left)*box.Width()/p.Box.Width()
		k.Y = box.Top + (k.Y-p.Box.Top)*box.Height()/p.Box.Height()
	}
	p.Box = box
}

// ScaleScores multiplies the keypoints' scores.
func (p *Propagator) ScaleScores(factor float64) {
	for i := range p.Keypoints {
		p.Keypoints[i].Score *= factor
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
