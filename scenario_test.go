package stance_test

import (
	"image"
	"iter"
	"slices"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// frameSequence yields frames with their ground truth.
type frameSequence = iter.Seq2[video.Frame, *synth.GroundTruth]

func renderFrames(s *synth.Scene, rate float64) frameSequence {
	return s.Renderer(320, 240).Frames(rate)
}

// transformFrames applies transform to each frame's image in place.
func transformFrames(frames frameSequence, transform func(t float64, img *image.YCbCr)) frameSequence {
	return func(yield func(video.Frame, *synth.GroundTruth) bool) {
		for frame, truth := range frames {
			if transform(frame.Time, frame.Image); !yield(frame, truth) {
				return
			}
		}
	}
}

// mapLuma maps the luma of a rectangle.
func mapLuma(img *image.YCbCr, r image.Rectangle, level func(x, y int, old byte) byte) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			img.Y[img.YOffset(x, y)] = level(x, y, img.Y[img.YOffset(x, y)])
		}
	}
}

// metrics compares an analyzer's results with the ground truth.
type metrics struct {
	ids    map[int]map[int]int // frame counts by true ID and reported ID, while unoccluded
	events map[stance.EventType]int
	last   stance.Result

	// Counted from scoreFrom on. The people are summed over the frames, and the last three count foreground pixels.
	frameCount, truePeople, reportedPeople        int
	truePositives, falsePositives, falseNegatives int
}

// maskScore is the F-measure of the foreground pixels.
func (m *metrics) maskScore() float64 {
	return 2 * float64(m.truePositives) / float64(2*m.truePositives+m.falsePositives+m.falseNegatives)
}

// runAnalyzer counts IDs and events in all frames, and scores people and masks from scoreFrom seconds on.
func runAnalyzer(t testing.TB, detector stance.Detector, frames frameSequence, scoreFrom float64) *metrics {
	t.Helper()
	analyzer, err := stance.New(stance.Options{Detector: detector})
	if err != nil {
		t.Fatal(err)
	}
	m := &metrics{ids: map[int]map[int]int{}, events: map[stance.EventType]int{}}
	for frame, truth := range frames {
		if err := analyzer.AnalyzeInto(&m.last, frame); err != nil {
			t.Fatal(err)
		}
		for _, e := range m.last.Events {
			m.events[e.Type]++
		}
		m.countIdentities(truth)
		if frame.Time >= scoreFrom {
			m.addFrame(truth)
		}
	}
	return m
}

func (m *metrics) countIdentities(truth *synth.GroundTruth) {
	for _, person := range truth.People {
		if m.ids[person.ID] == nil {
			m.ids[person.ID] = map[int]int{}
		}
		for _, p := range m.last.People {
			if !p.Occluded && geom.BoxOf(p.Box.Rect()).IoU(person.Box) > 0.6 && person.Silhouette.Box().IoU(person.Box) > 0.8 && isUnoccluded(truth, person) {
				m.ids[person.ID][p.ID]++
			}
		}
	}
}

func isUnoccluded(truth *synth.GroundTruth, person synth.Person) bool {
	return !slices.ContainsFunc(truth.People, func(other synth.Person) bool { return other.ID != person.ID && other.Box.IoU(person.Box) > 0.2 })
}

func (m *metrics) addFrame(truth *synth.GroundTruth) {
	m.frameCount, m.truePeople, m.reportedPeople = m.frameCount+1, m.truePeople+len(truth.People), m.reportedPeople+len(m.last.People)
	truePositives := 0
	for r := range m.last.Foreground.Rects(truth.Foreground.Bounds().Size()) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			n := truth.Foreground.CountIn(mask.Run{Y: int32(y), Left: int32(r.Min.X), Right: int32(r.Max.X)})
			truePositives, m.falsePositives = truePositives+n, m.falsePositives+r.Dx()-n
		}
	}
	m.truePositives, m.falseNegatives = m.truePositives+truePositives, m.falseNegatives+truth.Foreground.Count()-truePositives
}

// assertOneIDEach fails unless every true person had exactly one ID of their own, and no other ID was issued.
func (m *metrics) assertOneIDEach(t *testing.T) {
	t.Helper()
	used := map[int]bool{}
	for _, ids := range m.ids {
		for id := range ids {
			used[id] = true
		}
		if len(ids) != 1 {
			t.Fatalf("frame counts by true and reported ID are %v, expected one ID for each person", m.ids)
		}
	}
	if len(used) != len(m.ids) || m.events[stance.Enter] != len(m.ids) {
		t.Fatalf("%d enter events, expected %d; frame counts by true and reported ID are %v", m.events[stance.Enter], len(m.ids), m.ids)
	}
}

func (m *metrics) assertMaskScore(t *testing.T, minScore float64) {
	t.Helper()
	if f := m.maskScore(); !(f >= minScore) {
		t.Errorf("mask F-measure is %.3f (%d false positives, %d false negatives), expected at least %.2f", f, m.falsePositives, m.falseNegatives, minScore)
	}
}
