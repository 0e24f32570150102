package depth

import (
	"slices"

	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// initialSurface is a free-standing, body-sized surface of the first frame. It may be a person who was
// already in view, so it is excluded from the background model if it has a human shape or moves.
type initialSurface struct {
	runs          []mask.Run
	depths        []uint16 // of its pixels, in the first frame
	hasHumanShape bool
	hasMoved      bool
	excluded      bool
}

// findInitialSurfaces also reports whether the map is presegmented: it has no floor and little but these surfaces.
func findInitialSurfaces(d *state.Depth, plane state.Plane, f *surfaceFinder, scratch *mask.Mask) (surfaces []initialSurface, presegmented bool) {
	readings := markAboveFloor(scratch, d, plane)
	f.find(d, scratch)
	index := make(map[int32]int)
	surfacePixels := 0
	for i, run := range f.runs {
		if area := f.surfaceOf(i).area; area < params.MinBodyArea || area > params.MaxInitialArea {
			continue
		}
		n, known := index[f.labels[i]]
		if !known {
			n, index[f.labels[i]] = len(surfaces), len(surfaces)
			surfaces = append(surfaces, initialSurface{})
		}
		surfaces[n].runs = append(surfaces[n].runs, run)
		surfaces[n].depths = append(surfaces[n].depths, d.Row(int(run.Y))[run.Left:run.Right]...)
		surfacePixels += run.Len()
	}
	for labels, n := range index {
		surfaces[n].hasHumanShape = HasHeadAndShoulders(surfaces[n].runs, f.surfaces[labels].depth, d.Camera)
	}
	surfaces = slices.DeleteFunc(surfaces, func(s initialSurface) bool { return IsFragmented(s.runs) })
	return surfaces, !plane.Known() && float64(surfacePixels) >= params.PresegmentedFraction*float64(readings)
}

// markAboveFloor sets the pixels that are above the floor, and counts those with any reading.
func markAboveFloor(m *mask.Mask, d *state.Depth, plane state.Plane) (readings int) {
	m.Clear()
	for y := range d.Height {
		for x, z := range d.Row(y) {
			if z == 0 {
				continue
			}
			readings++
			if !plane.Known() || plane.Height(d.Point(x, y)) > params.FloorClearance {
				m.Set(x, y)
			}
		}
	}
	return readings
}

// uncoveredFraction is the fraction of the pixels that now read farther. Nearer readings may be an occluder.
func (s *initialSurface) uncoveredFraction(d *state.Depth) float64 {
	count := 0
	s.forEachPixel(d, func(i int, initial uint16) {
		if z := d.Pix[i]; z > initial && !isContinuous(initial, z) {
			count++
		}
	})
	return float64(count) / float64(len(s.depths))
}

func (s *initialSurface) forEachPixel(d *state.Depth, visit func(i int, initial uint16)) {
	depths := s.depths
	for _, run := range s.runs {
		for n, initial := range depths[:run.Len()] {
			visit(int(run.Y)*d.Width+int(run.Left)+n, initial)
		}
		depths = depths[run.Len():]
	}
}

// update excludes the surface from b or restores it, and reports whether it needs further updates.
// age is the seconds since the first frame.
func (s *initialSurface) update(d *state.Depth, b *background, age float64) bool {
	uncovered := s.uncoveredFraction(d)
	s.hasMoved = s.hasMoved || uncovered > params.MovedFraction
	vacated := uncovered > params.VacatedFraction
	exclude := !vacated && (s.hasMoved || s.hasHumanShape && age < params.StaticShapeTimeout)
	if exclude == s.excluded && !vacated {
		return true
	}
	s.excluded = exclude
	s.forEachPixel(d, func(i int, initial uint16) {
		switch z := d.Pix[i]; {
		case exclude && (z == 0 || int(z) <= int(initial)+noiseAt(initial)):
			b.resetPixel(i, 0)
		case exclude:
			b.resetPixel(i, z)
		case b.minDepth[i] == 0 && isContinuous(initial, z):
			b.resetPixel(i, initial) // static furniture, such as the person's chair
		}
	})
	return !vacated
}
