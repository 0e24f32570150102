package movenet

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/nn"
)

// The standard deviation of a keypoint around its regressed position is a fraction of the box's longer side.
const (
	stddevFraction = 0.1
	minStddev      = 0.2 // cells
)

// heatmap is the heatmap head at the cells that were requested so far.
type heatmap struct {
	height, width int
	indexes       []int32 // for each cell, 1 + its index in cells, or 0
	cells         []cell
	logits        []float32 // KeypointCount for each of the cells that have been evaluated
}

func (h *heatmap) reset(height, width int) {
	h.height, h.width, h.cells, h.logits = height, width, h.cells[:0], h.logits[:0]
	h.indexes = slices.Grow(h.indexes[:0], height*width)[:height*width]
	clear(h.indexes)
}

func (h *heatmap) request(c cell) {
	if index := &h.indexes[c.y*h.width+c.x]; *index == 0 {
		h.cells = append(h.cells, c)
		*index = int32(len(h.cells))
	}
}

func (h *heatmap) getLogit(c cell, joint int) float32 {
	return h.logits[int(h.indexes[c.y*h.width+c.x]-1)*KeypointCount+joint]
}

// evaluateHeatmap computes the requested cells, in batches that bound the size of the patches.
func (s *Session) evaluateHeatmap() {
	const batchSize = 96
	h := &s.heatmap
	for batch := range slices.Chunk(h.cells[len(h.logits)/KeypointCount:], batchSize) {
		h.logits = append(h.logits, s.evaluateHead(heatmapHead, batch)...)
	}
}

// search finds the cell that minimizes cost = -log(sigmoid(logit)) + distance²/(2·stddev²) for one keypoint.
type search struct {
	y, x      float32 // regressed position
	precision float32 // 1/(2·stddev²)
	best      cell
	bestCost  float32
}

func (k *search) getDistanceCost(c cell) float32 {
	dy, dx := float32(c.y)-k.y, float32(c.x)-k.x
	return (dy*dy + dx*dx) * k.precision
}

func (k *search) consider(c cell, logit float32) {
	// -log(sigmoid(logit)) = max(-logit, 0) + log(1+exp(-|logit|)), and the first term rejects most cells.
	if cost := k.getDistanceCost(c) + max(-logit, 0); cost < k.bestCost {
		if cost += float32(math.Log1p(math.Exp(-math.Abs(float64(logit))))); cost < k.bestCost {
			k.best, k.bestCost = c, cost
		}
	}
}

// visitCandidates visits the cells whose distance alone costs less than the best cell. No other cell can win.
func (k *search) visitCandidates(h *heatmap, visit func(cell)) {
	radius := float32(math.Sqrt(float64(k.bestCost / k.precision)))
	first, last := h.findNearest(k.y-radius, k.x-radius), h.findNearest(k.y+radius, k.x+radius)
	for y := first.y; y <= last.y; y++ {
		for x := first.x; x <= last.x; x++ {
			if c := (cell{y, x}); k.getDistanceCost(c) < k.bestCost {
				visit(c)
			}
		}
	}
}

// findNearest returns the cell nearest to a position, which may be outside or NaN.
func (h *heatmap) findNearest(y, x float32) cell {
	round := func(position float32, size int) int {
		if position > 0 {
			return int(min(position+0.5, float32(size-1)))
		}
		return 0
	}
	return cell{round(y, h.height), round(x, h.width)}
}

// decodeKeypoints fills the keypoints of s.poses.
func (s *Session) decodeKeypoints() {
	s.heatmap.reset(s.getFeatures().Height, s.getFeatures().Width)
	regressions := s.evaluateHead(regressionHead, s.centers)
	for i := range s.poses {
		pose := &s.poses[i]
		cells := s.findKeypointCells(pose, s.centers[i], regressions[2*KeypointCount*i:])
		refinements := s.evaluateHead(refinementHead, cells[:])
		for joint, c := range cells {
			offset := refinements[2*(KeypointCount*joint+joint):]
			pose.Keypoints[joint] = Keypoint{
				X:     outputStride * (float32(c.x) + offset[1]),
				Y:     outputStride * (float32(c.y) + offset[0]),
				Score: nn.Sigmoid(s.heatmap.getLogit(c, joint)),
			}
		}
	}
}

// findKeypointCells evaluates the heatmap at the regressed positions first, since their cost bounds the search.
func (s *Session) findKeypointCells(pose *Pose, center cell, regression []float32) (cells [KeypointCount]cell) {
	h := &s.heatmap
	stddev := max(stddevFraction*max(pose.Right-pose.Left, pose.Bottom-pose.Top)/outputStride, minStddev)
	var searches [KeypointCount]search
	for joint := range searches {
		y, x := float32(center.y)+regression[2*joint], float32(center.x)+regression[2*joint+1]
		searches[joint] = search{y: y, x: x, precision: 1 / (2 * stddev * stddev), best: h.findNearest(y, x), bestCost: math.MaxFloat32}
		h.request(searches[joint].best)
	}
	s.evaluateHeatmap()
	for joint := range searches {
		k := &searches[joint]
		k.consider(k.best, h.getLogit(k.best, joint))
		k.visitCandidates(h, h.request)
	}
	s.evaluateHeatmap()
	for joint := range searches {
		k := &searches[joint]
		k.visitCandidates(h, func(c cell) { k.consider(c, h.getLogit(c, joint)) })
		cells[joint] = k.best
	}
	return cells
}
