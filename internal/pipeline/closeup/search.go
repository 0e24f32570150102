package closeup

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/state"
)

// trackFaces follows the known faces without the pose network.
func (s *Stage) trackFaces(frame *state.Frame) {
	for _, person := range s.people {
		person.trackFace(frame, s.cells, &s.faceDetector)
		person.updateVisibility(frame, s.changeDetector)
	}
}

// searchFaces runs the face detector on the whole image: often while a face is missing, and rarely for a further person.
func (s *Stage) searchFaces(frame *state.Frame) {
	allVisible := len(s.people) > 0 && !slices.ContainsFunc(s.people, func(person *personState) bool {
		return person.confidence < params.MediumFaceScore || person.isLost(frame.Time)
	})
	period := min(0.03+frame.Time/3, 0.5) // the first frames are searched more often
	if allVisible {
		period = 2
	}
	if frame.Time > 0 && frame.Time < s.searchedAt+period {
		return
	}
	s.searchedAt = frame.Time
	side := float64(min(frame.Image.Rect.Dx(), frame.Image.Rect.Dy()))
	minWidth, maxWidth, region := max(side/14, 15), side*0.75, geom.BoxOf(frame.Image.Rect)
	if allVisible {
		first := &s.people[0].head
		band := first.boxInCells(0, -2, 0, 2).Scale(cellSide)
		minWidth, maxWidth = max(minWidth, first.width*cellSide*0.7), first.width*cellSide*1.5
		region.Top, region.Bottom = band.Top, band.Bottom
	}
	for _, f := range findFaces(frame, &s.faceDetector, region, minWidth, maxWidth) {
		s.assignFace(frame, f)
	}
	s.searchByShape(frame, max(side/14, 15))
}

// assignFace moves an existing person to f, starts a new one, or drops f.
func (s *Stage) assignFace(frame *state.Frame, f face.Face) {
	center := f.Center.Mul(1.0 / cellSide)
	if s.isIgnored(center) || slices.ContainsFunc(s.people, func(person *personState) bool {
		return person.center.Dist(center) < person.width/2 && math.Abs(math.Log(f.Width/cellSide/person.width)) < 0.3
	}) {
		return // ignored, or already tracked
	}
	free := s.isFreePosition(center, 1.5)
	if i := slices.IndexFunc(s.people, func(person *personState) bool { return person.shouldMoveTo(f, !free, frame.Time) }); i >= 0 {
		s.reinitialize(frame, s.people[i], f)
		return
	}
	// A portrait on the wall does not move.
	moves := fractionIn(s.changeDetector.recentlyMoved, f.Box().Scale(1.0/cellSide)) > 0.25
	first := len(s.people) == 0 && (f.Score >= params.HighFaceScore || f.Score >= params.MediumFaceScore && frame.Time < 1 || f.Score >= params.LowFaceScore && moves)
	if first || free && moves && f.Score >= params.HighFaceScore {
		s.confirm(frame, s.createTrack(), f)
	}
}

// shouldMoveTo reports whether f replaces the person's face: theirs is lost, or has a low score and conflicts with f.
func (p *personState) shouldMoveTo(f face.Face, crowded bool, now float64) bool {
	minScore := max(2*p.confidence, params.MediumFaceScore)
	if f.Center.Y/cellSide > p.center.Y+p.width { // hands and clothes make false faces
		minScore = max(minScore, params.HighFaceScore)
	}
	return p.isLost(now) && f.Score >= min(params.HighFaceScore, minScore) || p.confidence < params.HighFaceScore && f.Score > minScore && (crowded || now < 1)
}

// isFreePosition reports whether a further person's face fits at position: level with all others, and minSpacing face widths beside them.
func (s *Stage) isFreePosition(position geom.Point, minSpacing float64) bool {
	return len(s.people) < params.MaxPeople && !slices.ContainsFunc(s.people, func(person *personState) bool {
		return math.Abs(position.X-person.center.X) < minSpacing*person.width || math.Abs(position.Y-person.center.Y) > 1.5*person.width
	})
}

// searchByShape is the paper's method, for a face that the detector misses: the uppermost moving skin patch that passes
// the ellipse tests. Next to another person, it must have their size and be beyond the reach of their hands.
func (s *Stage) searchByShape(frame *state.Frame, minWidth float64) {
	minCells := minWidth / cellSide
	for _, patch := range s.finder.Find(s.objectPlane, int(0.6*minCells*minCells)) {
		if !parts.IsFaceShaped(&patch) || patch.Centroid.Y > 0.6*float64(s.cells.height) {
			continue
		}
		f := faceFromPatch(&patch)
		isSimilar := func(person *personState) bool {
			return math.Abs(math.Log(f.Width/cellSide/person.width)) < 0.35 && math.Abs(f.Center.Y/cellSide-person.center.Y) < person.width
		}
		switch {
		case len(s.people) == 1 && s.people[0].isLost(frame.Time) && isSimilar(s.people[0]):
			s.reinitialize(frame, s.people[0], f)
		case s.isFreePosition(patch.Centroid, 3.5) && (len(s.people) == 0 || isSimilar(s.people[0])):
			s.confirm(frame, s.createTrack(), f)
		}
	}
}

// faceFromPatch is the face in an oval patch of skin, in pixels.
func faceFromPatch(patch *blob.Blob) face.Face {
	_, width, _ := patch.Axes()
	center := patch.Centroid
	center.Y = min(center.Y, float64(patch.Bounds.Min.Y)+face.AspectRatio/2*width) // the rest is neck
	return face.Face{Center: center.Mul(cellSide), Width: width * cellSide}
}
