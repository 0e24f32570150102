package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/stance/stance/internal/ffmpeg"
)

// Depth is a map of distances along the camera's axis.
type Depth struct {
	// Pix[y*Width+x] is in millimeters, and 0 where the sensor has no reading.
	Pix           []uint16
	Width, Height int
	// FocalLength is in pixels of this map, and 0 unless the input identifies the camera.
	FocalLength float64
}

// DepthOptions specifies how to read depth. The zero value works for all but raw depth.
type DepthOptions struct {
	// Options are for both inputs. An FPS of 0 means the color video's rate, or 30.
	Options
	// Scale is the stored value of one meter; 0 means 1000, or 5000 in the TUM RGB-D layout.
	Scale float64
	// RawSize, if set, declares the depth to be headerless 16-bit little-endian maps of this size, one after another.
	RawSize image.Point
}

const (
	defaultDepthFPS = 30
	millimeterScale = 1000
)

// OpenDepth opens depth: a lossless 16-bit video, an Azure Kinect recording, a directory of 16-bit PNGs, or
// "-" for standard input. Unless color is empty it is opened as by Open, and each of its frames
// comes with the depth map that is nearest in time. The two must show the same view.
func OpenDepth(ctx context.Context, depth, color string, o DepthOptions) (*Source, error) {
	if err := o.Transform.check(); err != nil {
		return nil, err
	}
	switch {
	case depth == "-" && color == "-":
		return nil, errors.New("standard input cannot be both the color and the depth")
	case o.Scale != 0 && !(o.Scale >= 1 && o.Scale <= math.MaxUint16):
		return nil, fmt.Errorf("the depth scale is the stored value of one meter, from 1 to 65535, not %v", o.Scale)
	case !(o.FPS >= 0 && o.FPS <= maxFPS):
		return nil, fmt.Errorf("the frame rate must be above 0 and at most %d, not %v", maxFPS, o.FPS)
	case color != "":
		return openPair(ctx, depth, color, o)
	}
	return openDepthOnly(ctx, depth, o)
}

func openDepthOnly(ctx context.Context, input string, o DepthOptions) (*Source, error) {
	info := Info{Name: displayName(input), FPS: cmp.Or(o.FPS, defaultDepthFPS)}
	r, err := openDepthReader(ctx, input, &o, &info)
	if err != nil {
		return nil, wrapWithName(info.Name, err)
	}
	return newSource(ctx, info, o.Transform.wrap(&depthScaler{reader: r, scale: cmp.Or(o.Scale, millimeterScale)}))
}

// openDepthReader updates info and o.Scale from the input.
func openDepthReader(ctx context.Context, input string, o *DepthOptions, info *Info) (reader, error) {
	raw := o.RawSize != image.Point{}
	if input == "-" {
		stdin := cmp.Or(o.Stdin, io.Reader(os.Stdin))
		if raw {
			return openRawDepth(ctx, stdin, o.RawSize, info)
		}
		return openDepthDecoder(ctx, decoderInput{args: []string{"-i", "pipe:0"}, stdin: stdin}, o.Threads, info)
	}
	if ffmpeg.IsURL(input) {
		return nil, errors.New("depth is read from a file, a directory or a pipe, not from a URL")
	}
	stat, err := os.Stat(input)
	switch {
	case err != nil:
		return nil, err
	case stat.IsDir():
		return openDepthDirectory(input, o, info)
	case !raw:
		return openDepthDecoder(ctx, fileInput(input, o.Options), o.Threads, info)
	}
	file, err := callWithContext(ctx, func() (*os.File, error) { return os.Open(input) }) // a named pipe waits for its writer
	if err != nil {
		return nil, err
	}
	r, err := openRawDepth(ctx, file, o.RawSize, info)
	return closeWith(file, r, err)
}

// depthRing is a ring buffer of three maps: the caller's, pairReader's lookahead, and the one being prefetched.
type depthRing struct {
	maps  [3]Depth
	count int
}

func (r *depthRing) next(size image.Point) *Depth {
	d := &r.maps[r.count%len(r.maps)]
	r.count++
	if d.Pix == nil {
		*d = Depth{Pix: make([]uint16, size.X*size.Y), Width: size.X, Height: size.Y}
	}
	return d
}

// readFrom reads little-endian values, the native byte order of every supported architecture.
func (d *Depth) readFrom(in io.Reader) error {
	_, err := io.ReadFull(in, unsafe.Slice((*byte)(unsafe.Pointer(&d.Pix[0])), 2*len(d.Pix)))
	return err
}

// depthScaler converts a reader's values to millimeters, and returns an error if the first map is not plausible depth.
type depthScaler struct {
	reader
	scale   float64
	checked bool
}

func (m *depthScaler) read() (Frame, error) {
	frame, err := m.reader.read()
	if err != nil {
		return frame, err
	}
	d := frame.Depth
	if !m.checked {
		if m.checked, err = checkDepthValues(d.Pix, m.scale); err != nil {
			return frame, err
		}
	}
	if m.scale != millimeterScale {
		factor := uint64(math.Round(millimeterScale / m.scale * (1 << 32)))
		for i, v := range d.Pix {
			d.Pix[i] = uint16(min((uint64(v)*factor+1<<31)>>32, math.MaxUint16))
		}
	}
	frame.Size = image.Pt(d.Width, d.Height)
	return frame, nil
}

// checkDepthValues reports false if a map has too few valid samples to check.
func checkDepthValues(values []uint16, scale float64) (checked bool, err error) {
	const (
		stride, minSamples       = 13, 50
		minDistance, maxDistance = 0.26, 12 // meters; 8-bit values stay under the first
	)
	var sample []uint16
	for i := 0; i < len(values); i += stride {
		if v := values[i]; v != 0 && v != math.MaxUint16 {
			sample = append(sample, v)
		}
	}
	if len(sample) < minSamples {
		return false, nil
	}
	slices.Sort(sample)
	median, maxValue := float64(sample[len(sample)/2])/scale, float64(sample[len(sample)-1])/scale
	isWidened := !slices.ContainsFunc(sample, func(v uint16) bool { return v%257 != 0 && v%256 != 0 })
	switch {
	case isWidened && sample[0] != sample[len(sample)-1]:
		return true, errors.New("the values are 8-bit samples widened to 16 bits, not distances")
	case median > maxDistance || maxValue < minDistance:
		return true, fmt.Errorf("at %g units per meter the median distance is %.2f m: set the depth scale, or check that the input is depth", scale, median)
	}
	return true, nil
}
