package box

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
)

// region is the foreground of one body, or of a group of bodies that touch.
type region struct {
	blob.Blob
	box        geom.Box
	appearance appearance
	moving     bool
	members    []*track
}

func (r *region) addMember(t *track) { t.region, r.members = r, append(r.members, t) }

// isUpright reports whether the region has the build of a standing person.
func (r *region) isUpright(s *step) bool {
	const (
		minElongation, maxLean = 2.2, 0.55 // the lean is in radians; a high camera tilts people at its sides
		minBulk, minHeight     = 0.1, 0.05 // area over height squared; fraction of the image's height
	)
	major, minor, lean := r.Axes()
	height := r.box.Height()
	return major > minElongation*minor && math.Abs(lean) < maxLean && float64(r.Area) > minBulk*height*height && height > minHeight*s.activeArea().Height()
}

// component is a connected component of the foreground.
type component struct {
	*blob.Blob
	box    geom.Box // of the component and those that joined it
	isMain bool     // of a person, so it joins no other
	parent *component
}

func (c *component) root() *component {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

// regionFinder joins components into regions, because a pole, a table or clothes that match the wall cut a body apart.
type regionFinder struct {
	all []region

	finder, residualFinder blob.Finder
	components             []component
	runs                   []mask.Run
}

const (
	// maxComponents bounds the work on an image full of specks. The largest are kept.
	maxComponents = 400
	// maxResiduals bounds the regions that addResidual adds in one frame.
	maxResiduals = 16
	// minComponentArea is a fraction of the image.
	minComponentArea = 0.0002
	// The widest gaps within one body, in its long sides: a pole, and a table top.
	maxGapX, maxGapY = 0.12, 0.3
)

func (f *regionFinder) find(s *step, tracks []*track) {
	blobs := f.finder.Find(s.masks.Foreground, int(minComponentArea*s.activeArea().Area()))
	f.components = f.components[:0]
	for i := range blobs {
		f.components = append(f.components, component{Blob: &blobs[i], box: blobs[i].Box()})
	}
	slices.SortStableFunc(f.components, func(a, b component) int { return b.Area - a.Area })
	f.components = f.components[:min(len(f.components), maxComponents)]
	for _, t := range tracks {
		if t.mainComponent = f.findMainComponent(t); t.mainComponent != nil && t.evidence.independent && t.isInView(s) {
			t.mainComponent.isMain = true
		}
	}
	runCount := 0
	for i := range f.components {
		c := &f.components[i]
		if runCount += len(c.Runs); !c.isMain {
			if c.parent = findParent(s, c, f.components[:i], tracks); c.parent != nil {
				c.parent.box = c.parent.box.Union(c.box)
			}
		}
	}
	// Tracks point into these slices, so they must not be reallocated during the frame.
	f.runs, f.all = slices.Grow(f.runs[:0], runCount), slices.Grow(f.all[:0], len(f.components)+maxResiduals)
	for i := range f.components {
		if c := &f.components[i]; c.parent == nil {
			f.add(s, f.mergeChildren(c))
		}
	}
}

func (f *regionFinder) add(s *step, b blob.Blob) {
	f.all = f.all[:len(f.all)+1]
	r := &f.all[len(f.all)-1]
	r.Blob, r.box, r.members = b, b.Box(), r.members[:0]
	r.appearance.sample(s, r.box)
	r.moving = s.masks.Motion.CountIn(r.Runs...) > r.Area/50
}

// findMainComponent returns the component with the most pixels where t is predicted.
func (f *regionFinder) findMainComponent(t *track) (main *component) {
	maxPixels := 0.0
	for i := range f.components {
		c := &f.components[i]
		if pixels := c.box.IoA(t.predicted) * float64(c.Area); pixels > maxPixels {
			main, maxPixels = c, pixels
		}
	}
	return main
}

// findParent returns the component that c is a part of: that of the track around it, or else a larger one above or below it.
func findParent(s *step, c *component, larger []component, tracks []*track) (parent *component) {
	maxInside := 0.4
	for _, t := range tracks {
		if t.mainComponent == nil || t.mainComponent.root() == c || !t.isInView(s) || !t.Confirmed() && !t.hasFreshPose(s) {
			continue
		}
		main, size := t.mainComponent.root(), t.size()
		inside := c.box.IoA(t.predicted.Expand(0.08*size, 0.08*size))
		if inside > maxInside && (t.hasFreshPose(s) || areAdjacent(main.box, c.box, size) && min(main.box.Height(), c.box.Height()) < 0.7*size) {
			parent, maxInside = main, inside
		}
	}
	for i := 0; parent == nil && i < len(larger); i++ {
		if other := larger[i].root(); other != c && areStacked(s, other.box, c.box) {
			parent = other
		}
	}
	return parent
}

func areAdjacent(a, b geom.Box, size float64) bool {
	shared := a.Intersect(b)
	return -shared.Width() <= maxGapX*size && -shared.Height() <= maxGapY*size
}

// areStacked reports whether two boxes together have the shape and size of one upright person.
func areStacked(s *step, larger, smaller geom.Box) bool {
	union := larger.Union(smaller)
	height, expected := union.Height(), expectedHeight(s.perspective, union.Bottom)
	return areAdjacent(larger, smaller, height/2) && union.Width() <= max(0.6*height, 1.1*larger.Width()) &&
		smaller.Height() < 0.7*height && (expected == 0 || height <= max(1.2*expected, larger.Height()))
}

// mergeChildren returns the blob of root and all components that joined it.
func (f *regionFinder) mergeChildren(root *component) blob.Blob {
	start := len(f.runs)
	for i := range f.components {
		if c := &f.components[i]; c != root && c.root() == root {
			f.runs = mergeRuns(f.runs, start, c.Runs)
		}
	}
	if len(f.runs) == start {
		return *root.Blob
	}
	f.runs = mergeRuns(f.runs, start, root.Runs)
	return blob.Measure(f.runs[start:])
}

// mergeRuns merges sorted runs into the sorted dst[start:]. It works from the back, so it needs no second buffer.
func mergeRuns(dst []mask.Run, start int, runs []mask.Run) []mask.Run {
	last := len(dst) - 1
	dst = append(dst, runs...)
	for to, from := len(dst)-1, len(runs)-1; from >= 0; to-- {
		if last >= start && compareRuns(dst[last], runs[from]) > 0 {
			dst[to], last = dst[last], last-1
		} else {
			dst[to], from = runs[from], from-1
		}
	}
	return dst
}

// compareRuns orders runs top to bottom, then left to right.
func compareRuns(a, b mask.Run) int { return int(a.Y-b.Y)<<20 + int(a.Left-b.Left) }

// computeGap is the distance between two boxes along the axis where it is larger. It is negative if they overlap.
func computeGap(a, b geom.Box) float64 {
	shared := a.Intersect(b)
	return -min(shared.Width(), shared.Height())
}
