package batch

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/output/render"
	"github.com/stance/stance/internal/output/timeline"
)

// The reports in the output directory.
const (
	SummaryFile = "summary.csv"
	ReportFile  = "report.html"
)

//go:embed report.html
var reportPage string

// checkReportsReplaceable fails if dir has a file with a report's name that no batch wrote.
func checkReportsReplaceable(dir string) error {
	const headerSize = 1024
	for name, signature := range map[string]string{SummaryFile: "most_at_once", ReportFile: "<title>stance report</title>"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil && !atomicfile.HasSignature(path, signature, headerSize) {
			return fmt.Errorf("%s is not a stance report and will not be replaced: move it, or use another output directory", path)
		}
	}
	return nil
}

// WriteReports writes the summary and the report. They read one record at a time, so memory does not grow with the archive.
func (b *Batch) WriteReports() error {
	return errors.Join(
		atomicfile.Write(filepath.Join(b.output.dir, SummaryFile), b.writeCSV),
		atomicfile.Write(filepath.Join(b.output.dir, ReportFile), b.writeHTML),
	)
}

// entry is a video in the reports.
type entry struct {
	Summary
	Index         int
	Name, Message string
	Failed        bool
}

// Status is the value of the CSV's status column.
func (e entry) Status() string {
	switch {
	case e.Failed:
		return "failed"
	case e.Message != "":
		return "damaged"
	}
	return "done"
}

func (b *Batch) entries(yield func(entry) bool) {
	for i := range b.Videos {
		v := &b.Videos[i]
		e := entry{Index: i + 1, Name: v.Name, Failed: v.Err != nil}
		if e.Failed {
			e.Message = v.Err.Error()
		} else {
			e.Summary = b.output.readRecord(v).Summary
			e.Message = e.Warning
		}
		if !yield(e) {
			return
		}
	}
}

// report is what report.html shows.
type report struct {
	// All is the concatenation of all videos. Falls closer than a quarter bin are merged.
	All                   Summary
	Videos, Failed, Falls int
	Entries               iter.Seq[entry]
	States                []timeline.State
}

func (b *Batch) writeHTML(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"clock": timeline.FormatTimestamp, "length": timeline.FormatDuration, "count": timeline.FormatCount, "chart": newChart,
		"seconds": stateHistogram.seconds, "inView": stateHistogram.visibleSeconds,
		"color": func(state timeline.State) string {
			c := render.StateColor(state)
			return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
		},
	}).Parse(reportPage)
	if err != nil {
		return err
	}
	return page.Execute(w, b.report())
}

func (b *Batch) report() report {
	r := report{All: Summary{States: stateHistogram{}}, Videos: len(b.Videos), Failed: b.FailedCount(), Entries: b.entries, States: timeline.States()}
	all := &r.All
	for e := range b.entries {
		all.Seconds, all.People, r.Falls = all.Seconds+e.Seconds, all.People+e.People, r.Falls+len(e.Falls)
	}
	start := 0.0
	for e := range b.entries {
		position := func(column int) float64 { return (start + e.Seconds*float64(column)/binCount) / all.Seconds }
		for state, row := range e.States {
			for i, seconds := range row {
				all.States.addInterval(state, position(i), position(i+1), seconds)
			}
		}
		for _, at := range e.Falls {
			if n := len(all.Falls); n == 0 || start+at-all.Falls[n-1] > all.Seconds/binCount/4 {
				all.Falls = append(all.Falls, start+at)
			}
		}
		start += e.Seconds
	}
	return r
}

// chart is a stack of the states over time, in a square whose side is binCount.
type chart struct {
	// Top is the mean number of people in view that fills the height.
	Top    float64
	Layers []layer // tallest first, since each is drawn over the previous one
	Falls  []float64
}

type layer struct {
	State timeline.State
	Path  string
}

func newChart(d Summary) (c chart) {
	var people [binCount]float64
	var stacks [][binCount]float64
	for _, state := range timeline.States() {
		if row := d.States[state]; row != nil {
			for i, seconds := range row {
				people[i] += seconds / (d.Seconds / binCount)
				c.Top = max(c.Top, math.Ceil(people[i]-0.02)) // tolerate rounding error
			}
			c.Layers, stacks = append([]layer{{State: state}}, c.Layers...), append(stacks, people)
		}
	}
	c.Top = max(c.Top, 1)
	for i := range c.Layers {
		c.Layers[i].Path = buildStepPath(&stacks[len(stacks)-1-i], c.Top)
	}
	for _, at := range d.Falls {
		c.Falls = append(c.Falls, math.Round(10*binCount*at/d.Seconds)/10)
	}
	return c
}

// buildStepPath is the SVG path around a row of bars.
func buildStepPath(heights *[binCount]float64, top float64) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %d", binCount)
	last := binCount
	for x, height := range heights {
		if y := binCount - int(math.Round(binCount*height/top)); y != last {
			fmt.Fprintf(&path, "H%dV%d", x, y)
			last = y
		}
	}
	fmt.Fprintf(&path, "H%dV%[1]dZ", binCount)
	return path.String()
}
