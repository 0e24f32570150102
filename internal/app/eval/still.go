package eval

import (
	"context"
	"fmt"
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/timeline"
)

// The suites startup and down simulate a motionless person by repeating one frame with sensor noise.

// scoreStartup starts the video on a seated or lying person, and scores the last frame.
func scoreStartup(ctx context.Context, c *Clip, m metrics) error {
	const holdSeconds = 3
	spans, err := c.readPostureSpans()
	if err != nil {
		return err
	}
	for _, posture := range []stance.Posture{stance.Sitting, stance.Lying} {
		midpoint, ok := findMidpoint(spans, posture, 0)
		if !ok {
			continue
		}
		var observed observations
		if err := c.analyzeExcerpt(ctx, c.options, excerpt{midpoint, midpoint, holdSeconds}, output.Each(observed.add)); err != nil {
			return err
		}
		person := observed.largest(len(observed))
		m.count("found", person.id != 0)
		m.count("posture", person.posture == posture)
	}
	return nil
}

// scoreDown counts the excerpts that raise a down event.
func scoreDown(ctx context.Context, c *Clip, m metrics) error {
	excerpts, err := c.selectDownExcerpts()
	if err != nil {
		return err
	}
	options := c.options
	options.Settings.DownAfter = downAfterSeconds
	for metric, e := range excerpts {
		var history timeline.Timeline
		if err := c.analyzeExcerpt(ctx, options, e, output.Each(history.Add)); err != nil {
			return err
		}
		m.count(metric, len(history.Times(stance.Down)) > 0)
	}
	return nil
}

const downAfterSeconds, downHoldSeconds = 10, 16

// selectDownExcerpts returns the clip's excerpts by the metric that they count for.
func (c *Clip) selectDownExcerpts() (map[string]excerpt, error) {
	spans, err := c.readPostureSpans()
	if err != nil {
		return nil, err
	}
	if !*c.metadata.Fall {
		if seated, ok := findMidpoint(spans, stance.Sitting, 0); ok {
			return map[string]excerpt{"seated": {0, seated, downHoldSeconds}}, nil
		}
		return nil, nil
	}
	start, end, err := c.readFallSpan()
	if err != nil || math.IsInf(end, 1) || c.metadata.LandsOnFurniture {
		return nil, err
	}
	lying, ok := findMidpoint(spans, stance.Lying, start)
	if !ok {
		lying = end + 1
	}
	return map[string]excerpt{"after_fall": {0, lying, downHoldSeconds}, "at_startup": {lying, lying, downHoldSeconds}}, nil
}

// findMidpoint returns the midpoint of the longest span of posture that ends after minEnd.
func findMidpoint(spans []postureSpan, posture stance.Posture, minEnd float64) (seconds float64, ok bool) {
	maxDuration := -1.0
	for _, span := range spans {
		if duration := span.end - span.start; span.posture == posture && span.end > minEnd && duration > maxDuration {
			seconds, maxDuration = (span.start+span.end)/2, duration
		}
	}
	return seconds, maxDuration >= 0
}

// excerpt is the video from start to end, followed by its last frame for hold. All are in seconds.
type excerpt struct{ start, end, hold float64 }

// analyzeExcerpt analyzes e at 10 frames per second. Times past the clip's end select its last frame.
func (c *Clip) analyzeExcerpt(ctx context.Context, options stance.Options, e excerpt, w output.Writer) error {
	if err := c.probeTiming(ctx); err != nil {
		return err
	}
	toIndex := func(seconds float64) int {
		return min(roundToInt(seconds*c.metadata.FPS), int(c.metadata.FrameCount)-1)
	}
	const format = "trim=start_frame=%d:end_frame=%d,setpts=PTS-STARTPTS,tpad=stop_mode=clone:stop_duration=%v,fps=10,noise=alls=3:allf=t"
	return c.analyzeVideo(ctx, options, fmt.Sprintf(format, toIndex(e.start), toIndex(e.end)+1, e.hold), w)
}
