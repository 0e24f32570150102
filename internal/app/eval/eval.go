// Package eval scores the analysis against labeled clips. docs/eval.md defines the files and the metrics.
package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stance/stance"
)

// ratio is a metric before the division. Clips are pooled by adding numerators and denominators.
type ratio struct{ numerator, denominator float64 }

func (s ratio) value() float64 {
	if s.denominator == 0 {
		return 0
	}
	return s.numerator / s.denominator
}

// metrics holds ratios by name.
type metrics map[string]ratio

func (m metrics) add(name string, numerator, denominator float64) {
	m[name] = ratio{m[name].numerator + numerator, m[name].denominator + denominator}
}

func (m metrics) count(name string, correct bool) {
	if correct {
		m.add(name, 1, 1)
	} else {
		m.add(name, 0, 1)
	}
}

// fMeasure is 2·TP / (2·TP + FP + FN).
func fMeasure(truePositives, falsePositives, falseNegatives int) ratio {
	return ratio{float64(2 * truePositives), float64(2*truePositives + falsePositives + falseNegatives)}
}

// mean is the mean of those of the named metrics that were measured.
func (m metrics) mean(names ...string) (mean ratio) {
	for _, name := range names {
		if s, measured := m[name]; measured {
			mean = ratio{mean.numerator + s.value(), mean.denominator + 1}
		}
	}
	return mean
}

// suite is one kind of score.
type suite struct {
	name string
	// optional suites run only when named.
	optional bool
	// requires is the ground truth file, or the key of clip.json, that a clip must have.
	requires string
	score    func(ctx context.Context, c *Clip, m metrics) error
	// derive, if set, adds the metrics that follow from the others.
	derive func(m metrics)
}

func suites() []suite {
	return []suite{
		{name: "masks", requires: masksFile, score: scoreMasks},
		{name: "upsets", requires: masksFile, score: scoreUpsets, optional: true},
		{name: "tracks", requires: tracksFile, score: scoreTracks},
		{name: "nobody", requires: "nobody", score: scoreNobody},
		{name: "presence", requires: boxesFile, score: scorePresence},
		{name: "postures", requires: posturesFile, score: scorePostures, derive: addBalancedAccuracy},
		{name: "falls", requires: "fall", score: scoreFalls(noFilter)},
		{name: "falls5", requires: "fall", score: scoreFalls("fps=5"), optional: true},
		{name: "unseen", requires: "fall", score: scoreThresholds, derive: crossValidateThreshold, optional: true},
		{name: "startup", requires: posturesFile, score: scoreStartup, optional: true},
		{name: "down", requires: "fall", score: scoreDown, optional: true},
		{name: "parts", requires: partsFile, score: scoreParts, derive: addMeanOverParts},
		{name: "joints", requires: jointsFile, score: scoreJoints, derive: addMeanOverParts},
	}
}

// Suites lists the names of the suites.
func Suites() (names []string) {
	for _, s := range suites() {
		names = append(names, s.name)
	}
	return names
}

// Evaluation scores clips.
type Evaluation struct {
	// Suites are those to run. None means each one for which a clip has labels, except the optional ones.
	Suites []string
	// Options are for every clip; its clip.json may add the view and the mirroring.
	Options stance.Options
	// Night converts color video to noisy grayscale, like that of an infrared camera.
	Night bool
	// Verbose also prints the metrics of each clip.
	Verbose bool
}

// Run prints a line "suite.metric value" for every metric.
func (e Evaluation) Run(ctx context.Context, out io.Writer, clips []*Clip) error {
	for _, c := range clips {
		c.options, c.night = e.Options, e.Night
	}
	metricCount := 0
	for _, s := range suites() {
		named := slices.Contains(e.Suites, s.name)
		eligible := slices.DeleteFunc(slices.Clone(clips), func(c *Clip) bool { return !c.has(s.requires) })
		switch {
		case named && len(eligible) == 0:
			return fmt.Errorf("no clip has %s, which the suite %s needs", s.requires, s.name)
		case named, len(e.Suites) == 0 && !s.optional && len(eligible) > 0:
			count, err := e.runSuite(ctx, out, s, eligible)
			if err != nil {
				return err
			}
			metricCount += count
		}
	}
	if metricCount == 0 {
		return errors.New("no clip has labels that stance can score")
	}
	return nil
}

// runSuite returns the number of metrics that it printed.
func (e Evaluation) runSuite(ctx context.Context, out io.Writer, s suite, clips []*Clip) (int, error) {
	perClip := make([]metrics, len(clips))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range clips {
		perClip[i] = metrics{}
		group.Go(func() error { return s.score(ctx, c, perClip[i]) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	pooled := metrics{}
	for i, m := range perClip {
		for name, r := range m {
			pooled.add(name, r.numerator, r.denominator)
		}
		if e.Verbose {
			fmt.Fprintf(out, "  %s: %s\n", clips[i].name, strings.Join(s.formatMetrics(m, ""), ", "))
		}
	}
	lines := s.formatMetrics(pooled, s.name+".")
	for _, line := range lines {
		if _, err := fmt.Fprintln(out, line); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}

func (s suite) formatMetrics(m metrics, prefix string) (lines []string) {
	if s.derive != nil {
		s.derive(m)
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if m[name].denominator > 0 {
			lines = append(lines, fmt.Sprintf("%s%s %.3f", prefix, name, m[name].value()))
		}
	}
	return lines
}
