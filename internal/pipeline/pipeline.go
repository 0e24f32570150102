// Package pipeline runs the stages of the analysis in order, and carries their feedback to the next frame.
package pipeline

import (
	"image"

	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/classify/action"
	"github.com/stance/stance/internal/pipeline/classify/zone"
	"github.com/stance/stance/internal/pipeline/closeup"
	"github.com/stance/stance/internal/pipeline/detect/person"
	"github.com/stance/stance/internal/pipeline/detect/person/movenet"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/keypoint/landmark"
	"github.com/stance/stance/internal/pipeline/keypoint/limb"
	"github.com/stance/stance/internal/pipeline/keypoint/parts"
	"github.com/stance/stance/internal/pipeline/segment/color"
	"github.com/stance/stance/internal/pipeline/segment/depth"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/box"
	depthtrack "github.com/stance/stance/internal/pipeline/track/depth"
)

// Config holds the choices that are fixed for the lifetime of a Pipeline.
type Config struct {
	// Closeup selects the close-up view, which takes no depth.
	Closeup  bool
	Mirrored bool
	Skin     skin.Kind
	// DetectorRate is the inferences per second, or 0 to schedule them by activity.
	DetectorRate float64
	// ExtremaLabeler labels depth by the geodesic extrema alone.
	ExtremaLabeler bool
	// Poses is nil without trained poses.
	Poses *action.Model
	// Landmarks is nil without landmarks. With them, every input needs an image.
	Landmarks *landmark.Model
}

// Settings holds the values that may change between frames.
type Settings struct {
	IgnoreZones, RestZones []zone.Polygon
	PresenceZones          []zone.Named
	// DownAfter is in seconds, and FallThreshold is a probability.
	DownAfter, FallThreshold float64
}

// Output collects the outputs of all stages for one frame. It is valid until the next call of Process.
type Output struct {
	Frame  *state.Frame
	Masks  *state.Masks
	Tracks *state.Tracks
	// The following slices are parallel to Tracks.People.
	Bodies    []state.Body
	Postures  []state.PostureEstimate
	Alerts    []state.AlertState
	Zones     [][]string
	Poses     []string       // nil without Config.Poses
	Landmarks []landmark.Set // nil without Config.Landmarks

	Events []state.Event
	// CameraLooksRotated is set while walking people appear sideways.
	CameraLooksRotated bool
}

// Pipeline analyzes the frames of one video.
type Pipeline struct {
	config      Config
	ignoreZones []zone.Polygon
	ignored     *mask.Mask // ignoreZones at the working size

	preprocessor    preprocessor
	colorSegmenter  *color.Segmenter
	depthSegmenter  depth.Segmenter
	depthTracker    depthtrack.Tracker
	detector        *person.Detector
	tracker         *box.Tracker
	closeup         *closeup.Stage
	skinParts       *parts.Locator
	silhouetteLimbs limb.SilhouetteLabeler
	depthLimbs      limb.DepthLabeler
	zones           zone.Presence
	classifiers
	actions   action.Labeler
	landmarks *landmark.Stage

	feedback state.Feedback
	output   Output
}

// New returns a pipeline that has seen no frame.
func New(config Config, settings Settings) *Pipeline {
	detectorParams := person.DefaultParams()
	if config.Closeup {
		detectorParams = closeup.DetectorParams()
	}
	p := &Pipeline{
		config:          config,
		colorSegmenter:  color.NewSegmenter(color.DefaultParams()),
		detector:        person.NewDetector(config.DetectorRate, detectorParams),
		tracker:         box.NewTracker(box.DefaultParams()),
		closeup:         closeup.New(config.Skin, config.Mirrored),
		skinParts:       parts.New(config.Skin, config.Mirrored),
		silhouetteLimbs: limb.SilhouetteLabeler{Mirrored: config.Mirrored, Skip: parts.HasReliableKeypoints},
		depthLimbs:      limb.DepthLabeler{Mirrored: config.Mirrored, ByExtrema: config.ExtremaLabeler},
		actions:         action.Labeler{Model: config.Poses, Mirrored: config.Mirrored},
	}
	p.classifiers = newClassifiers()
	if config.Poses != nil && config.Poses.Keypoints == nil {
		p.RequireSilhouetteParts()
	}
	if config.Landmarks != nil {
		p.landmarks = landmark.NewStage(config.Landmarks, config.Mirrored)
	}
	p.SetSettings(settings)
	return p
}

