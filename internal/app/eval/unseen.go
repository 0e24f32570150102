package eval

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/video"
)

// The suite unseen is a leave-one-out cross-validation of the fall threshold. Each data set is scored
// at the threshold that is best for all the others. A clip's data set is its name up to the first hyphen.

var (
	thresholds  = [...]float64{0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7}
	fallMetrics = [...]string{"sensitivity", "specificity"}
)

func trialName(dataset string, threshold float64, metric string) string {
	return fmt.Sprintf("%s/%v/%s", dataset, threshold, metric)
}

// trial is an output.Writer that analyzes the frames again, with settings of its own.
type trial struct {
	analyzer *stance.Analyzer
	result   stance.Result
	history  timeline.Timeline
}

func (t *trial) Write(frame video.Frame, _ *stance.Result) error {
	err := t.analyzer.AnalyzeInto(&t.result, frame)
	t.history.Add(&t.result)
	return err
}

func (*trial) Close() error { return nil }

func scoreThresholds(ctx context.Context, c *Clip, m metrics) (err error) {
	var trials [len(thresholds)]trial
	var all output.All
	for i, threshold := range thresholds {
		options := c.options
		options.Settings.FallThreshold = threshold
		if trials[i].analyzer, err = stance.New(options); err != nil {
			return err
		}
		all = append(all, &trials[i])
	}
	if err := c.analyzeVideo(ctx, c.options, appendHoldFilter(noFilter), all); err != nil {
		return err
	}
	dataset, _, _ := strings.Cut(c.name, "-")
	for i, threshold := range thresholds {
		metric, correct, err := c.scoreAlarms(trials[i].history.Times(stance.Fall))
		if err != nil {
			return err
		}
		m.count(trialName(dataset, threshold, metric), correct)
	}
	return nil
}

// crossValidateThreshold replaces the trials by each data set's metrics, and those of all sets pooled. One set alone keeps its trials.
func crossValidateThreshold(m metrics) {
	trials, datasets := maps.Clone(m), map[string]bool{}
	for name := range trials {
		dataset, _, _ := strings.Cut(name, "/")
		datasets[dataset] = true
	}
	if len(datasets) < 2 {
		return
	}
	clear(m)
	for dataset := range datasets {
		threshold := selectThreshold(trials, datasets, dataset)
		m.add(dataset+".threshold", threshold, 1)
		for _, metric := range fallMetrics {
			if s, measured := trials[trialName(dataset, threshold, metric)]; measured {
				m.add(dataset+"."+metric, s.numerator, s.denominator)
				m.add(metric, s.numerator, s.denominator)
			}
		}
	}
}

// selectThreshold maximizes the mean of the two metrics over all data sets but heldOut. A tie gives the median.
func selectThreshold(trials metrics, datasets map[string]bool, heldOut string) float64 {
	var best []float64
	highest := -1.0
	for _, threshold := range thresholds {
		pooled := metrics{}
		for _, metric := range fallMetrics {
			for dataset := range datasets {
				if s := trials[trialName(dataset, threshold, metric)]; dataset != heldOut {
					pooled.add(metric, s.numerator, s.denominator)
				}
			}
		}
		switch score := pooled.mean(fallMetrics[:]...).value(); {
		case score > highest:
			best, highest = []float64{threshold}, score
		case score == highest:
			best = append(best, threshold)
		}
	}
	return best[(len(best)-1)/2]
}
