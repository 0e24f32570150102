// Package action trains on labeled clips and classifies user-defined poses in video (Brandão et al. 2014, section 3.7).
package action

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/limb"
	"github.com/stance/stance/internal/pipeline/state"
)

// Vector holds the features of one person in one frame, scaled so that equal differences matter about equally.
type Vector = [128]byte

const (
	statisticCount                = 4
	gridSide                      = 8 // the paper's N
	coverageColumns, coverageRows = 5, 6
	pointCount, axes, depthAxis   = 6, 3, 2 // the torso and the five ends; across, down and away
)

// Where each group of features starts in a Vector.
const (
	gridStart     = 0                                            // each end's column and row of the grid over the person's box
	coverageStart = gridStart + 2*len(extremities)               // the fraction of each cell around the torso that the silhouette covers
	offsetStart   = coverageStart + coverageColumns*coverageRows // each end from the torso
	historyStart  = offsetStart + axes*len(extremities)          // statisticCount statistics of each offset, and of the torso's position
	featuresEnd   = historyStart + statisticCount*axes*pointCount
)

// Levels of a feature.
const (
	zeroLevel    = 128
	gridGain     = 4   // for a cell of the grid
	coverageGain = 30  // for a cell that is wholly covered
	offsetGain   = 120 // for a body height
	meanGain     = 70
	spanGain     = 150
	speedGain    = 40  // for the root of a body height a second, so that slight motion shows too
	depthGain    = 0.8 // times those, since people differ most in how far they reach forwards
	footGain     = 0.7 // times those, since the floor often swallows feet
	torsoGain    = 2   // times those, since it moves least
)

// Time constants, in seconds.
const (
	smoothTime = 0.04
	meanTime   = 0.7
	spanTime   = 1.1
	sizeTime   = 2
)

var extremities = [...]state.PartName{state.Head, state.LeftHand, state.RightHand, state.LeftFoot, state.RightFoot}

// restOffsets is the assumed position of each extremity that is not found, in body heights from the torso.
// A hand that is not visible is most often against the body.
var restOffsets = [len(extremities)]geom.Point{{Y: -0.28}, {X: 0.12, Y: 0.2}, {X: -0.12, Y: 0.2}, {X: 0.06, Y: 0.55}, {X: -0.06, Y: 0.55}}

// featureExtractor computes one person's features from frame to frame. The zero value is ready.
type featureExtractor struct {
	height    float64 // pixels, or with depth millimeters
	histories [pointCount][axes]coordinateHistory
	seenAt    [len(extremities)]float64
	torso     state.Part
	path      [axes]float64 // the sum of the torso's steps
	time      float64
}

// coordinateHistory holds the running statistics of one coordinate.
type coordinateHistory struct {
	current, mean, low, high, speed float64
	last, beforeLast                float64 // as measured
}

// lowPass advances a first-order low-pass filter from value towards target by the given seconds.
func lowPass(value, target, seconds, timeConstant float64) float64 {
	return value + (target-value)*seconds/(timeConstant+seconds)
}

// update uses the median of three measurements, because one outlier would stay in low and high for a second.
func (t *coordinateHistory) update(measured, seconds float64) {
	median := max(min(measured, t.last), min(max(measured, t.last), t.beforeLast))
	t.last, t.beforeLast = measured, t.last
	v := lowPass(t.current, median, seconds, smoothTime)
	t.speed = lowPass(t.speed, math.Abs(v-t.current)/seconds, seconds, meanTime)
	t.current, t.mean = v, lowPass(t.mean, v, seconds, meanTime)
	t.low, t.high = min(v, lowPass(t.low, v, seconds, spanTime)), max(v, lowPass(t.high, v, seconds, spanTime))
}

// bodyFrame is the coordinate frame of a person in one image.
type bodyFrame struct {
	torso    state.Part
	height   float64 // pixels
	perPixel float64 // millimeters at the torso, or 1 without depth
	side     float64 // -1 in a mirror
}

// extractFromSilhouette writes the features of a person's silhouette and parts to dst. It reports false if they are fully occluded.
func (e *featureExtractor) extractFromSilhouette(dst *Vector, frame *state.Frame, p *state.Track, parts *state.Parts, mirrored bool) bool {
	if p.Silhouette.Area == 0 {
		return false
	}
	first := e.height == 0
	v := e.fitBodyFrame(frame, p, parts, frame.Time-e.time, mirrored)
	e.updateHistories(frame.Time, parts, v, first)
	e.writeGrid(dst[gridStart:], p.Box, v)
	writeCoverage(dst[coverageStart:], p, v)
	e.writeHistories(dst)
	return true
}

func (e *featureExtractor) updateHistories(now float64, parts *state.Parts, v bodyFrame, first bool) {
	seconds := now - e.time
	e.time = now
	for i, point := range e.computeOffsets(parts, v, first) {
		for axis, value := range point {
			if t := &e.histories[i][axis]; first {
				*t = coordinateHistory{value, value, value, value, 0, value, value}
			} else if seconds > 0 {
				t.update(value, seconds)
			}
		}
	}
}

func (e *featureExtractor) fitBodyFrame(frame *state.Frame, p *state.Track, parts *state.Parts, seconds float64, mirrored bool) bodyFrame {
	v := bodyFrame{torso: parts[state.Torso], perPixel: 1, side: 1}
	if mirrored {
		v.side = -1
	}
	if !v.torso.Found {
		v.torso.Center = p.Silhouette.Centroid
	}
	if v.torso.Z > 0 {
		v.perPixel = v.torso.Z / frame.Depth.Camera.Focal.Y
	}
	height := float64(limb.EstimateHeight(p.Silhouette.Area) * v.perPixel)
	if e.height == 0 {
		e.height = height
	}
	e.height = lowPass(e.height, height, seconds, sizeTime)
	v.height = e.height / v.perPixel
	return v
}

