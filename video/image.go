package video

import (
	"image"
	"image/color"
	"image/draw"
)

// FromImage converts any image to a Frame whose Time is seconds.
// A 4:2:0 image.YCbCr is shared, and any other is converted.
func FromImage(img image.Image, seconds float64) Frame {
	bounds := img.Bounds()
	frame := Frame{FullRange: true, Time: seconds, Size: bounds.Size()}
	if ycc, ok := img.(*image.YCbCr); ok && ycc.SubsampleRatio == image.YCbCrSubsampleRatio420 && bounds.Min == (image.Point{}) {
		frame.Image = ycc
		return frame
	}
	frame.Image = image.NewYCbCr(image.Rectangle{Max: bounds.Size()}, image.YCbCrSubsampleRatio420)
	switch src := img.(type) {
	case *image.YCbCr:
		fromYCbCr(frame.Image, src)
	case *image.RGBA:
		fromRGBA(frame.Image, src)
	default:
		rgba := image.NewRGBA(bounds)
		draw.Draw(rgba, bounds, img, bounds.Min, draw.Src)
		fromRGBA(frame.Image, rgba)
	}
	return frame
}

func fromYCbCr(dst, src *image.YCbCr) {
	size, from := dst.Rect.Size(), src.Rect.Min
	for y := range size.Y {
		copy(dst.Y[y*dst.YStride:][:size.X], src.Y[src.YOffset(from.X, from.Y+y):])
	}
	for y := 0; y < size.Y; y += 2 {
		for x := 0; x < size.X; x += 2 {
			to, offset := y/2*dst.CStride+x/2, src.COffset(from.X+x, from.Y+y)
			dst.Cb[to], dst.Cr[to] = src.Cb[offset], src.Cr[offset]
		}
	}
}

// fromRGBA uses JFIF's formulas, and takes chroma from the mean of each 2x2 block.
func fromRGBA(dst *image.YCbCr, src *image.RGBA) {
	size := dst.Rect.Size()
	for y := range size.Y {
		rgb, luma := src.Pix[y*src.Stride:], dst.Y[y*dst.YStride:][:size.X]
		for x := range luma {
			p := rgb[4*x:][:3]
			luma[x] = uint8((19595*int(p[0]) + 38470*int(p[1]) + 7471*int(p[2]) + 1<<15) >> 16)
		}
	}
	for y := 0; y < size.Y; y += 2 {
		numerator, denominator := src.Pix[y*src.Stride:], src.Pix[min(y+1, size.Y-1)*src.Stride:]
		for x := 0; x < size.X; x += 2 {
			left, right := 4*x, 4*min(x+1, size.X-1)
			mean := func(c int) uint8 {
				return uint8((int(numerator[left+c]) + int(numerator[right+c]) + int(denominator[left+c]) + int(denominator[right+c]) + 2) / 4)
			}
			to := y/2*dst.CStride + x/2
			_, dst.Cb[to], dst.Cr[to] = color.RGBToYCbCr(mean(0), mean(1), mean(2))
		}
	}
}
