package camera

import (
	"context"
	"image"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/video"
)

const (
	// probeSeconds of video give the frame rate.
	probeSeconds = 1.5
	// The limits outside which a probe gives advice.
	maxAdvisedPixelCount = 1280 * 720
	minAdvisedHeight     = 180
	minAdvisedRate       = 4.5 // frames per second
	minAdvisedLuma       = 30
)

// Probe is the result of a connection test.
type Probe struct {
	Size [2]int  `json:"size"`
	Rate float64 `json:"fps"`
	// Outline is the line drawing of the view, in PNG.
	Outline []byte   `json:"outline"`
	Advice  []string `json:"advice"`
}

// RunProbe connects to a camera and reads probeSeconds of video. The error has a message for users.
func RunProbe(ctx context.Context, settings *config.Camera) (*Probe, error) {
	src, err := openSource(ctx, settings)
	if err != nil {
		return nil, translateError(err)
	}
	defer src.Close()
	var frame video.Frame
	frameCount := 0
	for ; frameCount == 0 || frame.Time < probeSeconds; frameCount++ {
		if frame, err = src.Read(); err != nil {
			return nil, translateError(err)
		}
	}
	size := src.Info().Size
	probe := &Probe{Size: [2]int{size.X, size.Y}, Rate: float64(frameCount-1) / frame.Time}
	probe.Advice = listAdvice(size, probe.Rate, computeMeanLuma(frame.Image))
	probe.Outline, err = EncodeOutline(drawOutline(frame.Image, stance.WorkingSize(size)))
	return probe, err
}

// ProbeTimeout leaves time to reply within the web server's write timeout.
const ProbeTimeout = 25 * time.Second

// computeMeanLuma reads the rows that the analysis reads, since a frame may lack the others.
func computeMeanLuma(img *image.YCbCr) (mean float32) {
	luma := blurLuma(img, stance.WorkingSize(img.Rect.Size()))
	for _, value := range luma {
		mean += value / float32(len(luma))
	}
	return mean
}

func listAdvice(size image.Point, rate float64, meanLuma float32) []string {
	advice := []string{}
	for _, check := range []struct {
		applies bool
		text    string
	}{
		{size.X*size.Y > maxAdvisedPixelCount, "The picture is larger than stance needs. The camera's second stream, about 640×360, works as well and loads this computer less."},
		{min(size.X, size.Y) < minAdvisedHeight, "The picture is very small, so people far away will be missed. Choose about 640×360."},
		{rate < minAdvisedRate, "The camera sends too few pictures to catch a fall. Set it to 10 frames a second or more."},
		{meanLuma < minAdvisedLuma, "The picture is very dark. Turn on the camera's night vision, and check that nothing covers it."},
		{size.Y > size.X, "The picture is taller than it is wide. Check that the floor is at the bottom."},
	} {
		if check.applies {
			advice = append(advice, check.text)
		}
	}
	return advice
}
