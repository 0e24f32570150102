package synth

import (
	"image"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/stance/stance/video"
)

// Renderer renders a scene at one size. Use it from one goroutine at a time.
type Renderer struct {
	scene     *Scene
	projector projector

	background, frameBuffer layer
	isFloor                 []bool
	shadow                  []uint8 // the shadow on each pixel, 0..255
	noiseTable              []int8  // Gaussian noise, read at a random offset for each row

	bodyModels []bodyModel
	frame      video.Frame
	truth      GroundTruth
}

// layer holds the nearest surface at each pixel.
type layer struct {
	color    []texel
	distance []float32 // meters along the camera's axis
	actorID  []uint8   // 0 for the background, else the actor's index + 1, ORed with skinBit
}

const skinBit = 0x80

func newLayer(pixels int) layer {
	return layer{make([]texel, pixels), make([]float32, pixels), make([]uint8, pixels)}
}

// Renderer draws the empty room at the given size, once for all frames. Add the actors first.
func (s *Scene) Renderer(width, height int) *Renderer {
	n := width * height
	r := &Renderer{
		scene: s, projector: s.Camera.newProjector(width, height), background: newLayer(n), frameBuffer: newLayer(n),
		isFloor: make([]bool, n), shadow: make([]uint8, n), noiseTable: make([]int8, 1<<15+width),
		bodyModels: make([]bodyModel, len(s.actors)), truth: newGroundTruth(width, height),
	}
	r.frame.Image = image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	if s.Depth {
		r.frame.Depth = &video.Depth{Pix: make([]uint16, n), Width: width, Height: height}
	}
	rng := rand.New(rand.NewPCG(s.Seed, 0))
	for i := range r.noiseTable {
		r.noiseTable[i] = int8(min(max(math.Round(rng.NormFloat64()*s.Noise), -127), 127))
	}
	r.drawRoom()
	return r
}

// drawRoom casts two rays per pixel for antialiasing.
func (r *Renderer) drawRoom() {
	l := &r.projector
	for i := range r.isFloor {
		x, y := float64(i%l.width), float64(i/l.width)
		first, distance, isFloor := r.scene.trace(l.origin, l.ray(x+0.5, y+0.5))
		second, _, _ := r.scene.trace(l.origin, l.ray(x+0.1, y+0.9))
		r.background.color[i], r.background.distance[i], r.isFloor[i] = first.add(second).scale(0.5).texel(), float32(distance), isFloor
	}
}

// Frames yields the whole script at a rate in frames a second.
func (r *Renderer) Frames(rate float64) iter.Seq2[video.Frame, *GroundTruth] {
	return func(yield func(video.Frame, *GroundTruth) bool) {
		for n := 0.0; n/rate <= r.scene.Duration(); n++ {
			if !yield(r.Render(n / rate)) {
				return
			}
		}
	}
}

// Render returns the frame at time t, which depends on t alone. The next call overwrites both results.
func (r *Renderer) Render(t float64) (video.Frame, *GroundTruth) {
	copy(r.frameBuffer.color, r.background.color)
	copy(r.frameBuffer.distance, r.background.distance)
	clear(r.frameBuffer.actorID)
	clear(r.shadow)
	r.truth.reset()
	for i, a := range r.scene.actors {
		now := a.buildBodyAt(&r.bodyModels[i], t)
		for j := range r.bodyModels[i].capsules {
			r.castShadow(&r.bodyModels[i].capsules[j])
			r.drawCapsule(&r.bodyModels[i].capsules[j], uint8(i+1))
		}
		if now.present && a.id > 0 {
			r.truth.add(a.id, i, now)
		}
	}
	r.computeGroundTruth()
	r.simulateSensor(t)
	return r.frame, &r.truth
}

// simulateSensor converts the frame buffer to a video frame, applying illumination, shadows and noise.
func (r *Renderer) simulateSensor(t float64) {
	const black, neutral = 16, 128
	luma := 256 // gains, in 256ths
	if r.scene.Illumination != nil {
		luma = int(256 * r.scene.Illumination(t))
	}
	chroma, chromaNoiseGain := luma, 1
	if r.scene.Grayscale != nil && r.scene.Grayscale(t) {
		chroma, chromaNoiseGain = 0, 0
	}
	rng := rand.NewPCG(r.scene.Seed, math.Float64bits(t))
	width, img := r.projector.width, r.frame.Image
	noiseRow := func() []int8 { return r.noiseTable[rng.Uint64()%uint64(len(r.noiseTable)-width):][:width] }
	clampByte := func(v int) uint8 { return uint8(min(max(v, 0), 255)) }
	for y := range r.projector.height {
		row, shadow, out, noise := r.frameBuffer.color[y*width:][:width], r.shadow[y*width:][:width], img.Y[y*img.YStride:][:width], noiseRow()
		for x, c := range row {
			out[x] = clampByte(black + int(c.y)*luma*(256-int(shadow[x]))>>16 + int(noise[x]))
		}
		if y%2 == 1 {
			continue
		}
		cb, cr, blue, red := img.Cb[y/2*img.CStride:], img.Cr[y/2*img.CStride:], noiseRow(), noiseRow()
		for x := 0; x < width; x += 2 {
			gain := chroma * (256 - int(shadow[x]))
			cb[x/2] = clampByte(neutral + (int(row[x].cb)*gain+1<<15)>>16 + chromaNoiseGain*int(blue[x])/2)
			cr[x/2] = clampByte(neutral + (int(row[x].cr)*gain+1<<15)>>16 + chromaNoiseGain*int(red[x])/2)
		}
	}
	if r.frame.Depth != nil {
		for i, meters := range r.frameBuffer.distance {
			r.frame.Depth.Pix[i] = toDepthSample(float64(meters))
		}
	}
	r.frame.Time = t
}
