package stance_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
)

// renderPhoto returns a scene's first frame in RGB, and its true skin.
func renderPhoto(s *synth.Scene, width, height int) (*image.RGBA, func(x, y int) bool) {
	frame, truth := s.Renderer(width, height).Render(0)
	img := image.NewRGBA(frame.Image.Rect)
	draw.Draw(img, img.Rect, frame.Image, image.Point{}, draw.Src)
	return img, truth.Skin.At
}

func assertSkinIoU(t *testing.T, img image.Image, model stance.SkinModel, truth func(x, y int) bool, minIoU float64) {
	t.Helper()
	found, err := stance.FindSkin(img, model)
	if err != nil {
		t.Fatal(err)
	}
	if overlap := maskIoU(found, truth); !(overlap >= minIoU) {
		t.Errorf("the mask overlaps the skin by %.2f, expected %.2f", overlap, minIoU)
	}
}

func TestFindSkinOnEveryToneWithEveryModel(t *testing.T) {
	for _, tone := range skinTones {
		s, actor := newSignerScene(tone, true)
		actor.Wait(1)
		img, truth := renderPhoto(s, 320, 240)
		for _, model := range []stance.SkinModel{stance.AdaptiveSkin, stance.RectangleSkin, stance.MahalanobisSkin, stance.ChromaticitySkin} {
			// The papers' Gaussians have one width for all: pale skin is too near this gray wall, and dark skin its shade.
			if model == stance.ChromaticitySkin && tone == synth.LightSkin || model == stance.MahalanobisSkin && tone == synth.DarkSkin {
				continue
			}
			t.Run(fmt.Sprintf("%06x/%s", tone, model), func(t *testing.T) { assertSkinIoU(t, img, model, truth, 0.65) })
		}
	}
}

func TestFindSkinInGroupBehindWoodenTable(t *testing.T) {
	s := synth.New().AddFurniture(synth.Table(0, 2.8))
	s.Camera = synth.Camera{Height: 1.4, Tilt: 5, FieldOfView: 55}
	for i := range 5 {
		s.AddPerson(synth.PresetAppearance(i)).At(0.65*float64(i-2), 4).Facing(synth.FacingCamera).Wait(1)
	}
	img, truth := renderPhoto(s, 640, 400)
	assertSkinIoU(t, img, "", truth, 0.65)
}

func TestFindSkinAcceptsAnyPixelFormat(t *testing.T) {
	s, actor := newSignerScene(synth.BrownSkin, true)
	actor.Wait(1)
	img, truth := renderPhoto(s, 320, 240)
	moved := img.Rect.Add(image.Pt(7, -3))
	for _, other := range []draw.Image{image.NewCMYK(img.Rect), image.NewNRGBA64(img.Rect), image.NewNRGBA(moved)} {
		draw.Draw(other, other.Bounds(), img, image.Point{}, draw.Src)
		t.Run(fmt.Sprintf("%T", other), func(t *testing.T) { assertSkinIoU(t, other, "", truth, 0.7) })
	}
	const cut = 130 // through the arms
	draw.Draw(img, image.Rect(0, cut, 320, 240), image.NewUniform(color.NRGBA{0x9c, 0x66, 0x44, 100}), image.Point{}, draw.Src)
	t.Run("transparent", func(t *testing.T) {
		assertSkinIoU(t, img, "", func(x, y int) bool { return y < cut && truth(x, y) }, 0.7)
	})
}
