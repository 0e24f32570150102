package timeline

import (
	"slices"
	"testing"

	"github.com/stance/stance"
)

func TestSpansFollowPosturesFallsAndAbsence(t *testing.T) {
	stands, fallen := []stance.Person{{ID: 4, Posture: stance.Standing}}, []stance.Person{{ID: 4, Posture: stance.Lying, Fallen: true}}
	var history Timeline
	for second, people := range [][]stance.Person{nil, stands, stands, fallen, fallen, nil, stands, stands} {
		history.Add(&stance.Result{Time: float64(second), People: people})
	}
	expected := []Span{{1, 3, "standing"}, {3, 4, Fallen}, {6, 7, "standing"}}
	if p := history.People[0]; !slices.Equal(p.Spans, expected) || p.VisibleSeconds() != 4 || p.Seconds()[Fallen] != 1 {
		t.Errorf("got %v, expected %v", p.Spans, expected)
	}
	if history.DropBefore(5); !slices.Equal(history.People[0].Spans, expected[2:]) {
		t.Errorf("after DropBefore: %v", history.People)
	}
}

func TestFormatTimestampAndDuration(t *testing.T) {
	got := []string{FormatTimestamp(59.96), FormatTimestamp(7267.5), FormatDuration(7.54), FormatDuration(59.6), FormatDuration(12000)}
	if expected := []string{"1:00.0", "2:01:07.5", "7.5 s", "1 min 00 s", "3 h 20 min"}; !slices.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
