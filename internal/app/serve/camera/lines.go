package camera

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// blurRadius is the distance in pixels at which an edge still affects the blurred luma.
	blurRadius = 4
	// minGradient is in gray levels per pixel.
	minGradient = 1.0
	// minAlignment is the cosine of the largest angle between a pixel's gradient and that of its segment: 20°.
	minAlignment = 0.94
	// minLengthFraction is the minimum length of a segment, as a fraction of the frame's longer side.
	minLengthFraction = 0.085
	// maxCurvature is the largest RMS distance of a segment's pixels from its line, as a fraction of its length.
	maxCurvature = 0.012
)

// lineSegment has its center at (x, y) and the unit direction (dx, dy), in pixels.
type lineSegment struct{ x, y, dx, dy, length float64 }

// edgePixel has a unit gradient (gx, gy). A magnitude of 0 marks a pixel that is no edge, or is in a region already.
type edgePixel struct{ magnitude, gx, gy float32 }

// detectLineSegments returns the long straight edges of img, scaled to size. As in LSD (von Gioi et al., 2010), it
// grows regions of aligned gradients from the strongest pixels, and fits a line to each.
func detectLineSegments(img *image.YCbCr, size image.Point) (segments []lineSegment) {
	edges := detectEdges(blurLuma(img, size), size)
	var seeds []int
	for i := range edges {
		if edges[i].magnitude > 0 {
			seeds = append(seeds, i)
		}
	}
	slices.SortFunc(seeds, func(a, b int) int { return cmp.Compare(edges[b].magnitude, edges[a].magnitude) })
	minLength := minLengthFraction * float64(max(size.X, size.Y))
	for _, seed := range seeds {
		if edges[seed].magnitude == 0 {
			continue
		}
		segment, deviation := fitLine(growRegion(edges, size.X, seed), size.X)
		if segment.length >= minLength && deviation <= maxCurvature*segment.length {
			segments = append(segments, segment)
		}
	}
	return segments
}

// blurLuma samples the luma at size and filters it twice with (1 2 1) in both directions.
func blurLuma(img *image.YCbCr, size image.Point) []float32 {
	from := img.Rect.Size()
	luma := make([]float32, size.X*size.Y)
	for y := range size.Y {
		row := img.Y[y*from.Y/size.Y*img.YStride:]
		for x := range size.X {
			luma[y*size.X+x] = float32(row[x*from.X/size.X])
		}
	}
	other := slices.Clone(luma)
	for _, step := range [...]int{1, size.X, 1, size.X} {
		for i := step; i < len(luma)-step; i++ {
			other[i] = (luma[i-step] + 2*luma[i] + luma[i+step]) / 4
		}
		luma, other = other, luma
	}
	return luma
}

// detectEdges keeps the local maxima of the gradient, as Canny's detector does. It leaves a border of blurRadius.
func detectEdges(luma []float32, size image.Point) []edgePixel {
	width := size.X
	magnitude := make([]float32, len(luma))
	for i := width; i < len(luma)-width; i++ {
		dx, dy := luma[i+1]-luma[i-1], luma[i+width]-luma[i-width]
		magnitude[i] = float32(math.Sqrt(float64(dx*dx+dy*dy))) / 2
	}
	edges := make([]edgePixel, len(luma))
	for y := blurRadius; y < size.Y-blurRadius; y++ {
		for i := y*width + blurRadius; i < (y+1)*width-blurRadius; i++ {
			dx, dy, step := luma[i+1]-luma[i-1], luma[i+width]-luma[i-width], 1
			if dy*dy > dx*dx {
				step = width
			}
			if m := magnitude[i]; m > minGradient && m > magnitude[i-step] && m >= magnitude[i+step] {
				edges[i] = edgePixel{m, dx / (2 * m), dy / (2 * m)}
			}
		}
	}
	return edges
}

// growRegion returns the indices of the edge pixels near seed whose gradients agree, and removes them from edges.
func growRegion(edges []edgePixel, width, seed int) []int {
	const radius = 2 // bridges a gap of one pixel
	region := []int{seed}
	sumX, sumY := float64(edges[seed].gx), float64(edges[seed].gy)
	edges[seed].magnitude = 0
	for next := 0; next < len(region); next++ {
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				i := region[next] + dy*width + dx
				gx, gy := float64(edges[i].gx), float64(edges[i].gy)
				if edges[i].magnitude > 0 && gx*sumX+gy*sumY >= minAlignment*math.Hypot(sumX, sumY) {
					region, sumX, sumY, edges[i].magnitude = append(region, i), sumX+gx, sumY+gy, 0
				}
			}
		}
	}
	return region
}

// fitLine returns the principal axis of region, and the RMS distance of its pixels from that axis.
func fitLine(region []int, width int) (s lineSegment, deviation float64) {
	count := float64(len(region))
	for _, i := range region {
		s.x, s.y = s.x+float64(i%width)/count, s.y+float64(i/width)/count
	}
	var xx, xy, yy float64
	for _, i := range region {
		x, y := float64(i%width)-s.x, float64(i/width)-s.y
		xx, xy, yy = xx+x*x/count, xy+x*y/count, yy+y*y/count
	}
	// The covariance has the eigenvalues mean ± spread. A uniform segment of length L has the variance L²/12.
	mean, spread := (xx+yy)/2, math.Hypot((xx-yy)/2, xy)
	s.dy, s.dx = math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	s.length = math.Sqrt(12 * (mean + spread))
	return s, math.Sqrt(max(mean-spread, 0))
}
