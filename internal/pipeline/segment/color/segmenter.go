// Package color is the background subtraction of Girondel et al.: a Markov random field on the differences from a
// background image and from an earlier frame. It maintains the background through ghosts, illumination changes,
// camera shifts and moved objects, and needs no empty scene to start from.
package color

import (
	"image"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/kernel"
	"github.com/stance/stance/internal/pipeline/state"
)

// Segmenter holds the background model of one camera.
type Segmenter struct {
	params     Params
	masks      *state.Masks // nil until the first frame
	size       image.Point
	stride     int
	activeArea image.Rectangle // empty until the first background update

	// The background model.
	luma, cb, cr                channel
	pixelNoise                  []byte  // each pixel's own threshold, for foliage and screens
	resetAt                     float64 // the time of the latest reinitialization
	hasColor, chromaInitialized bool

	// Measurements of the current frame.
	samplePoints          samplePoints
	thresholds            thresholds
	modelMismatch         bool   // no tone curve maps the background to the frame
	chromaDistance        []byte // at chroma resolution
	blurredChromaDistance plane
	previousDifference    plane // luma.difference at previousDifferenceAt
	changed               *mask.Mask
	previousForeground    *mask.Mask
	field                 randomField
	history               motionHistory

	previousDifferenceAt, nextGlobalTestAt, illuminationStableAt float64
	noiseTimer, ghostTimer, updateTimer, absorbTimer             timer

	// Buffers that are reused from frame to frame.
	scratch, hull    *mask.Mask
	chromaUpdateMask []uint64
	finder           blob.Finder
	runs             []mask.Run
}

// NewSegmenter returns a segmenter that initializes its background model from the first frame.
func NewSegmenter(params Params) *Segmenter { return &Segmenter{params: params} }

func (s *Segmenter) initialize(img *image.YCbCr) {
	s.masks, s.size, s.stride = state.NewMasks(img.Rect.Size()), img.Rect.Size(), img.YStride
	s.luma, s.cb, s.cr = newChannel(img.Y, img.YStride), newChannel(img.Cb, img.CStride), newChannel(img.Cr, img.CStride)
	s.chromaDistance, s.pixelNoise = make([]byte, len(img.Cb)), make([]byte, len(img.Y))
	s.blurredChromaDistance = newPlane(img.CStride, len(img.Cb)/img.CStride, 0)
	s.previousDifference = newPlane(s.stride, s.size.Y, kernel.ZeroDifference)
	s.changed, s.previousForeground, s.scratch, s.hull = s.newMask(), s.newMask(), s.newMask(), s.newMask()
	s.chromaUpdateMask = make([]uint64, len(img.Cb)/64+1)
	s.samplePoints, s.field, s.history = newSamplePoints(s.size, s.stride), s.newRandomField(), s.newMotionHistory()
}

func (s *Segmenter) newMask() *mask.Mask { return mask.New(s.size.X, s.size.Y) }

func (s *Segmenter) pixelCount() int { return s.size.X * s.size.Y }

// Segment labels the foreground of frame. It keeps feedback.People out of the background model, and clears ignored, which may be nil.
func (s *Segmenter) Segment(frame *state.Frame, ignored *mask.Mask, feedback *state.Feedback) *state.Masks {
	if s.masks == nil {
		s.initialize(frame.Image)
	}
	s.masks.CameraShift, s.masks.BackgroundReset = image.Point{}, false
	if !frame.Skipped {
		s.processFrame(frame, feedback.People)
	}
	s.masks.EraseIgnored(ignored)
	return s.masks
}

func (s *Segmenter) processFrame(frame *state.Frame, people []state.PersonFeedback) {
	s.luma.current, s.cb.current, s.cr.current = frame.Image.Y, frame.Image.Cb, frame.Image.Cr
	copy(s.previousForeground.Words, s.masks.Foreground.Words)
	previousCurve := s.luma.curve

	s.computeMasks(frame, people, s.noiseTimer.poll(frame.Time, s.params.NoisePeriod))
	if !s.masks.Dark && s.handleGlobalChange(frame, people, &previousCurve) {
		s.computeMasks(frame, people, true)
	}
	s.history.moved.Or(s.masks.Motion)
	if s.ghostTimer.poll(frame.Time, s.params.Ghost.Period) {
		s.history.advanceTo(frame.Time, &s.params)
		s.removeGhosts(frame, people)
	}
	if !s.masks.Dark && s.updateTimer.poll(frame.Time, s.params.UpdatePeriod) {
		s.masks.ActiveArea = resize.FindActiveArea(frame.Image)
		s.activeArea = s.masks.ActiveArea
		s.updateBackground(frame, people)
	}
	if frame.Time-s.previousDifferenceAt >= s.params.MotionInterval {
		s.previousDifferenceAt = frame.Time
		s.previousDifference, s.luma.difference = s.luma.difference, s.previousDifference
	}
	s.updateSkipPolicy(frame)
}

func (s *Segmenter) computeMasks(frame *state.Frame, people []state.PersonFeedback, estimateNoise bool) {
	s.detectChanges(frame, estimateNoise)
	s.labelForeground()
	s.postprocessMask(people)
}

// timer schedules periodic work by video time.
type timer struct {
	deadline  float64
	fireCount int
}

// poll reports whether period has elapsed since it last returned true. The first call returns true.
func (t *timer) poll(now, period float64) bool {
	if now < t.deadline {
		return false
	}
	t.deadline, t.fireCount = now+period, t.fireCount+1
	return true
}
