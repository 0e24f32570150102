// Package face detects upright faces from luma alone, so a detection gives a sample of skin color under any light.
//
// The detector is a boosted cascade of ferns. internal/cmd/trainface trains it on synthetic faces alone.
package face

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
)

const (
	// AspectRatio is a face's height, hairline to chin, over its width.
	AspectRatio = 1.3
)

// Face is a detection.
type Face struct {
	Center geom.Point
	// Width is from cheek to cheek.
	Width float64
	// Score sums the evidence of all the windows that found this face.
	Score float64
}

// Box runs from the hairline to the chin.
func (f Face) Box() geom.Box { return geom.BoxAround(f.Center, f.Width, f.Width*AspectRatio) }

// Detector finds faces. The zero value is ready, and reuses its memory.
type Detector struct {
	level       []uint8
	columns     []tap
	features    Features
	hits, faces []Face
}

// Find returns the faces with their centers in region and their widths from minWidth to maxWidth, by falling score.
// They are valid until the next call. The origin of img is (0, 0).
func (d *Detector) Find(img *image.Gray, region geom.Box, minWidth, maxWidth float64) []Face {
	d.hits = d.hits[:0]
	d.scanPyramid(img, region, minWidth, maxWidth)
	return d.mergeHits()
}

func (d *Detector) scanPyramid(img *image.Gray, region geom.Box, minWidth, maxWidth float64) {
	for width := minWidth; width <= maxWidth; width *= params.ScaleStep {
		d.scanLevel(img, region, width/WindowFaceWidth)
	}
}

// scanLevel tries every window of one level, whose pixels are scale times the image's.
func (d *Detector) scanLevel(img *image.Gray, region geom.Box, scale float64) {
	radius, padding := (Window/2+Margin)*scale, (params.MaxOverhang+Margin)*scale
	area := region.Expand(radius, radius).Intersect(geom.BoxOf(img.Rect).Expand(padding, padding))
	width, height := int(area.Width()/scale), int(area.Height()/scale)
	if min(width, height) < Window+2*Margin {
		return
	}
	d.resample(img, geom.Point{X: area.Left, Y: area.Top}, scale, width, height)
	d.features.Load(d.level, width, height)
	ferns := loadCascade()
	minScore := ferns[len(ferns)-1].RejectionThreshold + params.ScoreMargin
	for y := Margin; y+Window+Margin <= height; y += params.WindowStride {
		for x := Margin; x+Window+Margin <= width; x += params.WindowStride {
			if score := d.features.Score(ferns, x, y); score > minScore {
				center := geom.Point{X: area.Left + float64(x+Window/2)*scale, Y: area.Top + float64(y+Window/2)*scale}
				d.hits = append(d.hits, Face{center, WindowFaceWidth * scale, float64(score-minScore) / ScoreUnit})
			}
		}
	}
}

// tap is the two source pixels, along one axis, whose mean is a pixel of a level.
type tap struct{ first, second int }

func tapAt(center, scale float64, size int) tap {
	at := func(v float64) int { return min(max(int(v), 0), size-1) }
	spread := max(scale/4, 0.3)
	return tap{at(center - spread), at(center + spread)}
}

// resample fills the level with means of four pixels each.
func (d *Detector) resample(img *image.Gray, origin geom.Point, scale float64, width, height int) {
	d.level, d.columns = resizeSlice(d.level, width*height), resizeSlice(d.columns, width)
	for x := range d.columns {
		d.columns[x] = tapAt(origin.X+(float64(x)+0.5)*scale, scale, img.Rect.Dx())
	}
	for y := range height {
		rows := tapAt(origin.Y+(float64(y)+0.5)*scale, scale, img.Rect.Dy())
		upper, lower := img.Pix[rows.first*img.Stride:], img.Pix[rows.second*img.Stride:]
		out := d.level[y*width:][:width]
		for x, c := range d.columns {
			out[x] = uint8((int(upper[c.first]) + int(upper[c.second]) + int(lower[c.first]) + int(lower[c.second]) + 2) / 4)
		}
	}
}

func compareByScore(a, b Face) int { return cmp.Compare(b.Score, a.Score) }

// mergeHits averages the windows of each face, and suppresses a face that overlaps one with a higher score.
func (d *Detector) mergeHits() []Face {
	slices.SortStableFunc(d.hits, compareByScore)
	d.faces = d.faces[:0]
	for _, hit := range d.hits {
		i := slices.IndexFunc(d.faces, func(f Face) bool {
			return f.Center.Dist(hit.Center) < 0.3*f.Width && math.Abs(math.Log(hit.Width/f.Width)) < 0.45
		})
		if i < 0 {
			d.faces = append(d.faces, hit)
			continue
		}
		f := &d.faces[i]
		f.Score += hit.Score
		alpha := hit.Score / f.Score
		f.Center = f.Center.Add(hit.Center.Sub(f.Center).Mul(alpha))
		f.Width += (hit.Width - f.Width) * alpha
	}
	slices.SortStableFunc(d.faces, compareByScore)
	kept := d.faces[:0]
	for _, f := range d.faces {
		if !slices.ContainsFunc(kept, func(k Face) bool { return max(f.Box().IoA(k.Box()), k.Box().IoA(f.Box())) > 0.4 }) {
			kept = append(kept, f)
		}
	}
	return kept
}
