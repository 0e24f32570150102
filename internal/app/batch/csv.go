package batch

import (
	"io"
	"strconv"

	"github.com/stance/stance/internal/fileio/csvfile"
	"github.com/stance/stance/internal/output/timeline"
)

// writeCSV writes one row for every video.
func (b *Batch) writeCSV(w io.Writer) error {
	table := csvfile.NewWriter(w)
	header := []string{"file", "status", "message", "seconds", "frames", "people", "most_at_once", "falls", "first_fall", "in_view_seconds"}
	for _, state := range timeline.States() {
		header = append(header, string(state)+"_seconds")
	}
	header = append(header, "detector")
	_ = table.Write(header) // Flush reports any error
	for e := range b.entries {
		row := make([]string, 0, len(header))
		row = append(row, e.Name, e.Status(), e.Message)
		if !e.Failed {
			row = append(row, e.formatMetrics()...)
		}
		_ = table.Write(row[:len(header)])
	}
	return table.Flush()
}

func (d Summary) formatMetrics() []string {
	seconds := func(v float64) string { return strconv.FormatFloat(v, 'f', 1, 64) }
	firstFall := ""
	if len(d.Falls) > 0 {
		firstFall = seconds(d.Falls[0])
	}
	row := []string{
		seconds(d.Seconds), strconv.Itoa(d.Frames), strconv.Itoa(d.People), strconv.Itoa(d.MaxPeople),
		strconv.Itoa(len(d.Falls)), firstFall, seconds(d.States.visibleSeconds()),
	}
	for _, state := range timeline.States() {
		row = append(row, seconds(d.States.seconds(state)))
	}
	return append(row, string(d.Detector))
}
