// Package photo segments the skin in a still image. Detected faces give samples of skin color and priors on
// the position of bodies, and the rest of the image gives samples of other colors.
package photo

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// SegmentSkin returns the skin of a full-range 4:2:0 image, 255 on 0.
func SegmentSkin(src *image.YCbCr, kind skin.Kind) *image.Gray {
	size := src.Rect.Size()
	for size.X*size.Y > params.MaxPixels {
		size = image.Pt(max(size.X/2, 1), max(size.Y/2, 1))
	}
	working, _ := resize.NewDownscaler(size).Downscale(src, true)
	c := newCells(working)
	faces := findFaces(working)
	ratio := skin.NewLikelihoodRatio(kind)
	for _, f := range faces {
		model := kind.New()
		model.Adapt(skin.SampleFace(working, f.Box()), skin.FullAdaptation)
		ratio.Models = append(ratio.Models, model)
	}
	if len(faces) == 0 {
		ratio.Models = []skin.Model{kind.New()}
	}
	if kind == skin.Adaptive {
		return c.estimateLogOdds(ratio, faces).upscaleAndThreshold(src.Rect.Size())
	}
	return c.lookupLogOdds(ratio.ModelTable()).upscaleAndThreshold(src.Rect.Size())
}

// findFaces returns the best face and the others that are likely given its size, by falling score.
func findFaces(working *image.YCbCr) []face.Face {
	faces := new(face.Detector).FindAugmented(working, face.WindowFaceWidth)
	if len(faces) == 0 {
		return nil
	}
	// An image has many more small windows than large ones, so false positives are mostly small.
	typicalWidth := math.Sqrt(float64(working.Rect.Dx()*working.Rect.Dy())) / 8
	weight := func(f face.Face) float64 { return f.Score * f.Width / typicalWidth }
	best := slices.MaxFunc(faces, func(a, b face.Face) int { return cmp.Compare(weight(a), weight(b)) })
	if weight(best) < params.MinFaceScore {
		return nil
	}
	faces = slices.DeleteFunc(faces, func(f face.Face) bool {
		logSizeRatio := math.Log(f.Width / best.Width)
		return f.Score < min(params.LikelyFaceScore, best.Score/2)*math.Exp(2*logSizeRatio*logSizeRatio)
	})
	return faces[:min(len(faces), params.MaxFaces)]
}
