package closeup

import (
	"image"
	"math"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// bodyHalfWidths returns three half widths of a body at height y, all in face widths from the face's center.
// Almost every body is wider than core and narrower than typical, and no arm exceeds outer.
func bodyHalfWidths(y float64) (core, typical, outer float64) {
	switch {
	case y < -1.3:
		return 0, 0, 0
	case y < 0.7:
		oval := math.Sqrt(max(1-(y+0.1)*(y+0.1)/0.72, 0))
		return 0.52 * oval, 0.3 + 0.55*math.Sqrt(min(y+1.3, 1)), 3
	default:
		return min(0.3+1.3*max(y-1.2, 0), 0.95), min(0.85+1.5*(y-0.7), 1.9), 3.6
	}
}

// bodyRuns returns the columns of row y within each of bodyHalfWidths.
func (h *head) bodyRuns(c *cells, y int) (zones [3]mask.Run) {
	core, typical, outer := bodyHalfWidths((float64(y) + 0.5 - h.center.Y) / h.width)
	column := func(x float64) int32 { return int32(min(max(int(h.center.X+x*h.width+0.5), 0), c.width)) }
	for i, half := range [...]float64{core, typical, outer} {
		zones[i] = mask.Run{Y: int32(y), Left: column(-half), Right: column(half)}
	}
	return zones
}

// learnBodyColors samples the body histogram inside the core width, and the background histogram outside the typical width.
func (s *Stage) learnBodyColors() {
	c, colorModels := s.cells, s.colors.body
	colorModels.Skin.Decay(0.5)
	colorModels.NonSkin.Clear()
	background := s.scratch
	background.FillRect(c.bounds())
	background.AndNot(s.objectPlane)
	for _, person := range s.people {
		for y := 0; y < c.height; y += 2 {
			zones := person.bodyRuns(c, y)
			background.Erase(zones[1])
			for x := zones[0].Left; x < zones[0].Right; x++ {
				colorModels.Skin.Add(c.bins[y*c.stride+int(x)], 1)
			}
		}
	}
	for y := 0; y < c.height; y += 2 {
		for x := y / 2 % 2; x < c.width; x += 2 {
			if background.At(x, y) {
				colorModels.NonSkin.Add(c.bins[y*c.stride+x], 1)
			}
		}
	}
	colorModels.Invalidate()
}

// findBody sets a person's silhouette: the cells with body colors that are connected to the face.
func (s *Stage) findBody(person *personState) {
	s.markBody(person)
	s.scratch.AndNot(s.bodies)
	s.fillHoles(s.scratch, 0.5*person.width*person.width)
	s.scratch.AndNot(s.ignored)
	s.silhouette.Clear()
	torso, armRegion := person.boxInCells(-0.5, -0.5, 0.5, 4).Rect(), person.boxInCells(-4, -2, 4, 7)
	for _, component := range s.finder.Find(s.scratch, 1) {
		if component.Bounds.Overlaps(torso) || armRegion.Contains(component.Centroid) && 2*s.objectPlane.CountIn(component.Runs...) > component.Area {
			s.silhouette.Fill(component.Runs...)
		}
	}
	s.bodies.Or(s.silhouette)
	s.runs = s.silhouette.AppendRuns(s.runs[:0])
	person.Silhouette = blob.Measure(appendPixels(person.Silhouette.Runs[:0], s.runs, s.masks.Foreground.Bounds()))
	s.masks.Foreground.Fill(person.Silhouette.Runs...)
}

// markBody sets in s.scratch the cells that are likely to belong to person.
func (s *Stage) markBody(person *personState) {
	c, colorModels := s.cells, s.colors.body
	priors := [...]uint8{evenOdds + 2*skin.OddsUnit, evenOdds + skin.OddsUnit/2, evenOdds - 5*skin.OddsUnit/2}
	clear(c.odds)
	for y := range c.height {
		zones, row, bins := person.bodyRuns(c, y), c.row(c.odds, y), c.bins[y*c.stride:]
		for x := zones[0].Left; x < zones[0].Right; x++ {
			row[x] = priors[0]
		}
		for i := 1; i < len(zones); i++ {
			inner, outer := zones[i-1], zones[i]
			colorModels.Lookup(row[outer.Left:inner.Left], bins[outer.Left:], priors[i])
			colorModels.Lookup(row[inner.Right:outer.Right], bins[inner.Right:], priors[i])
		}
	}
	c.markLikely(s.scratch)
	s.scratch.Or(s.objectPlane)
	for _, other := range s.people { // the boundary between two people is midway between their faces
		if middle := int((other.center.X + person.center.X) / 2); other.center.X > person.center.X {
			s.scratch.EraseRect(image.Rect(middle, 0, c.width, c.height))
		} else if other != person {
			s.scratch.EraseRect(image.Rect(0, 0, middle, c.height))
		}
	}
}

// appendPixels converts sorted runs of cells to sorted runs of pixels.
func appendPixels(pixels, runs []mask.Run, bounds image.Rectangle) []mask.Run {
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && runs[n].Y == runs[0].Y {
			n++
		}
		for y := runs[0].Y * cellSide; y < min((runs[0].Y+1)*cellSide, int32(bounds.Max.Y)); y++ {
			for _, r := range runs[:n] {
				pixels = append(pixels, mask.Run{Y: y, Left: r.Left * cellSide, Right: min(r.Right*cellSide, int32(bounds.Max.X))})
			}
		}
		runs = runs[n:]
	}
	return pixels
}
