package main

import (
	"math"

	"github.com/stance/stance/internal/algo/rng"
)

// canvas is a square image in linear light, where 1 is white.
type canvas struct {
	pix  []float64
	size int
}

func newCanvas(size int) canvas { return canvas{make([]float64, size*size), size} }

func lerp(a, b, fraction float64) float64 { return a + (b-a)*fraction }
func clamp01(v float64) float64           { return min(max(v, 0), 1) }

// bump is 1 at the origin and falls smoothly to 0 on the unit circle.
func bump(x, y float64) float64 {
	v := 1 - x*x - y*y
	if v <= 0 {
		return 0
	}
	return v * v
}

// flatBump is a bump with a flat top.
func flatBump(x, y float64) float64 { return min(3*bump(x, y), 1) }

// simulateCamera turns the canvas into gray levels at half its size, through a camera with its own
// exposure, tone curve, focus and noise.
func (c canvas) simulateCamera(random rng.Source, exposure float64) []uint8 {
	for range random.IntN(4) {
		c.blur(1)
		c.blur(c.size)
	}
	gamma, black, noiseStddev := random.Uniform(0.38, 0.75), random.Uniform(0, 30), random.LogUniform(0.3, 3)
	size := c.size / 2
	gray := make([]uint8, size*size)
	for i := range gray {
		at := i/size*2*c.size + i%size*2
		light := (c.pix[at] + c.pix[at+1] + c.pix[at+c.size] + c.pix[at+c.size+1]) / 4
		gray[i] = uint8(min(max(random.Normal(lerp(black, 240, math.Pow(clamp01(light*exposure), gamma)), noiseStddev), 0), 255))
	}
	return gray
}

func (c canvas) blur(step int) {
	for i := range len(c.pix) - step {
		c.pix[i] = (c.pix[i] + c.pix[i+step]) / 2
	}
	for i := len(c.pix) - 1; i >= step; i-- {
		c.pix[i] = lerp(c.pix[i], c.pix[i-step], 0.5)
	}
}

// drawDeadLeaves covers the canvas with overlapping shapes of all sizes: the "dead leaves" model of natural images.
func (c canvas) drawDeadLeaves(random rng.Source, leaves int) {
	base := random.LogUniform(0.02, 0.9)
	for i := range c.pix {
		c.pix[i] = base
	}
	contrast, tilt := random.LogUniform(0.25, 1.6), random.ValueOrZero(0.6, math.Pi)
	for i := range leaves {
		radius := min(2.5*math.Sqrt(float64(leaves)/(float64(i)+0.3))*random.LogUniform(0.6, 3), float64(c.size)/2)
		c.drawLeaf(random, radius, random.Normal(0, tilt+0.03), min(base*math.Exp(random.Normal(0, contrast)), 1.2))
	}
}

// drawLeaf paints a shaded, textured ellipse or rectangle somewhere.
func (c canvas) drawLeaf(random rng.Source, radius, angle, light float64) {
	cx, cy := random.Uniform(0, float64(c.size)), random.Uniform(0, float64(c.size))
	stretch := random.LogUniform(0.3, 3.3)
	rx, ry := radius*stretch, radius/stretch
	sin, cos := math.Sincos(angle)
	square, edge := random.Bernoulli(0.35), min(rx, ry)/random.LogUniform(0.7, 8)
	slope, round := random.Normal(0, 0.3), random.Uniform(0, 0.7)
	texture, grainX, grainY := random.ValueOrZero(0.4, random.Uniform(0.1, 0.9)), random.LogUniform(2, 16), random.LogUniform(2, 16)
	extentX, extentY := math.Abs(rx*cos)+math.Abs(ry*sin), math.Abs(rx*sin)+math.Abs(ry*cos)
	for y := max(int(cy-extentY), 0); y < min(int(cy+extentY)+1, c.size); y++ {
		for x := max(int(cx-extentX), 0); x < min(int(cx+extentX)+1, c.size); x++ {
			dx, dy := float64(x)-cx, float64(y)-cy
			u, v := (dx*cos+dy*sin)/rx, (dy*cos-dx*sin)/ry
			distance2 := u*u + v*v
			if square {
				distance2 = max(u*u, v*v)
			}
			if distance2 >= 1 {
				continue
			}
			shade := light * max(1+slope*u-round*distance2, 0.05)
			if texture > 0 {
				shade *= 1 + texture*rng.ValueNoise(cx+u*rx/grainX, cy+v*ry/grainY)
			}
			c.pix[y*c.size+x] = lerp(c.pix[y*c.size+x], shade, clamp01((1-distance2)*edge))
		}
	}
}

// addFolds adds the folds and mottling of cloth, hair and leaves.
func (c canvas) addFolds(random rng.Source, depth float64) {
	seed, wide, tall := random.Uniform(0, 1000), random.LogUniform(6, 24), random.LogUniform(5, 24)
	for i := range c.pix {
		x, y := float64(i%c.size)/wide+seed, float64(i/c.size)/tall
		c.pix[i] *= math.Exp(depth * (rng.ValueNoise(x+rng.ValueNoise(y, x), y) + rng.ValueNoise(2.3*x, 2.3*y)/2))
	}
}
