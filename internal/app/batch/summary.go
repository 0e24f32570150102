package batch

import (
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
)

// binCount is the number of equal time bins in a chart.
const binCount = 100

// Summary is the per-video statistics in the reports. Its size does not depend on the video's duration.
type Summary struct {
	Frames    int     `json:"frames"`
	Seconds   float64 `json:"seconds"`
	People    int     `json:"people"`
	MaxPeople int     `json:"most_people"`
	// Falls are the times of the fall events, in seconds.
	Falls []float64 `json:"falls,omitempty"`
	// States is the time spent in each state, per time bin.
	States stateHistogram `json:"states,omitempty"`
	// Detector found the people. It is empty in records from before the pose network.
	Detector stance.Detector `json:"detector,omitempty"`
	// Warning is set if the video is truncated or corrupt.
	Warning string `json:"warning,omitempty"`
}

// stateHistogram is the seconds spent in each state in each time bin, summed over people.
type stateHistogram map[timeline.State]*[binCount]float64

// NewSummary aggregates the timeline of a video.
func NewSummary(t *timeline.Timeline) Summary {
	d := Summary{Frames: t.Frames, Seconds: t.Seconds, People: len(t.People), MaxPeople: t.MaxPeople, Falls: t.Times(stance.Fall), States: stateHistogram{}}
	for _, person := range t.People {
		for _, span := range person.Spans {
			d.States.addInterval(span.State, span.Start/t.Seconds, span.End/t.Seconds, span.End-span.Start)
		}
	}
	for _, row := range d.States {
		for i, seconds := range row {
			row[i] = math.Round(seconds*1e4) / 1e4
		}
	}
	return d
}

// addInterval distributes seconds uniformly over [from, to), given as fractions of the duration.
func (p stateHistogram) addInterval(state timeline.State, from, to, seconds float64) {
	if !(to > from && from >= 0 && seconds > 0) {
		return
	}
	if p[state] == nil {
		p[state] = new([binCount]float64)
	}
	from, to = from*binCount, to*binCount
	for i := int(from); float64(i) < to && i < binCount; i++ {
		p[state][i] += seconds * (min(to, float64(i+1)) - max(from, float64(i))) / (to - from)
	}
}

// seconds is the total time in one state.
func (p stateHistogram) seconds(state timeline.State) (sum float64) {
	if row := p[state]; row != nil {
		for _, seconds := range row {
			sum += seconds
		}
	}
	return sum
}

// visibleSeconds is the time that people were in view, summed over them.
func (p stateHistogram) visibleSeconds() (sum float64) {
	for _, state := range timeline.States() {
		sum += p.seconds(state)
	}
	return sum
}
