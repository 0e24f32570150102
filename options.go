package stance

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/stance/stance/internal/pipeline"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// Options configures an Analyzer. The zero value suits a fixed camera in a room or street.
type Options struct {
	// View is Scene when empty.
	View View
	// Mirrored says that the image is a mirror image, which swaps left and right.
	Mirrored bool
	// Detector is MoveNet when empty. Frames with depth need none.
	Detector Detector
	// DetectorRate is the inferences per second of video. 0 schedules them by activity, and [EveryFrame] runs one on each frame.
	DetectorRate float64
	// Models is searched first for the pretrained models. It defaults to STANCE_MODELS.
	Models string
	// DeferDetector makes the Analyzer run on silhouettes until [LoadDetector] succeeds, instead of loading the model itself.
	DeferDetector bool
	// Log receives download progress, and a warning if the detector is unavailable. It defaults to standard error.
	Log io.Writer
	// Landmarks adds body, hand and face landmarks to each person. They need frames at their full size, so not video.Options.Small.
	Landmarks bool
	// Skin is AdaptiveSkin when empty.
	Skin SkinModel
	// Settings has the zones, and the time on the floor that raises an alert.
	Settings Settings
	// Camera describes the depth camera, if there is one.
	Camera DepthCamera
	// Labeller is ForestLabeller when empty.
	Labeller Labeller
	// Poses names each person's pose, if set.
	Poses *PoseModel
}

// View says how much of a person the camera sees.
type View string

// The views.
const (
	// Scene is whole bodies in a room or street.
	Scene View = "scene"
	// Closeup is head and shoulders, as of a signer or a video call.
	Closeup View = "closeup"
)

// Detector names the pose network that finds people and their keypoints.
type Detector string

// The detectors.
const (
	// MoveNet is MoveNet MultiPose Lightning. It is the default.
	MoveNet Detector = "movenet"
	// NoDetector finds people by their silhouettes alone, and gives no keypoints.
	NoDetector Detector = "none"
)

// EveryFrame is the Options.DetectorRate that runs the detector on every frame.
const EveryFrame = math.MaxFloat64

// ParseDetectorRate reads an Options.DetectorRate from "auto", "all", or a number of inferences per second.
func ParseDetectorRate(text string) (float64, error) {
	switch rate, err := strconv.ParseFloat(text, 64); {
	case text == "auto":
		return 0, nil
	case text == "all":
		return EveryFrame, nil
	case err == nil && rate > 0 && !math.IsInf(rate, 0):
		return rate, nil
	}
	return 0, errors.New("expected auto, all, or a positive number of inferences per second")
}

// SkinModel names a classifier of skin by color. Each adapts to each person's face.
type SkinModel string

// The skin models.
const (
	// AdaptiveSkin follows a person's color from shadow to highlight. It is the default.
	AdaptiveSkin = SkinModel(skin.Adaptive)
	// RectangleSkin is a rectangle in the CbCr plane, after Girondel et al.
	RectangleSkin = SkinModel(skin.Rectangle)
	// MahalanobisSkin is a Gaussian in the CbCr plane, after Habili et al.
	MahalanobisSkin = SkinModel(skin.Mahalanobis)
	// ChromaticitySkin is a Gaussian in rg chromaticity, with a minimum brightness.
	ChromaticitySkin = SkinModel(skin.Chromaticity)
)

// Labeller names a method of labeling body parts in depth.
type Labeller string

// The labellers.
const (
	// ForestLabeller lets decision trees vote, and favors the geodesic extrema. It is the default.
	ForestLabeller Labeller = "forest"
	// ExtremaLabeller labels the geodesic extrema by their position, after Brandão et al.
	ExtremaLabeller Labeller = "extrema"
)

func (o Options) toConfig() (pipeline.Config, error) {
	skinKind, skinErr := skin.Parse(string(o.Skin))
	config := pipeline.Config{
		Closeup: o.View == Closeup, Mirrored: o.Mirrored, DetectorRate: o.DetectorRate, Skin: skinKind, ExtremaLabeler: o.Labeller == ExtremaLabeller,
	}
	err := cmp.Or(
		validateChoice("view", o.View, Scene, Closeup),
		validateChoice("detector", o.Detector, MoveNet, NoDetector),
		validateChoice("labeller", o.Labeller, ForestLabeller, ExtremaLabeller),
		skinErr, o.Camera.Check(),
	)
	if err == nil && !(o.DetectorRate >= 0) {
		err = fmt.Errorf("the detector rate must not be negative, got %v", o.DetectorRate)
	}
	if err == nil && o.Poses != nil {
		config.Poses, err = &o.Poses.model, o.Poses.validateView(o.View)
	}
	return config, err
}

// validateChoice accepts an empty value, which selects the default.
func validateChoice[T ~string](name string, value, first, second T) error {
	if !slices.Contains([]T{"", first, second}, value) {
		return fmt.Errorf("%s %q: use %s or %s", name, value, first, second)
	}
	return nil
}
