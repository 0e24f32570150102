package video

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"
)

const (
	y4mMagic   = "YUV4MPEG2 "
	y4mMaxLine = 1024
)

// y4mHeader is the first line of a YUV4MPEG2 stream.
type y4mHeader struct {
	size        image.Point
	fps         float64 // 0 when unknown
	pixelAspect float64 // 0 when unknown
	fullRange   bool
	layout      layout
}

func parseY4MHeader(line string) (y4mHeader, error) {
	var h y4mHeader
	var err error
	color, limited := "420", false
	for tag := range strings.FieldsSeq(strings.TrimPrefix(line, y4mMagic)) {
		switch value := tag[1:]; tag[0] {
		case 'W':
			h.size.X, _ = strconv.Atoi(value)
		case 'H':
			h.size.Y, _ = strconv.Atoi(value)
		case 'F':
			h.fps = parseRatio(value, ":")
		case 'A':
			h.pixelAspect = parseRatio(value, ":")
		case 'C':
			color = value
		case 'X':
			h.fullRange = h.fullRange || value == "COLORRANGE=FULL"
			limited = limited || value == "COLORRANGE=LIMITED"
		}
	}
	if h.layout, err = parseLayout(color); err != nil {
		return h, err
	}
	h.fullRange = h.fullRange || h.layout.planes == 1 && !limited // as ffmpeg reads gray
	return h, checkSize(h.size)
}

// parseRatio returns 0 for anything but two positive numbers.
func parseRatio(s, separator string) float64 {
	numerator, denominator, _ := strings.Cut(s, separator)
	n, _ := strconv.Atoi(numerator)
	d, _ := strconv.Atoi(denominator)
	if n <= 0 || d <= 0 {
		return 0
	}
	return float64(n) / float64(d)
}

// y4mReader reads the frames of a YUV4MPEG2 stream.
type y4mReader struct {
	y4mHeader
	in         *bufio.Reader
	frameCount int
	// buffers are used in rotation. Two keep a frame valid while the next is read; one stays in the cache.
	buffers []y4mBuffer
}

type y4mBuffer struct {
	samples []byte
	image   image.YCbCr
}

// newLineReader has a small buffer, so that frames are read directly into their own buffers.
func newLineReader(in io.Reader) *bufio.Reader { return bufio.NewReaderSize(in, y4mMaxLine) }

// newY4MReader reads the header. The rate is fps if the header has none.
func newY4MReader(in *bufio.Reader, fps float64, buffers int) (*y4mReader, error) {
	line, err := in.ReadSlice('\n')
	if err != nil {
		return nil, errors.New("invalid YUV4MPEG2 header")
	}
	header, err := parseY4MHeader(string(line))
	if err != nil {
		return nil, err
	}
	if header.fps == 0 {
		header.fps = fps
	}
	return &y4mReader{y4mHeader: header, in: in, buffers: make([]y4mBuffer, buffers)}, nil
}

func (y *y4mReader) read() (Frame, error) {
	buffer := &y.buffers[y.frameCount%len(y.buffers)]
	if err := y.readSamples(buffer); err != nil {
		return Frame{}, err
	}
	y.layout.to420(&buffer.image, buffer.samples, y.size)
	time := float64(y.frameCount) / y.fps
	y.frameCount++
	return Frame{Image: &buffer.image, FullRange: y.fullRange, Time: time, Size: displaySize(y.size, y.pixelAspect)}, nil
}

func (y *y4mReader) readSamples(buffer *y4mBuffer) error {
	line, err := y.in.ReadSlice('\n')
	switch {
	case len(line) == 0:
		return err
	case errors.Is(err, bufio.ErrBufferFull), err == nil && !bytes.HasPrefix(line, []byte("FRAME")):
		return damageError{fmt.Errorf("corrupt from frame %d on", y.frameCount+1)}
	case err == nil:
		if buffer.samples == nil {
			buffer.samples = make([]byte, y.layout.frameBytes(y.size))
		}
		_, err = io.ReadFull(y.in, buffer.samples)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damageError{fmt.Errorf("truncated in frame %d", y.frameCount+1)}
	}
	return err
}

func (*y4mReader) close() error { return nil }
