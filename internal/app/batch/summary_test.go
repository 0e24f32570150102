package batch

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/internal/synth/testclip"
)

func TestSummaryPreservesVisibleTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var history timeline.Timeline
		now := 0.0
		for range rapid.IntRange(1, 50).Draw(t, "frames") {
			r := stance.Result{Time: now}
			for id := range rapid.IntRange(0, 3).Draw(t, "people") {
				r.People = append(r.People, stance.Person{ID: id + 1, Posture: stance.Sitting, Fallen: rapid.Bool().Draw(t, "fallen")})
			}
			history.Add(&r)
			now += float64(rapid.IntRange(0, 5000).Draw(t, "milliseconds")) / 1000
		}
		d, want := NewSummary(&history), 0.0
		for _, p := range history.People {
			want += p.VisibleSeconds()
		}
		if got := d.States.visibleSeconds(); !(math.Abs(got-want) < 0.02) {
			t.Fatalf("%v s in view, expected %v", got, want)
		}
	})
}

func TestChartStacksStates(t *testing.T) {
	d := Summary{Seconds: 10, Falls: []float64{7.5}, States: stateHistogram{}}
	d.States.addInterval("standing", 0, 1, 10)
	d.States.addInterval(timeline.Fallen, 0.75, 1, 2.5)
	c := newChart(d)
	if c.Top != 2 || c.Falls[0] != 75 || c.Layers[0] != (layer{timeline.Fallen, "M0 100H0V50H75V0H100V100Z"}) || c.Layers[1].Path != "M0 100H0V50H100V100Z" {
		t.Errorf("%+v", c)
	}
}

func TestVersion1RecordIsReadAndWrittenUnchanged(t *testing.T) {
	const stored = `{"version":1,"size":9,"modified":7,"settings":"v1 ab","results":{".jsonl":5},` +
		`"digest":{"frames":3,"seconds":0.2,"people":1,"most_people":1,"falls":[0.1],"warning":"truncated"}}` + "\n"
	dir, v := t.TempDir(), &Video{Name: "a.mp4", Size: 9, Modified: 7}
	recordPath := testclip.Write(t, dir, ".stance/records/a.mp4.json", stored)
	testclip.Write(t, dir, "a.mp4.jsonl", "12345")
	d := &OutputDirectory{dir: dir, settings: "v1 ab", suffixes: []string{".jsonl"}}
	if !d.hasCurrentResults(v, false) {
		t.Error("the result is not recognized as current")
	}
	if err := d.writeRecord(v, d.readRecord(v)); err != nil || string(testclip.Read(t, recordPath)) != stored {
		t.Errorf("rewritten as %s, %v", testclip.Read(t, recordPath), err)
	}
}
