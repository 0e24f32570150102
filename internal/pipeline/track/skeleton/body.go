package skeleton

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// BodySegmenter estimates a silhouette from keypoints and colors, without a background model. The zero value is ready.
type BodySegmenter struct {
	core, typical, outer *mask.Mask
	runs                 []mask.Run
}

// Thicknesses, as multiples of a typical body's. Nearly everyone covers the core, and fits inside the outer one.
const coreThickness, outerThickness = 0.55, 1.7

// minJointScore is the keypoint score from which a limb is drawn.
const minJointScore = 0.3

// limbs lists the left side's bones, with their radii in torso lengths. The right side's joints follow their left ones.
var limbs = [...]struct {
	from, to int
	radius   float64
}{
	{state.LeftShoulder, state.LeftHip, 0.17},
	{state.LeftShoulder, state.LeftElbow, 0.13}, {state.LeftElbow, state.LeftWrist, 0.1},
	{state.LeftHip, state.LeftKnee, 0.18}, {state.LeftKnee, state.LeftAnkle, 0.13},
}

func (b *BodySegmenter) allocate(size image.Point) {
	if b.core == nil {
		b.core, b.typical, b.outer = mask.New(size.X, size.Y), mask.New(size.X, size.Y), mask.New(size.X, size.Y)
	}
}

// Coverage is the fraction of the body's core that is set in foreground. It is 1 if there is no core.
func (b *BodySegmenter) Coverage(foreground *mask.Mask, pose *Propagator) float64 {
	b.allocate(foreground.Bounds().Size())
	drawBody(b.core, pose, coreThickness)
	area := b.core.Count()
	if area == 0 {
		return 1
	}
	b.core.And(foreground)
	return float64(b.core.Count()) / float64(area)
}

// Segment appends the runs of the body's core, and of the pixels around it whose color is more common in the core
// than in the surroundings. The farther a pixel is from the skeleton, the larger that ratio must be.
func (b *BodySegmenter) Segment(runs []mask.Run, img *image.YCbCr, pose *Propagator) []mask.Run {
	const typicalRatio, outerRatio = 0.4, 2.5
	b.allocate(img.Rect.Size())
	drawBody(b.core, pose, coreThickness)
	drawBody(b.typical, pose, 1)
	drawBody(b.outer, pose, outerThickness)
	margin := 0.15 * pose.Box.LongSide()
	var inside, outside histogram
	for x, y := range geom.Points(pose.Box.Expand(margin, margin).Rect().Intersect(img.Rect)) {
		if b.core.At(x, y) {
			inside.add(img, x, y)
		} else if !b.outer.At(x, y) {
			outside.add(img, x, y)
		}
	}
	b.runs = b.outer.AppendRuns(b.runs[:0])
	for _, run := range b.runs {
		for x, y := int(run.Left), int(run.Y); x < int(run.Right); x++ {
			minRatio, bin := outerRatio, findBin(img, x, y)
			if b.typical.At(x, y) {
				minRatio = typicalRatio
			}
			if inside.frequency(bin) >= minRatio*outside.frequency(bin) {
				b.core.Set(x, y)
			}
		}
	}
	b.core.OpenClose(1, 2)
	return b.core.AppendRuns(runs)
}

// histogram counts colors in 16 bins of luma and 8 of each chroma.
type histogram struct {
	counts [16 * 8 * 8]int32
	total  int32
}

func findBin(img *image.YCbCr, x, y int) int {
	quantize := func(chroma byte) int { return min(max((int(chroma)-100)/8, 0), 7) }
	chromaIndex := y/2*img.CStride + x/2
	return int(img.Y[y*img.YStride+x]>>4)<<6 | quantize(img.Cb[chromaIndex])<<3 | quantize(img.Cr[chromaIndex])
}

func (h *histogram) add(img *image.YCbCr, x, y int) {
	h.counts[findBin(img, x, y)]++
	h.total++
}

func (h *histogram) frequency(bin int) float64 {
	const floor = 0.001 // keeps a color that neither histogram has at a ratio of 1
	return float64(h.counts[bin])/float64(h.total+1) + floor
}

// drawBody replaces dst with capsules around the confident bones.
func drawBody(dst *mask.Mask, pose *Propagator, thickness float64) {
	dst.Clear()
	k := &pose.Keypoints
	shoulders, hips := k.Midpoint(state.LeftShoulder), k.Midpoint(state.LeftHip)
	// A foreshortened torso is still at least this long.
	torsoLength := max(shoulders.Dist(hips.Point), 0.27*pose.Box.LongSide(), 1.2*k[state.LeftShoulder].Dist(k[state.RightShoulder].Point))
	draw := func(from, to state.Keypoint, radius float64) {
		if min(from.Score, to.Score) >= minJointScore {
			drawCapsule(dst, from.Point, to.Point, radius*torsoLength*thickness)
		}
	}
	head := k.Midpoint(state.LeftEar)
	head.Score = max(head.Score, k[state.Nose].Score)
	draw(head, head, max(0.23, 0.75*k[state.LeftEar].Dist(k[state.RightEar].Point)/torsoLength))
	draw(head, shoulders, 0.13)
	draw(k[state.LeftShoulder], k[state.RightShoulder], 0.14)
	draw(state.Keypoint{Point: shoulders.Add(hips.Sub(shoulders.Point).Mul(0.15)), Score: shoulders.Score}, hips, 0.26)
	for _, limb := range limbs {
		draw(k[limb.from], k[limb.to], limb.radius)
		draw(k[limb.from+1], k[limb.to+1], limb.radius)
	}
	if box := pose.Box; dst.Empty() && box.Width() > box.Height() { // the network finds a curled-up body, but none of its joints
		reach := geom.Point{X: (box.Width() - box.Height()) / 2}
		drawCapsule(dst, box.Center().Sub(reach), box.Center().Add(reach), 0.35*box.Height()*thickness)
	}
}

// drawCapsule sets the pixels within radius of a segment, as overlapping discs.
func drawCapsule(dst *mask.Mask, from, to geom.Point, radius float64) {
	const maxSteps = 32
	stepCount := min(math.Ceil(from.Dist(to)/max(radius/2, 1)), maxSteps)
	for i := 0.0; i <= stepCount; i++ {
		center := from.Add(to.Sub(from).Mul(i / max(stepCount, 1)))
		for y := max(int(center.Y-radius+0.5), 0); y < min(int(center.Y+radius+0.5), dst.Height); y++ {
			dy := float64(y) + 0.5 - center.Y
			halfWidth := math.Sqrt(max(radius*radius-dy*dy, 0))
			dst.FillRect(image.Rect(int(center.X-halfWidth+0.5), y, int(center.X+halfWidth+0.5), y+1))
		}
	}
}
