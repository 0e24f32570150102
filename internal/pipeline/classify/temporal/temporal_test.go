package temporal

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/nn/microkernel"
	"github.com/stance/stance/internal/pipeline/classify/temporal/recurrent"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
)

var size = image.Pt(256, 192)

// renderTracks returns the exact silhouettes and keypoints of someone who walks in and then follows script, a Period apart.
func renderTracks(script func(*synth.Actor)) (tracks []state.Track) {
	scene := synth.New()
	script(scene.AddPerson(synth.PresetAppearance(0)).At(-1.5, 4).WalkTo(0, 4))
	for _, truth := range scene.Renderer(size.X, size.Y).Frames(1 / Period) {
		person := truth.People[0]
		for i := range person.Keypoints {
			person.Keypoints[i].Score *= 0.6
		}
		silhouette := blob.Measure(slices.Clone(person.Silhouette.Runs))
		tracks = append(tracks, state.Track{ID: 1, Silhouette: silhouette, HasKeypoints: true, Keypoints: person.Keypoints, DetectionScore: 0.9})
	}
	return tracks
}

func fallForward(a *synth.Actor) { a.Fall(synth.Forward).Wait(2) }

type fixture struct {
	Classifier
	frame  state.Frame
	tracks state.Tracks
}

func newFixture() *fixture {
	frame := state.Frame{Image: &image.YCbCr{Rect: image.Rectangle{Max: size}}, DeltaTime: Period}
	return &fixture{Classifier{Params: DefaultParams()}, frame, state.Tracks{People: make([]*state.Track, 1)}}
}

func (f *fixture) run(tracks []state.Track) (last state.TemporalEstimate) {
	for i := range tracks {
		f.frame.Time += Period
		f.tracks.People[0] = &tracks[i]
		last = f.Classify(&f.frame, &f.tracks)[0]
	}
	return last
}

func TestSeparatesFallsFromLookAlikes(t *testing.T) {
	for name, c := range map[string]struct {
		script        func(*synth.Actor)
		fell, onFloor bool
	}{
		"fall":                 {fallForward, true, true},
		"collapse":             {func(a *synth.Actor) { a.Collapse(synth.Backward, 1.8).Wait(2) }, true, true},
		"onto hands and knees": {func(a *synth.Actor) { a.FallOntoHandsAndKnees().Wait(2) }, true, true},
		"slide from a seat":    {func(a *synth.Actor) { a.Sit().Wait(2).SlideOff(2).Wait(2) }, true, true},
		"lying down":           {func(a *synth.Actor) { a.LieDown(synth.Forward).Wait(2) }, false, true},
		"sitting down hard":    {func(a *synth.Actor) { a.SitIn(0.5).Wait(2) }, false, false},
		"going to bed":         {func(a *synth.Actor) { a.Turn(synth.FacingCamera).Sit().Recline(synth.Right, synth.BedHeight).Wait(2) }, false, false},
	} {
		if e := newFixture().run(renderTracks(c.script)); e.Fell > 0.3 != c.fell || e.OnFloor > 0.5 != c.onFloor {
			t.Errorf("%s: Fell is %.2f and OnFloor %.2f, expected %v and %v", name, e.Fell, e.OnFloor, c.fell, c.onFloor)
		}
	}
}

func TestMirrorMatchesMirroredSilhouette(t *testing.T) {
	var plain, mirrored SilhouetteEncoder
	for i, track := range renderTracks(fallForward) {
		var runs []mask.Run
		for _, r := range track.Silhouette.Runs {
			runs = append(runs, mask.Run{Y: r.Y, Left: int32(size.X) - r.Right, Right: int32(size.X) - r.Left})
		}
		var actual, expected SilhouetteInput
		plain.Encode(&actual, &track.Silhouette, size, Period, 5)
		mirrored.Encode(&expected, new(blob.Measure(runs)), size, Period, 5)
		actual.Mirror()
		for j := range actual {
			if math.Abs(float64(actual[j]-expected[j])) > 0.01 {
				t.Fatalf("step %d, input %d: got %v, expected %v", i, j, actual[j], expected[j])
			}
		}
	}
}

func TestAllKernelsGiveIdenticalOutputs(t *testing.T) {
	weights, err := SilhouetteArchitecture.Decode(silhouetteWeights)
	if err != nil {
		t.Fatal(err)
	}
	tracks := renderTracks(fallForward)
	var expected []float32
	for _, kernels := range microkernel.Supported() {
		program, err := weights.Compile(kernels)
		if err != nil {
			t.Fatal(err)
		}
		var encoder SilhouetteEncoder
		var input SilhouetteInput
		var actual []float32
		session, hiddenState := program.NewSession(), make([]float32, weights.StateSize)
		for i := range tracks {
			encoder.Encode(&input, &tracks[i].Silhouette, size, Period, 5)
			actual = append(actual, recurrent.Step(session, hiddenState, input[:])...)
		}
		if expected != nil && !slices.Equal(actual, expected) {
			t.Errorf("the %s kernels give other outputs", kernels.Name)
		}
		expected = actual
	}
}

func TestDecodeRejectsOtherVersionsAndSizes(t *testing.T) {
	newer := slices.Clone(silhouetteWeights)
	newer[len("stance network ")]++
	for _, data := range [][]byte{nil, newer, keypointWeights} {
		if _, err := SilhouetteArchitecture.Decode(data); err == nil {
			t.Errorf("%d bytes were accepted", len(data))
		}
	}
}

func TestClassifyDoesNotAllocate(t *testing.T) {
	f, tracks := newFixture(), renderTracks(fallForward)
	if count := testing.AllocsPerRun(2, func() { f.run(tracks) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

// BenchmarkStep is the cost of one moving person for one Period.
func BenchmarkStep(b *testing.B) {
	f, tracks := newFixture(), renderTracks(func(a *synth.Actor) { a.Fall(synth.Forward) })
	for i := 0; b.Loop(); i++ {
		f.run(tracks[i%len(tracks):][:1])
	}
}
