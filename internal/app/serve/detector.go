package serve

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/usererror"
)

const (
	// The delay between attempts to load the detector doubles from minDetectorDelay to maxDetectorDelay.
	minDetectorDelay = 2 * time.Second
	maxDetectorDelay = time.Minute
	// slowLoadDuration is how long an attempt runs before it is reported as a download.
	slowLoadDuration = 20 * time.Second
)

// Carers read these errors on the web page.
var (
	errDetectorMissing     = usererror.New("its model is not installed and cannot be downloaded; stance keeps trying")
	errDetectorInvalid     = usererror.New(`its model file is damaged; run "stance models" on the computer that runs stance`)
	errDetectorDownloading = usererror.New("its model is still being downloaded")
)

// loadDetector retries until the process has the pose network, for as long as a camera uses it. Running analyzers
// pick the network up by themselves.
func (s *Service) loadDetector(ctx context.Context) {
	var loggedReason string
	for delay := minDetectorDelay; ; notify.Sleep(ctx, delay) {
		if !slices.ContainsFunc(s.cameras.All(), (*camera.Camera).NeedsDetector) && ctx.Err() == nil {
			s.detector.Report(nil)
			continue
		}
		err := s.tryLoadDetector(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			s.detector.Report(nil)
			return
		case errors.Is(err, stance.ErrModelUnavailable):
			s.detector.Report(errDetectorMissing)
		default:
			s.detector.Report(errDetectorInvalid)
		}
		if err.Error() != loggedReason {
			loggedReason = err.Error()
			s.Log.Warn("the detector is not loaded", "reason", err)
		}
		delay = min(2*delay, maxDetectorDelay)
	}
}

func (s *Service) tryLoadDetector(ctx context.Context) error {
	result := make(chan error, 1)
	go func() { result <- stance.LoadDetector(ctx, stance.Options{Log: io.Discard}) }()
	select {
	case err := <-result:
		return err
	case <-time.After(slowLoadDuration):
		s.detector.Report(errDetectorDownloading)
		return <-result
	}
}
