package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// Appearance is a person's build and colors.
type Appearance struct {
	// Height is in meters, and Girth is 1 for an average build.
	Height, Girth               float64
	Skin, Hair, Shirt, Trousers Color
	ShortSleeves                bool
	// Pattern is the contrast of the clothing's texture: 0 is uniform, 0.3 is strong.
	Pattern float64
}

// Skin tones.
const (
	LightSkin  Color = 0xeebfa3
	MediumSkin Color = 0xcf9672
	BrownSkin  Color = 0x9c6644
	DarkSkin   Color = 0x62402d
)

// PresetAppearance returns one of six distinct appearances, selected by n modulo 6.
func PresetAppearance(n int) Appearance {
	return [...]Appearance{
		{1.76, 1, LightSkin, 0x4a3423, 0x2f6fc0, 0x2b303b, false, 0.06},
		{1.66, 0.95, BrownSkin, 0x17130f, 0x2f9e62, 0x39456b, false, 0.06},
		{1.70, 1.1, MediumSkin, 0x77777a, 0x8e44ad, 0x40454a, false, 0.06},
		{1.84, 1.05, DarkSkin, 0x121010, 0xd9c520, 0x24384f, false, 0.06},
		{1.60, 0.95, LightSkin, 0x2a1d14, 0xc2203f, 0x1f2226, false, 0.06},
		{1.73, 1.15, MediumSkin, 0x1d1712, 0x17a2b0, 0x4c5340, false, 0.06},
	}[n%6]
}

// capsule is the set of points within radius of the segment from a to b.
type capsule struct {
	a, b    geom.Vec3
	radius  float64
	color   Color
	pattern float64
	skin    bool
}

// bodyModel is a body made of capsules. Before placeAt, X is to its right and Z in front of it.
type bodyModel struct {
	capsules  []capsule
	joints    [state.PartCount]geom.Vec3
	keypoints [state.KeypointCount]geom.Vec3
}

func (m *bodyModel) addCapsule(a, b geom.Vec3, radius float64, c Color) {
	m.capsules = append(m.capsules, capsule{a: a, b: b, radius: radius, color: c})
}

func (m *bodyModel) addClothing(a, b geom.Vec3, radius float64, c Color, appearance *Appearance) {
	m.capsules = append(m.capsules, capsule{a, b, radius * appearance.Girth, c, appearance.Pattern, false})
}

func (m *bodyModel) addSkin(a, b geom.Vec3, radius float64, appearance *Appearance) {
	m.capsules = append(m.capsules, capsule{a, b, radius, appearance.Skin, 0, true})
}

// transform scales the model, and then applies rigidTransform.
func (m *bodyModel) transform(scale float64, rigidTransform func(geom.Vec3) geom.Vec3) {
	origin := rigidTransform(geom.Vec3{})
	x, y, z := rigidTransform(geom.Vec3{X: 1}).Sub(origin), rigidTransform(geom.Vec3{Y: 1}).Sub(origin), rigidTransform(geom.Vec3{Z: 1}).Sub(origin)
	to := func(v geom.Vec3) geom.Vec3 { return origin.Add(x.Mul(v.X)).Add(y.Mul(v.Y)).Add(z.Mul(v.Z)) }
	for i := range m.capsules {
		c := &m.capsules[i]
		c.a, c.b, c.radius = to(c.a.Mul(scale)), to(c.b.Mul(scale)), c.radius*scale
	}
	for i, joint := range m.joints {
		m.joints[i] = to(joint.Mul(scale))
	}
	for i, keypoint := range m.keypoints {
		m.keypoints[i] = to(keypoint.Mul(scale))
	}
}

// placeAt rotates the model to heading, and translates it so that its lowest point is at the height of at.
func (m *bodyModel) placeAt(at geom.Vec3, heading float64) {
	lowest := math.Inf(1)
	for _, c := range m.capsules {
		lowest = min(lowest, min(c.a.Y, c.b.Y)-c.radius)
	}
	at.Y -= lowest
	m.transform(1, func(v geom.Vec3) geom.Vec3 { return rotateY(v, heading).Add(at) })
}

// modelHeight is the height in meters that the dimensions below describe. The origin is between the hips.
const modelHeight = 1.75

