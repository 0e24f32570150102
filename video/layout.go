package video

import (
	"encoding/binary"
	"fmt"
	"image"
	"strconv"
	"strings"
)

// layout specifies how the samples of a raw planar frame are stored.
type layout struct {
	planes      int         // 1 for gray, 3, or 4 with alpha
	subsampling image.Point // luma samples for each chroma sample
	bits        int         // above 8, a sample is two bytes, little-endian
}

// parseLayout reads YUV4MPEG2's C tag, such as "420jpeg", "444p10" or "mono16".
func parseLayout(tag string) (layout, error) {
	for _, family := range []struct {
		prefix string
		layout
	}{
		{"420", layout{3, image.Pt(2, 2), 8}},
		{"422", layout{3, image.Pt(2, 1), 8}},
		{"411", layout{3, image.Pt(4, 1), 8}},
		{"444alpha", layout{4, image.Pt(1, 1), 8}},
		{"444", layout{3, image.Pt(1, 1), 8}},
		{"mono", layout{1, image.Pt(1, 1), 8}},
	} {
		rest, found := strings.CutPrefix(tag, family.prefix)
		if bits, err := strconv.Atoi(strings.TrimPrefix(rest, "p")); err == nil {
			family.bits = bits
		}
		if found && family.bits >= 8 && family.bits <= 16 {
			return family.layout, nil
		}
	}
	return layout{}, fmt.Errorf("unsupported color format %q", tag)
}

func (l layout) chromaSize(size image.Point) image.Point {
	return image.Pt((size.X+l.subsampling.X-1)/l.subsampling.X, (size.Y+l.subsampling.Y-1)/l.subsampling.Y)
}

func (l layout) planeBytes(size image.Point) int { return size.X * size.Y * ((l.bits + 7) / 8) }

func (l layout) frameBytes(size image.Point) int {
	return l.planeBytes(size) + (l.planes-1)*l.planeBytes(l.chromaSize(size))
}

// to420 makes dst an 8-bit 4:2:0 image of the samples, which it shares where they need no conversion.
func (l layout) to420(dst *image.YCbCr, samples []byte, size image.Point) {
	half, chroma := image.Pt((size.X+1)/2, (size.Y+1)/2), l.chromaSize(size)
	dst.Rect, dst.SubsampleRatio = image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420
	dst.YStride, dst.CStride = size.X, half.X
	dst.Y = l.convert(dst.Y, size, samples, size)
	if l.planes == 1 {
		if dst.Cb == nil {
			dst.Cb = neutralChroma(half)
			dst.Cr = dst.Cb
		}
		return
	}
	samples = samples[l.planeBytes(size):]
	dst.Cb = l.convert(dst.Cb, half, samples, chroma)
	dst.Cr = l.convert(dst.Cr, half, samples[l.planeBytes(chroma):], chroma)
}

func neutralChroma(size image.Point) []byte {
	plane := make([]byte, size.X*size.Y)
	for i := range plane {
		plane[i] = 128
	}
	return plane
}

// convert resamples a plane to 8 bits and the given size. It reuses dst, or returns src itself.
func (l layout) convert(dst []byte, size image.Point, src []byte, from image.Point) []byte {
	if l.bits == 8 && size == from {
		return src[: size.X*size.Y : size.X*size.Y]
	}
	if dst == nil {
		dst = make([]byte, size.X*size.Y)
	}
	const one = 1 << 16 // columns are in fixed point
	stepX := from.X * one / size.X
	for y := range size.Y {
		row, line := dst[y*size.X:][:size.X], src[l.planeBytes(image.Pt(from.X, y*from.Y/size.Y)):]
		for x := range row {
			if offset := x * stepX / one; l.bits == 8 {
				row[x] = line[offset]
			} else {
				row[x] = byte(binary.LittleEndian.Uint16(line[2*offset:]) >> (l.bits - 8))
			}
		}
	}
	return dst
}
