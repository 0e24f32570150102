package main

import (
	"math"

	"github.com/stance/stance/internal/algo/rng"
)

// portrait is one random head. Lengths are in half face widths, from the middle of the nose; y grows downwards.
type portrait struct {
	skin, hair, clothes float64 // albedo
	yaw, pitch          float64 // sideways and downward shift of a point whose surfaceHeight is 1

	chin, jaw                        float64 // where the face ends, and how square it is
	eyeX, eyeY, eyeOpen, gaze        float64
	socket, eyeShade, white          float64
	browY, browThickness, brow, arch float64
	noseY, noseWidth, nose           float64
	mouthY, mouthWidth, lips         float64
	open, teeth, smile               float64
	beard, moustache, glasses        float64

	hairline, parting, hairWidth, hairLength, temples float64

	light                           [3]float64
	ambient, gloss, textureContrast float64
	seed                            float64
}

func newPortrait(random rng.Source) *portrait {
	p := &portrait{
		skin: random.LogUniform(0.06, 0.65), clothes: random.LogUniform(0.01, 0.9), yaw: random.Normal(0, 0.28), pitch: random.Normal(0, 0.11),
		chin: random.Normal(1.3, 0.09), jaw: random.Uniform(1.6, 2.6),
		eyeX: random.Normal(0.44, 0.025), eyeY: random.Normal(-0.3, 0.03), eyeOpen: random.Uniform(0.04, 0.115), gaze: random.Normal(0, 0.04),
		socket: random.Uniform(0.05, 0.2), eyeShade: random.Uniform(0.05, 0.65), white: random.Uniform(0.15, 0.6),
		browThickness: random.Uniform(0.05, 0.12), brow: random.Uniform(0.1, 1), arch: random.Uniform(0, 1.2),
		noseY: random.Normal(0.24, 0.045), noseWidth: random.Uniform(0.22, 0.36), nose: random.Uniform(0.15, 0.34),
		mouthWidth: random.Uniform(0.33, 0.5), lips: random.Uniform(0.4, 1), open: random.ValueOrZero(0.45, random.Uniform(0.03, 0.15)),
		teeth: random.ValueOrZero(0.65, random.Uniform(0.3, 0.7)), smile: random.Normal(0.3, 0.35),
		glasses:  random.ValueOrZero(0.25, random.Uniform(0.3, 1)),
		hairline: random.Normal(-1.2, 0.25), parting: random.Normal(0, 0.3), hairWidth: random.Uniform(1, 1.15), hairLength: random.Uniform(-0.6, 0),
		temples: random.Uniform(0.8, 1.1),
		ambient: random.Uniform(0.12, 0.8), gloss: random.LogUniform(0.005, 0.12), textureContrast: random.Uniform(0.03, 0.25), seed: random.Uniform(0, 1000),
	}
	p.hair = random.LogUniform(0.008, 0.08)
	if random.Bernoulli(0.3) {
		p.hair = p.skin * random.Uniform(0.3, 1.3)
	}
	p.browY, p.mouthY = p.eyeY-random.Uniform(0.17, 0.33), p.noseY+random.Uniform(0.33, 0.47)
	switch {
	case random.Bernoulli(0.5):
		p.hairWidth, p.hairLength = random.Uniform(1.15, 1.7), random.Uniform(0.5, 3)
	case random.Bernoulli(0.4):
		p.beard, p.moustache = random.Uniform(0, 0.95), random.Uniform(0.3, 0.95)
	case random.Bernoulli(0.2):
		p.hairline = -3
	}
	if random.Bernoulli(0.25) {
		p.applyYouth(random, random.Uniform(0.4, 1))
	}
	x, y := random.Normal(0, 0.55), random.Normal(-0.4, 0.45)
	length := math.Sqrt(x*x + y*y + 1)
	p.light = [3]float64{x / length, y / length, 1 / length}
	return p
}

