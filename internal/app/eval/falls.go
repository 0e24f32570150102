package eval

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/csvfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/timeline"
)

const (
	// An alarm is timely from earlySeconds before a fall starts to lateSeconds after it ends.
	// Fall clips end abruptly, so their last frame is held for lateSeconds.
	earlySeconds, lateSeconds = 0.5, 3
)

func scoreFalls(filters string) func(context.Context, *Clip, metrics) error {
	return func(ctx context.Context, c *Clip, m metrics) error {
		var history timeline.Timeline
		if err := c.analyzeVideo(ctx, c.options, appendHoldFilter(filters), output.Each(history.Add)); err != nil {
			return err
		}
		metric, correct, err := c.scoreAlarms(history.Times(stance.Fall))
		m.count(metric, correct)
		return err
	}
}

func appendHoldFilter(filters string) string {
	return fmt.Sprintf("%s,tpad=stop_mode=clone:stop_duration=%d", filters, lateSeconds)
}

// scoreAlarms returns the metric that the clip counts for, and whether the times of its fall events are correct.
func (c *Clip) scoreAlarms(alarms []float64) (metric string, correct bool, err error) {
	if !*c.metadata.Fall {
		return "specificity", len(alarms) == 0, nil
	}
	start, end, err := c.readFallSpan()
	if c.metadata.MaxFallSeconds > 0 {
		end = min(end, start+c.metadata.MaxFallSeconds)
	}
	return "sensitivity", len(alarms) == 1 && alarms[0] >= start-earlySeconds && alarms[0] <= end+lateSeconds, err
}

// readFallSpan returns the labeled time span of the fall. Without a label, end is +Inf.
func (c *Clip) readFallSpan() (start, end float64, err error) {
	if end = math.Inf(1); !c.has(labelsFile) {
		return start, end, nil
	}
	err = c.readRows(labelsFile, "start,end,label", func(row *csvfile.Row) error {
		if !strings.EqualFold(row.Cell("label"), "falling") {
			return nil
		}
		from, to, err := parseSpan(row)
		if math.IsInf(end, 1) {
			start, end = from, to
		}
		start, end = min(start, from), max(end, to)
		return err
	})
	return start, end, err
}

// inferFall derives the metadata's Fall from labels.csv.
func (c *Clip) inferFall() error {
	if !c.has(labelsFile) {
		return nil
	}
	_, end, err := c.readFallSpan()
	c.metadata.Fall = new(!math.IsInf(end, 1))
	return err
}
