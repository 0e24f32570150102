package main

import (
	"image"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

// garmentCount counts the shirt, the trousers and the rest.
const garmentCount = 3

// segmenter draws silhouettes with the errors that background subtraction and tracking leave in a real room.
type segmenter struct {
	rng.Source
	view       *view
	appearance synth.Appearance

	dilation   float64 // pixels
	padding    float64 // meters of loose clothes and hair
	closing    int     // pixels
	raggedness float64
	maxGap     float64 // the widest gap between two components of one person, in body sizes
	hasSkirt   bool
	hasBroom   bool

	camouflage  [garmentCount]*mask.Mask // where each matches the room
	furniture   *mask.Mask               // what hides a body further away than furnitureZ
	furnitureZ  float64
	shadows     []shadow
	startup     *startup        // nil unless the person is in the first frame
	clutter     *mask.Mask      // things that were displaced, and join the silhouette
	intrusion   image.Rectangle // a decoding error or a second person, merged with the silhouette
	lostRegion  image.Rectangle
	previousBox geom.Box

	garmentMasks               [garmentCount]*mask.Mask
	truth, foreground, scratch *mask.Mask
	finder                     blob.Finder
	runs                       []mask.Run
}

// newSegmenter samples the errors of an episode. Furniture is placed at positions from samplePosition.
func newSegmenter(random rng.Source, v *view, appearance synth.Appearance, samplePosition func() geom.Vec3) *segmenter {
	s := &segmenter{
		Source: random, view: v, appearance: appearance, dilation: random.Uniform(-0.2, 0.9), padding: random.Skewed(0, 0.05), closing: random.Choose(2, 4, 3, 1), raggedness: random.Skewed(0, 1),
		maxGap: []float64{0.02, 0.12, 0.3}[random.Choose(2, 4, 3)], hasSkirt: random.Bernoulli(0.15), hasBroom: random.Bernoulli(0.05),
	}
	s.truth, s.foreground, s.scratch, s.clutter, s.furniture = s.newMask(), s.newMask(), s.newMask(), s.newMask(), s.newMask()
	severity := []float64{0.1, 0.6, 2.5}[random.Choose(5, 3.5, 1.5)]
	for i := range garmentCount {
		s.garmentMasks[i], s.camouflage[i] = s.newMask(), s.samplePatches(int(severity*random.Skewed(0, 60)), random.Uniform(0.03, 0.14))
	}
	if random.Bernoulli(0.25) { // dark clothes on dark furniture
		s.scratch.FillRect(s.sampleFurnitureFront(samplePosition()))
		s.scratch.AndNot(s.samplePatches(random.IntN(200), 0.04))
		s.camouflage[1].Or(s.scratch)
		if random.Bernoulli(0.6) {
			s.camouflage[0].Or(s.scratch)
		}
	}
	if random.Bernoulli(0.25) {
		at := samplePosition()
		at.X, at.Z = at.X+random.Symmetric(0.9), max(at.Z-random.Uniform(0.3, 1.3), 1)
		s.furniture.FillRect(s.sampleFurnitureFront(at))
		s.furnitureZ = at.Z
	}
	s.sampleShadows()
	return s
}

// sampleFurnitureFront returns the front of a piece of furniture at a position.
func (s *segmenter) sampleFurnitureFront(at geom.Vec3) image.Rectangle {
	top, scale := s.view.project(geom.Vec3{X: at.X, Y: s.Uniform(0.4, 1), Z: at.Z})
	foot, _ := s.view.project(geom.Vec3{X: at.X, Z: at.Z})
	return geom.Box{Left: top.X, Top: top.Y, Right: top.X, Bottom: foot.Y}.Expand(min(scale, 100)*s.Uniform(0.3, 1.1), 0).Rect()
}

func (s *segmenter) newMask() *mask.Mask { return mask.New(s.view.size.X, s.view.size.Y) }

// samplePatches returns a mask with count spots, whose radius is up to a fraction of the image's height.
func (s *segmenter) samplePatches(count int, radius float64) *mask.Mask {
	m := s.newMask()
	for range count {
		s.drawPatch(m, geom.BoxOf(m.Bounds()), radius*float64(m.Height))
	}
	return m
}

func (s *segmenter) drawPatch(dst *mask.Mask, within geom.Box, radius float64) {
	a := geom.Point{X: s.Uniform(within.Left, within.Right), Y: s.Uniform(within.Top, within.Bottom)}
	b := a.Add(geom.Point{X: s.Symmetric(2 * radius), Y: s.Symmetric(2 * radius)})
	fillCapsule(dst, a, b, radius*s.Uniform(0.2, 1), radius*s.Uniform(0.2, 1))
}

// segment returns a silhouette, which is valid until the next call, and its intersection over union with the body.
func (s *segmenter) segment(b *synth.Body) (found blob.Blob, coverage float64) {
	s.drawGarments(b)
	s.foreground.Clear()
	for garment, garmentMask := range s.garmentMasks {
		copy(s.scratch.Words, garmentMask.Words)
		s.scratch.AndNot(s.camouflage[garment])
		s.foreground.Or(s.scratch)
	}
	for i := range s.shadows {
		s.drawShadow(&s.shadows[i], b)
	}
	if b.Joints[state.Torso].Z > s.furnitureZ {
		s.foreground.AndNot(s.furniture)
	}
	if s.startup != nil {
		s.applyStartup()
	}
	s.addNoise(b.Posture == state.Unknown)
	s.addIntrusion()
	if s.closing > 0 {
		s.foreground.Close(s.closing)
	}
	found = s.selectComponents()
	shared := s.truth.CountIn(found.Runs...)
	return found, float64(shared) / float64(found.Area+s.truth.Count()-shared+1)
}

// drawGarments draws each garment, and all together as the truth.
func (s *segmenter) drawGarments(b *synth.Body) {
	for _, garmentMask := range s.garmentMasks {
		garmentMask.Clear()
	}
	var knees []geom.Vec3
	for i, c := range b.Capsules {
		garment := s.getGarment(b.Colors[i])
		if c.Radius > 0.02 {
			c.Radius += s.padding
			s.view.draw(s.garmentMasks[garment], c, s.dilation)
		}
		if s.hasSkirt && b.Colors[i] == s.appearance.Trousers {
			knees = append(knees, c.B)
		}
	}
	if len(knees) == 5 { // the hips, then each leg's knee and ankle
		for _, pair := range [...][2]int{{1, 3}, {0, 1}, {0, 3}} {
			s.view.draw(s.garmentMasks[1], synth.Capsule{A: knees[pair[0]], B: knees[pair[1]], Radius: 0.13}, 0)
		}
	}
	if s.hasBroom && b.Posture == state.Standing {
		hand := b.Joints[state.RightHand]
		s.view.draw(s.garmentMasks[2], synth.Capsule{A: hand, B: geom.Vec3{X: hand.X + s.Symmetric(0.7), Z: hand.Z + s.Symmetric(0.7)}, Radius: 0.025}, 0)
	}
	s.truth.Clear()
	for _, garmentMask := range s.garmentMasks {
		s.truth.Or(garmentMask)
	}
}

func (s *segmenter) getGarment(c synth.Color) int {
	switch c {
	case s.appearance.Shirt:
		return 0
	case s.appearance.Skin, s.appearance.Hair:
		return 2
	}
	return 1
}

// addNoise removes and adds samplePatches. Objects are displaced most often by someone who changes posture.
func (s *segmenter) addNoise(inTransition bool) {
	box := s.previousBox
	size := max(box.Width(), box.Height())
	s.scratch.Clear()
	for range int(s.raggedness * s.Uniform(0, 10)) {
		s.drawPatch(s.scratch, box, size*s.Skewed(0.02, 0.12))
	}
	s.foreground.AndNot(s.scratch)
	for range int(s.raggedness * s.Uniform(0, 5)) {
		s.drawPatch(s.foreground, box.Expand(size/10, size/20), size*s.Skewed(0.02, 0.09))
	}
	if s.Bernoulli(0.006) || inTransition && s.Bernoulli(0.035) {
		around := geom.BoxAround(box.Foot(), size/2, size/4).Union(box.Translate(geom.Point{Y: size / 4}).Intersect(box))
		for range 1 + s.IntN(4) {
			s.drawPatch(s.clutter, around.Expand(size/6, 0), size*s.Skewed(0.03, 0.18))
		}
	}
	if s.Bernoulli(0.04) {
		s.clutter.Clear()
	}
	s.foreground.Or(s.clutter)
}

// addIntrusion occasionally merges a smeared part of the image, or a second person, with the silhouette for some steps.
func (s *segmenter) addIntrusion() {
	box := s.previousBox
	switch size := max(box.Width(), box.Height()); s.Choose(0.0015, 0.003, 0.13, 0.87) {
	case 0:
		s.intrusion = image.Rect(0, int(s.Uniform(box.Top, box.Bottom)), s.view.size.X, s.view.size.Y)
	case 1:
		s.intrusion = geom.Box{Left: -size / 8, Top: -size, Right: size / 8}.Translate(box.Foot().Add(geom.Point{X: s.Symmetric(size / 2), Y: s.Symmetric(size / 6)})).Rect()
	case 2:
		s.intrusion = image.Rectangle{}
	}
	s.foreground.FillRect(s.intrusion)
}

// segmentResidue returns a few patches in the previous box, with the lifetime of segment's result.
func (s *segmenter) segmentResidue() blob.Blob {
	box := s.previousBox
	box.Top += s.Uniform(0.1, 0.7) * box.Height()
	s.foreground.Clear()
	for range 2 + s.IntN(6) {
		s.drawPatch(s.foreground, box, s.Uniform(0.05, 0.2)*s.previousBox.LongSide())
	}
	s.runs = s.foreground.AppendRuns(s.runs[:0])
	return blob.Measure(s.runs)
}

// isHidden reports whether a point of the body is beyond the image or behind furniture.
func (s *segmenter) isHidden(point geom.Point, b *synth.Body) bool {
	isBehind := b.Joints[state.Torso].Z > s.furnitureZ && s.furniture.At(int(point.X), int(point.Y))
	return isBehind || !geom.BoxOf(s.truth.Bounds()).Contains(point)
}

// selectComponents keeps the component with the largest overlap with the person, or else with their previous box, and those
// near it. Occasionally it assigns a region to another selectComponents for some steps.
func (s *segmenter) selectComponents() blob.Blob {
	switch {
	case s.Bernoulli(0.004):
		s.lostRegion = s.previousBox.Translate(geom.Point{X: s.Symmetric(s.previousBox.Width()), Y: s.Symmetric(s.previousBox.Height())}).Rect()
	case s.Bernoulli(0.25):
		s.lostRegion = image.Rectangle{}
	}
	s.scratch.Clear()
	s.scratch.FillRect(s.lostRegion)
	s.foreground.AndNot(s.scratch)

	components := s.finder.Find(s.foreground, 5)
	var core geom.Box
	best := 0.0
	for i := range components {
		if score := float64(s.truth.CountIn(components[i].Runs...)) + components[i].Box().IoA(s.previousBox); score > best {
			core, best = components[i].Box(), score
		}
	}
	if s.startup != nil && s.startup.overlap > 0.6 {
		core = core.Union(s.previousBox)
	}
	gap := s.maxGap * max(core.Width(), core.Height(), s.previousBox.Height())
	s.foreground.Clear()
	for i := range components {
		if best > 0 && components[i].Box().IoA(core.Expand(gap/2, gap)) > 0.3 {
			s.foreground.Fill(components[i].Runs...)
		}
	}
	s.runs = s.foreground.AppendRuns(s.runs[:0])
	found := blob.Measure(s.runs)
	s.previousBox = found.Box()
	return found
}
