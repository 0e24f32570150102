// Package crop samples a scaled and rotated window of a video image as the RGB input of a network.
package crop

import (
	"image"

	"github.com/stance/stance/internal/geom"
)

// Window is an affine map from the pixels of a crop to positions in an image.
type Window struct {
	Size image.Point
	// Origin is the position of the crop's top left corner. Right and Down are the steps for one of its pixels.
	Origin, Right, Down geom.Point
}

// Around returns the window of the given size and center whose x axis advances by right for each pixel.
// Its y axis is perpendicular to that, so the crop is rotated and scaled but not mirrored.
func Around(center geom.Point, size image.Point, right geom.Point) Window {
	down := geom.Point{X: -right.Y, Y: right.X}
	return Window{size, center.Sub(right.Mul(float64(size.X) / 2)).Sub(down.Mul(float64(size.Y) / 2)), right, down}
}

// ToImage maps a position in the crop to the image.
func (w Window) ToImage(x, y float64) geom.Point {
	return w.Origin.Add(w.Right.Mul(x)).Add(w.Down.Mul(y))
}

// BoxToImage maps a box in the crop to the image. The window must be rotated by a multiple of 90 degrees.
func (w Window) BoxToImage(b geom.Box) geom.Box {
	p, q := w.ToImage(b.Left, b.Top), w.ToImage(b.Right, b.Bottom)
	return geom.Box{Left: min(p.X, q.X), Top: min(p.Y, q.Y), Right: max(p.X, q.X), Bottom: max(p.Y, q.Y)}
}

// fractionBits is the precision of fixed-point positions and color coefficients.
const fractionBits = 16

// coefficients convert BT.601 YCbCr to RGB, scaled by 2^fractionBits.
type coefficients struct{ black, luma, crToR, cbToG, crToG, cbToB int }

var (
	videoRangeCoefficients = coefficients{16, 76309, 104597, 25675, 53279, 132201}
	fullRangeCoefficients  = coefficients{0, 65536, 91881, 22554, 46802, 116130}
)

// Sample fills rgb, 3 bytes for each pixel of the window, from a 4:2:0 image with its origin at (0, 0).
// Luma is interpolated bilinearly, and chroma is the nearest sample. Pixels outside the image are black.
func (w Window) Sample(rgb []byte, img *image.YCbCr, fullRange bool) {
	c := &videoRangeCoefficients
	if fullRange {
		c = &fullRangeCoefficients
	}
	const one, half = 1 << fractionBits, 1 << (fractionBits - 1)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	stepX, stepY := int(w.Right.X*one), int(w.Right.Y*one)
	for row := range w.Size.Y {
		start := w.ToImage(0.5, float64(row)+0.5)
		x, y := int(start.X*one), int(start.Y*one)
		for out := rgb[3*row*w.Size.X:][:3*w.Size.X]; len(out) >= 3; out, x, y = out[3:], x+stepX, y+stepY {
			if uint(x>>fractionBits) >= uint(width) || uint(y>>fractionBits) >= uint(height) {
				out[0], out[1], out[2] = 0, 0, 0
				continue
			}
			// Samples are at pixel centers.
			u, v := max(x-half, 0), max(y-half, 0)
			left, top := u>>fractionBits, v>>fractionBits
			right, upper, lower := min(left+1, width-1), top*img.YStride, min(top+1, height-1)*img.YStride
			fx, fy := u>>8&255, v>>8&255
			above := int(img.Y[upper+left])*(256-fx) + int(img.Y[upper+right])*fx
			below := int(img.Y[lower+left])*(256-fx) + int(img.Y[lower+right])*fx
			luma := ((above*(256-fy)+below*fy)>>8-c.black<<8)*(c.luma>>8) + half
			chromaIndex := y>>(fractionBits+1)*img.CStride + x>>(fractionBits+1)
			cb, cr := int(img.Cb[chromaIndex])-128, int(img.Cr[chromaIndex])-128
			out[0], out[1], out[2] = saturate(luma+c.crToR*cr), saturate(luma-c.cbToG*cb-c.crToG*cr), saturate(luma+c.cbToB*cb)
		}
	}
}

func saturate(v int) byte { return byte(min(max(v>>fractionBits, 0), 255)) }
