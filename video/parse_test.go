package video

import (
	"bytes"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stance/stance/internal/imgproc/resize"
)

func TestClockIsMonotonic(t *testing.T) {
	c := clock{frameInterval: 0.5}
	var got []float64
	for _, stamp := range []float64{100, 101, 100.75, math.NaN(), 103, 7, 8} {
		got = append(got, c.advance(stamp))
	}
	if expected := []float64{0, 1, 1, 1.5, 3, 3.5, 4.5}; !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestCheckPhotoSize(t *testing.T) {
	if checkPhotoSize(image.Pt(9000, 12000)) != nil || checkPhotoSize(image.Pt(65000, 65000)) == nil {
		t.Error("108 megapixels must pass, and 4,000 must not")
	}
}

func FuzzY4M(f *testing.F) {
	for _, color := range []string{"420jpeg", "411", "444alpha", "mono16", "422p10"} {
		f.Add([]byte("YUV4MPEG2 W3 H3 F25:1 A4:3 C" + color + "\nFRAME\n" + string(make([]byte, 42)) + "FRAME Ip\n"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		y, err := newY4MReader(newLineReader(bytes.NewReader(data)), defaultFPS, 1)
		if err != nil || y.size.X*y.size.Y > 1<<16 {
			return
		}
		for frame, err := y.read(); err == nil; frame, err = y.read() {
			if err := resize.Validate(frame.Image); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzMP4Size(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x44moov\x00\x00\x00\x3ctrak\x00\x00\x00\x34tkhd" + string(bytes.Repeat([]byte{1}, 44))))
	f.Add([]byte("\x00\x00\x00\x01moov\x7f\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if size := mp4Size(bytes.NewReader(data)); size.X+size.Y != 0 && checkSize(size) != nil {
			t.Fatal(size)
		}
	})
}

func FuzzParseFrameInfo(f *testing.F) {
	f.Add([]byte("[Parsed_showinfo_1 @ 0x5] [info] n:   7 pts: 280000 pts_time:0.28 fmt:yuv420p sar:1/1 s:320x240 i:P"))
	f.Fuzz(func(t *testing.T, line []byte) {
		if s, ok := parseFrameInfo(line); ok && (s.size.X <= 0 || math.IsInf(s.seconds, 0)) {
			t.Fatal(s)
		}
	})
}
