package animation

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"slices"
	"testing"

	"github.com/stance/stance/internal/synth"
)

func inGamut(c color.Color) color.YCbCr {
	ycc, _ := color.YCbCrModel.Convert(color.RGBAModel.Convert(c)).(color.YCbCr)
	return ycc
}

func TestGIFDecodesToInputFrames(t *testing.T) {
	renderer := synth.Demo().Renderer(160, 90)
	var a Animation
	var last *image.YCbCr
	for _, now := range []float64{2, 3, 3, 12} {
		frame, _ := renderer.Render(now)
		last = frame.Image
		a.Add(last, 0.08)
	}
	var file bytes.Buffer
	if err := a.Encode(&file); err != nil {
		t.Fatal(err)
	}
	read, err := gif.DecodeAll(&file)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(read.Delay, []int{8, 16, 8}) {
		t.Errorf("the delays are %v: a repeated image should only last longer", read.Delay)
	}
	screen := image.NewRGBA(last.Rect)
	for _, frame := range read.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
	}
	for y := range last.Rect.Dy() {
		for x := range last.Rect.Dx() {
			got, expected := inGamut(screen.At(x, y)), inGamut(fullRange(last.YCbCrAt(x, y)))
			if squaredDistance(got, expected) > 9*tolerance*tolerance {
				t.Fatalf("pixel %d, %d is %v, expected %v", x, y, got, expected)
			}
		}
	}
}
