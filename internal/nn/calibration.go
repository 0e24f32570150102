package nn

import "math/rand/v2"

// DrawCalibrationImage returns a square RGB image with levels from 0 to white, for Options.Calibration. It has
// overlapping rectangles of random size and color (dead leaves), which have about the statistics of a natural image.
func DrawCalibrationImage(size int, white float32) *Tensor {
	const rectangleCount = 60
	const minLuma, lumaRange, chromaRange, noiseRange = 30, 160, 40, 6
	rng := rand.New(rand.NewPCG(1, 2))
	image := &Tensor{Height: size, Width: size, Channels: 3, Data: make([]float32, size*size*3)}
	for i := range rectangleCount {
		height, width := size, size
		if i > 0 {
			maxSide := 4 * size / (i + 4) // later rectangles are smaller, so earlier ones stay visible
			height, width = 1+rng.IntN(maxSide), 1+rng.IntN(maxSide)
		}
		top, left := rng.IntN(size-height+1), rng.IntN(size-width+1)
		luma := minLuma + lumaRange*rng.Float32()
		for channel := range image.Channels {
			value := luma + chromaRange*rng.Float32()
			for pixel := range height * width {
				image.Pixel(top+pixel/width, left+pixel%width)[channel] = (value + noiseRange*rng.Float32()) * (white / 255)
			}
		}
	}
	return image
}
