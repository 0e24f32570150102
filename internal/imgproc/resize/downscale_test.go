package resize

import (
	"image"
	"image/color"
	"testing"

	"pgregory.net/rapid"
)

func TestDownscalePreservesUniformColor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.OneOf(rapid.IntRange(1, 9), rapid.IntRange(1, 700))
		from, to := image.Pt(side.Draw(t, "width"), side.Draw(t, "height")), image.Pt(side.Draw(t, "to width"), side.Draw(t, "to height"))
		if halvings := rapid.IntRange(0, 4).Draw(t, "halvings"); halvings < 4 {
			to = image.Pt(max(from.X>>halvings, 1), max(from.Y>>halvings, 1))
		}
		expected := color.YCbCr{Y: 90, Cb: 60, Cr: 200}
		src := image.NewYCbCr(image.Rectangle{Max: from}, image.YCbCrSubsampleRatio420)
		for i := range src.Y {
			src.Y[i], src.Cb[i%len(src.Cb)], src.Cr[i%len(src.Cr)] = expected.Y, expected.Cb, expected.Cr
		}
		got, _ := NewDownscaler(to).Downscale(src, false)
		for i := range to.X * to.Y {
			if c := got.YCbCrAt(i%to.X, i/to.X); c != expected {
				t.Fatalf("%v at %d, %d", c, i%to.X, i/to.X)
			}
		}
	})
}

func TestDownscalePreservesEdgePosition(t *testing.T) {
	for _, size := range []image.Point{{640, 480}, {1920, 1080}, {3840, 2160}} {
		src := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
		for i := range src.Y {
			if i%size.X >= size.X/2 && i/size.X >= size.Y/3 {
				src.Y[i] = 200
			}
		}
		to := WorkingSize(size)
		got, _ := NewDownscaler(to).Downscale(src, false)
		if x, y := to.X/2, to.Y/3; got.YCbCrAt(x, y).Y != 200 || got.YCbCrAt(x-1, y).Y != 0 || got.YCbCrAt(x, y-1).Y != 0 {
			t.Errorf("%v: the corner is not at %d, %d", size, x, y)
		}
	}
}

func TestUnchangedHandlesNonSquarePixels(t *testing.T) {
	src := image.NewYCbCr(image.Rect(0, 0, 960, 480), image.YCbCrSubsampleRatio420)
	for i := range src.Y {
		src.Y[i] = byte(i % 960 / 4)
	}
	r := NewDownscaler(image.Pt(320, 240))
	r.Downscale(src, false)
	still := r.Unchanged(src, false, 8)
	clear(src.Y[960*200:][:960*40])
	if !still || r.Unchanged(src, false, 8) {
		t.Errorf("Unchanged = %v for an identical image; expected true, and false for a modified one", still)
	}
}
