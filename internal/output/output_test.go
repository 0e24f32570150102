package output

import (
	"bytes"
	"encoding/json"
	"image"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// fillRandomly sets every field that is serialized, so a new field of Result fails the test until the encoder writes it.
func fillRandomly(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[stance.Result]() && v.Type() != reflect.TypeFor[stance.Person]() && rapid.Bool().Draw(t, "zero") {
			return
		}
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fillRandomly(t, value)
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			n := rapid.IntRange(0, 2).Draw(t, "length")
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fillRandomly(t, v.Index(i))
		}
	case reflect.Int:
		v.SetInt(rapid.Int64Range(-3, 3000).Draw(t, "int"))
	case reflect.Float64:
		v.SetFloat(float64(rapid.IntRange(0, 1e9).Draw(t, "millionths")) / 1e6)
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	default:
		if v.Type() == reflect.TypeFor[stance.Posture]() {
			v.SetString("lying")
		} else {
			v.SetString(rapid.String().Draw(t, "text"))
		}
	}
}

func TestJSONMatchesEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r stance.Result
		fillRandomly(t, reflect.ValueOf(&r).Elem())
		expected, _ := json.Marshal(r)
		if got := JSON(false)(nil, &r); string(got) != string(expected)+"\n" {
			t.Fatalf("got  %swant %s", got, expected)
		}
	})
}

func TestJSONDoesNotAllocate(t *testing.T) {
	r := stance.Result{People: []stance.Person{{
		Score: 0.5, Surface: stance.Floor, Zones: []string{"Küche"}, Pose: "wave",
		Keypoints: make([]stance.Keypoint, 17), Landmarks: stance.Landmarks{Face: make([]stance.Landmark, 468)},
	}}}
	format := JSON(false)
	line := format(nil, &r)
	if allocations := testing.AllocsPerRun(10, func() { line = format(line[:0], &r) }); allocations != 0 {
		t.Errorf("%v allocations per frame", allocations)
	}
}

func TestMOTCountsFromOne(t *testing.T) {
	r := stance.Result{Frame: 3, People: []stance.Person{{ID: 7, Box: stance.Box{0, 10, 20, 50}}}}
	if got := string(MOT(nil, &r)); got != "3,7,1,11,20,50,1,-1,-1,-1\n" {
		t.Error(got)
	}
}

func analyzeWalk(t *testing.T, w Writer) {
	t.Helper()
	source, err := video.Open(t.Context(), "-", video.Options{Stdin: bytes.NewReader(testclip.Walk())})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	analyzer, _ := stance.New(stance.Options{})
	if err := Copy(w, analyzer, source); err != nil {
		t.Fatal(err)
	}
}

func TestRunLengthsDecodeToTheSilhouette(t *testing.T) {
	format, checked := JSON(true), 0
	analyzeWalk(t, Each(func(r *stance.Result) {
		var line struct {
			People []struct{ Mask struct{ Size, Counts []int } }
		}
		if err := json.Unmarshal(format(nil, r), &line); err != nil {
			t.Fatal(err)
		}
		for i, p := range line.People {
			height, at := p.Mask.Size[0], 0
			got := image.NewGray(image.Rect(0, 0, p.Mask.Size[1], height))
			for run, count := range p.Mask.Counts {
				for range count {
					got.Pix[got.PixOffset(at/height, at%height)] = byte(255 * (run % 2))
					at++
				}
			}
			if at != len(got.Pix) || !bytes.Equal(got.Pix, r.People[i].Silhouette.Image().Pix) {
				t.Fatalf("frame %d differs", r.Frame)
			}
			checked++
		}
	}))
	if checked < 10 {
		t.Errorf("only %d masks", checked)
	}
}

type buffer struct {
	bytes.Buffer
	io.Closer
}

func TestRenderedVideoPreservesTiming(t *testing.T) {
	out := &buffer{Closer: io.NopCloser(nil)}
	size := image.Pt(33, 21)
	w := NewRendered(out, video.Info{Size: size, FPS: 10}, nil)
	frame := video.FromImage(image.NewGray(image.Rectangle{Max: size}), 0)
	for _, at := range []float64{0, 0.1, 0.5, 0.51, 0.52, 0.53, 0.6, 1000} {
		if err := w.Write(frame, &stance.Result{Time: at, Size: size}); err != nil {
			t.Fatal(err)
		}
	}
	const expected = 8 + 10*maxGapSeconds + 1
	if got := bytes.Count(out.Bytes(), []byte("FRAME\n")); got != expected || !strings.HasPrefix(out.String(), "YUV4MPEG2 W32 H20 F10:1") {
		t.Errorf("%d frames, expected %d, after %.40q", got, expected, out)
	}
}

func TestSummary(t *testing.T) {
	var out strings.Builder
	summary := NewSummary(&out)
	for second := range 9 {
		r := stance.Result{Time: float64(second), People: []stance.Person{{ID: 1, Posture: stance.Standing, Fallen: second >= 6}}}
		if second == 6 {
			r.Events = []stance.Event{{Type: stance.Fall, Person: 1}}
		}
		_ = summary.Write(video.Frame{}, &r)
	}
	_ = summary.Close()
	for _, expected := range []string{
		"0:06.0  person 1 FALLS\n", "0:00.0  0:08.0  8.0 s", strings.Repeat("█", 24) + "!!!!!!!!  standing 6.0 s, fallen 2.0 s\n",
		"8.0 s, 9 frames: 1 person, 1 fall.\n",
	} {
		if !strings.Contains(out.String(), expected) {
			t.Errorf("no %q in\n%s", expected, &out)
		}
	}
}
