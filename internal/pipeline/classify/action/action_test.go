package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// newFrame is a noisy frame in which one end has moved. With a negative one, none has.
func newFrame(random *rand.Rand, moved int) (v Vector) {
	for i := range featuresEnd {
		v[i] = byte(100 + random.IntN(3))
	}
	if moved >= 0 {
		v[gridStart+moved] += 12
		v[offsetStart+axes*moved] += 60
	}
	return v
}

// newClips makes three clips of each gesture, which begin and end at rest.
func newClips(random *rand.Rand, gestures map[string]int) (clips []Clip) {
	for _, label := range slices.Sorted(maps.Keys(gestures)) {
		for range 3 {
			clip := Clip{Label: label}
			for frame := range 30 {
				moved := gestures[label]
				if frame < 10 || frame >= 20 {
					moved = -1
				}
				clip.Frames = append(clip.Frames, newFrame(random, moved))
			}
			clips = append(clips, clip)
		}
	}
	return clips
}

func (m *Model) labelOf(v Vector) string { return append(slices.Clone(m.Labels), "")[m.classify(v)] }

func mustTrain(t testing.TB, clips []Clip, expected Method) (*Model, []Trial) {
	t.Helper()
	m, trials, err := Train(t.Context(), clips, expected)
	if err != nil {
		t.Fatal(err)
	}
	return m, trials
}

func encodeModel(t testing.TB, m *Model) []byte {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func roundTrip(t *testing.T, m *Model) *Model {
	m, err := Read(bytes.NewReader(encodeModel(t, m)))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryClassifierLearnsGesturesAndIgnoresRestFrames(t *testing.T) {
	for _, classifier := range Classifiers {
		for _, rest := range []string{"", "idle"} {
			random, gestures := rand.New(rand.NewPCG(1, 1)), map[string]int{"kick": 3, "punch": 2, "wave": 1}
			if rest != "" {
				gestures[rest] = -1
			}
			m, trials := mustTrain(t, newClips(random, gestures), Method{classifier, Shape})
			if rest == "" && (len(trials) != 1 || trials[0].Right != 9 || trials[0].Confusion[2][2] != 3) {
				t.Errorf("%s: the trials are %+v", classifier, trials)
			}
			m, gestures[rest] = roundTrip(t, m), -1
			for expected, moved := range gestures {
				if got := m.labelOf(newFrame(random, moved)); got != expected {
					t.Errorf("%s: %q is classified as %q", classifier, expected, got)
				}
			}
			if got := m.labelOf(newFrame(random, 4)); got != "" {
				t.Errorf("%s: a pose that was not trained is classified as %q", classifier, got)
			}
		}
	}
}

// Each clip has a unique vector and an arbitrary label, so splitting by frame would score 100%.
func TestTrialsHoldOutWholeClips(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var clips []Clip
	for i := range 40 {
		var v Vector
		for k := range historyStart {
			v[k] = byte(random.IntN(40))
		}
		clips = append(clips, Clip{Label: fmt.Sprint(i % 2), Frames: slices.Repeat([]Vector{v}, 10)})
	}
	if _, trials := mustTrain(t, clips, Method{Euclidean, Shape}); trials[0].Clips != 40 || trials[0].Right > 28 {
		t.Errorf("%d of %d clips are right", trials[0].Right, trials[0].Clips)
	}
}

func TestTrainAcceptsOneClipPerLabel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	clips := newClips(random, map[string]int{"a": 0, "b": 1})
	m, trials := mustTrain(t, []Clip{clips[0], clips[3]}, Method{})
	if trials != nil || m.labelOf(newFrame(random, 1)) != "b" || m.labelOf(newFrame(random, -1)) != "" {
		t.Errorf("trials %v, method %v", trials, m.Method)
	}
}

func TestNearestNeighborDependsOnMetric(t *testing.T) {
	// From the origin these lie 60, 90 and 168 away by Manhattan, 60, 52 and 63 by Euclid, and 60, 30 and 24 by Chebyshev.
	set := &dataset{vectors: []Vector{{60}, {30, 30, 30}, {24, 24, 24, 24, 24, 24, 24}}, classes: []byte{0, 1, 2}, classCount: 4}
	for classifier, expected := range map[Classifier]int{Manhattan: 0, Euclidean: 1, Chebyshev: 2} {
		if got := newNearestNeighbors(set).classify(new(Vector), classifier, 3); got != expected {
			t.Errorf("%s: got class %d, expected %d", classifier, got, expected)
		}
	}
}

// Feature 0 halves four classes and errs now and then. Feature 1 parts one class from the rest without error:
// it gains less, but for a smaller split. Feature 2 brings the mean gain down, so both may be chosen.
func TestTreeSplitsByGainRatio(t *testing.T) {
	set := &dataset{classCount: 4}
	for i := range 400 {
		class, half := byte(i%4), byte(i%4/2)
		if i < 4 {
			half = 1 - half
		}
		set.vectors = append(set.vectors, Vector{10 * half, 10 * (class / 3), byte(i % 7)})
		set.classes = append(set.classes, class)
	}
	built := newTree(set)
	if root := built[0]; root.Feature != 1 || root.Threshold != 4 {
		t.Errorf("the root is %+v, expected feature 1 at the middle of its gap", root)
	}
	if len(built) > 15 {
		t.Errorf("%d nodes are left after pruning", len(built))
	}
}

func TestTrainRejectsInvalidClips(t *testing.T) {
	frames := []Vector{{}}
	for expected, clips := range map[string][]Clip{
		"from 2 to 100":   {{Label: "a", Frames: frames}, {Label: "a", Frames: frames}},
		"nobody in it":    {{Label: "a", Frames: frames}, {Label: "b"}},
		"different views": {{Label: "a", Frames: frames}, {Label: "b", Frames: frames, Closeup: true}},
	} {
		if _, _, err := Train(t.Context(), clips, Method{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Train(ctx, []Clip{{Label: "a", Frames: frames}, {Label: "b", Frames: frames}}, Method{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}

func TestReadRejectsCorruptModels(t *testing.T) {
	m, _ := mustTrain(t, newClips(rand.New(rand.NewPCG(4, 4)), map[string]int{"a": 0, "b": 1}), Method{Tree, Grid})
	file := string(encodeModel(t, m))
	for text, expected := range map[string]string{
		"":                                     "not a pose model",
		"label,video\n":                        "not a pose model",
		file[:len(file)-1]:                     "damaged",
		strings.Replace(file, `"a"`, `"c"`, 1): "damaged",
		strings.Replace(file, "poses 2", "poses 3", 1): "version 3",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.30q: got %v, expected %q", text, err, expected)
		}
	}
}

// FuzzModel gives each text its right checksum. What is accepted must classify without a panic.
func FuzzModel(f *testing.F) {
	for _, classifier := range Classifiers {
		m, _ := mustTrain(f, []Clip{{Label: "a", Frames: []Vector{{1}, {2}, {3}}}, {Label: "b", Frames: []Vector{{97}, {98}, {99}}}}, Method{classifier, Grid})
		_, text, _ := bytes.Cut(encodeModel(f, m), []byte("\n"))
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Read(bytes.NewReader(fmt.Appendf(nil, header+"%s", version, crc32.ChecksumIEEE(text), text)))
		if err == nil && max(m.classify(Vector{}), m.classify(Vector{200})) > len(m.Labels) {
			t.Error("a class has no label")
		}
	})
}