func (m *bodyModel) addPerson(appearance *Appearance, pose *Pose) {
	trunk := func(x, y, z float64) geom.Vec3 {
		const spine = 0.7 // from the hips to the head
		curl := pose.Curl * y / spine
		return rotateX(vec(x, y*(1-math.Abs(curl)/400), z), pose.Bend+curl/2)
	}
	m.addHead(appearance, trunk)
	m.joints[state.Torso] = trunk(0, 0.27, 0)
	m.addClothing(trunk(-0.15, 0.47, 0), trunk(0.15, 0.47, 0), 0.062, appearance.Shirt, appearance)
	m.addClothing(trunk(0, 0.12, 0.01), trunk(0, 0.4, 0.01), 0.115, appearance.Shirt, appearance)
	m.addClothing(geom.Vec3{X: -0.06}, geom.Vec3{X: 0.06}, 0.11, appearance.Trousers, appearance)
	for side, sideSign := range [2]float64{-1, 1} {
		m.addClothing(trunk(0.05*sideSign, 0.12, 0), trunk(0.07*sideSign, 0.41, 0), 0.108, appearance.Shirt, appearance)
		bone := func(v geom.Vec3) geom.Vec3 { return normalize(vec(v.X*sideSign, v.Y, v.Z)) }
		arm, leg := pose.Arms[side], pose.Legs[side]
		shoulder := trunk(0.185*sideSign*math.Sqrt(appearance.Girth), 0.46, 0)
		m.keypoints[state.LeftEye+side], m.keypoints[state.LeftEar+side] = trunk(0.032*sideSign, 0.712, 0.088), trunk(0.078*sideSign, 0.69, 0)
		m.keypoints[state.LeftShoulder+side] = trunk(0.175*sideSign*math.Sqrt(appearance.Girth), 0.49, 0)
		m.addArm(appearance, side, shoulder, rotateX(bone(arm.Upper), pose.Bend), rotateX(bone(arm.Lower), pose.Bend))
		m.addLeg(appearance, side, geom.Vec3{X: 0.085 * sideSign}, bone(leg.Upper), bone(leg.Lower))
	}
	m.transform(appearance.Height/modelHeight, func(v geom.Vec3) geom.Vec3 { return rotateZ(rotateX(rotateY(v, pose.Roll), pose.Pitch), pose.Lean) })
}

func (m *bodyModel) addHead(appearance *Appearance, trunk func(x, y, z float64) geom.Vec3) {
	const featureColor = 0x2a1c18
	m.addSkin(trunk(0, 0.52, 0), trunk(0, 0.62, 0), 0.045, appearance)
	m.addSkin(trunk(0, 0.67, 0.015), trunk(0, 0.72, 0.015), 0.085, appearance)
	m.addCapsule(trunk(0, 0.7, -0.02), trunk(0, 0.74, -0.005), 0.091, appearance.Hair)
	m.addCapsule(trunk(-0.032, 0.712, 0.088), trunk(-0.032, 0.712, 0.088), 0.012, featureColor)
	m.addCapsule(trunk(0.032, 0.712, 0.088), trunk(0.032, 0.712, 0.088), 0.012, featureColor)
	m.addCapsule(trunk(-0.018, 0.64, 0.09), trunk(0.018, 0.64, 0.09), 0.006, 0x8c4a44)
	m.joints[state.Head], m.joints[state.Face] = trunk(0, 0.71, 0), trunk(0, 0.68, 0.05)
	m.keypoints[state.Nose] = trunk(0, 0.675, 0.105)
}

// addArm adds an arm whose bones have the given directions. side is 0 for the left and 1 for the right.
func (m *bodyModel) addArm(appearance *Appearance, side int, shoulder, upper, lower geom.Vec3) {
	elbow := shoulder.Add(upper.Mul(0.29))
	along := func(meters float64) geom.Vec3 { return elbow.Add(lower.Mul(meters)) }
	m.addClothing(shoulder, elbow, 0.048, appearance.Shirt, appearance)
	if appearance.ShortSleeves {
		m.addSkin(elbow, along(0.24), 0.036, appearance)
	} else {
		m.addClothing(elbow, along(0.21), 0.04, appearance.Shirt, appearance)
	}
	m.addSkin(along(0.28), along(0.36), 0.042, appearance)
	m.joints[state.LeftHand+state.PartName(side)] = along(0.32)
	m.keypoints[state.LeftElbow+side], m.keypoints[state.LeftWrist+side] = elbow, along(0.25)
}

