package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/csvfile"
)

func listPostures() []stance.Posture {
	return []stance.Posture{stance.Standing, stance.Sitting, stance.Squatting, stance.Lying}
}

// postureSpan is a row of postures.csv. Times are in seconds.
type postureSpan struct {
	start, end float64
	posture    stance.Posture
}

// readPostureSpans returns no spans for a clip without postures.csv.
func (c *Clip) readPostureSpans() (spans []postureSpan, err error) {
	if !c.has(posturesFile) {
		return nil, nil
	}
	err = c.readRows(posturesFile, "start,end,posture", func(row *csvfile.Row) error {
		posture := stance.Posture(strings.ToLower(row.Cell("posture")))
		if !slices.Contains(listPostures(), posture) {
			return fmt.Errorf("the posture %q is none of %v", row.Cell("posture"), listPostures())
		}
		start, end, err := parseSpan(row)
		spans = append(spans, postureSpan{start, end, posture})
		return err
	})
	return spans, err
}

func scorePostures(ctx context.Context, c *Clip, m metrics) error {
	const warmupSeconds = 1
	spans, err := c.readPostureSpans()
	if err != nil {
		return err
	}
	if err := c.probeTiming(ctx); err != nil {
		return err
	}
	observed, err := c.observe(ctx)
	for _, span := range spans {
		first, last := roundToInt(max(span.start, warmupSeconds)*c.metadata.FPS)+1, roundToInt(span.end*c.metadata.FPS)
		for frame := first; frame <= min(last, len(observed)); frame++ {
			predicted := observed.largest(frame).posture
			m.count(string(span.posture), predicted == span.posture)
			m.count("overall", predicted == span.posture)
			if slices.Contains(listPostures(), predicted) {
				m.count("answered", predicted == span.posture)
			}
		}
	}
	return err
}

func addBalancedAccuracy(m metrics) {
	var names []string
	for _, posture := range listPostures() {
		names = append(names, string(posture))
	}
	m["balanced"] = m.mean(names...)
}
