package parts

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

// crossedArmsState tracks the hands while bare arms are in contact.
type crossedArmsState struct {
	tracker arms.Tracker
	hands   [2]arms.Hand
	time    float64
}

// resolveCrossedArms locates both hands on the single patch of two bare arms in contact.
// The ends of that patch may be elbows, so it runs the arms network, at a limited rate because of its cost.
func (c *assignment) resolveCrossedArms(candidates *[2]handCandidate, sides [2]float64) bool {
	const (
		minArea   = 0.009 // of the height squared
		minHeight = 90    // pixels of height
		period    = 0.24  // seconds
		faceWidth = 0.088 // of the height
	)
	now, width := c.frame.Time, faceWidth*c.height
	if c.patches[candidates[0].patch].area < minArea*c.height*c.height || c.height < minHeight || c.up.Y > -0.95 || !c.face.isRecent(now) {
		return false
	}
	if c.crossedArmsState == nil {
		c.crossedArmsState = &crossedArmsState{time: now - 2*period}
	}
	t, center := c.crossedArmsState, c.head.Add(geom.Point{Y: 0.1 * width})
	if now >= t.time+period {
		img := arms.NewSampler(center, width, c.frame.Image.Rect.Size())
		grid := arms.NewSampler(c.sampler.toGrid(center), width/float64(c.sampler.step), c.sampler.grid.Bounds().Size())
		view := arms.Input{Skin: grid.Sample(c.sampler.grid), Body: img.Sample(c.foreground), Outside: img.Outside}
		t.hands, t.time = t.tracker.Update(&view, now-t.time), now
	}
	if !t.hands[0].Found || !t.hands[1].Found {
		return false
	}
	for hand, side := range sides {
		candidates[hand].position = center.Add(t.hands[int(side+1)/2].Position.Mul(width))
	}
	return true
}
