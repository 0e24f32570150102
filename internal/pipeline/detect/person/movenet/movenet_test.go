package movenet

import (
	"bytes"
	_ "embed"
	"encoding/json/v2"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/model/modeltest"
	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/nn/microkernel"
)

// testdata/record_reference.py writes these.
var (
	//go:embed testdata/people.png
	peoplePNG []byte
	//go:embed testdata/reference.json
	referenceJSON []byte
)

const imageWidth, imageHeight, referenceMinScore = 256, 192, 0.3

// reference is ONNX Runtime's results for people.png.
type reference struct {
	Cells []struct {
		Y, X  int
		Heads [headCount][]float32
	}
	Poses []Pose
}

func readReference(t *testing.T) (r reference) {
	if err := json.Unmarshal(referenceJSON, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// renderImage returns packed RGB of people.png, cropped or repeated to the given size.
func renderImage(tb testing.TB, width, height int) (rgb []byte) {
	decoded, err := png.Decode(bytes.NewReader(peoplePNG))
	if err != nil {
		tb.Fatal(err)
	}
	for i := range width * height {
		pixel := decoded.(*image.RGBA).RGBAAt(i%width%imageWidth, i/width%imageHeight)
		rgb = append(rgb, pixel.R, pixel.G, pixel.B)
	}
	return rgb
}

func readFiles(tb testing.TB) (graphJSON, weights []byte) {
	files := modeltest.Load(tb, model.MoveNet)
	return files[model.MoveNetGraph].Data, files[model.MoveNetWeights].Data
}

func loadModel(tb testing.TB, kernels *microkernel.Set, isQuantized bool) *Model {
	options := nn.Options{Kernels: kernels}
	if isQuantized {
		options.Calibration = []*nn.Tensor{nn.DrawCalibrationImage(96, 255)}
	}
	graphJSON, weights := readFiles(tb)
	m, err := load(graphJSON, weights, options)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func checkClose(t *testing.T, name string, actual, expected []float32, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(actual, expected, func(a, e float32) bool { return math.Abs(float64(a-e)) <= tolerance }) {
		t.Errorf("%s: got %v, expected %v within %v", name, actual, expected, tolerance)
	}
}

func checkPoses(t *testing.T, actual, expected []Pose, scoreTolerance, pixelTolerance float64) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("got %d poses, expected %d", len(actual), len(expected))
	}
	flatten := func(p Pose) (scores, coordinates []float32) {
		scores, coordinates = []float32{p.Score}, []float32{p.Left, p.Top, p.Right, p.Bottom}
		for _, k := range p.Keypoints {
			scores, coordinates = append(scores, k.Score), append(coordinates, k.X, k.Y)
		}
		return scores, coordinates
	}
	for i := range actual {
		actualScores, actualCoordinates := flatten(actual[i])
		expectedScores, expectedCoordinates := flatten(expected[i])
		checkClose(t, "scores", actualScores, expectedScores, scoreTolerance)
		checkClose(t, "coordinates", actualCoordinates, expectedCoordinates, pixelTolerance)
	}
}

func TestFloatNetworkMatchesONNXRuntime(t *testing.T) {
	expected := readReference(t)
	session := loadModel(t, microkernel.Supported()[0], false).NewSession()
	checkPoses(t, session.Detect(renderImage(t, imageWidth, imageHeight), imageWidth, imageHeight, referenceMinScore), expected.Poses, 1e-3, 1e-2)
	for _, c := range expected.Cells {
		for head, values := range c.Heads {
			actual := session.getCenterLogits().Pixel(c.Y, c.X)
			if head != centerHead {
				actual = session.evaluateHead(head, []cell{{c.Y, c.X}})
			}
			checkClose(t, fmt.Sprintf("head %d at (%d, %d)", head, c.Y, c.X), actual, values, 2e-3)
		}
	}
}

func TestQuantizedNetworkIsCloseToONNXRuntime(t *testing.T) {
	expected, rgb := readReference(t), renderImage(t, imageWidth, imageHeight)
	for _, kernels := range microkernel.Supported() {
		t.Run(kernels.Name, func(t *testing.T) {
			poses := loadModel(t, kernels, true).NewSession().Detect(rgb, imageWidth, imageHeight, referenceMinScore)
			checkPoses(t, poses, expected.Poses, 0.15, 2)
		})
	}
}

func TestResultIsIndependentOfEarlierCallsAndOtherSessions(t *testing.T) {
	m, rgb := loadModel(t, nil, true), renderImage(t, 128, 192)
	expected := m.NewSession().Detect(rgb, 128, 192, 0.1)
	var group sync.WaitGroup
	for _, size := range []image.Point{{32, 32}, {96, 160}, {288, 224}} {
		other := renderImage(t, size.X, size.Y)
		group.Go(func() {
			session := m.NewSession()
			session.Detect(other, size.X, size.Y, 0)
			if actual := session.Detect(rgb, 128, 192, 0.1); len(actual) == 0 || !slices.Equal(actual, expected) {
				t.Errorf("after %v: got %v, expected %v", size, actual, expected)
			}
		})
	}
	group.Wait()
}

func TestDetectFindsMoreThanSixPeople(t *testing.T) {
	session, rgb := loadModel(t, nil, true).NewSession(), renderImage(t, 4*imageWidth, imageHeight)
	if poses := session.Detect(rgb, 4*imageWidth, imageHeight, referenceMinScore); len(poses) != 8 {
		t.Errorf("got %d poses, expected 8", len(poses))
	}
	poses := session.Detect(rgb, 4*imageWidth, imageHeight, 0)
	if len(poses) != MaxPoses || poses[0].Score < poses[8].Score {
		t.Errorf("got %d poses at minScore 0, expected %d by descending score", len(poses), MaxPoses)
	}
}

func TestChangingSizesDoNotAllocate(t *testing.T) {
	session, large, small := loadModel(t, nil, true).NewSession(), renderImage(t, 128, 192), renderImage(t, 96, 96)
	if count := testing.AllocsPerRun(2, func() {
		session.Detect(large, 128, 192, 0.1)
		session.Detect(small, 96, 96, 0.1)
	}); count != 0 {
		t.Errorf("got %v allocations, expected 0", count)
	}
}

func TestLoadRejectsOtherModels(t *testing.T) {
	graphJSON, weights := readFiles(t)
	compact := strings.Join(strings.Fields(string(graphJSON)), "")
	heatmap, boxSize := heads[heatmapHead].node+"/BiasAdd", heads[boxSizeHead].node+"/BiasAdd"
	for message, replacer := range map[string]*strings.Replacer{
		"is missing":             strings.NewReplacer("kpt_offset_0/conv2d_9/BiasAdd", "other"),
		"elements in total":      strings.NewReplacer(`["1","2","2","1"]`, `["1","1","1","1"]`),
		"must have shape 4x1x2,": strings.NewReplacer(heatmap, boxSize, boxSize, heatmap),
	} {
		if _, err := Load([]byte(replacer.Replace(compact)), weights); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, expected %q", err, message)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	graphJSON, weights := readFiles(b)
	for b.Loop() {
		if _, err := Load(graphJSON, weights); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	for _, precision := range []string{"int8", "float32"} {
		session := loadModel(b, nil, precision == "int8").NewSession()
		for _, size := range []image.Point{{96, 96}, {128, 128}, {256, 192}, {512, 384}} {
			rgb := renderImage(b, size.X, size.Y)
			b.Run(fmt.Sprintf("%s/%dx%d", precision, size.X, size.Y), func(b *testing.B) {
				for b.Loop() {
					session.Detect(rgb, size.X, size.Y, referenceMinScore)
				}
			})
		}
	}
}
