package video

import (
	"fmt"
	"image"
)

const (
	maxSide   = 8192
	maxPixels = 8192 * 4320 // 8K, either way up
	maxFPS    = 10_000
)

// checkSize rejects an image before memory is allocated for it.
func checkSize(size image.Point) error {
	switch {
	case size.X <= 0 || size.Y <= 0:
		return fmt.Errorf("invalid frame size %dx%d", size.X, size.Y)
	case size.X > maxSide || size.Y > maxSide || size.X*size.Y > maxPixels:
		return fmt.Errorf("frame size %dx%d exceeds the limit, 8K (8192x4320)", size.X, size.Y)
	}
	return nil
}

// checkPhotoSize allows for phones, whose photographs are larger than any video.
func checkPhotoSize(size image.Point) error {
	const megapixels = 120
	if size.X <= 0 || size.Y <= 0 || size.X > megapixels*1e6/size.Y {
		return fmt.Errorf("image size %dx%d exceeds the limit, %d megapixels", size.X, size.Y, megapixels)
	}
	return nil
}

// displaySize scales the width of stored so that pixels are square.
// An unknown or out-of-range pixelAspect counts as square.
func displaySize(stored image.Point, pixelAspect float64) image.Point {
	if !(pixelAspect >= 0.2 && pixelAspect <= 5) {
		return stored
	}
	return image.Pt(max(int(float64(stored.X)*pixelAspect+0.5), 1), stored.Y)
}
