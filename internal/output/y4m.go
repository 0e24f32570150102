package output

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
)

// y4mWriter writes YUV4MPEG2. The first image sets the header.
type y4mWriter struct {
	out     io.Closer
	buffer  *bufio.Writer
	fps     float64
	started bool
}

func newY4MWriter(out io.WriteCloser, fps float64) *y4mWriter {
	return &y4mWriter{out: out, buffer: bufio.NewWriter(out), fps: fps}
}

// write takes planes whose rows are not padded: one for gray, three for 4:2:0.
func (y *y4mWriter) write(size image.Point, fullRange bool, planes ...[]byte) error {
	if !y.started {
		y.started = true
		colorSpace, colorRange := "420jpeg", "LIMITED"
		if len(planes) == 1 {
			colorSpace = "mono"
		}
		if fullRange {
			colorRange = "FULL"
		}
		fmt.Fprintf(y.buffer, "YUV4MPEG2 W%d H%d F%s Ip A1:1 C%s XCOLORRANGE=%s\n", size.X, size.Y, formatFrameRate(y.fps), colorSpace, colorRange)
	}
	_, _ = y.buffer.WriteString("FRAME\n") // Flush reports any error
	for _, plane := range planes {
		_, _ = y.buffer.Write(plane)
	}
	return y.buffer.Flush()
}

// formatFrameRate writes a rate exactly if it is whole or NTSC's, such as 30000:1001.
func formatFrameRate(fps float64) string {
	for _, denominator := range []float64{1, 1001} {
		if numerator := fps * denominator; numerator >= 1 && math.Abs(numerator-math.Round(numerator)) < 1e-6 {
			return fmt.Sprintf("%.0f:%.0f", numerator, denominator)
		}
	}
	return fmt.Sprintf("%.0f:1000", max(fps*1000, 1))
}

// Close closes what it writes to.
func (y *y4mWriter) Close() error { return errors.Join(y.buffer.Flush(), y.out.Close()) }
