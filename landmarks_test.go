package stance_test

import (
	"errors"
	"image"
	"image/color"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/model/modeltest"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

// drawStroke draws a line with round ends and a darker edge.
func drawStroke(img *image.YCbCr, from, to geom.Point, radius float64, c synth.Color) {
	luma, cb, cr := color.RGBToYCbCr(uint8(c>>16), uint8(c>>8), uint8(c))
	axis := to.Sub(from)
	bounds := geom.BoxAround(from, 2*radius, 2*radius).Union(geom.BoxAround(to, 2*radius, 2*radius))
	for x, y := range geom.Points(bounds.Expand(1, 1).Rect().Intersect(img.Rect)) {
		p := geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Sub(from)
		along := min(max((p.X*axis.X+p.Y*axis.Y)/max(axis.X*axis.X+axis.Y*axis.Y, 1e-9), 0), 1)
		if d := p.Dist(axis.Mul(along)) / radius; d <= 1 {
			img.Y[img.YOffset(x, y)], img.Cb[img.COffset(x, y)], img.Cr[img.COffset(x, y)] = uint8(float64(luma)*(1-0.25*d*d*d)), cb, cr
		}
	}
}

// drawHand draws an open hand that continues the forearm, and returns the tip of its middle finger. thumbSide is 1
// for a thumb on the right of the upright hand.
func drawHand(img *image.YCbCr, elbow, wrist geom.Point, length, thumbSide float64) geom.Point {
	up := wrist.Sub(elbow).Mul(length / wrist.Dist(elbow))
	at := func(x, y float64) geom.Point {
		return wrist.Add(up.Mul(y)).Add(geom.Point{X: -up.Y, Y: up.X}.Mul(x * thumbSide))
	}
	for _, f := range [][4]float64{{0.17, 0.2, 0.47, 0.52}, {0.15, 0.48, 0.27, 0.92}, {0.04, 0.5, 0.06, 1}, {-0.07, 0.48, -0.14, 0.94}, {-0.16, 0.42, -0.33, 0.78}} {
		drawStroke(img, at(f[0], f[1]), at(f[2], f[3]), 0.055*length, synth.LightSkin)
	}
	drawStroke(img, at(0, 0.17), at(0, 0.33), 0.22*length, synth.LightSkin)
	return at(0.06, 1)
}

// drawFace draws a frontal face with the given eyes.
func drawFace(img *image.YCbCr, eyes geom.Point, width float64) {
	stroke := func(x0, y0, x1, y1, radius float64, c synth.Color) {
		drawStroke(img, eyes.Add(geom.Point{X: x0, Y: y0}.Mul(width)), eyes.Add(geom.Point{X: x1, Y: y1}.Mul(width)), radius*width, c)
	}
	stroke(0, -0.1, 0, 0.3, 0.5, synth.LightSkin)
	for _, side := range []float64{-1, 1} {
		stroke(0.16*side, 0, 0.28*side, 0, 0.04, 0xe8e8e8)
		stroke(0.22*side, 0, 0.22*side, 0, 0.04, 0x302018)
		stroke(0.11*side, -0.12, 0.33*side, -0.13, 0.022, 0x4a3423)
	}
	stroke(-0.06, 0.29, 0.06, 0.29, 0.025, 0xa87860)
	stroke(-0.13, 0.47, 0.13, 0.47, 0.035, 0xb05858)
}

// signerFrame is a frame of someone who raises the right hand and then the left, with the true positions in it.
type signerFrame struct {
	video.Frame
	keypoints  state.Keypoints
	fingertips [2]geom.Point // left, right
}

func renderSigner(width, height int, rate float64) (frames []signerFrame) {
	s, actor := newSignerScene(synth.LightSkin, false)
	s.Camera = synth.Camera{Height: 1.5, FieldOfView: 40}
	lowered := synth.Limb{Upper: geom.Vec3{X: 0.1, Y: -1}, Lower: geom.Vec3{Y: -1}}
	raised := synth.Limb{Upper: geom.Vec3{X: 0.5, Y: -1, Z: 0.3}, Lower: geom.Vec3{X: 0.15, Y: 1, Z: 0.2}}
	actor.Gesture([2]synth.Limb{lowered, raised}, 0.01).Wait(0.6).Gesture([2]synth.Limb{raised, raised}, 0.5).Wait(0.3)
	raised.Lower.X = -0.1
	actor.Gesture([2]synth.Limb{raised, raised}, 0.6)
	for t := 0.1; t < actor.EndTime(); t += 1 / rate {
		frame, truth := s.Renderer(width, height).Render(t)
		f := signerFrame{Frame: frame, keypoints: truth.People[0].Keypoints}
		k := &f.keypoints
		shoulderWidth := k[state.LeftShoulder].Dist(k[state.RightShoulder].Point)
		drawFace(frame.Image, k.Midpoint(state.LeftEye).Point, 0.48*shoulderWidth)
		for side, thumbSide := range []float64{-1, 1} {
			f.fingertips[side] = drawHand(frame.Image, k[state.LeftElbow+side].Point, k[state.LeftWrist+side].Point, 0.55*shoulderWidth, thumbSide)
		}
		frames = append(frames, f)
	}
	return frames
}

func listFrames(signerFrames []signerFrame) (frames []video.Frame) {
	for _, f := range signerFrames {
		frames = append(frames, f.Frame)
	}
	return frames
}

// analyzeLandmarks returns the people of each frame.
func analyzeLandmarks(t *testing.T, options stance.Options, frames []video.Frame) (people [][]stance.Person) {
	t.Helper()
	options.Landmarks = true
	analyzer, err := stance.New(options)
	if err != nil {
		t.Fatal(err)
	}
	for _, frame := range frames {
		result, err := analyzer.Analyze(frame)
		if err != nil {
			t.Fatal(err)
		}
		people = append(people, result.People)
	}
	return people
}

// checkLandmark expects landmarks[index] within tolerance pixels of a position.
func checkLandmark(t *testing.T, name string, landmarks []stance.Landmark, count, index int, expected geom.Point, tolerance float64) {
	t.Helper()
	if len(landmarks) != count {
		t.Errorf("%s: got %d landmarks, expected %d", name, len(landmarks), count)
	} else if actual := landmarks[index]; math.Hypot(actual.X-expected.X, actual.Y-expected.Y) > tolerance {
		t.Errorf("%s: landmark %d is %v, expected within %v of %v", name, index, actual, tolerance, expected)
	}
}

func flipHorizontally(img *image.YCbCr) {
	for _, plane := range []struct {
		data          []byte
		stride, width int
	}{{img.Y, img.YStride, img.Rect.Dx()}, {img.Cb, img.CStride, img.Rect.Dx() / 2}, {img.Cr, img.CStride, img.Rect.Dx() / 2}} {
		for row := range slices.Chunk(plane.data, plane.stride) {
			slices.Reverse(row[:plane.width])
		}
	}
}

func (f *signerFrame) mirror() {
	flipHorizontally(f.Image)
	width := float64(f.Image.Rect.Dx())
	for i := range f.keypoints {
		f.keypoints[i].X = width - f.keypoints[i].X
	}
	f.fingertips[0].X, f.fingertips[1].X = width-f.fingertips[0].X, width-f.fingertips[1].X
}

func checkSigner(t *testing.T, people []stance.Person, truth *signerFrame, hasLeftHand bool) {
	t.Helper()
	if len(people) != 1 {
		t.Fatalf("got %d people, expected 1", len(people))
	}
	landmarks, parts := people[0].Landmarks, people[0].Parts
	checkLandmark(t, "left shoulder", landmarks.Body, 33, 11, truth.keypoints[state.LeftShoulder].Point, 25)
	checkLandmark(t, "between the eyes", landmarks.Face, 468, 168, truth.keypoints.Midpoint(state.LeftEye).Point, 8)
	checkLandmark(t, "right middle finger", landmarks.RightHand, 21, 12, truth.fingertips[1], 10)
	checkLandmark(t, "parts.right_hand", landmarks.RightHand, 21, 9, geom.Point{X: float64(parts.RightHand.X), Y: float64(parts.RightHand.Y)}, 15)
	if hasLeftHand {
		checkLandmark(t, "left middle finger", landmarks.LeftHand, 21, 12, truth.fingertips[0], 10)
	} else if len(landmarks.LeftHand) > 0 || parts.LeftHand != (stance.Part{}) {
		t.Error("got a left hand, which is outside the image")
	}
}

func TestLandmarksFollowSignerAndOmitHiddenHand(t *testing.T) {
	for name, options := range map[string]stance.Options{
		"scene": {}, "closeup": {View: stance.Closeup}, "mirrored": {View: stance.Closeup, Mirrored: true},
	} {
		t.Run(name, func(t *testing.T) {
			frames := renderSigner(640, 360, 10) // twice the working size
			for i := range frames {
				if options.Mirrored {
					frames[i].mirror()
				}
			}
			people, last := analyzeLandmarks(t, options, listFrames(frames)), len(frames)-1
			checkSigner(t, people[4], &frames[4], false)
			checkSigner(t, people[last-4], &frames[last-4], true)
			checkSigner(t, people[last], &frames[last], true)
		})
	}
}

func TestLandmarksBelongToEachPerson(t *testing.T) {
	s := synth.New()
	s.AddPerson(synth.PresetAppearance(0)).At(-1, 4).Facing(synth.FacingCamera).Wave(0.2)
	s.AddPerson(synth.PresetAppearance(4)).At(1, 4.5).Facing(synth.FacingCamera).Wave(0.2)
	people := analyzeLandmarks(t, stance.Options{}, copyFrames(renderFrames(s, 8)))
	last := people[len(people)-1]
	if len(last) != 2 {
		t.Fatalf("got %d people, expected 2", len(last))
	}
	for _, p := range last {
		hip := p.Keypoints[state.LeftHip]
		checkLandmark(t, "left hip", p.Landmarks.Body, 33, 23, geom.Point{X: hip.X, Y: hip.Y}, 15)
		if len(p.Landmarks.Face) > 0 {
			t.Errorf("person %d has face landmarks, expected none at this size", p.ID)
		}
	}
}

func TestLandmarksAreIndependentOfThreadsAndAllocateNothing(t *testing.T) {
	options, frames := stance.Options{View: stance.Closeup, Landmarks: true}, listFrames(renderSigner(640, 360, 6))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	concurrent := analyzeLandmarks(t, options, frames)
	runtime.GOMAXPROCS(1)
	if !reflect.DeepEqual(concurrent, analyzeLandmarks(t, options, frames)) {
		t.Error("the results on 4 threads and on 1 differ")
	}
	analyzeNext := newLoopingAnalyzer(t, options, frames)
	for range 2 * len(frames) {
		analyzeNext()
	}
	if count := testing.AllocsPerRun(2*len(frames), func() { analyzeNext() }); count > 0 {
		t.Errorf("got %v allocations per frame, expected 0", count)
	}
}

func TestLandmarksNeedModelsAndColor(t *testing.T) {
	options := stance.Options{Landmarks: true}
	analyzer, err := stance.New(options)
	if err != nil {
		t.Fatal(err)
	}
	_, err = analyzer.Analyze(video.Frame{Depth: &video.Depth{Width: 2, Height: 2, Pix: make([]uint16, 4)}})
	if err == nil || !strings.Contains(err.Error(), "landmarks need a color image") {
		t.Errorf("depth alone: got error %v", err)
	}
	modeltest.Hide(t)
	if _, err := stance.New(options); !errors.Is(err, stance.ErrModelUnavailable) || !strings.Contains(err.Error(), "holistic") {
		t.Errorf("got error %v, expected ErrModelUnavailable with the model's name", err)
	}
}
