package stance

import (
	"errors"
	"image"

	"github.com/stance/stance/internal/pipeline/detect/photo"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/video"
)

// FindSkin returns the skin in a photograph, 255 on 0, with its origin at (0, 0).
// What is more than half transparent is never skin. [video.ReadImage] reads a photograph upright.
func FindSkin(img image.Image, model SkinModel) (*image.Gray, error) {
	kind, err := skin.Parse(string(model))
	if err != nil {
		return nil, err
	}
	if img.Bounds().Empty() {
		return nil, errors.New("the image is empty")
	}
	found := photo.SegmentSkin(video.FromImage(img, 0).Image, kind)
	eraseTransparent(found, img)
	return found, nil
}

func eraseTransparent(found *image.Gray, img image.Image) {
	if o, ok := img.(interface{ Opaque() bool }); ok && o.Opaque() {
		return
	}
	origin := img.Bounds().Min
	for i, v := range found.Pix {
		if v == 0 {
			continue
		}
		if _, _, _, alpha := img.At(origin.X+i%found.Stride, origin.Y+i/found.Stride).RGBA(); alpha < 0x8000 {
			found.Pix[i] = 0
		}
	}
}
