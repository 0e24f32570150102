package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newBar returns a progress bar with the time left, which shows only on a terminal and vanishes when done.
// A total of -1 is unknown.
func newBar(out io.Writer, title string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(out), progressbar.OptionSetVisibility(isTerminal(out)),
		progressbar.OptionSetDescription(title), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)...)
}

// frameProgress is an output.Writer that updates a progress bar.
type frameProgress struct {
	bar      *progressbar.ProgressBar
	duration float64
}

// progressSteps is the resolution of a progress bar.
const progressSteps = 1000

func newFrameProgress(out io.Writer, info video.Info) frameProgress {
	if info.Duration == 0 {
		return frameProgress{bar: newBar(out, "analyzing", -1, progressbar.OptionShowIts(), progressbar.OptionSetItsString("frames"))}
	}
	return frameProgress{newBar(out, "analyzing", progressSteps), info.Duration}
}

func (p frameProgress) Write(_ video.Frame, r *stance.Result) error {
	done := r.Frame
	if p.duration > 0 {
		done = min(int(progressSteps*r.Time/p.duration), progressSteps-1)
	}
	_ = p.bar.Set(done) // a progress display error is not fatal
	return nil
}

func (p frameProgress) Close() error {
	_ = p.bar.Clear()
	return nil
}
