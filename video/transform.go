package video

import (
	"cmp"
	"errors"
	"image"
	"math"
	"strconv"
	"strings"
)

var (
	errInvalidRotation = errors.New("the rotation must be 0, 90, 180 or 270 degrees clockwise")
	errInvalidAspect   = errors.New("the aspect ratio must be WIDTH:HEIGHT from 1:5 to 5:1, such as 16:9")
)

// Transform corrects the geometry of every frame, in the order of its fields. The zero value changes nothing.
type Transform struct {
	// Aspect is the true aspect ratio of a stream with untagged non-square pixels. It replaces any tag.
	Aspect AspectRatio
	// Rotate is applied after the input's own rotation tag.
	Rotate Rotation
	// Flip swaps the left and right sides of the upright image.
	Flip bool
}

// Rotation is a clockwise angle in degrees: 0, 90, 180 or 270.
type Rotation int

// rotations maps each valid Rotation to its orientation.
var rotations = map[Rotation]orientation{0: {}, 90: exifOrientations[6], 180: exifOrientations[3], 270: exifOrientations[8]}

func (r Rotation) check() error {
	if _, ok := rotations[r]; !ok {
		return errInvalidRotation
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (r Rotation) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(r), 10), nil }

// UnmarshalText parses "0", "90", "180" or "270".
func (r *Rotation) UnmarshalText(text []byte) error {
	degrees, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return errInvalidRotation
	}
	*r = Rotation(degrees)
	return r.check()
}

// AspectRatio is an image's display width divided by its height, from 0.2 to 5. Zero means the input's own.
type AspectRatio float64

func (a AspectRatio) check() error {
	if a != 0 && !(a >= 0.2 && a <= 5) {
		return errInvalidAspect
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (a AspectRatio) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(a), 'g', -1, 64), nil
}

// UnmarshalText parses a ratio, "16:9" or "16/9", or a number.
func (a *AspectRatio) UnmarshalText(text []byte) error {
	widthText, heightText, isRatio := strings.Cut(strings.Replace(string(text), "/", ":", 1), ":")
	if !isRatio {
		heightText = "1"
	}
	width, widthErr := strconv.ParseFloat(strings.TrimSpace(widthText), 64)
	height, heightErr := strconv.ParseFloat(strings.TrimSpace(heightText), 64)
	if widthErr != nil || heightErr != nil || !(height > 0) {
		return errInvalidAspect
	}
	*a = AspectRatio(width / height)
	return a.check()
}

func (t Transform) check() error { return cmp.Or(t.Aspect.check(), t.Rotate.check()) }

// wrap returns a reader of r's transformed frames.
func (t Transform) wrap(r reader) reader {
	if t == (Transform{}) {
		return r
	}
	o := rotations[t.Rotate]
	o.flipX = o.flipX != t.Flip
	return &transformReader{reader: r, aspect: float64(t.Aspect), orientation: o}
}

// transformReader applies a Transform to the frames of any reader.
type transformReader struct {
	reader
	aspect      float64
	orientation orientation
	image       image.YCbCr
	depths      depthRing
}

func (r *transformReader) read() (Frame, error) {
	frame, err := r.reader.read()
	if err != nil {
		return frame, err
	}
	if r.aspect != 0 {
		frame.Size.X = max(int(math.Round(float64(frame.Size.Y)*r.aspect)), 1)
	}
	o := r.orientation
	if o == (orientation{}) {
		return frame, nil
	}
	frame.Size = o.outputSize(frame.Size)
	if frame.Image != nil {
		frame.Image = r.orientYCbCr(frame.Image)
	}
	if src := frame.Depth; src != nil {
		size := image.Pt(src.Width, src.Height)
		frame.Depth = r.depths.next(o.outputSize(size))
		frame.Depth.FocalLength = src.FocalLength
		orientPlane(o, frame.Depth.Pix, src.Pix, size, src.Width)
	}
	return frame, nil
}

func (r *transformReader) orientYCbCr(src *image.YCbCr) *image.YCbCr {
	o, dst, size := r.orientation, &r.image, src.Rect.Size()
	chromaSize := size.Add(image.Pt(1, 1)).Div(2)
	dst.Rect, dst.SubsampleRatio = image.Rectangle{Max: o.outputSize(size)}, src.SubsampleRatio
	dst.YStride, dst.CStride = dst.Rect.Dx(), o.outputSize(chromaSize).X
	dst.Y = orientPlane(o, dst.Y, src.Y, size, src.YStride)
	dst.Cb = orientPlane(o, dst.Cb, src.Cb, chromaSize, src.CStride)
	dst.Cr = orientPlane(o, dst.Cr, src.Cr, chromaSize, src.CStride)
	return dst
}
