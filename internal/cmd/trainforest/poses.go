package main

import "gonum.org/v1/gonum/spatial/r3"

// leg is in degrees: the thigh forward and to the side, and the knee.
type leg struct{ raise, spread, bend float64 }

// stance is the legs, and the torso's degrees forward and sideways.
type stance struct {
	legs      [2]leg
	bow, lean float64
	lying     bool
}

// arm is where the hand is from the shoulder, and which way the elbow points: outward, up and forward, in meters.
type arm struct {
	target, elbow r3.Vec
	// hanging arms follow gravity, not the torso.
	hanging bool
}

func (f *bodyModel) sampleStance() stance {
	s := stance{bow: f.Normal(0, 5), lean: f.Normal(0, 2.5)}
	spread := f.Uniform(-2, 6)
	for i := range s.legs {
		s.legs[i] = leg{f.Normal(0, 4), spread + f.Normal(0, 1.5), f.Uniform(0, 10)}
	}
	first := f.IntN(2)
	one, other := &s.legs[first], &s.legs[1-first]
	switch kind := f.Float64(); {
	case kind < 0.44: // standing
	case kind < 0.50: // feet apart
		one.spread, other.spread = f.Uniform(5, 22), f.Uniform(5, 22)
	case kind < 0.64: // walking or running
		one.raise, one.bend = f.Uniform(5, 55), f.Uniform(0, 80)
		other.raise, other.bend = f.Uniform(-22, 5), f.Uniform(0, 60)
	case kind < 0.69: // a kick forward
		one.raise, one.bend, s.bow = f.Uniform(20, 95), f.Uniform(0, 60), f.Uniform(-20, 10)
	case kind < 0.74: // a kick to the side
		one.spread, one.raise, one.bend = f.Uniform(15, 85), f.Uniform(0, 30), f.Uniform(0, 30)
		s.lean = -outward(first) * one.spread * f.Uniform(0, 0.45)
	case kind < 0.78: // a lunge
		one.raise = f.Uniform(30, 90)
		one.bend, other.raise, other.bend = one.raise+f.Uniform(-15, 15), f.Uniform(-30, 0), f.Uniform(10, 90)
	case kind < 0.91: // squatting or sitting
		raise, apart := f.Uniform(20, 110), f.Uniform(0, 25)
		*one = leg{raise, apart, raise + f.Uniform(-10, 35)}
		*other = leg{raise + f.Normal(0, 4), apart + f.Normal(0, 4), one.bend + f.Normal(0, 8)}
		s.bow = f.Uniform(-0.15, 0.45) * raise
	case kind < 0.96: // bending
		s.bow, s.lean = f.Uniform(0, 75), f.Normal(0, 12)
	default:
		s.lying = true
		one.raise = f.Uniform(0, 50)
		one.bend = one.raise * f.Uniform(1, 2)
	}
	return s
}

func (f *bodyModel) sampleArm() arm {
	elbow := r3.Vec{X: f.Uniform(0.1, 1), Y: -f.Uniform(0.2, 1), Z: -f.Uniform(0, 0.6)}
	switch kind := f.Float64(); {
	case kind < 0.32: // at rest
		return arm{r3.Vec{X: f.Uniform(-0.01, 0.12), Y: -f.Uniform(0.56, 0.68), Z: f.Uniform(-0.04, 0.14)}, r3.Vec{X: f.Uniform(0, 0.7), Z: -1}, true}
	case kind < 0.44: // swinging
		return arm{r3.Vec{X: f.Uniform(-0.12, 0.25), Y: -f.Uniform(0.33, 0.6), Z: f.Uniform(-0.15, 0.38)}, r3.Vec{X: f.Uniform(0, 0.8), Y: -0.2, Z: -1}, true}
	case kind < 0.66: // before the torso or the face
		return arm{target: r3.Vec{X: f.Uniform(-0.36, 0.08), Y: f.Uniform(-0.38, 0.22), Z: f.Uniform(0.12, 0.42)}, elbow: elbow}
	case kind < 0.74: // reaching forward
		return arm{target: r3.Vec{X: f.Uniform(-0.3, 0.2), Y: f.Uniform(-0.25, 0.3), Z: f.Uniform(0.42, 0.7)}, elbow: elbow}
	case kind < 0.76: // on the hip
		return arm{target: r3.Vec{X: f.Uniform(-0.04, 0.04), Y: -f.Uniform(0.33, 0.46), Z: f.Uniform(0, 0.1)}, elbow: r3.Vec{X: 1, Z: -f.Uniform(0, 0.6)}}
	case kind < 0.84: // raised
		return arm{target: r3.Vec{X: f.Uniform(-0.25, 0.4), Y: f.Uniform(0.2, 0.68), Z: f.Uniform(0, 0.35)}, elbow: r3.Vec{X: 1, Y: -0.5, Z: f.Uniform(-0.2, 0.7)}}
	default: // anywhere to the side
		offset := r3.Unit(r3.Vec{X: f.Uniform(0.1, 1), Y: f.Uniform(-1, 0.8), Z: f.Uniform(-0.25, 0.8)})
		return arm{target: r3.Scale(f.Uniform(0.35, 0.78), offset), elbow: elbow}
	}
}
