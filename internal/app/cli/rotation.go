package cli

import (
	"fmt"
	"io"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/video"
)

// newRotationWarning returns a writer that prints one warning to log when the camera first looks rotated. log may be nil.
func newRotationWarning(analyzer *stance.Analyzer, log io.Writer) output.Writer {
	return output.WriterFunc(func(video.Frame, *stance.Result) error {
		if log != nil && analyzer.CameraLooksRotated() {
			fmt.Fprintln(log, "stance: warning: the camera looks rotated, because people walk sideways: try --rotate 90 or --rotate 270")
			log = nil
		}
		return nil
	})
}
