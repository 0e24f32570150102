package output

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/video"
)

// Summary is the human-readable report: the events, then each person's time in view and postures.
type Summary struct {
	// Live prints events as they happen, rather than at the end.
	Live bool

	out     *bufio.Writer
	history timeline.Timeline
	falls   int
}

// NewSummary returns a Summary that writes to out, and leaves it open.
func NewSummary(out io.Writer) *Summary { return &Summary{out: bufio.NewWriter(out)} }

// Write takes the next result.
func (s *Summary) Write(_ video.Frame, r *stance.Result) error {
	s.history.Add(r)
	if !s.Live {
		return nil
	}
	s.printEvents()
	s.history.Events = s.history.Events[:0]
	return s.out.Flush()
}

// Close prints the summary.
func (s *Summary) Close() error {
	h := &s.history
	s.printEvents()
	if len(h.People) > 0 {
		fmt.Fprintln(s.out)
		s.printPeople()
		fmt.Fprintln(s.out)
	}
	fmt.Fprintf(s.out, "%s, %s: %s, %s.\n", timeline.FormatDuration(h.Seconds), timeline.FormatCount(h.Frames, "frame", "frames"),
		timeline.FormatCount(len(h.People), "person", "people"), timeline.FormatCount(s.falls, "fall", "falls"))
	return s.out.Flush()
}

func (s *Summary) printEvents() {
	for _, e := range s.history.Events {
		if e.Type == stance.Fall {
			s.falls++
		}
		fmt.Fprintf(s.out, "%9s  person %d %s\n", timeline.FormatTimestamp(e.Time), e.Person, describeEvent(e.Event))
	}
}

func describeEvent(e stance.Event) string {
	switch e.Type {
	case stance.Enter:
		return "enters"
	case stance.Leave:
		return "leaves"
	case stance.Merge:
		return fmt.Sprintf("meets person %d", e.Other)
	case stance.Split:
		return fmt.Sprintf("parts from person %d", e.Other)
	case stance.PostureChange:
		if e.Posture == stance.Unknown {
			return "is in no clear posture"
		}
		return "is " + string(e.Posture)
	case stance.Fall:
		return "FALLS"
	case stance.Down:
		return "IS DOWN on the floor, and has been for long"
	case stance.Recovered:
		return "is up again"
	default:
		return string(e.Type)
	}
}

func (s *Summary) printPeople() {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "person\tfrom\tto\tin view\ttimeline\tpostures")
	for i := range s.history.People {
		p := &s.history.People[i]
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", p.ID, timeline.FormatTimestamp(p.First()), timeline.FormatTimestamp(p.Last()),
			timeline.FormatDuration(p.VisibleSeconds()), formatTimeline(p, s.history.Seconds), formatPostures(p))
	}
	_ = table.Flush() // s.out keeps the error
	var legend []string
	for _, state := range timeline.States() {
		legend = append(legend, fmt.Sprintf("%c %s", stateGlyph(state), state))
	}
	fmt.Fprintln(s.out, strings.Join(legend, "   "))
}

func formatPostures(p *timeline.Person) string {
	var parts []string
	seconds := p.Seconds()
	for _, state := range timeline.States() {
		if seconds[state] >= 0.05 { // less would print as 0.0
			parts = append(parts, fmt.Sprintf("%s %s", state, timeline.FormatDuration(seconds[state])))
		}
	}
	return strings.Join(parts, ", ")
}

// formatTimeline draws the video as a row of characters. Each shows the dominant state of its interval; a fall takes priority.
func formatTimeline(p *timeline.Person, total float64) string {
	const cells = 32
	var row strings.Builder
	for i := range cells {
		from, to := total*float64(i)/cells, total*float64(i+1)/cells
		cell, longest := '·', 0.0
		for _, span := range p.Spans {
			overlap := min(span.End, to) - max(span.Start, from)
			if overlap > 0 && span.State == timeline.Fallen {
				overlap = total
			}
			if overlap > longest {
				cell, longest = stateGlyph(span.State), overlap
			}
		}
		row.WriteRune(cell)
	}
	return row.String()
}

// stateGlyph returns a block character whose height suggests the posture.
func stateGlyph(state timeline.State) rune {
	switch state {
	case timeline.State(stance.Standing):
		return '█'
	case timeline.State(stance.Sitting):
		return '▅'
	case timeline.State(stance.Squatting):
		return '▃'
	case timeline.State(stance.Lying):
		return '▁'
	case timeline.Fallen:
		return '!'
	default:
		return '?'
	}
}