// resolveExtremities substitutes the face for a missing head. Without depth it assigns the hands by
// their side in the image, since the facing direction is then unreliable.
func (v bodyFrame) resolveExtremities(parts state.Parts) state.Parts {
	if !parts[state.Head].Found {
		parts[state.Head] = parts[state.Face]
	}
	leftOffset := func(hand state.Part) float64 {
		if !hand.Found {
			return 0
		}
		return v.side * (hand.Center.X - v.torso.Center.X)
	}
	if left, right := &parts[state.LeftHand], &parts[state.RightHand]; v.torso.Z == 0 && leftOffset(*left) < leftOffset(*right) {
		*left, *right = *right, *left
	}
	return parts
}

// computeOffsets returns each extremity's offset from the torso, and last the torso's position, in body heights.
func (e *featureExtractor) computeOffsets(found *state.Parts, v bodyFrame, first bool) (points [pointCount][axes]float64) {
	const holdTimeout = 0.3 // seconds for which a lost part keeps its position
	parts := v.resolveExtremities(*found)
	for i, name := range extremities {
		part := parts[name]
		switch last := &e.histories[i]; {
		case part.Found:
			d := part.Center.Sub(v.torso.Center)
			points[i], e.seenAt[i] = [axes]float64{v.side * d.X / v.height, d.Y / v.height, (part.Z - v.torso.Z) / e.height}, e.time
		case !first && e.time-e.seenAt[i] < holdTimeout:
			points[i] = [axes]float64{last[0].current, last[1].current, last[2].current}
		default:
			points[i] = [axes]float64{restOffsets[i].X, restOffsets[i].Y}
		}
	}
	if !first {
		moved := v.torso.Center.Sub(e.torso.Center)
		step := [axes]float64{v.side * moved.X / v.height, moved.Y / v.height, (v.torso.Z - e.torso.Z) / e.height}
		for axis := range axes {
			e.path[axis] += step[axis]
		}
	}
	points[len(extremities)], e.torso = e.path, v.torso
	return points
}

func quantize(v float64) byte { return byte(min(max(float64(v)+0.5, 0), math.MaxUint8)) }

func (e *featureExtractor) writeGrid(dst []byte, box geom.Box, v bodyFrame) {
	cell := func(fraction float64) byte {
		return quantize(gridGain * math.Floor(min(max(fraction*gridSide, 0), gridSide-1)))
	}
	for i := range extremities {
		at := v.torso.Center.Add(geom.Point{X: v.side * e.histories[i][0].current, Y: e.histories[i][1].current}.Mul(v.height))
		across := v.side * (at.X + at.X - box.Left - box.Right) / max(2*box.Width(), 1)
		dst[2*i], dst[2*i+1] = cell(across+0.5), cell((at.Y-box.Top)/max(box.Height(), 1))
	}
}

func writeCoverage(dst []byte, p *state.Track, v bodyFrame) {
	const cellsPerHeight = 5
	side := v.height / cellsPerHeight
	corner := v.torso.Center.Sub(geom.Point{X: coverageColumns, Y: coverageRows}.Mul(side / 2))
	var edges [coverageColumns + 1]int32
	for i := range edges {
		edges[i] = int32(math.Round(corner.X + float64(float64(i)*side)))
	}
	var pixels [coverageRows][coverageColumns]int32
	for _, run := range p.Silhouette.Runs {
		row := int(min(max((float64(run.Y)-corner.Y)/side, 0), coverageRows-1))
		for column := range coverageColumns {
			pixels[row][column] += max(min(run.Right, edges[column+1])-max(run.Left, edges[column]), 0)
		}
	}
	for row := range coverageRows {
		for column, n := range pixels[row] {
			if v.side < 0 {
				column = coverageColumns - 1 - column
			}
			dst[row*coverageColumns+column] = quantize(coverageGain * math.Sqrt(float64(n)) / side)
		}
	}
}

func (e *featureExtractor) writeHistories(dst *Vector) {
	for i := range pointCount {
		for axis, t := range e.histories[i] {
			n, gain, origin := i*axes+axis, 1.0, 0.0
			if axis == depthAxis {
				gain = depthGain
			}
			if i < len(extremities) {
				if extremities[i] >= state.LeftFoot {
					gain *= footGain
				}
				dst[offsetStart+n] = quantize(zeroLevel + float64(gain*offsetGain*t.current))
			} else {
				gain, origin = gain*torsoGain, t.current // the absolute position does not matter
			}
			history := [statisticCount]float64{
				meanGain * (t.mean - origin), spanGain * (t.low - origin), spanGain * (t.high - origin), speedGain * math.Sqrt(t.speed),
			}
			for k, v := range history {
				dst[historyStart+k*axes*pointCount+n] = quantize(zeroLevel + float64(gain*v))
			}
		}
	}
}

// Features names a choice of features.
type Features string

// Each choice includes the one before.
const (
	// Grid is the paper's: the cell that each end is in.
	Grid Features = "grid"
	// Shape adds the ends' offsets from the torso, and the silhouette.
	Shape Features = "shape"
	// Motion adds where each has been in the last second or two, and how fast.
	Motion Features = "motion"
)

// maskVector zeroes the features that f does not include, and the depth features unless depth is set.
func (f Features) maskVector(v *Vector, depth bool) {
	switch f {
	case Grid:
		clear(v[coverageStart:])
	case Shape:
		clear(v[historyStart:])
	}
	for i := offsetStart + depthAxis; i < featuresEnd && !depth; i += axes {
		v[i] = 0
	}
}
