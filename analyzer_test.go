package stance_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// copyFrames returns deep copies, because the renderer reuses its image.
func copyFrames(frames frameSequence) (copies []video.Frame) {
	for frame := range frames {
		img := *frame.Image
		img.Y, img.Cb, img.Cr = slices.Clone(img.Y), slices.Clone(img.Cb), slices.Clone(img.Cr)
		frame.Image = &img
		copies = append(copies, frame)
	}
	return copies
}

// newLoopingAnalyzer returns a function that analyzes the next frame. It loops forward and backward, so motion is continuous.
func newLoopingAnalyzer(t testing.TB, options stance.Options, frames []video.Frame) func() *stance.Result {
	analyzer, err := stance.New(options)
	if err != nil {
		t.Fatal(err)
	}
	var result stance.Result
	step, period, n := frames[1].Time-frames[0].Time, 2*len(frames)-2, 0
	return func() *stance.Result {
		frame := frames[min(n%period, period-n%period)]
		frame.Time = step * float64(n)
		n++
		if err := analyzer.AnalyzeInto(&result, frame); err != nil {
			t.Fatal(err)
		}
		return &result
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).At(-1.5, 4).WalkTo(1.5, 4)
	s.AddPerson(synth.PresetAppearance(1)).At(1.5, 5).WalkTo(-1.5, 5)
	frames := copyFrames(renderFrames(s, 15))
	analyzeNext := newLoopingAnalyzer(t, stance.Options{}, frames)
	runLoop := func() {
		for range 2 * len(frames) {
			analyzeNext()
		}
	}
	for range 5 {
		runLoop()
	}
	// A new track, or a silhouette larger than any before, may still allocate.
	if n := testing.AllocsPerRun(5, runLoop); n > 4 {
		t.Errorf("%v allocations in %d frames, expected at most 4", n, 2*len(frames))
	}
}

func TestPortableKernelsAndOneThreadGiveTheSameResults(t *testing.T) {
	frames, hash := copyFrames(renderFrames(synth.Demo(), 5)), sha256.New()
	analyzeNext := newLoopingAnalyzer(t, stance.Options{Detector: stance.NoDetector}, frames)
	for range frames {
		result := analyzeNext()
		if err := json.NewEncoder(hash).Encode(result); err != nil {
			t.Fatal(err)
		}
		hash.Write(result.Foreground.Image().Pix)
	}
	got := fmt.Sprintf("%x", hash.Sum(nil))
	if expected := os.Getenv("STANCE_TEST_DIGEST"); expected != "" {
		if got != expected {
			t.Fatalf("digest of the results is %s, expected %s", got, expected)
		}
		return
	}
	child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), "STANCE_TEST_DIGEST="+got, "GODEBUG=cpu.avx2=off", "GOMAXPROCS=1")
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestInvalidFrameErrorsNameTheCause(t *testing.T) {
	newImage := func(ratio image.YCbCrSubsampleRatio) *image.YCbCr {
		return image.NewYCbCr(image.Rect(0, 0, 64, 48), ratio)
	}
	truncated := newImage(image.YCbCrSubsampleRatio420)
	truncated.Y = truncated.Y[:100]
	for expected, frame := range map[string]video.Frame{
		"both nil":        {},
		"must be finite":  {Image: newImage(image.YCbCrSubsampleRatio420), Time: math.NaN()},
		"must be 4:2:0":   {Image: newImage(image.YCbCrSubsampleRatio444)},
		"too few samples": {Image: truncated},
	} {
		analyzer, _ := stance.New(stance.Options{})
		if _, err := analyzer.Analyze(frame); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}

// Random rectangles, odd image sizes and irregular timestamps exercise the stages' edge cases.
func TestRandomFramesGiveBoxesWithinBounds(t *testing.T) {
	for seed := range uint64(120) {
		options := stance.Options{Detector: stance.NoDetector}
		if seed%30 == 0 {
			options.Detector = stance.MoveNet
		}
		rng := rand.New(rand.NewPCG(seed, 0))
		sides := []int{1, 2, 3, 17, 63, 64, 65, 130, 131}
		bounds := image.Rect(0, 0, sides[rng.IntN(len(sides))], sides[rng.IntN(len(sides))])
		analyzer, _ := stance.New(options)
		frame := video.Frame{Image: image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420)}
		for range 60 {
			corner, level := image.Pt(rng.IntN(bounds.Dx()), rng.IntN(bounds.Dy())), byte(rng.IntN(256))
			for range 1 + rng.IntN(4) {
				block := image.Rect(-rng.IntN(20), -rng.IntN(60), rng.IntN(20), rng.IntN(60)).Add(corner)
				mapLuma(frame.Image, block.Intersect(bounds), func(int, int, byte) byte { return level })
			}
			frame.Time += []float64{0, 0.04, 0.04, 0.2, 0.2, -1, 100}[rng.IntN(7)]
			result, err := analyzer.Analyze(frame)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := json.Marshal(result); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			for _, p := range result.People {
				if p.Box.Rect().Empty() || !p.Box.Rect().In(bounds) {
					t.Fatalf("seed %d: box is %v, expected a non-empty one within %v", seed, p.Box, bounds)
				}
			}
		}
	}
}

func BenchmarkPeople(b *testing.B) {
	for _, people := range []int{5, 50} {
		b.Run(fmt.Sprint(people), func(b *testing.B) {
			s := newPlazaScene(people)
			frames := copyFrames(s.Renderer(512, 384).Frames(10))
			var result stance.Result
			var personCount, frameCount int
			for b.Loop() {
				b.StopTimer()
				analyzer, _ := stance.New(stance.Options{})
				for _, frame := range frames {
					if frame.Time > 11 && frame.Time < 13 {
						b.StartTimer()
						personCount, frameCount = personCount+len(result.People), frameCount+1
					}
					if err := analyzer.AnalyzeInto(&result, frame); err != nil {
						b.Fatal(err)
					}
					b.StopTimer()
				}
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(frameCount), "µs/frame")
			b.ReportMetric(float64(personCount)/float64(frameCount), "people")
		})
	}
}

// BenchmarkStillFrame compares the analysis of a static, noisy scene with one pass over the same bytes.
func BenchmarkStillFrame(b *testing.B) {
	for _, size := range []image.Point{{320, 240}, {768, 576}, {1920, 1080}} {
		s := synth.New()
		s.AddBag(0).Wait(0.3)
		frames := copyFrames(s.Renderer(size.X, size.Y).Frames(25))
		b.Run(fmt.Sprintf("%dx%d/analyze", size.X, size.Y), func(b *testing.B) {
			for analyzeNext := newLoopingAnalyzer(b, stance.Options{}, frames); b.Loop(); {
				analyzeNext()
			}
		})
		b.Run(fmt.Sprintf("%dx%d/read", size.X, size.Y), func(b *testing.B) {
			for n := 0; b.Loop(); n++ {
				p := frames[n%len(frames)].Image
				_ = bytes.Count(p.Y, []byte{0}) + bytes.Count(p.Cb, []byte{0}) + bytes.Count(p.Cr, []byte{0})
			}
		})
	}
}
