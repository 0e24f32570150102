package camera

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"
	"time"

	"github.com/stance/stance/video"
)

var epoch = time.Unix(1000, 0)

// simulatePacer passes frames at 25 a second, of which each arrives at the given time.
func simulatePacer(frames int, arrival func(at float64) float64) map[frameAction]int {
	var p pacer
	actionCounts := map[frameAction]int{}
	for i := 0; i < frames && actionCounts[restart] == 0; i++ {
		at := float64(i) / 25
		actionCounts[p.selectAction(epoch.Add(seconds(arrival(at))), at)]++
	}
	return actionCounts
}

func TestPacer(t *testing.T) {
	if v := simulatePacer(25*3600, func(at float64) float64 { return at * 1.01 }); len(v) != 1 {
		t.Errorf("a camera with a slow clock: %v", v)
	}
	if v := simulatePacer(250, func(at float64) float64 { return at + min(at, 4-min(at, 4), 1) }); v[drop] < 40 || v[drop] > 80 || v[restart] > 0 {
		t.Errorf("a hiccup of a second: %v", v)
	}
	if v := simulatePacer(250, func(at float64) float64 { return 2 * at }); v[restart] != 1 {
		t.Errorf("a machine at half the speed: %v", v)
	}
}

func newGrayImage(level uint8) *image.YCbCr {
	img := image.NewYCbCr(image.Rect(0, 0, 160, 120), image.YCbCrSubsampleRatio420)
	for i := range img.Y {
		img.Y[i] = level
	}
	return img
}

func fillRect(img *image.YCbCr, r image.Rectangle, level uint8) *image.YCbCr {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			img.Y[img.YOffset(x, y)] = level
		}
	}
	return img
}

func TestSnapshotSizeAndAspectRatio(t *testing.T) {
	var p snapshotter
	for _, c := range [][3]image.Point{{{1920, 1080}, {1920, 1080}, {480, 270}}, {{1920, 270}, {1920, 1080}, {480, 270}}, {{353, 288}, {385, 288}, {385, 288}}} {
		frame := video.Frame{Image: image.NewYCbCr(image.Rectangle{Max: c[0]}, image.YCbCrSubsampleRatio420)}
		if got, err := jpeg.DecodeConfig(bytes.NewReader(p.takeSnapshot(frame, c[1])())); err != nil || image.Pt(got.Width, got.Height) != c[2] {
			t.Errorf("%v shown as %v gave %+v, %v", c[0], c[1], got, err)
		}
	}
}
