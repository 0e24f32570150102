package render

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"

	"github.com/stance/stance/video"
)

// resample copies src into dst, stretched to fit.
func resample(dst, src *image.YCbCr) {
	to, from := dst.Rect.Size(), src.Rect.Size()
	resizePlane(dst.Y, dst.YStride, to, src.Y, src.YStride, from)
	to, from = to.Add(image.Pt(1, 1)).Div(2), from.Add(image.Pt(1, 1)).Div(2)
	resizePlane(dst.Cb, dst.CStride, to, src.Cb, src.CStride, from)
	resizePlane(dst.Cr, dst.CStride, to, src.Cr, src.CStride, from)
}

func resizePlane(dst []byte, dstStride int, to image.Point, src []byte, srcStride int, from image.Point) {
	for y := range to.Y {
		row, line := dst[y*dstStride:][:to.X], src[y*from.Y/to.Y*srcStride:][:from.X]
		if to.X == from.X {
			copy(row, line)
			continue
		}
		for x := range row {
			row[x] = line[x*from.X/to.X]
		}
	}
}

// compositeOverlay blends overlay into frameImage, and clears overlay.
func compositeOverlay(frameImage *image.YCbCr, overlay *image.RGBA, fullRange bool) {
	const stride = 64 // transparent pixels skipped at once
	var blank [4 * stride]byte
	colorRange := newColorRange(fullRange)
	size := overlay.Rect.Size()
	for y := 0; y < size.Y; y += 2 {
		below := min(y+1, size.Y-1)
		top, bottom := overlay.Pix[y*overlay.Stride:][:4*size.X], overlay.Pix[below*overlay.Stride:][:4*size.X]
		for x := 0; x < size.X; x += 2 {
			if x%stride == 0 && bytes.HasPrefix(top[4*x:], blank[:]) && bytes.HasPrefix(bottom[4*x:], blank[:]) {
				x += stride - 2
				continue
			}
			if x+1 < size.X && binary.LittleEndian.Uint64(top[4*x:])|binary.LittleEndian.Uint64(bottom[4*x:]) == 0 {
				continue
			}
			colorRange.blendBlock(frameImage, overlay, image.Rect(x, y, min(x+2, size.X), below+1))
		}
	}
}

// colorRange is the black level and the luma and chroma spans of limited or full range.
type colorRange struct{ black, luma, chroma int }

func newColorRange(fullRange bool) colorRange {
	if fullRange {
		return colorRange{0, 255, 255}
	}
	return colorRange{16, 219, 224}
}

// blendBlock blends the pixels that share one chroma sample. The overlay is premultiplied and
// YCbCr is linear in RGB, so result = frameImage·(1 − alpha) + YCbCr(overlay).
func (l colorRange) blendBlock(frameImage *image.YCbCr, overlay *image.RGBA, block image.Rectangle) {
	var red, green, blue, alpha int
	for y := block.Min.Y; y < block.Max.Y; y++ {
		for x := block.Min.X; x < block.Max.X; x++ {
			p := overlay.Pix[y*overlay.Stride+4*x:][:4]
			r, g, b, a := int(p[0]), int(p[1]), int(p[2]), int(p[3])
			luma := &frameImage.Y[y*frameImage.YStride+x]
			*luma = clamp((int(*luma)*(255-a) + l.black*a + (77*r+150*g+29*b)>>8*l.luma) / 255)
			red, green, blue, alpha = red+r, green+g, blue+b, alpha+a
			p[0], p[1], p[2], p[3] = 0, 0, 0, 0
		}
	}
	fullAlpha, at := 255*block.Dx()*block.Dy(), block.Min.Y/2*frameImage.CStride+block.Min.X/2
	frameImage.Cb[at] = clamp(128 + ((int(frameImage.Cb[at])-128)*(fullAlpha-alpha)+(128*blue-43*red-85*green)>>8*l.chroma)/fullAlpha)
	frameImage.Cr[at] = clamp(128 + ((int(frameImage.Cr[at])-128)*(fullAlpha-alpha)+(128*red-107*green-21*blue)>>8*l.chroma)/fullAlpha)
}

func clamp(v int) uint8 { return uint8(min(max(v, 0), 255)) }

// toRGBA converts a frame whose image has dst's size.
func toRGBA(dst *image.RGBA, frame video.Frame) {
	src, l := frame.Image, newColorRange(frame.FullRange)
	if frame.FullRange {
		draw.Draw(dst, dst.Rect, src, image.Point{}, draw.Src)
		return
	}
	var luma, chroma [256]uint8
	for v := range luma {
		luma[v], chroma[v] = clamp((v-l.black)*255/l.luma), clamp(128+(v-128)*255/l.chroma)
	}
	for y := range dst.Rect.Dy() {
		for x := range dst.Rect.Dx() {
			p, at := dst.Pix[y*dst.Stride+4*x:][:4], y/2*src.CStride+x/2
			p[0], p[1], p[2] = color.YCbCrToRGB(luma[src.Y[y*src.YStride+x]], chroma[src.Cb[at]], chroma[src.Cr[at]])
			p[3] = 255
		}
	}
}
