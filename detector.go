package stance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/pipeline/detect/person/movenet"
	"github.com/stance/stance/video"
)

// ErrModelUnavailable reports that a pretrained model is not installed and could not be downloaded.
var ErrModelUnavailable = model.ErrUnavailable

// detectorModels holds the compiled detector of each model directory, which all analyzers in the process share.
var detectorModels sync.Map // modelKey to *movenet.Model

// detectorLoading keeps concurrent analyzers from each compiling the model.
var detectorLoading sync.Mutex

// modelKey identifies the model search path.
type modelKey struct{ directory, environmentDirectory, cacheDirectory string }

func (o Options) modelKey() modelKey {
	cacheDirectory, _ := model.CacheDirectory() // without one, the search path is shorter
	return modelKey{o.Models, os.Getenv("STANCE_MODELS"), cacheDirectory}
}

func (o Options) logWriter() io.Writer {
	if o.Log == nil {
		return os.Stderr
	}
	return o.Log
}

// LoadDetector finds or downloads the detector that options select, and keeps it for every Analyzer in the process.
// An Analyzer does this itself on its first frame; call it to choose when, to cancel it, or to retry after
// [ErrModelUnavailable]. An Analyzer that runs without the detector starts to use it within a second of a success.
func LoadDetector(ctx context.Context, options Options) error {
	if options.Detector == NoDetector {
		return nil
	}
	detectorLoading.Lock()
	defer detectorLoading.Unlock()
	key := options.modelKey()
	if _, loaded := detectorModels.Load(key); loaded {
		return nil
	}
	files, err := model.Load(ctx, model.MoveNet, model.Options{Directory: options.Models, Progress: options.logWriter()})
	if err != nil {
		return err
	}
	compiled, err := movenet.Load(files[model.MoveNetGraph].Data, files[model.MoveNetWeights].Data)
	if err != nil {
		return fmt.Errorf("%s: %w", files[model.MoveNetGraph].Path, err)
	}
	detectorModels.Store(key, compiled)
	return nil
}

// Detector returns the detector in use: NoDetector before the first frame, with depth, and while the model is unavailable.
func (a *Analyzer) Detector() Detector {
	if a.hasDetector {
		return MoveNet
	}
	return NoDetector
}

// attachDetector gives the pipeline the detector's model once the process has it. Only the first frame loads it.
func (a *Analyzer) attachDetector(frame video.Frame) error {
	const pollInterval = 1 // seconds
	if a.hasDetector || a.options.Detector == NoDetector || frame.Depth != nil || a.frameCount > 0 && frame.Time < a.detectorPolledAt+pollInterval {
		return nil
	}
	a.detectorPolledAt = frame.Time
	if a.frameCount == 0 && !a.options.DeferDetector {
		if err := LoadDetector(context.Background(), a.options); errors.Is(err, ErrModelUnavailable) {
			fmt.Fprintf(a.options.logWriter(), "stance: running on silhouettes alone, which miss people who do not move: %v\n", err)
		} else if err != nil {
			return err
		}
	}
	if compiled, loaded := detectorModels.Load(a.options.modelKey()); loaded {
		a.pipeline.SetDetectorModel(compiled.(*movenet.Model))
		a.hasDetector = true
	}
	return nil
}
