package asift

import (
	"math"
	"math/bits"
	"slices"

	"github.com/stance/stance/internal/kernel/wide"
)

// The scale space of Lowe (2004). It is not doubled first, and starts from less blur instead, which finds as many keypoints at a lower cost.
const (
	scalesPerOctave = 3
	baseSigma       = 1.2
	cameraSigma     = 0.5 // the blur that an image is assumed to have
	minOctaveSize   = 12  // pixels each way
	minContrast     = 0.005
	edgeRatio       = 10 // of the principal curvatures
	borderWidth     = 2  // pixels that are not searched
)

// keypoint is an extremum of the difference of Gaussians, in pixels of its octave.
type keypoint struct {
	x, y, sigma float32
	level       int
}

// detector finds and describes SIFT keypoints. The zero value is ready, and reuses its memory.
type detector struct {
	blurrer
	taps        [scalesPerOctave + 3][]float32 // from each level's predecessor to it
	sigmas      [scalesPerOctave + 3]float32
	levels      [scalesPerOctave + 3]plane
	differences [scalesPerOctave + 2]plane
	extrema     []byte
	describer   describer
}

func (d *detector) initialize() {
	before := cameraSigma
	for i := range d.taps {
		sigma := float64(baseSigma * math.Exp2(float64(i)/scalesPerOctave))
		d.sigmas[i] = float32(sigma)
		d.taps[i], before = gaussian(math.Sqrt((sigma-before)*(sigma+before))), sigma
	}
	d.describer.initialize()
}

// detect adds the features of a simulated image to its view.
func (d *detector) detect(v *view, img *plane) {
	if d.taps[0] == nil {
		d.initialize()
	}
	d.blur(&d.levels[0], img, d.taps[0])
	for octaveScale := float32(1); min(d.levels[0].width, d.levels[0].height) >= minOctaveSize; octaveScale *= 2 {
		d.buildOctave()
		for level := 1; level <= scalesPerOctave; level++ {
			d.scan(v, level, octaveScale)
		}
		d.levels[0].halve(&d.levels[scalesPerOctave])
	}
}

func (d *detector) buildOctave() {
	for i := range d.differences {
		lower, upper, difference := &d.levels[i], &d.levels[i+1], &d.differences[i]
		d.blur(upper, lower, d.taps[i+1])
		difference.resize(lower.width, lower.height)
		a, b := upper.pix[:len(difference.pix)], lower.pix[:len(difference.pix)]
		for n := range difference.pix {
			difference.pix[n] = a[n] - b[n]
		}
	}
}

func (d *detector) scan(v *view, level int, octaveScale float32) {
	current := &d.differences[level]
	count := (len(current.pix) - 2*current.width - 2) / 8
	d.extrema = slices.Grow(d.extrema[:0], count)[:count]
	wide.FindExtrema(d.extrema, current.pix, current.width, minContrast)
	for n, marks := range d.extrema {
		for ; marks != 0; marks &= marks - 1 {
			i := 8*n + bits.TrailingZeros8(marks) + current.width + 1
			x, y := i%current.width, i/current.width
			if min(x, y, current.width-1-x, current.height-1-y) < borderWidth || !d.isExtremum(level, i) {
				continue
			}
			if k, ok := d.refine(level, x, y); ok {
				if at, inside := v.toSource(float32(k.x*octaveScale), k.y*octaveScale, k.sigma*octaveScale); inside {
					d.describer.describe(v, at, k, &d.levels[k.level])
				}
			}
		}
	}
}

// isExtremum compares a value with its 18 neighbors in the scales above and below.
func (d *detector) isExtremum(level, i int) bool {
	value, width := d.differences[level].pix[i], d.differences[level].width
	for _, l := range [...]int{level - 1, level + 1} {
		for row := i - width; row <= i+width; row += width {
			for _, other := range d.differences[l].pix[row-1 : row+2] {
				if (other-value)*value > 0 {
					return false
				}
			}
		}
	}
	return true
}

// refine finds the extremum of the quadratic through the neighbors, and rejects points that lie along an edge.
func (d *detector) refine(level, x, y int) (keypoint, bool) {
	w := d.differences[level].width
	i := y*w + x
	below, current, above := d.differences[level-1].pix, d.differences[level].pix, d.differences[level+1].pix
	gx, gy, gs := (current[i+1]-current[i-1])/2, (current[i+w]-current[i-w])/2, (above[i]-below[i])/2
	xx, yy, ss := current[i+1]+current[i-1]-2*current[i], current[i+w]+current[i-w]-2*current[i], above[i]+below[i]-2*current[i]
	xy := (current[i+w+1] - current[i+w-1] - current[i-w+1] + current[i-w-1]) / 4
	xs := (above[i+1] - above[i-1] - below[i+1] + below[i-1]) / 4
	ys := (above[i+w] - above[i-w] - below[i+w] + below[i-w]) / 4
	spatialDet := det(xx, xy, xy, yy)
	if (xx+yy)*(xx+yy)*edgeRatio >= (edgeRatio+1)*(edgeRatio+1)*spatialDet {
		return keypoint{}, false
	}
	// offset = -H⁻¹g, by the cofactors of the symmetric H.
	a, b, c, e, f := det(yy, ys, ys, ss), det(xs, xy, ss, ys), det(xy, xs, yy, ys), det(xx, xs, xs, ss), det(xy, xx, ys, xs)
	solve := func(x, y, s float32) float32 {
		return -(dot(x, y, gx, gy) + float32(s*gs)) / (dot(xx, xy, a, b) + float32(xs*c))
	}
	dx, dy, ds := solve(a, b, c), solve(b, e, f), solve(c, f, spatialDet)
	half := float32(ds * (math.Ln2 / (2 * scalesPerOctave))) // exp(2h) is nearly (1+h)/(1-h)
	k := keypoint{float32(x) + dx, float32(y) + dy, d.sigmas[level] * (1 + half) / (1 - half), level}
	return k, dx*dx < 1 && dy*dy < 1 && ds*ds < 1
}
