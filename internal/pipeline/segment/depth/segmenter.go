// Package depth segments depth maps by background subtraction, and groups the foreground into objects.
package depth

import (
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/kernel/wide"
	"github.com/stance/stance/internal/pipeline/segment/floor"
	"github.com/stance/stance/internal/pipeline/state"
)

// Segmenter holds the background model of one depth camera. The zero value is ready.
type Segmenter struct {
	masks      *state.Masks
	background *background
	initial    []initialSurface
	finder     surfaceFinder
	assembler  assembler
	fitter     floor.Fitter
	protected  *mask.Mask // pixels that the background model does not learn

	initializedAt, initialCheckedAt, floorFittedAt float64
	previousTime, previousDeltaTime                float64 // of the previous frame
}

// Segment returns the objects that are nearer than the background, and their pixels. It drops the rest of the
// foreground, which is noise on edges and on dark or specular surfaces. ignored may be nil.
func (s *Segmenter) Segment(frame *state.Frame, ignored *mask.Mask, feedback *state.Feedback) (*state.Masks, []Object) {
	d := frame.Depth
	if s.background == nil {
		s.background, s.protected = newBackground(len(d.Pix)), mask.New(d.Width, d.Height)
		s.masks = state.NewMasks(frame.Size())
		s.initialize(frame)
	} else {
		s.learnPreviousFrame(*d, feedback)
		if frame.Time-s.initialCheckedAt >= params.UpdatePeriod {
			s.updateInitialSurfaces(frame)
		}
	}
	s.previousTime, s.previousDeltaTime = frame.Time, frame.DeltaTime
	foreground := s.masks.Foreground
	for y := range d.Height {
		wide.ThresholdDepth(d.Row(y), s.background.limit[y*d.Width:], foreground.Row(y))
	}
	s.masks.EraseIgnored(ignored)
	s.finder.find(d, foreground)
	foreground.Clear()
	if s.hasViewChanged() {
		s.initialize(frame)
		s.finder.find(d, foreground)
	}
	objects := s.assembler.assemble(&s.finder, d.Camera)
	for i := range objects {
		foreground.Fill(objects[i].Runs...)
	}
	return s.masks, objects
}

// initialize copies the frame into the background model, except for the surfaces that may be people.
func (s *Segmenter) initialize(frame *state.Frame) {
	d, masks := frame.Depth, s.masks
	masks.Floor = s.fitter.Fit(d)
	s.background.setFloor(d, masks.Floor)
	s.initializedAt, s.floorFittedAt = frame.Time, frame.Time
	s.initial, masks.Presegmented = findInitialSurfaces(d, masks.Floor, &s.finder, s.protected)
	for i, z := range d.Pix {
		if masks.Presegmented {
			z = 0
		}
		s.background.resetPixel(i, z)
	}
	if masks.Presegmented {
		s.initial = nil
	}
	s.updateInitialSurfaces(frame)
}

func (s *Segmenter) updateInitialSurfaces(frame *state.Frame) {
	remaining := s.initial[:0]
	for _, surface := range s.initial {
		if surface.update(frame.Depth, s.background, frame.Time-s.initializedAt) {
			remaining = append(remaining, surface)
		}
	}
	s.initial, s.initialCheckedAt = remaining, frame.Time
}

// hasViewChanged reports whether a foreground surface is too large to be a group of people.
func (s *Segmenter) hasViewChanged() bool {
	for i := range s.finder.surfaces {
		if area := s.finder.surfaces[i].area; area > params.MaxSurfaceArea || s.masks.Presegmented && area > params.MaxPresegmentedArea {
			return true
		}
	}
	return false
}

// learnPreviousFrame updates the background model from d.Previous, which feedback describes, outside
// the people and the tentative tracks. It also retries the floor fit on the model.
func (s *Segmenter) learnPreviousFrame(d state.Depth, feedback *state.Feedback) {
	s.protected.Clear()
	for _, person := range feedback.People {
		s.protected.Fill(person.Silhouette.Runs...)
	}
	for _, track := range feedback.Tentative {
		s.protected.Fill(track.Silhouette.Runs...)
	}
	d.Pix = d.Previous
	s.background.update(&d, s.protected, s.previousDeltaTime)
	if masks := s.masks; !masks.Floor.Known() && !masks.Presegmented && s.previousTime-s.floorFittedAt >= params.FloorRetryPeriod {
		s.floorFittedAt, d.Pix = s.previousTime, s.background.minDepth
		if masks.Floor = s.fitter.Fit(&d); masks.Floor.Known() {
			s.background.setFloor(&d, masks.Floor)
		}
	}
}
