package main

import (
	"image"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/classify/temporal"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/internal/synth/activity"
)

// maxStaticTime is the longest stillness in an episode, in seconds.
const maxStaticTime = 5

// episode is one track's steps in order.
type episode struct {
	size  image.Point
	steps []step
}

type step struct {
	silhouette temporal.SilhouetteInput
	outline    temporal.Outline
	pose       projectedPose
	target     target
}

// generate replaces the episode with a new one that is not empty.
func (e *episode) generate(random rng.Source, usesKeypoints bool) {
	for e.steps = e.steps[:0]; len(e.steps) == 0; {
		e.record(random, sampleScenario(random), usesKeypoints)
	}
	e.labelTransitions()
}

// scenario is a scripted actor in front of a camera.
type scenario struct {
	*activity.Script
	view            *view
	appearance      synth.Appearance
	isPet           bool
	seatDifficulty  float64 // added for armrests, cushions and upholstery that matches the clothes
	start, duration float64
}

func sampleScenario(random rng.Source) scenario {
	s := scenario{view: sampleView(random), appearance: synth.PresetAppearance(0), isPet: random.Bernoulli(0.025)}
	s.appearance.Height, s.appearance.Girth = random.Uniform(1.5, 1.92), random.Uniform(0.9, 1.3)+random.Skewed(0, 0.5)
	s.seatDifficulty = random.ValueOrZero(0.35, random.Uniform(0.05, 0.4))
	s.Script = &activity.Script{
		Source: random, FieldOfView: s.view.camera.FieldOfView, DwellScale: 1,
		SamplePosition: func() (x, z float64) { return s.view.samplePosition(random) },
	}
	if s.duration = random.Uniform(6, 13) + random.Skewed(0, 18); random.Bernoulli(0.025) {
		s.DwellScale, s.duration = 8, 70
	}
	scene := synth.New()
	scene.Camera, scene.Seed = s.view.camera, random.Uint64()
	if s.isPet {
		s.Actor = scene.AddPet(random.Uniform(0.6, 1.4), s.appearance.Shirt)
		s.WritePet(s.duration)
	} else {
		s.Actor = scene.AddPerson(s.appearance)
		s.start = s.WritePerson(s.duration)
	}
	return s
}

// record appends the steps of a scenario.
func (e *episode) record(random rng.Source, s scenario, usesKeypoints bool) {
	const minArea = 25 // pixels
	e.size = s.view.size
	var body synth.Body
	segmenter := newSegmenter(random, s.view, s.appearance, func() geom.Vec3 {
		s.Actor.Body(&body, s.start+random.Uniform(0, s.duration))
		return body.Joints[state.Torso]
	})
	// With the pose network, a track starts at once, and someone who is in the first frame gets a silhouette.
	startupProbability, delay, frozenUntil := 0.65, random.Skewed(0, 2.5), s.start
	if usesKeypoints {
		startupProbability, delay, frozenUntil = 0.2, random.ValueOrZero(0.4, delay), s.start+random.ValueOrZero(0.15, random.Uniform(1, 5))
	}
	if s.Actor.Body(&body, s.start); random.Bernoulli(startupProbability) {
		segmenter.addToBackground(&body)
	}
	period := temporal.Period * (1 + random.ValueOrZero(0.25, random.Uniform(-0.25, 0.35)))
	var encoder temporal.SilhouetteEncoder
	for t, previous := s.start+delay, 0.0; t < frozenUntil+s.duration; t += period * (1 + random.ValueOrZero(0.15, random.Symmetric(0.25))) {
		scriptTime := s.start + max(t-frozenUntil, 0)
		s.Actor.Body(&body, scriptTime)
		silhouette, coverage := segmenter.segment(&body)
		if silhouette.Area < minArea || random.Bernoulli(0.01) {
			continue
		}
		if len(e.steps) == 0 {
			previous = t - temporal.Period
		}
		var next step
		isMoving := encoder.Encode(&next.silhouette, &silhouette, e.size, t-previous, maxStaticTime)
		if previous = t; !isMoving {
			continue
		}
		next.outline, next.pose = encoder.Outline, projectPose(&body, s, segmenter)
		label := s.LabelAt(scriptTime)
		next.pose.difficulty += 0.3 * max(0.7-coverage, 0) // low contrast affects the pose network too
		if label.OnFloor == activity.False && (body.Posture == state.Sitting || body.Posture == state.Lying) {
			next.pose.difficulty += s.seatDifficulty
		}
		if !s.isPet && (coverage > 0 || label.Fell != activity.False) {
			next.target = newTarget(&body, s.appearance.Height, coverage, label)
		}
		e.steps = append(e.steps, next)
	}
	if usesKeypoints && len(e.steps) > 0 && e.steps[len(e.steps)-1].target.label.OnFloor == activity.False && random.Bernoulli(0.12) {
		e.appendResidue(random, segmenter, &encoder)
	}
}

// appendResidue continues a track on what the person left behind, such as a displaced chair or a shadow at the border.
func (e *episode) appendResidue(random rng.Source, segmenter *segmenter, encoder *temporal.SilhouetteEncoder) {
	silhouette := segmenter.segmentResidue()
	next := step{pose: e.steps[len(e.steps)-1].pose}
	for i := range next.pose.isHidden {
		next.pose.isHidden[i], next.pose.points[i] = true, geom.Point{}
	}
	for range 5 + random.IntN(15) {
		if silhouette.Area > 0 && encoder.Encode(&next.silhouette, &silhouette, e.size, temporal.Period, maxStaticTime) {
			next.outline = encoder.Outline
			e.steps = append(e.steps, next)
		}
	}
}

func newTarget(b *synth.Body, height, coverage float64, label activity.Label) target {
	head, torso := b.Joints[state.Head].Y/height, b.Joints[state.Torso].Y/height
	isBent, isOnAllFours := b.Posture == state.Standing && head < 0.78, b.Posture == state.Squatting && head-torso < 0.04
	return target{
		posture: b.Posture, headHeight: head, coverage: coverage, label: label,
		inTransition: b.Posture == state.Unknown, isAmbiguous: isBent || isOnAllFours,
	}
}

// labelTransitions gives each step between two postures the nearer one, so that no third posture flickers in between.
func (e *episode) labelTransitions() {
	const maxDistance = 6 // steps
	for i := range e.steps {
		t := &e.steps[i].target
		for distance := 1; distance <= maxDistance && t.inTransition && t.posture == state.Unknown; distance++ {
			for _, j := range [2]int{i - distance, i + distance} {
				if j >= 0 && j < len(e.steps) && !e.steps[j].target.inTransition {
					t.posture = e.steps[j].target.posture
				}
			}
		}
	}
}

func (e *episode) mirror() {
	for i := range e.steps {
		s := &e.steps[i]
		s.silhouette.Mirror()
		s.outline.MirrorCentroid(e.size.X)
		s.pose.mirror(e.size.X)
	}
}

// appendInputs appends a network's input for each step. Each call samples new errors of the pose network.
func (e *episode) appendInputs(dst []float32, random rng.Source, usesKeypoints bool) []float32 {
	detector := newDetector(random, e.size)
	var encoder temporal.KeypointEncoder
	var input temporal.KeypointInput
	for i := range e.steps {
		if s := &e.steps[i]; usesKeypoints {
			encoder.Encode(&input, &s.silhouette, &s.outline, detector.detect(&s.pose), e.size)
			dst = append(dst, input[:]...)
		} else {
			dst = append(dst, s.silhouette[:]...)
		}
	}
	return dst
}
