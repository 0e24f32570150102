package eval

import "testing"

func TestTrackMetrics(t *testing.T) {
	// One person for four frames, and in the last frame a second who is not scored.
	truth, err := parseTracks("1,1,1,1,10,10,1\n2,1,1,1,10,10,1\n3,1,1,1,10,10,1\n4,1,1,1,10,10,1\n4,2,51,1,10,10,0\n")
	if err != nil {
		t.Fatal(err)
	}
	left, right := newBox(1, 0, 10, 10), newBox(50, 0, 10, 10)
	observed := observations{
		{{id: 7, box: left}},
		{{id: 7, box: left}, {id: 9, box: right}}, // a false positive
		nil, // a miss
		{{id: 8, box: left}, {id: 9, box: right}}, // an id switch
	}
	if mota, idf1 := computeTrackMetrics(truth, observed); mota != (ratio{1, 4}) || idf1 != (ratio{4, 8}) {
		t.Errorf("MOTA %v, IDF1 %v", mota, idf1)
	}
}

func FuzzTracks(f *testing.F) {
	f.Add("1,1,88,99,61.08,218.56,1,4.4,5.5,0\n9,1,1,1,5,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		if truth, err := parseTracks(text); err == nil {
			if mota, idf1 := computeTrackMetrics(truth, observations{{{id: 1, box: newBox(0, 0, 5, 5)}}}); mota.value() > 1 || idf1.value() > 1 {
				t.Fatal(mota, idf1)
			}
		}
	})
}
