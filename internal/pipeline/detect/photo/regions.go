package photo

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/face"
)

// region is a cell's position relative to the faces. Where two overlap, the higher value applies.
type region uint8

const (
	background region = iota
	limbs             // as far as arms and legs reach
	torso
	hair
	neck
	faceBorder // of a face
	cheeks
	features // eyes, brows and lips
	regionCount
)

// regionPrior describes the cells of a region before their color is known.
type regionPrior struct {
	// logOdds is the prior of skin.
	logOdds float32
	// A cell that is classified as skin enters the skin histogram with skinWeight. It also enters the non-skin
	// histogram with the weight 1-confidence, so that a misclassified wall does not reinforce itself.
	skinWeight, confidence float32
}

func newRegionPriors(faces []face.Face) [regionCount]regionPrior {
	e := [...]regionPrior{
		background: {-2.4, 0, 0}, limbs: {-0.9, 0, 0.5}, torso: {-0.5, 0.08, 1}, hair: {-1.5, 0, 0.3},
		neck: {1.2, 1, 1}, faceBorder: {0.5, 1, 1}, cheeks: {1.5, 1, 1}, features: {-0.5, 0, 0.8},
	}
	// In a group, the limb regions cover the whole image, and little of that is skin.
	if len(faces) >= 3 && faces[2].Score >= 2*params.LikelyFaceScore {
		e[limbs].logOdds, e[torso].logOdds, e[neck].skinWeight = -1.9, -1.2, 0.2
	}
	return e
}

// extent bounds the regions of a face, in face widths from its center.
var extent = geom.Box{Left: -3, Top: -1.2, Right: 3, Bottom: 11}

// regionAt returns the region of a position within extent.
func regionAt(x, y float64) region {
	x = math.Abs(x)
	oval, at := x*x+y*y/(face.AspectRatio*face.AspectRatio), geom.Point{X: x, Y: y}
	eye, mouth := geom.Box{Left: 0.08, Top: -0.3, Right: 0.36, Bottom: -0.08}, geom.Box{Top: 0.24, Right: 0.22, Bottom: 0.44}
	switch {
	case eye.Contains(at) || mouth.Contains(at):
		return features
	case oval < 0.38*0.38:
		return cheeks
	case oval < 0.52*0.52:
		return faceBorder
	case x < 0.4 && y > 0 && y < 1.2:
		return neck
	case x < 0.9 && y < 0.5:
		return hair
	case x < 1.7 && y > 0.5 && y < 5:
		return torso
	case y > -0.5:
		return limbs
	}
	return background
}

func (c *cells) labelRegions(faces []face.Face) []region {
	regions := make([]region, len(c.bins))
	if len(faces) == 0 { // the subject of a photograph is near its center
		for x, y := range geom.Points(image.Rect(c.width/10, c.height/20, c.width*9/10, c.height)) {
			regions[y*c.width+x] = torso
		}
	}
	for _, f := range faces {
		center, width := f.Center.Mul(0.5), f.Width/2
		for x, y := range geom.Points(extent.Scale(width).Translate(center).Rect().Intersect(image.Rect(0, 0, c.width, c.height))) {
			z := &regions[y*c.width+x]
			*z = max(*z, regionAt((float64(x)+0.5-center.X)/width, (float64(y)+0.5-center.Y)/width))
		}
	}
	return regions
}
