package video

import (
	"image"
	"image/draw"
)

// orientation is one of the eight combinations of rotation and reflection: a transposition followed by flips.
type orientation struct{ transpose, flipX, flipY bool }

// exifOrientations maps each value of the EXIF Orientation tag to the orientation that makes the image upright.
var exifOrientations = map[uint16]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transpose: true},
	6: {transpose: true, flipX: true},
	7: {transpose: true, flipX: true, flipY: true},
	8: {transpose: true, flipY: true},
}

func (o orientation) outputSize(size image.Point) image.Point {
	if o.transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// sourceIndex returns the terms of the mapping dst(x, y) = src[origin + x*stepX + y*stepY], for a source
// of the given size and stride.
func (o orientation) sourceIndex(size image.Point, stride int) (origin, stepX, stepY int) {
	size, stepX, stepY = o.outputSize(size), 1, stride
	if o.transpose {
		stepX, stepY = stride, 1
	}
	if o.flipX {
		origin, stepX = (size.X-1)*stepX, -stepX
	}
	if o.flipY {
		origin, stepY = origin+(size.Y-1)*stepY, -stepY
	}
	return origin, stepX, stepY
}

// orientPlane returns the reoriented src without row padding. It reuses dst, which must not overlap src.
func orientPlane[T any](o orientation, dst, src []T, size image.Point, stride int) []T {
	const stripWidth = 64 // columns per pass, so that a transposition's source rows stay in the L1 cache
	origin, stepX, stepY := o.sourceIndex(size, stride)
	size = o.outputSize(size)
	if len(dst) != size.X*size.Y {
		dst = make([]T, size.X*size.Y)
	}
	for left := 0; left < size.X; left += stripWidth {
		for y := range size.Y {
			row, index := dst[y*size.X+left:][:min(stripWidth, size.X-left)], origin+left*stepX+y*stepY
			for x := range row {
				row[x] = src[index]
				index += stepX
			}
		}
	}
	return dst
}

// orientImage returns a reoriented copy of img, or img itself for the zero orientation.
func orientImage(o orientation, img image.Image) image.Image {
	if o == (orientation{}) {
		return img
	}
	size := img.Bounds().Size()
	src, dst := image.NewRGBA(image.Rectangle{Max: size}), image.NewRGBA(image.Rectangle{Max: o.outputSize(size)})
	draw.Draw(src, src.Rect, img, img.Bounds().Min, draw.Src)
	origin, stepX, stepY := o.sourceIndex(size, size.X)
	for y := range dst.Rect.Dy() {
		for x := range dst.Rect.Dx() {
			*(*[4]byte)(dst.Pix[dst.PixOffset(x, y):]) = [4]byte(src.Pix[4*(origin+x*stepX+y*stepY):])
		}
	}
	return dst
}
