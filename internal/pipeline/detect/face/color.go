package face

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// FindInColor is Find, with each score multiplied by skin.FaceColorScore.
func (d *Detector) FindInColor(img *image.YCbCr, region geom.Box, minWidth, maxWidth float64) []Face {
	return weightByColor(d.Find(Luma(img), region, minWidth, maxWidth), img)
}

func weightByColor(faces []Face, img *image.YCbCr) []Face {
	for i := range faces {
		faces[i].Score *= skin.FaceColorScore(img, faces[i].Box())
	}
	slices.SortStableFunc(faces, compareByScore)
	return faces
}

// Luma returns the luma plane of img, which shares its pixels.
func Luma(img *image.YCbCr) *image.Gray {
	return &image.Gray{Pix: img.Y, Stride: img.YStride, Rect: img.Rect}
}

// FindAugmented is FindInColor over all of img, its mirror image and two rotations. It takes four times as long.
func (d *Detector) FindAugmented(img *image.YCbCr, minWidth float64) []Face {
	const tilt = 0.35 // radians
	all, warped := geom.BoxOf(img.Rect), image.NewGray(img.Rect)
	d.hits = d.hits[:0]
	for _, view := range [...]struct{ angle, flip float64 }{{0, 1}, {0, -1}, {tilt, -1}, {-tilt, 1}} {
		sin, cos := math.Sincos(view.angle)
		source := func(p geom.Point) geom.Point {
			p = p.Sub(all.Center())
			return geom.Point{X: view.flip * (p.X*cos - p.Y*sin), Y: p.X*sin + p.Y*cos}.Add(all.Center())
		}
		warp(warped, Luma(img), source)
		before := len(d.hits)
		d.scanPyramid(warped, all, minWidth, min(all.Width(), all.Height()))
		for i := before; i < len(d.hits); i++ {
			d.hits[i].Center = source(d.hits[i].Center)
		}
	}
	return weightByColor(d.mergeHits(), img)
}

// warp resamples src by nearest neighbor. source is an affine map from dst to src.
func warp(dst, src *image.Gray, source func(geom.Point) geom.Point) {
	size, step := src.Rect.Size(), source(geom.Point{X: 1}).Sub(source(geom.Point{}))
	for y := range size.Y {
		at := source(geom.Point{X: 0.5, Y: float64(y) + 0.5})
		for x := range size.X {
			dst.Pix[y*dst.Stride+x] = src.Pix[min(max(int(at.Y), 0), size.Y-1)*src.Stride+min(max(int(at.X), 0), size.X-1)]
			at = at.Add(step)
		}
	}
}