// applyYouth gives the head a child's proportions, or at youth 1 an infant's: large eyes low in a round face, with little brow or nose.
func (p *portrait) applyYouth(random rng.Source, youth float64) {
	p.eyeY += 0.1 * youth
	p.browY += 0.06 * youth
	p.mouthY -= 0.05 * youth
	p.chin -= 0.25 * youth
	p.eyeOpen = lerp(p.eyeOpen, 0.13, 0.7*youth)
	p.brow *= 1 - 0.85*youth
	p.socket *= 1 - 0.6*youth
	p.eyeShade *= 1 - 0.6*youth
	p.nose *= 1 - 0.4*youth
	p.mouthWidth *= 1 - 0.3*youth
	p.beard, p.moustache = 0, 0
	p.hair = max(p.hair, random.ValueOrZero(0.5, p.skin*random.Uniform(0.4, 1.3)))
}

// headInterior is 1 in the middle of the head, and 0 on its outline.
func (p *portrait) headInterior(x, y float64) float64 {
	if y < -0.2 {
		v := (y + 0.2) / 1.6
		return 1 - x*x - v*v
	}
	v := (y + 0.2) / (p.chin + 0.2)
	x -= 0.45 * p.yaw * v * v // the chin turns with the face
	return 1 - x*x - lerp(v*v, v*v*v*v, p.jaw-1.6)
}

// toFrontal undoes the head's rotation.
func (p *portrait) toFrontal(x, y, depth float64) (u, v float64) {
	depth += p.nose * bump((x-p.yaw)/0.4, (y-p.noseY)/0.6)
	return x - p.yaw*depth, y - p.pitch*depth
}

// surfaceHeight is the surface's extent toward the camera.
func (p *portrait) surfaceHeight(x, y float64) float64 {
	depth := math.Sqrt(max(p.headInterior(x, y), 0) + 0.02)
	u, v := p.toFrontal(x, y, depth)
	side := math.Abs(u)
	return 0.85*depth -
		p.socket*bump((side-p.eyeX+0.04)/0.42, (v-p.eyeY)/0.32) + 0.05*bump((side-p.eyeX)/0.22, (v-p.eyeY)/0.15) +
		0.6*p.nose*bump(u/0.2, (v-p.noseY+0.2)/0.5) + 0.6*p.nose*bump(u/p.noseWidth, (v-p.noseY+0.03)/0.2) +
		(0.04+0.08*p.smile)*bump((side-0.52)/0.36, (v-0.2)/0.36) +
		0.06*bump(u/0.45, (v-p.mouthY)/0.25) + 0.08*bump(u/0.4, (v-p.chin+0.22)/0.25)
}

// albedo paints the features on the face, seen from the front.
func (p *portrait) albedo(u, v float64) float64 {
	side := math.Abs(u)
	a := p.skin * (1 + p.textureContrast*rng.ValueNoise(p.seed+2.5*u, 2.5*v))
	if v > 0 {
		return p.lowerFace(a, side, v)
	}
	ex, ey := side-p.eyeX, v-p.eyeY
	a *= 1 - p.eyeShade*bump(ex/0.4, ey/0.27)
	a = lerp(a, min(p.hair, p.skin/2), p.brow*flatBump((ex-0.03)/0.34, (v-p.browY-p.arch*ex*ex)/p.browThickness))
	a = lerp(a, 0.02, 0.85*flatBump(ex/0.26, (ey+0.025)/(p.eyeOpen+0.02)))
	a = lerp(a, p.white*min(3*p.skin+0.3, 1), flatBump(ex/0.21, (ey-0.015)/(0.75*p.eyeOpen)))
	a = lerp(a, 0.02, flatBump((math.Abs(u-p.gaze)-p.eyeX)/0.125, ey/(p.eyeOpen+0.02)))
	return a
}

