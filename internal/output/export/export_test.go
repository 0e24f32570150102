package export

import (
	"encoding/xml"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/video"
)

// The values of each format are checked with its real reader, by make test-interop.

type discardFile struct{ io.Writer }

func (discardFile) Close() error { return nil }

func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsFlatAndSpoolsAreRemoved(t *testing.T) {
	dir, out, size := t.TempDir(), discardFile{io.Discard}, image.Pt(640, 480)
	pose, poseErr := NewPoseFile(out, video.Info{Size: size, FPS: 25}, dir)
	elan, elanErr := NewELAN(out, 25, "", dir)
	if poseErr != nil || elanErr != nil {
		t.Fatal(poseErr, elanErr)
	}
	writers := output.All{pose, elan, NewCOCO(out), NewCSV(out, CSVOptions{Landmarks: true})}
	r := stance.Result{Size: size, People: []stance.Person{{
		ID: 1, Keypoints: make([]stance.Keypoint, 17), Landmarks: stance.Landmarks{Body: make([]stance.Landmark, 33)},
	}}}
	writeFrames := func(count int) int64 {
		for range count {
			r.Frame, r.Time, r.People[0].Pose = r.Frame+1, r.Time+0.04, []string{"a", "b"}[r.Frame%2]
			if err := writers.Write(video.Frame{}, &r); err != nil {
				t.Fatal(err)
			}
		}
		return measureLiveHeap()
	}
	writeFrames(10) // sizes the buffers
	const frameCount = 3000
	if before, after := writeFrames(10), writeFrames(frameCount); after-before > 8*frameCount {
		t.Errorf("the heap grew by %d bytes in %d frames", after-before, frameCount)
	}
	if err := writers.Close(); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("temporary files remain: %v", entries)
	}
}

// ELAN requires that the annotations of a tier have a duration and do not overlap.
func TestELANAnnotationsAreOrderedAndDisjoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.eaf")
	rapid.Check(t, func(t *rapid.T) {
		file, _ := os.Create(path)
		w, err := NewELAN(file, 25, "", filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		var r stance.Result
		for range rapid.IntRange(1, 40).Draw(t, "frames") {
			r.Time, r.People = r.Time+float64(rapid.IntRange(0, 150).Draw(t, "millis"))/1000, nil
			for id := range rapid.IntRange(0, 2).Draw(t, "people") {
				hand := stance.Part{X: 10 * rapid.IntRange(0, 2).Draw(t, "x")}
				r.People = append(r.People, stance.Person{ID: id + 1, Pose: rapid.String().Draw(t, "pose"), Parts: stance.Parts{LeftHand: hand}})
			}
			_ = w.Write(video.Frame{}, &r)
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		for _, times := range readTierTimes(t, path) {
			for pair := range slices.Chunk(times, 2) {
				if pair[0] >= pair[1] || !slices.IsSorted(times) {
					t.Fatalf("a tier has the start and end times %v", times)
				}
			}
		}
	})
}

// readTierTimes returns the start and the end of each annotation, for each tier.
func readTierTimes(t *rapid.T, path string) (tiers [][]int) {
	var document struct {
		Slots []struct {
			ID     string `xml:"TIME_SLOT_ID,attr"`
			Millis int    `xml:"TIME_VALUE,attr"`
		} `xml:"TIME_ORDER>TIME_SLOT"`
		Tiers []struct {
			Annotations []struct {
				Start string `xml:"TIME_SLOT_REF1,attr"`
				End   string `xml:"TIME_SLOT_REF2,attr"`
			} `xml:"ANNOTATION>ALIGNABLE_ANNOTATION"`
		} `xml:"TIER"`
	}
	text, _ := os.ReadFile(path)
	if err := xml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	millis := map[string]int{}
	for _, slot := range document.Slots {
		millis[slot.ID] = slot.Millis
	}
	for _, tier := range document.Tiers {
		var times []int
		for _, annotation := range tier.Annotations {
			times = append(times, millis[annotation.Start], millis[annotation.End])
		}
		tiers = append(tiers, times)
	}
	return tiers
}
