package stance

import (
	"context"
	"fmt"
	"sync"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/pipeline/keypoint/landmark"
)

// landmarkModels holds the compiled landmark networks of each model directory, which all analyzers in the process share.
var landmarkModels = struct {
	sync.Mutex
	byKey map[modelKey]*landmark.Model
}{byKey: map[modelKey]*landmark.Model{}}

// LoadLandmarks finds or downloads the models that Options.Landmarks needs, and keeps them for every Analyzer in the
// process. [New] does this itself; call it first to be able to cancel the download. Without the models, both return
// [ErrModelUnavailable].
func LoadLandmarks(ctx context.Context, options Options) error {
	_, err := loadLandmarkModel(ctx, options)
	return err
}

// loadLandmarkModel returns nil without options.Landmarks.
func loadLandmarkModel(ctx context.Context, options Options) (*landmark.Model, error) {
	if !options.Landmarks {
		return nil, nil
	}
	landmarkModels.Lock()
	defer landmarkModels.Unlock()
	key := options.modelKey()
	if compiled := landmarkModels.byKey[key]; compiled != nil {
		return compiled, nil
	}
	files, err := model.Load(ctx, model.Holistic, model.Options{Directory: options.Models, Progress: options.logWriter()})
	if err != nil {
		return nil, fmt.Errorf("landmarks: %w", err)
	}
	landmarkModels.byKey[key], err = landmark.Load(files)
	return landmarkModels.byKey[key], err
}

// convertLandmarks fills dst, reusing its memory.
func (c converter) convertLandmarks(dst *Landmarks, set *landmark.Set) {
	convert := func(dst []Landmark, points []landmark.Point) []Landmark {
		for _, p := range points {
			dst = append(dst, Landmark{roundTo(p.X*c.scaleX, 100), roundTo(p.Y*c.scaleY, 100), roundTo(p.Z*c.scaleX, 100), roundTo(p.Score, 100)})
		}
		return dst
	}
	*dst = Landmarks{
		convert(dst.Body[:0], set.Body), convert(dst.LeftHand[:0], set.LeftHand), convert(dst.RightHand[:0], set.RightHand), convert(dst.Face[:0], set.Face),
	}
}
