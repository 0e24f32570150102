package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/stance/stance/internal/algo/rng"
)

// Lengths are in face widths, from the center of the face: X to the image's right, Y down, Z towards the camera.
const upperArm, forearm, palm = 1.95, 1.7, 0.62

// arm is the joints of one arm. The hand points from the wrist along a unit vector.
type arm struct{ shoulder, elbow, wrist, pointing r3.Vec }

func along(from, direction r3.Vec, distance float64) r3.Vec {
	return r3.Add(from, r3.Scale(distance, direction))
}

func jitter(random rng.Source, v r3.Vec, stddev float64) r3.Vec {
	return r3.Vec{X: random.Normal(v.X, stddev), Y: random.Normal(v.Y, stddev), Z: random.Normal(v.Z, stddev)}
}

// outwards is the direction along X of an arm's own side.
func outwards(side int) float64 { return float64(2*side - 1) }

// randomTargets returns the positions of both hands: as in signing, or talking, or at rest.
func randomTargets(random rng.Source) (targets [2]r3.Vec) {
	lead := random.IntN(2)
	for side := range targets {
		targets[side] = signingTarget(random, side)
	}
	mirror, other := targets[lead], &targets[1-lead]
	mirror.X = -mirror.X
	switch choice := random.Float64(); {
	case choice < 0.06:
		return [2]r3.Vec{restingTarget(random, 0), restingTarget(random, 1)}
	case choice < 0.32:
		*other = restingTarget(random, 1-lead)
	case choice < 0.41: // crossed, or one forearm above the other
		y, over := random.Normal(2.6, 0.9), random.Uniform(0, 1.1)
		for side := range targets {
			targets[side] = r3.Vec{X: -random.Normal(over, 0.35) * outwards(side), Y: random.Normal(y, 0.55), Z: random.Uniform(1, 1.9)}
		}
	case choice < 0.57 && mirror.X*outwards(lead) < 0:
		*other = jitter(random, mirror, 0.25)
	case choice < 0.78: // together
		middle := r3.Vec{X: random.Normal(0, 0.4), Y: random.Normal(2.7, 1), Z: random.Uniform(1.2, 2.6)}
		half := r3.Vec{X: random.Normal(0.25, 0.27), Y: random.Normal(0, 0.42), Z: random.Normal(0, 0.2)}
		return [2]r3.Vec{r3.Sub(middle, half), r3.Add(middle, half)}
	}
	return targets
}

func signingTarget(random rng.Source, side int) r3.Vec {
	if random.Bernoulli(0.15) { // at the face
		return r3.Vec{X: random.Normal(0.45, 0.45) * outwards(side), Y: random.Normal(0.45, 0.6), Z: random.Uniform(0.9, 1.8)}
	}
	return r3.Vec{X: random.Normal(0.85, 0.95) * outwards(side), Y: random.Normal(2.6, 1.4), Z: random.Uniform(1, 3)}
}

func restingTarget(random rng.Source, side int) r3.Vec {
	if random.Bernoulli(0.3) { // in the lap
		return r3.Vec{X: random.Normal(0.7, 0.4) * outwards(side), Y: random.Normal(5, 0.4), Z: random.Uniform(1, 2)}
	}
	return r3.Vec{X: random.Normal(1.5, 0.25) * outwards(side), Y: 6.2, Z: random.Uniform(0, 1)}
}

// gesture lets the upper arm hang, and points the forearm anywhere ahead, as in conversation.
func gesture(random rng.Source, shoulder r3.Vec, side int) arm {
	a := arm{shoulder: shoulder}
	a.elbow = along(shoulder, r3.Unit(r3.Vec{X: random.Normal(0.15, 0.15) * outwards(side), Y: 1, Z: random.Normal(0.15, 0.25)}), upperArm)
	direction := r3.Unit(r3.Vec{X: random.Normal(-0.2, 0.55) * outwards(side), Y: random.Normal(-0.35, 0.6), Z: random.Uniform(0.3, 1)})
	return a.extend(random, direction)
}

func (a arm) extend(random rng.Source, direction r3.Vec) arm {
	a.wrist = along(a.elbow, direction, forearm)
	a.pointing = r3.Unit(jitter(random, r3.Add(direction, r3.Vec{Y: -0.15, Z: -0.25}), 0.42))
	return a
}

// solveArm bends an arm so that its hand comes near a target, with the elbow mostly down and outwards.
func solveArm(random rng.Source, shoulder, target r3.Vec, side int) arm {
	const lower = forearm + palm
	offset := r3.Sub(target, shoulder)
	distance, direction := min(max(r3.Norm(offset), 0.9), upperArm+lower-0.02), r3.Unit(offset)
	foot := (upperArm*upperArm - lower*lower + distance*distance) / (2 * distance) // of the elbow, on that line
	lean := r3.Vec{X: random.LogUniform(0.08, 2) * outwards(side), Y: 1, Z: random.Normal(-0.3, 0.3)}
	aside := r3.Unit(along(lean, direction, -r3.Dot(lean, direction)))
	a := arm{shoulder: shoulder}
	a.elbow = along(along(shoulder, direction, foot), aside, math.Sqrt(max(upperArm*upperArm-foot*foot, 0)))
	return a.extend(random, r3.Unit(r3.Sub(along(shoulder, direction, distance), a.elbow)))
}
