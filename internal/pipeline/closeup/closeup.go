// Package closeup analyzes people who are visible from the waist or shoulders up. They may never leave the image,
// so there is no background to subtract, and each track starts from a face instead.
// The face-and-hands object plane follows Habili, Lim and Moini: skin color combined with change detection.
package closeup

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
)

// Stage segments and tracks the people of one video, and locates their faces and hands.
type Stage struct {
	kind     skin.Kind
	mirrored bool

	cells          *cells
	changeDetector *changeDetector
	colors         *colorModels
	// In cells: the skin, the object plane, all silhouettes, and the silhouette of the current person.
	skin, objectPlane, bodies, silhouette *mask.Mask
	// ignored holds the cells that touch an ignore zone.
	ignored *mask.Mask

	manager    lifecycle.Manager[personState, *personState]
	people     []*personState // the confirmed tracks, oldest first
	searchedAt float64
	// unexplainedMotion is the largest moving fraction outside the people since searchedAt, and request the result of requestSearch.
	unexplainedMotion float64
	request           state.Track

	masks   *state.Masks
	outputs []state.Body

	// Scratch memory.
	faceDetector face.Detector
	finder       blob.Finder
	scratch      *mask.Mask
	runs         []mask.Run
}

// New returns a stage that has seen no frame.
func New(kind skin.Kind, mirrored bool) *Stage { return &Stage{kind: kind, mirrored: mirrored} }

func (s *Stage) initialize(frame *state.Frame) {
	c := newCells(frame.Size())
	s.cells, s.changeDetector, s.colors = c, newChangeDetector(c), newColorModels(s.kind)
	s.skin, s.objectPlane, s.bodies, s.silhouette = c.newMask(), c.newMask(), c.newMask(), c.newMask()
	s.ignored, s.scratch = c.newMask(), c.newMask()
	s.masks = state.NewMasks(frame.Size())
	s.masks.Skin = mask.New(s.masks.Foreground.Width, s.masks.Foreground.Height)
}

// DetectChange starts a frame. The result has only the active area and ignored, which may be nil:
// the other masks depend on the faces, so Update completes them.
func (s *Stage) DetectChange(frame *state.Frame, ignored *mask.Mask) *state.Masks {
	if s.cells == nil {
		s.initialize(frame)
	}
	if ignored != s.masks.Ignored {
		s.setIgnored(ignored)
	}
	s.cells.load(frame.Image)
	s.changeDetector.update(s.cells, s.objectPlane, frame.DeltaTime)
	return s.masks
}

// Update tracks the people in the frame of the latest DetectChange, and returns their masks and parts.
func (s *Stage) Update(frame *state.Frame, detections *state.Detections) (*state.Masks, *state.Tracks, []state.Body) {
	s.manager.BeginFrame(frame.Time, &params.Lifecycle)
	if detections.Enabled {
		s.trackKeypoints(frame, detections)
		s.removeExpired(frame.Time)
	} else {
		s.trackFaces(frame)
		s.removeExpired(frame.Time)
		s.searchFaces(frame)
	}
	if s.colors.stale {
		s.objectPlane.Clear()
		s.updateColorModels(frame)
	}
	s.findObjectPlane(frame)
	s.bodies.Clear()
	s.masks.Foreground.Clear()
	s.outputs = s.outputs[:0]
	for _, person := range s.people {
		s.findBody(person)
		if person.HasKeypoints {
			s.findKeypointHands(person)
		} else {
			s.findSkinHands(frame, person)
		}
		located := s.locateParts(person)
		s.outputs = append(s.outputs, state.Body{Parts: located, SilhouetteParts: located})
	}
	s.upscale(s.masks.Skin, s.objectPlane)
	if frame.Time >= s.colors.nextUpdateAt {
		s.updateColorModels(frame)
	}
	tracks := s.manager.Publish(func(*personState) bool { return true })
	if detections.Enabled && s.requestSearch(frame) {
		tracks.Unreported = append(tracks.Unreported, &s.request)
	}
	return s.masks, tracks, s.outputs
}

func (s *Stage) setIgnored(ignored *mask.Mask) {
	s.ignored.Clear()
	if s.masks.Ignored = ignored; ignored == nil {
		return
	}
	for x, y := range geom.Points(s.cells.bounds()) {
		if fractionIn(ignored, geom.BoxOf(image.Rect(x, y, x+1, y+1)).Scale(cellSide)) > 0 {
			s.ignored.Set(x, y)
		}
	}
}

// isIgnored reports whether a position, in cells, is in an ignore zone.
func (s *Stage) isIgnored(p geom.Point) bool { return s.ignored.At(int(p.X), int(p.Y)) }

// upscale draws src, which is in cells, into dst, which is in pixels.
func (s *Stage) upscale(dst, src *mask.Mask) {
	dst.Clear()
	s.runs = src.AppendRuns(s.runs[:0])
	for _, r := range s.runs {
		dst.FillRect(pixelsOf(r))
	}
}
