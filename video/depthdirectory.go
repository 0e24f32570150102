package video

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// tumScale is the stored value of one meter in the TUM RGB-D layout.
const tumScale = 5000

// timedImage is an image file and its capture time in seconds.
type timedImage struct {
	path string
	time float64
}

// findTimedImages returns the images of one kind, "depth" or "rgb", if dir is a recording in the TUM RGB-D
// layout or that directory of one. Their times come from the recording's list, or else from their names.
func findTimedImages(dir, kind string) ([]timedImage, error) {
	if stat, err := os.Stat(filepath.Join(dir, kind)); err == nil && stat.IsDir() {
		dir = filepath.Join(dir, kind)
	}
	if absoluteDir, err := filepath.Abs(dir); err == nil && filepath.Base(absoluteDir) == kind {
		if images, err := readTimedList(absoluteDir + ".txt"); !errors.Is(err, fs.ErrNotExist) {
			return images, err
		}
	}
	paths, err := listImages(dir)
	if err != nil {
		return nil, err
	}
	var images []timedImage
	for _, path := range paths {
		const minUnixTime = 1e9 // in Unix time, the year 2001
		stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		seconds, err := strconv.ParseFloat(stem, 64)
		if err != nil || !strings.Contains(stem, ".") || seconds < minUnixTime {
			return nil, nil //nolint:nilerr // such names are not times, which is not an error
		}
		images = append(images, timedImage{path, seconds})
	}
	return sortByTime(images), nil
}

func sortByTime(images []timedImage) []timedImage {
	slices.SortStableFunc(images, func(a, b timedImage) int { return cmp.Compare(a.time, b.time) })
	return images
}

// readTimedList reads lines of a time and a path, and comments that start with #.
func readTimedList(path string) ([]timedImage, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var images []timedImage
	lines := bufio.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		words := strings.Fields(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		seconds, err := strconv.ParseFloat(words[0], 64)
		if err != nil || len(words) < 2 || math.IsNaN(seconds-seconds) {
			return nil, fmt.Errorf("%s, line %d: expected a time in seconds and a path", filepath.Base(path), number)
		}
		name := strings.ReplaceAll(strings.Join(words[1:], " "), `\`, "/")
		images = append(images, timedImage{filepath.Join(filepath.Dir(path), name), seconds})
	}
	if len(images) == 0 {
		return nil, cmp.Or(lines.Err(), fmt.Errorf("%s lists no images", filepath.Base(path)))
	}
	return sortByTime(images), lines.Err()
}

// timedImageReader reads images as frames, and skips those that cannot be decoded.
type timedImageReader struct {
	images       []timedImage
	origin       float64 // the time that counts as 0
	convert      func(image.Image) (Frame, error)
	readCount    int
	skippedCount int
	firstErr     error // of the first image skipped
}

func newTimedImageReader(images []timedImage, info *Info, convert func(image.Image) (Frame, error)) *timedImageReader {
	if span := images[len(images)-1].time - images[0].time; span > 0 {
		info.FPS = float64(len(images)-1) / span
	}
	info.Duration = float64(len(images)) / info.FPS
	return &timedImageReader{images: images, origin: images[0].time, convert: convert}
}

func (r *timedImageReader) read() (Frame, error) {
	for r.readCount < len(r.images) {
		next := r.images[r.readCount]
		r.readCount++
		img, err := readImage(next.path)
		if err != nil {
			r.skippedCount, r.firstErr = r.skippedCount+1, cmp.Or(r.firstErr, wrapWithName(filepath.Base(next.path), err))
			continue
		}
		frame, err := r.convert(img)
		if err != nil {
			return frame, wrapWithName(filepath.Base(next.path), err)
		}
		frame.Time = next.time - r.origin
		return frame, nil
	}
	if r.firstErr != nil {
		return Frame{}, damageError{fmt.Errorf("%d of %d images could not be read (%w)", r.skippedCount, r.readCount, r.firstErr)}
	}
	return Frame{}, io.EOF
}

func (*timedImageReader) close() error { return nil }

func openDepthDirectory(dir string, o *DepthOptions, info *Info) (reader, error) {
	images, err := findTimedImages(dir, "depth")
	if err != nil {
		return nil, err
	}
	converter := new(depthConverter)
	if images != nil {
		converter.vgaFocalLength = tumFocalLength(images[0].path)
		o.Scale = cmp.Or(o.Scale, tumScale)
	} else {
		paths, err := listImages(dir)
		if err != nil {
			return nil, err
		}
		for i, path := range paths {
			images = append(images, timedImage{path, float64(i) / info.FPS})
		}
	}
	return newTimedImageReader(images, info, converter.convert), nil
}

// tumFocalLength returns the focal length in pixels, at 640x480, of the TUM RGB-D sequence that contains path.
// The benchmark registers depth to the color camera, so these are the color cameras' calibrations.
func tumFocalLength(path string) float64 {
	path, _ = filepath.Abs(path)
	sequence := filepath.Base(filepath.Dir(filepath.Dir(path)))
	for i, focalLength := range []float64{517.3, 520.9, 535.4} {
		if number := strconv.Itoa(i + 1); strings.Contains(sequence, "freiburg"+number) || strings.HasPrefix(sequence, "fr"+number) {
			return focalLength
		}
	}
	return 525 // the benchmark's default calibration
}

// depthConverter converts 16-bit images to depth frames.
type depthConverter struct {
	depthRing
	vgaFocalLength float64 // of 640x480 maps; 0 when unknown
}

func (r *depthConverter) convert(img image.Image) (Frame, error) {
	gray, ok := img.(*image.Gray16)
	if !ok {
		return Frame{}, errors.New("not a 16-bit grayscale image, so it cannot hold distances")
	}
	size := gray.Rect.Size()
	if first := &r.maps[0]; first.Pix != nil && size != image.Pt(first.Width, first.Height) {
		return Frame{}, fmt.Errorf("size %dx%d differs from the first depth map's %dx%d", size.X, size.Y, first.Width, first.Height)
	}
	d := r.next(size)
	if size == image.Pt(640, 480) {
		d.FocalLength = r.vgaFocalLength
	}
	for y := range size.Y {
		row, from := d.Pix[y*size.X:][:size.X], gray.Pix[y*gray.Stride:]
		for x := range row {
			row[x] = binary.BigEndian.Uint16(from[2*x:])
		}
	}
	return Frame{Depth: d}, nil
}