func (p *portrait) lowerFace(a, side, v float64) float64 {
	my := v - p.mouthY + p.smile*side*side
	a = lerp(a, p.hair, p.beard*clamp01((v-p.mouthY-0.15+0.75*side)*4))
	a = lerp(a, p.hair, p.moustache*flatBump(side/0.5, (v-p.mouthY+0.17-0.5*side*side)/0.13))
	a *= 1 - 0.7*flatBump((side-0.45*p.noseWidth)/0.11, (v-p.noseY-0.08)/0.065)
	a *= 1 - 0.5*clamp01(p.smile)*bump((side-p.noseWidth-0.55*(v-p.noseY))/0.09, (v-p.noseY-0.22)/0.36)
	a = lerp(a, p.skin*p.lips, flatBump(side/p.mouthWidth, my/(0.15+p.open)))
	a = lerp(a, 0.02, 0.85*flatBump(side/(p.mouthWidth+0.03), my/(0.04+p.open)))
	return lerp(a, p.teeth, flatBump(side/(0.8*p.mouthWidth), (my+0.2*p.open)/(0.75*p.open+1e-6)))
}

// shadeFace returns the radiance at a point of the face.
func (p *portrait) shadeFace(x, y float64) float64 {
	const step = 0.03
	z := p.surfaceHeight(x, y)
	nx, ny := (z-p.surfaceHeight(x+step, y))/step, (z-p.surfaceHeight(x, y+step))/step
	facing := max((nx*p.light[0]+ny*p.light[1]+p.light[2])/math.Sqrt(nx*nx+ny*ny+1), 0)
	specular := facing * facing * facing * facing
	specular *= specular * specular * specular
	u, v := p.toFrontal(x, y, math.Sqrt(max(p.headInterior(x, y), 0)))
	light := p.albedo(u, v)*lerp(facing, 1, p.ambient) + p.gloss*specular
	if p.glasses > 0 {
		lx, ly := (math.Abs(u)-0.47)/0.37, (v-p.eyeY-0.03)/0.24
		rim := math.Sqrt(math.Sqrt(lx*lx*lx*lx+ly*ly*ly*ly)) - 1
		light = lerp(light, 0.015, p.glasses*bump(rim/0.24, 0))
	}
	return light
}

// composite returns the radiance at a point of the portrait, given that of the background.
func (p *portrait) composite(light, x, y float64) float64 {
	strands := p.hair * (1 + 0.6*rng.ValueNoise(p.seed+7*x, 1.5*y)) * clamp01(0.8+0.3*x*p.light[0])
	hx, hy := (x+0.2*p.yaw)/p.hairWidth, min(y+0.3, 0)/(0.55+p.hairWidth)
	if p.hairline > -2 {
		light = lerp(light, strands, clamp01((1-hx*hx-hy*hy)*6)*clamp01((p.hairLength-y)*4))
	}
	neck := math.Abs(x + 0.2*p.yaw)
	light = lerp(light, p.clothes, clamp01((y-1.35-0.25*neck)*10))
	light = lerp(light, p.skin*lerp(p.ambient*0.7, 0.8, clamp01((y-p.chin)*1.5)), clamp01((0.72-neck)*12)*clamp01(y*4)*clamp01((2.1-y-neck*neck)*8))
	light = lerp(light, p.skin*0.6, flatBump((math.Abs(x+0.5*p.yaw)-1.03)/0.16, y/0.38)*clamp01(0.5-p.hairLength))
	cover := clamp01(p.headInterior(x, y) * 12)
	if cover == 0 {
		return light
	}
	across := (x - 0.4*p.yaw) / p.temples
	fringe := p.hairline + p.parting*across + 0.8*across*across*across*across + 0.1*rng.ValueNoise(p.seed+5*x, 0)
	return lerp(light, lerp(p.shadeFace(x, y), strands, clamp01((fringe-y)*6)*clamp01(p.hairLength+0.5-y)), cover)
}

// paint draws the portrait around (cx, cy), with a half face width of radius pixels.
func (p *portrait) paint(c canvas, cx, cy, radius, roll float64) {
	sin, cos := math.Sincos(roll)
	for i, behind := range c.pix {
		dx, dy := (float64(i%c.size)+0.5-cx)/radius, (float64(i/c.size)+0.5-cy)/radius
		if math.Abs(dx) < 2.5 && math.Abs(dy) < 3.5 {
			c.pix[i] = p.composite(behind, dx*cos+dy*sin+0.45*p.yaw, dy*cos-dx*sin)
		}
	}
}
