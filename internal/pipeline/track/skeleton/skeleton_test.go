package skeleton

import (
	"image"
	"math"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

const imageWidth, imageHeight, appearanceCount = 320, 240, 6

// newWalkRenderer renders a person who crosses the image from about 0.5 to 3 s.
func newWalkRenderer(appearance int) *synth.Renderer {
	scene := synth.New()
	scene.AddPerson(synth.PresetAppearance(appearance)).At(-1.5, 3.8).WalkTo(1.5, 3.8)
	return scene.Renderer(imageWidth, imageHeight)
}

// newPropagatorAt returns a propagator that is initialized with the true pose at time now. The frame is valid until the next Render.
func newPropagatorAt(renderer *synth.Renderer, now float64) (*Propagator, *image.YCbCr, *synth.GroundTruth) {
	frame, truth := renderer.Render(now)
	var p Propagator
	p.Correct(frame.Image, &state.Detection{Box: truth.People[0].Box, Keypoints: truth.People[0].Keypoints}, new(DefaultParams()))
	return &p, frame.Image, truth
}

func torsoCenter(k *state.Keypoints) geom.Point {
	return k.Midpoint(state.LeftShoulder).Add(k.Midpoint(state.LeftHip).Point).Mul(0.5)
}

// The predicted displacement is zero, so block matching alone must find the motion. Most of the error is in limbs that occlude each other.
func TestKeypointsFollowWalkerWithoutLag(t *testing.T) {
	const frameTime, frameCount = 0.04, 6
	params, meanLag := DefaultParams(), 0.0
	for appearance := range appearanceCount {
		renderer, startTime := newWalkRenderer(appearance), 1+0.2*float64(appearance)
		p, _, _ := newPropagatorAt(renderer, startTime)
		initial := p.Keypoints
		for i := range frameCount {
			frame, _ := renderer.Render(startTime + float64(i+1)*frameTime)
			if !p.Propagate(frame.Image, geom.Point{}, frameTime, &params) {
				t.Fatalf("appearance %d: too few joints matched in frame %d", appearance, i)
			}
		}
		_, truth := renderer.Render(startTime + frameCount*frameTime)
		expected := &truth.People[0].Keypoints
		motion, distance := initial.MeanDistance(expected), p.Keypoints.MeanDistance(expected)
		if distance > 0.4*motion {
			t.Errorf("appearance %d: mean error is %.1f pixels after a motion of %.1f, expected at most 40%%", appearance, distance, motion)
		}
		meanLag += (torsoCenter(expected).X - torsoCenter(&p.Keypoints).X) / (motion / frameCount) / appearanceCount
	}
	if math.Abs(meanLag) > 0.5 {
		t.Errorf("the torso lags by %.2f frames on average, expected at most 0.5", meanLag)
	}
}

func TestKeypointsMoveAsPredictedWithoutMatches(t *testing.T) {
	p, img, _ := newPropagatorAt(newWalkRenderer(0), 1)
	for i := range img.Y {
		img.Y[i] = 255
	}
	predicted, expected := geom.Point{X: 5, Y: -2}, *p
	expected.Translate(predicted)
	if matched := p.Propagate(img, predicted, 0.04, new(DefaultParams())); matched || p.Keypoints != expected.Keypoints || p.Box != expected.Box {
		t.Errorf("Propagate returned %v with box %v, expected false and a translation to %v", matched, p.Box, expected.Box)
	}
}

func TestCorrectSmoothsJitterAndAppliesLargeMotion(t *testing.T) {
	params, renderer := DefaultParams(), newWalkRenderer(0)
	for _, c := range []struct{ jitterMultiple, minWeight, maxWeight float64 }{{0.2, 0.2, 0.4}, {1, 0.6, 0.7}, {10, 0.99, 1}} {
		p, img, _ := newPropagatorAt(renderer, 1)
		initial, measured := p.Keypoints, *p
		offset := c.jitterMultiple * params.Jitter * p.Box.LongSide()
		measured.Translate(geom.Point{X: offset})
		p.Correct(img, &state.Detection{Box: measured.Box, Keypoints: measured.Keypoints}, &params)
		for i, k := range p.Keypoints {
			if weight := (k.X - initial[i].X) / offset; weight < c.minWeight || weight > c.maxWeight {
				t.Fatalf("%+v: keypoint %d moved by %.2f of the offset", c, i, weight)
			}
		}
	}
}

func TestFitToKeepsRelativePositions(t *testing.T) {
	p := Propagator{Box: geom.Box{Left: 10, Top: 20, Right: 30, Bottom: 120}}
	p.Keypoints[state.Nose].Point = geom.Point{X: 15, Y: 30}
	p.FitTo(geom.Box{}) // ignored
	p.FitTo(geom.Box{Left: 100, Top: 0, Right: 140, Bottom: 50})
	if actual, expected := p.Keypoints[state.Nose].Point, (geom.Point{X: 110, Y: 5}); actual != expected {
		t.Errorf("nose is at %v, expected %v", actual, expected)
	}
}

func TestBodySegmenterOverlapsTrueSilhouette(t *testing.T) {
	var segmenter BodySegmenter
	for appearance := range appearanceCount {
		p, img, truth := newPropagatorAt(newWalkRenderer(appearance), 1+0.3*float64(appearance))
		silhouette := mask.New(imageWidth, imageHeight)
		if coverage := segmenter.Coverage(silhouette, p); coverage != 0 {
			t.Errorf("appearance %d: Coverage of an empty mask is %v, expected 0", appearance, coverage)
		}
		if coverage := segmenter.Coverage(truth.Foreground, p); coverage < 0.9 {
			t.Errorf("appearance %d: Coverage of the true silhouette is %.2f, expected at least 0.9", appearance, coverage)
		}
		runs := segmenter.Segment(nil, img, p)
		silhouette.Fill(runs...)
		silhouette.Or(truth.Foreground)
		iou := float64(truth.Foreground.CountIn(runs...)) / float64(silhouette.Count())
		if iou < 0.8 {
			t.Errorf("appearance %d: IoU with the true silhouette is %.2f, expected at least 0.8", appearance, iou)
		}
	}
}

func TestBodySegmenterIgnoresKeypointsWithLowScores(t *testing.T) {
	p, img, _ := newPropagatorAt(newWalkRenderer(0), 1)
	p.ScaleScores(minJointScore / 2)
	var segmenter BodySegmenter
	if runs, coverage := segmenter.Segment(nil, img, p), segmenter.Coverage(mask.New(imageWidth, imageHeight), p); len(runs) > 0 || coverage != 1 {
		t.Errorf("got %d runs and Coverage %v, expected 0 and 1", len(runs), coverage)
	}
}
