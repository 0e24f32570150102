package asift

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

const (
	orientationBins   = 36
	orientationRadius = 5   // samples to each side, spaced by 0.8σ
	angles            = 360 // to which an orientation is quantized
	secondPeak        = 0.8 // of the highest, for an orientation to get a feature too

	cells, cellSamples, cellBins = 4, 4, 8
	sideSamples                  = cells * cellSamples
	cellSigmas                   = 3   // a cell's side
	maxBinFraction               = 0.2 // of a descriptor's length in one bin, which limits the effect of specular highlights
)

// descriptor is 4x4 histograms of 8 orientations, as RootSIFT (Arandjelović and Zisserman 2012), times 512.
type descriptor = [cells * cells * cellBins]uint8

// describer samples gradients on a lattice that is rotated and scaled with the keypoint, so all weights are tables.
type describer struct {
	orientationWeight [2*orientationRadius + 1]float32
	sampleWeight      [sideSamples]float32
	sin, cos          [angles]float32
}

func (d *describer) initialize() {
	gaussianWeight := func(v, sigma float64) float32 { return float32(math.Exp(-v * v / (2 * sigma * sigma))) }
	for i := range d.orientationWeight {
		d.orientationWeight[i] = gaussianWeight(float64(i-orientationRadius)*0.8, 1.5)
	}
	for i := range angles {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / angles)
		d.sin[i], d.cos[i] = float32(math.Round(sin*1e6)/1e6), float32(math.Round(cos*1e6)/1e6)
	}
	for i := range d.sampleWeight {
		d.sampleWeight[i] = gaussianWeight(float64(i)+0.5-sideSamples/2, sideSamples/2)
	}
}

// describe adds a feature to the view for each dominant orientation of the keypoint.
func (d *describer) describe(v *view, at geom.Point, k keypoint, p *plane) {
	h := d.orientationHistogram(k, p)
	var highest float32
	for _, count := range h {
		highest = max(highest, count)
	}
	for i, count := range h {
		before, after := h[(i+orientationBins-1)%orientationBins], h[(i+1)%orientationBins]
		if count > before && count > after && count >= secondPeak*highest {
			bin := float32(i) + 0.5 + (after-before)/(2*(count+count-before-after))
			v.points = append(v.points, at)
			v.descriptors = append(v.descriptors, d.histograms(k, p, int(bin*(angles/orientationBins))%angles))
		}
	}
}

// gradient returns the length, and the direction in turns from 0 to 1, at the pixel nearest to (x, y). Outside, the length is 0.
func gradient(p *plane, x, y float32) (length, turns float32) {
	column, row := int(x+0.5), int(y+0.5)
	if uint(column-1) >= uint(p.width-2) || uint(row-1) >= uint(p.height-2) {
		return 0, 0
	}
	i := row*p.width + column
	dx, dy := p.pix[i+1]-p.pix[i-1], p.pix[i+p.width]-p.pix[i-p.width]
	// atan2 as an eighth of a turn plus atan((|dy|-|dx|)/(|dy|+|dx|)), by a cubic that is within 0.6°. Signs are copied, not tested.
	const signBit = 1 << 31
	signX, signY := math.Float32bits(dx)&signBit, math.Float32bits(dy)&signBit
	flip := func(v float32, sign uint32) float32 { return math.Float32frombits(math.Float32bits(v) ^ sign) }
	ax, ay := flip(dx, signX), flip(dy, signY)
	r := (ay - ax) / (ay + ax + 1e-12)
	fromVertical := 0.125 - float32(r*(0.15625-float32(0.03125*r*r)))
	return float32(math.Sqrt(float64(dot(dx, dy, dx, dy)))), 0.5 - flip(0.25+flip(fromVertical, signX), signY)
}

func (d *describer) orientationHistogram(k keypoint, p *plane) (smooth [orientationBins]float32) {
	var h [orientationBins]float32
	step := 0.8 * k.sigma
	for row, rowWeight := range d.orientationWeight {
		for column, weight := range d.orientationWeight {
			length, turns := gradient(p, k.x+float32(float32(column-orientationRadius)*step), k.y+float32(float32(row-orientationRadius)*step))
			h[uint(turns*orientationBins)%orientationBins] += float32(length * weight * rowWeight)
		}
	}
	for i := range smooth {
		at := func(offset int) float32 { return h[(i+offset+orientationBins)%orientationBins] }
		smooth[i] = at(-2) + at(2) + dot(4, 6, at(-1)+at(1), at(0))
	}
	return smooth
}

// histograms interpolates each sample between two orientations and four cells.
func (d *describer) histograms(k keypoint, p *plane, angle int) descriptor {
	turns, step := float32(angle)/angles, cellSigmas*k.sigma/cellSamples
	stepCos, stepSin := step*d.cos[angle], step*d.sin[angle]
	var h [cells + 2][cells + 2][cellBins]float32 // with a border that is discarded
	for row := range sideSamples {
		v := float32(row) + 0.5 - sideSamples/2
		var line [cells + 2][cellBins]float32
		for column := range sideSamples {
			u := float32(column) + 0.5 - sideSamples/2
			length, direction := gradient(p, k.x+det(u, v, stepSin, stepCos), k.y+dot(u, v, stepSin, stepCos))
			length = float32(length * d.sampleWeight[column])
			bin := float32((direction - turns + 2) * cellBins)
			first, second := uint(bin)%cellBins, (uint(bin)+1)%cellBins
			toSecond := float32(length * (bin - float32(int(bin))))
			cell, fraction := interpolationCell(column)
			line[cell][first] += float32((length - toSecond) * (1 - fraction))
			line[cell][second] += float32(toSecond * (1 - fraction))
			line[cell+1][first] += float32((length - toSecond) * fraction)
			line[cell+1][second] += float32(toSecond * fraction)
		}
		cell, fraction := interpolationCell(row)
		upper, lower := d.sampleWeight[row]*(1-fraction), d.sampleWeight[row]*fraction
		for x := 1; x <= cells; x++ {
			for bin, count := range &line[x] {
				h[cell][x][bin] += float32(count * upper)
				h[cell+1][x][bin] += float32(count * lower)
			}
		}
	}
	return normalize(&h)
}

// interpolationCell returns the first of the two cells whose centers enclose a sample, and the second's weight.
func interpolationCell(sample int) (cell int, fraction float32) {
	shifted := sample + cellSamples/2
	return shifted / cellSamples, float32((float32(shifted%cellSamples) + 0.5) / cellSamples)
}

func normalize(h *[cells + 2][cells + 2][cellBins]float32) (out descriptor) {
	var counts [len(out)]float32
	var squares, sum float32
	for i := range counts {
		counts[i] = h[1+i/(cells*cellBins)][1+i/cellBins%cells][i%cellBins]
		squares += float32(counts[i] * counts[i])
	}
	limit := maxBinFraction * float32(math.Sqrt(float64(squares)))
	for i, count := range counts {
		counts[i] = clamp(count, limit)
		sum += counts[i]
	}
	for i, count := range counts {
		out[i] = uint8(min(int(512*math.Sqrt(float64(count/(sum+1e-12)))), math.MaxUint8))
	}
	return out
}
