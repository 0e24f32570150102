package eval

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// Levels of CDnet's ground truth. Those between are not scored.
const (
	shadowLevel     = 50
	foregroundLevel = 255
)

func scoreMasks(ctx context.Context, c *Clip, m metrics) error {
	f, err := c.computeMaskScore(ctx, noFilter, 1)
	m.add("f", f, 1)
	return err
}

// scoreUpsets disturbs the image from the middle of the scored frames, and scores from a second later.
func scoreUpsets(ctx context.Context, c *Clip, m metrics) error {
	if c.metadata.Scored == nil || c.metadata.FPS == 0 {
		return fmt.Errorf(`%s: the suite upsets requires the keys "scored" and "fps"`, c.path(metadataFile))
	}
	middle := (c.metadata.Scored[0] + c.metadata.Scored[1]) / 2
	for name, filter := range map[string]string{
		"lights":   "lutyuv=y='16+(val-16)*0.55'",
		"infrared": "lutyuv=y='16+219*pow(max(val-16,0)/219,0.7)':u=128:v=128",
		"noise":    "noise=alls=14:allf=t",
	} {
		f, err := c.computeMaskScore(ctx, fmt.Sprintf("%s:enable='gte(n,%d)'", filter, middle), middle+roundToInt(c.metadata.FPS))
		if err != nil {
			return err
		}
		m.add(name, f, 1)
	}
	return nil
}

func roundToInt(v float64) int { return int(math.RoundToEven(v)) }

// computeMaskScore returns the F-measure of the foreground from the given frame on.
func (c *Clip) computeMaskScore(ctx context.Context, filters string, first int) (float64, error) {
	scorer := &maskScorer{name: c.path(masksFile), first: first, last: math.MaxInt}
	if scored := c.metadata.Scored; scored != nil {
		scorer.first, scorer.last = max(first, scored[0]), scored[1]
	}
	err := decode(ctx, scorer.name, []string{"-pix_fmt", "gray"}, func(groundTruth *video.Source) error {
		scorer.groundTruth = groundTruth
		return c.analyzeVideo(ctx, c.options, filters, scorer)
	})
	if err == nil && c.metadata.Scored != nil && scorer.frames < scorer.last {
		err = fmt.Errorf("%s: frames up to %d are scored, and the video or its ground truth has only %d", c.dir, scorer.last, scorer.frames)
	}
	return fMeasure(scorer.truePositives, scorer.falsePositives, scorer.foreground-scorer.truePositives).value(), err
}

// maskScorer is an output.Writer that counts pixels against the ground truth.
type maskScorer struct {
	name                                      string
	groundTruth                               *video.Source
	first, last, frames                       int
	truePositives, falsePositives, foreground int
}

func (j *maskScorer) Write(_ video.Frame, r *stance.Result) error {
	frame, err := j.groundTruth.Read()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	groundTruth := frame.Image
	if size := groundTruth.Rect.Size(); size != r.Size {
		return fmt.Errorf("%s: frame size is %dx%d, expected the video's %dx%d", j.name, size.X, size.Y, r.Size.X, r.Size.Y)
	}
	if j.frames++; j.frames < j.first || j.frames > j.last {
		return nil
	}
	foreground, _ := countLevels(groundTruth, groundTruth.Rect)
	j.foreground += foreground
	for rect := range r.Foreground.Rects(r.Size) {
		foreground, background := countLevels(groundTruth, rect)
		j.truePositives, j.falsePositives = j.truePositives+foreground, j.falsePositives+background
	}
	return nil
}

func (*maskScorer) Close() error { return nil }

func countLevels(groundTruth *image.YCbCr, area image.Rectangle) (foreground, background int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, level := range groundTruth.Y[y*groundTruth.YStride:][area.Min.X:area.Max.X] {
			if level == foregroundLevel {
				foreground++
			} else if level <= shadowLevel {
				background++
			}
		}
	}
	return foreground, background
}
