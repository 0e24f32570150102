package skin

import "image/color"

// chromaSpace is a 2D color space and the distribution of all skin tones in it.
// The means and covariances are those of the skin pixels in the UCI Skin Segmentation
// data set by Rajen Bhatt and Abhinav Dhall (CC BY 4.0).
type chromaSpace struct {
	project    func(color.YCbCr) (u, v float64)
	u, v       float64 // mean
	uu, uv, vv float64 // covariance
	minLuma    uint8   // luma below which a color is mostly noise
}

// newCbCrSpace returns the space of Habili, Lim and Moini.
func newCbCrSpace() chromaSpace {
	project := func(c color.YCbCr) (u, v float64) { return float64(c.Cb), float64(c.Cr) }
	return chromaSpace{project: project, u: 105.1, v: 155.6, uu: 62.1, uv: -31.4, vv: 28.0}
}

// newRGSpace returns chromaticity, r = R/(R+G+B) and g = G/(R+G+B), which is invariant to shading.
func newRGSpace() chromaSpace {
	project := func(c color.YCbCr) (r, g float64) {
		y, cb, cr := (float64(c.Y)-16)/219, (float64(c.Cb)-128)/224, (float64(c.Cr)-128)/224
		red, green, blue := y+1.402*cr, y-0.344*cb-0.714*cr, y+1.772*cb
		sum := max(red+green+blue, 1e-3)
		return red / sum, green / sum
	}
	return chromaSpace{project: project, u: 0.4464, v: 0.3154, uu: 1.469e-3, uv: 8.33e-5, vv: 1.42e-4, minLuma: 40}
}

// Squared Mahalanobis distances that hold 99% and 95% of a bivariate normal distribution.
const genericThreshold, adaptedThreshold = 9.21, 5.99

// gaussian accepts the colors within a Mahalanobis distance of a mean, which follows the face.
type gaussian struct {
	space                   chromaSpace
	meanU, meanV, threshold float64
}

func (g *gaussian) Reset() { g.meanU, g.meanV, g.threshold = g.space.u, g.space.v, genericThreshold }

func (g *gaussian) Fit(c color.YCbCr) float64 {
	p := &g.space
	if c.Y < p.minLuma {
		return -genericThreshold
	}
	u, v := p.project(c)
	u, v = u-g.meanU, v-g.meanV
	return (g.threshold - (p.vv*u*u-2*p.uv*u*v+p.uu*v*v)/(p.uu*p.vv-p.uv*p.uv)) / 2
}

func (g *gaussian) Adapt(face color.YCbCr, seconds float64) {
	u, v := g.space.project(face)
	alpha := adaptationAlpha(seconds)
	g.meanU, g.meanV, g.threshold = lerp(g.meanU, u, alpha), lerp(g.meanV, v, alpha), lerp(g.threshold, adaptedThreshold, alpha)
}