// RequireSilhouetteParts labels the limbs of people with keypoints too, which only the silhouette features of poses need.
func (p *Pipeline) RequireSilhouetteParts() { p.silhouetteLimbs.Skip = nil }

// SetDetectorModel enables the pose network from the next frame on.
func (p *Pipeline) SetDetectorModel(model *movenet.Model) { p.detector.SetModel(model) }

// SetSettings applies from the next frame on. Tracks and open alerts are kept.
func (p *Pipeline) SetSettings(settings Settings) {
	p.ignoreZones, p.ignored = settings.IgnoreZones, nil
	p.zones.SetZones(settings.PresenceZones)
	p.surfaces.RestZones, p.falls.DownAfter, p.falls.Threshold = settings.RestZones, settings.DownAfter, settings.FallThreshold
}

// Process analyzes the next frame. Either every input has depth, or none.
func (p *Pipeline) Process(input *Input) *Output {
	frame := p.preprocessor.process(input, p.feedback.SkipPolicy)
	if p.landmarks != nil {
		p.landmarks.Start(frame)
	}
	masks, tracks, bodies := p.findPeople(frame)
	out := &p.output
	out.Frame, out.Masks, out.Tracks, out.Bodies = frame, masks, tracks, bodies
	out.Events = append(out.Events[:0], tracks.Events...)
	if p.config.Closeup {
		out.Postures, out.Alerts = state.Resize(out.Postures, tracks), state.Resize(out.Alerts, tracks)
		for i := range out.Postures {
			out.Postures[i].Belief[state.Unknown] = 1
		}
	} else {
		p.classify(out)
	}
	out.Zones = p.zones.Update(frame, tracks, out.Postures)
	if p.config.Poses != nil {
		out.Poses = p.actions.Classify(frame, tracks, bodies)
	}
	p.updateFeedback(out)
	if p.landmarks != nil { // last, so that tracks, alerts and poses do not depend on it
		out.Landmarks, out.Bodies = p.landmarks.Finish(frame, tracks, bodies)
	}
	return out
}

// findPeople runs segmentation, tracking and the keypoint stages, which differ between the kinds of input.
func (p *Pipeline) findPeople(frame *state.Frame) (*state.Masks, *state.Tracks, []state.Body) {
	ignored := p.rasterizeIgnoreZones(frame.Size())
	switch {
	case p.config.Closeup:
		masks := p.closeup.DetectChange(frame, ignored)
		return p.closeup.Update(frame, p.detector.Detect(frame, masks, &p.feedback))
	case frame.Depth != nil:
		masks, objects := p.depthSegmenter.Segment(frame, ignored, &p.feedback)
		tracks := p.depthTracker.Update(frame, masks, objects, &p.feedback)
		return masks, tracks, p.depthLimbs.Label(frame, masks, tracks, p.skinParts.Locate(frame, masks, tracks))
	default:
		masks := p.colorSegmenter.Segment(frame, ignored, &p.feedback)
		detections := p.detector.Detect(frame, masks, &p.feedback)
		tracks, masks := p.tracker.Update(frame, masks, detections, &p.feedback)
		bodies := p.silhouetteLimbs.Label(frame, tracks, p.skinParts.Locate(frame, masks, tracks))
		return masks, tracks, p.skinParts.MergeKeypoints(frame, tracks, bodies)
	}
}

func (p *Pipeline) rasterizeIgnoreZones(size image.Point) *mask.Mask {
	if p.ignored == nil {
		p.ignored = zone.Rasterize(p.ignoreZones, size)
	}
	return p.ignored
}

func (p *Pipeline) updateFeedback(out *Output) {
	p.feedback = state.Feedback{
		SkipPolicy: out.Masks.SkipPolicy, People: p.feedback.People[:0], Tentative: out.Tracks.Tentative,
		Unreported: out.Tracks.Unreported, NewAlerts: p.feedback.NewAlerts[:0],
	}
	for _, event := range out.Events {
		if event.Type == state.Fall || event.Type == state.Down {
			p.feedback.NewAlerts = append(p.feedback.NewAlerts, event.Person)
		}
	}
	for i, track := range out.Tracks.People {
		p.feedback.People = append(p.feedback.People, state.PersonFeedback{
			Track: track, Face: out.Bodies[i].Parts[state.Face].Box, Posture: out.Postures[i].Posture, Alert: out.Alerts[i],
		})
	}
}