// addLeg is addArm for a leg.
func (m *bodyModel) addLeg(appearance *Appearance, side int, hip, upper, lower geom.Vec3) {
	knee := hip.Add(upper.Mul(0.43))
	ankle := knee.Add(lower.Mul(0.445))
	toe := ankle.Add(rotateX(lower, -90).Mul(0.15))
	m.addClothing(hip, knee, 0.078, appearance.Trousers, appearance)
	m.addClothing(knee, lerpVec(knee, ankle, 0.9), 0.058, appearance.Trousers, appearance)
	m.addCapsule(ankle, toe, 0.044, 0x26221f)
	m.joints[state.LeftFoot+state.PartName(side)] = lerpVec(ankle, toe, 0.4)
	m.keypoints[state.LeftHip+side], m.keypoints[state.LeftKnee+side] = vec(1.1*hip.X, -0.02, 0), knee
	m.keypoints[state.LeftAnkle+side] = lerpVec(knee, ankle, 0.88)
}

// addPet adds a dog, 0.5 m high at the shoulder when size is 1.
func (m *bodyModel) addPet(size float64, coat Color, swing float64) {
	m.addCapsule(vec(0, 0.38, -0.22), vec(0, 0.39, 0.2), 0.115, coat)
	m.addCapsule(vec(0, 0.42, 0.24), vec(0, 0.56, 0.36), 0.075, coat)
	m.addCapsule(vec(0, 0.56, 0.38), vec(0, 0.53, 0.5), 0.04, coat)
	m.addCapsule(vec(0, 0.44, -0.3), vec(0.05*swing, 0.58, -0.46), 0.022, coat)
	for _, corner := range [...]geom.Vec3{vec(-1, 0, -1), vec(-1, 0, 1), vec(1, 0, -1), vec(1, 0, 1)} {
		top := vec(0.07*corner.X, 0.34, 0.22*corner.Z)
		m.addCapsule(top, top.Add(rotateX(geom.Vec3{Y: -0.31}, 25*swing*corner.X*corner.Z)), 0.032, coat)
	}
	m.transform(size, func(v geom.Vec3) geom.Vec3 { return v })
}

func (m *bodyModel) addBag(c Color) {
	m.addCapsule(vec(-0.12, 0.14, 0), vec(0.12, 0.14, 0), 0.14, c)
	m.addCapsule(vec(-0.12, 0.26, 0), vec(0.12, 0.26, 0), 0.12, c)
	m.addCapsule(vec(-0.07, 0.42, 0), vec(0.07, 0.42, 0), 0.02, c)
}

// addWalker adds a walking frame in room coordinates, in front of a person at the given position and heading.
func (m *bodyModel) addWalker(at geom.Vec3, heading float64) {
	const metal, handleHeight = 0x55585c, 0.85
	addTube := func(a, b geom.Vec3) {
		m.addCapsule(rotateY(a, heading).Add(at), rotateY(b, heading).Add(at), 0.022, metal)
	}
	for _, x := range [...]float64{-0.27, 0.27} {
		addTube(vec(x, 0, 0.2), vec(x, handleHeight, 0.25))
		addTube(vec(x, 0, 0.65), vec(x, handleHeight, 0.55))
		addTube(vec(x, handleHeight, 0.25), vec(x, handleHeight, 0.55))
	}
	addTube(vec(-0.27, 0.7, 0.57), vec(0.27, 0.7, 0.57))
}

func (m *bodyModel) addChair(c Color) {
	for _, x := range [...]float64{-0.19, 0.19} {
		m.addCapsule(vec(x, 0, 0.19), vec(x, 0.38, 0.19), 0.022, c)
		m.addCapsule(vec(x, 0, -0.21), vec(x, 0.88, -0.21), 0.022, c)
	}
	for slat := range 7 {
		z, y := -0.18+0.06*float64(slat), 0.6+0.045*float64(slat)
		m.addCapsule(vec(-0.19, 0.37, z), vec(0.19, 0.37, z), 0.035, c)
		m.addCapsule(vec(-0.19, y, -0.21), vec(0.19, y, -0.21), 0.026, c)
	}
}
