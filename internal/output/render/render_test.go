package render

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

var size = image.Pt(320, 240)

// analyzeWalk analyzes the walk, and returns its last frame.
func analyzeWalk(t *testing.T, each func(video.Frame, *stance.Result)) (frame video.Frame, result *stance.Result) {
	analyzer, err := stance.New(stance.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for frame = range testclip.WalkScene().Renderer(size.X, size.Y).Frames(testclip.Rate) {
		if result, err = analyzer.Analyze(frame); err != nil {
			t.Fatal(err)
		}
		each(frame, result)
	}
	if len(result.People) != 1 {
		t.Fatalf("%d people", len(result.People))
	}
	return frame, result
}

func countSimilarPixels(img *image.RGBA, area image.Rectangle, c color.NRGBA) (n int) {
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 40 }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if p := img.RGBAAt(x, y); near(p.R, c.R) && near(p.G, c.G) && near(p.B, c.B) {
				n++
			}
		}
	}
	return n
}

func TestAnnotateDrawsPersonAndPreservesBackground(t *testing.T) {
	r := New(size, nil)
	frame, result := analyzeWalk(t, func(frame video.Frame, result *stance.Result) { r.Annotate(frame, result) })
	box := result.People[0].Box.Rect()
	formatLabel := image.Rect(box.Min.X-20, box.Min.Y-20, box.Max.X+20, box.Min.Y)
	img := r.Draw(frame, result)
	if outline, tag := countSimilarPixels(img, box, idColor(1)), countSimilarPixels(img, formatLabel, idColor(1)); outline < box.Dy()/2 || tag < 200 {
		t.Errorf("%d pixels of outline and %d of label", outline, tag)
	}
	if n := countSimilarPixels(img, image.Rect(0, size.Y-15, size.X, size.Y), StateColor("standing")); n < 50 {
		t.Errorf("%d pixels of timeline", n)
	}
	if row := 20 * size.X; !bytes.Equal(r.frameImage.Y[row:][:size.X/4], frame.Image.Y[row:][:size.X/4]) {
		t.Error("the wall has changed")
	}
	result.People[0].Fallen = true
	if n := countSimilarPixels(r.Draw(frame, result), formatLabel, alertRed); n < 200 {
		t.Errorf("%d red pixels for a fall", n)
	}
}

func TestSkeletonOmitsHiddenJointsAndColorsHandsBySide(t *testing.T) {
	p := stance.Person{ID: 1, Posture: stance.Unknown, Keypoints: make([]stance.Keypoint, 17)}
	p.Keypoints[5], p.Keypoints[7] = stance.Keypoint{X: 100, Y: 100, Score: 0.9}, stance.Keypoint{X: 100, Y: 200, Score: 0.9}
	p.Keypoints[9] = stance.Keypoint{X: 200, Y: 200, Score: 0.1}
	for i := range 21 {
		p.Landmarks.LeftHand = append(p.Landmarks.LeftHand, stance.Landmark{X: 400 + 10*float64(i%4), Y: 200 + 5*float64(i), Score: 1})
	}
	source, scaled := image.Pt(640, 480), image.Pt(1280, 960)
	frame := video.FromImage(image.NewGray(image.Rectangle{Max: source}), 0)
	img := New(scaled, nil).Draw(frame, &stance.Result{Size: source, People: []stance.Person{p}})
	upperArm, forearm, hand := image.Rect(195, 200, 205, 400), image.Rect(210, 395, 400, 405), image.Rect(790, 390, 870, 610)
	if visible, hidden := countSimilarPixels(img, upperArm, white), countSimilarPixels(img, forearm, white); visible < 200 || hidden != 0 {
		t.Errorf("%d pixels for the visible limb and %d for the hidden one", visible, hidden)
	}
	if left, right := countSimilarPixels(img, hand, leftHandColor), countSimilarPixels(img, hand, rightHandColor); left < 200 || right != 0 {
		t.Errorf("the left hand has %d pixels of its color and %d of the right hand's", left, right)
	}
}

func TestPathsDrawTrajectoryAndDwellHeatmap(t *testing.T) {
	paths := NewPaths(size)
	_, result := analyzeWalk(t, paths.Add)
	feet := floorPoint(&result.People[0])
	img := paths.Image()
	if n := countSimilarPixels(img, image.Rect(30, feet.Y-15, feet.X, feet.Y+15), idColor(1)); n < 10 {
		t.Errorf("%d pixels of path", n)
	}
	heat, _ := paths.renderHeatmap()
	at := feet.Mul(dwellCells).Div(size.X)
	if here, far := heat.NRGBAAt(at.X, at.Y).A, heat.NRGBAAt(dwellCells-1, 0).A; here < 150 || far != 0 {
		t.Errorf("the dwell is %d under the feet and %d on the wall", here, far)
	}
}
