package scene

import (
	"image"
	"math"
)

const (
	fingerprintWidth, fingerprintHeight = 24, 18
	orientationCount                    = 12
)

// fingerprint identifies a view without showing it. For each cell of a grid it holds the dominant edge orientation,
// from 1 to orientationCount, or 0 if there is none. That depends little on the lighting, infrared included.
type fingerprint [fingerprintWidth * fingerprintHeight]byte

// computeFingerprint samples each cell's structure tensor.
func computeFingerprint(img *image.YCbCr) (f fingerprint) {
	const (
		samplesPerSide = 6
		minContrast    = 3   // gray levels across an edge, as the root mean square in a cell
		minCoherence   = 0.5 // noise and texture have no dominant orientation
	)
	size := img.Rect.Size()
	radius := max(size.Y/160, 1)
	if min(size.X, size.Y) <= 2*radius {
		return f
	}
	var columns [fingerprintWidth * samplesPerSide]int
	var rows [fingerprintHeight * samplesPerSide]int
	spread := func(coordinates []int, length int) {
		for i := range coordinates {
			coordinates[i] = radius + i*(length-2*radius)/len(coordinates)
		}
	}
	spread(columns[:], size.X)
	spread(rows[:], size.Y)
	for i := range f {
		var sumXX, sumXY, sumYY int
		for _, y := range rows[i/fingerprintWidth*samplesPerSide:][:samplesPerSide] {
			for _, x := range columns[i%fingerprintWidth*samplesPerSide:][:samplesPerSide] {
				dx, dy := computeSobel(img.Y, y*img.YStride+x, radius, radius*img.YStride)
				sumXX, sumXY, sumYY = sumXX+dx*dx, sumXY+dx*dy, sumYY+dy*dy
			}
		}
		xx, xy, yy := float64(sumXX), float64(sumXY), float64(sumYY)
		anisotropy := math.Hypot(xx-yy, 2*xy)
		if anisotropy > minCoherence*(xx+yy) && anisotropy > 16*minContrast*minContrast*samplesPerSide*samplesPerSide {
			f[i] = byte(1 + int(math.Round((math.Atan2(2*xy, xx-yy)/(2*math.Pi)+1)*orientationCount))%orientationCount)
		}
	}
	return f
}

// computeSobel returns the gradient at pix[i], times 4. right and down are the offsets of the neighbors.
func computeSobel(pix []byte, i, right, down int) (dx, dy int) {
	smooth := func(center, step int) int { return int(pix[center-step]) + 2*int(pix[center]) + int(pix[center+step]) }
	return smooth(i+right, down) - smooth(i-right, down), smooth(i+down, right) - smooth(i-down, right)
}

// compare returns the edge count of the fingerprint with fewer edges, and the fraction of those that the other one shares.
func (f *fingerprint) compare(other *fingerprint) (edgeCount int, similarity float64) {
	var countA, countB, sharedCount int
	for i, a := range f {
		b := other[i]
		countA, countB = countA+int(min(a, 1)), countB+int(min(b, 1))
		if difference := max(a, b) - min(a, b); a != 0 && b != 0 && (difference <= 1 || difference == orientationCount-1) {
			sharedCount++
		}
	}
	edgeCount = min(countA, countB)
	return edgeCount, float64(sharedCount) / float64(max(edgeCount, 1))
}
