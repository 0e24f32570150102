package cli_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/app/cli"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

const signWidth, signHeight, signRate = 256, 192, 20

// newSignerRenderer renders a person who crosses their arms.
func newSignerRenderer() *synth.Renderer {
	s := synth.New()
	s.Camera = synth.Camera{Height: 1.3, FieldOfView: 45}
	s.AddPerson(synth.PresetAppearance(1)).At(0, 2).Facing(synth.FacingCamera).CrossArms(0.5)
	return s.Renderer(signWidth, signHeight)
}

// runCommand runs stance, and returns its output and its messages.
func runCommand(t *testing.T, status int, stdin []byte, args ...string) (stdout []byte, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	if got := cli.Run(t.Context(), args, bytes.NewReader(stdin), &out, &messages); got != status {
		t.Fatalf("%v: exit %d, expected %d: %s", args, got, status, &messages)
	}
	return out.Bytes(), messages.String()
}

func runTool(t *testing.T, stdin []byte, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), name, append([]string{"-v", "error"}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", name, err, out)
	}
	return string(out)
}

// writeSignerClip encodes the signer losslessly, with audio and a variable frame rate.
func writeSignerClip(t *testing.T, hashAudio string) string {
	t.Helper()
	var raw []byte
	for frame := range newSignerRenderer().Frames(signRate) {
		for _, p := range [...]struct {
			pix           []byte
			stride, width int
		}{{frame.Image.Y, frame.Image.YStride, signWidth}, {frame.Image.Cb, frame.Image.CStride, signWidth / 2}, {frame.Image.Cr, frame.Image.CStride, signWidth / 2}} {
			for row := range slices.Chunk(p.pix, p.stride) {
				raw = append(raw, row[:p.width]...)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "it's a sign.mkv")
	runTool(t, raw, "ffmpeg", "-f", "rawvideo", "-s", fmt.Sprint(signWidth, "x", signHeight), "-r", fmt.Sprint(signRate), "-i", "-",
		"-f", "lavfi", "-i", "sine=d=2", "-vf", "setpts=N+2*floor(N/9)", "-c:v", "ffv1", "-c:a", hashAudio, path)
	return path
}

// measureQuality returns a copy's PSNR on the skin and on the rest, and its frames' times in milliseconds.
func measureQuality(t *testing.T, path string) (skin, rest float64, times []int) {
	t.Helper()
	source, err := video.Open(t.Context(), path, video.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var squares, counts [2]float64
	for expected, truth := range newSignerRenderer().Frames(signRate) {
		got, err := source.Read()
		if err != nil {
			t.Fatal(err)
		}
		times = append(times, int(math.Round(got.Time*1000)))
		for x, y := range geom.Points(expected.Image.Rect) {
			kind, d := 1, float64(got.Image.Y[got.Image.YOffset(x, y)])-float64(expected.Image.Y[expected.Image.YOffset(x, y)])
			if truth.Skin.At(x, y) {
				kind = 0
			}
			squares[kind], counts[kind] = squares[kind]+d*d, counts[kind]+1
		}
	}
	return 10 * math.Log10(255*255*counts[0]/squares[0]), 10 * math.Log10(255*255*counts[1]/squares[1]), times
}

func TestEncodePrioritizesSkinAndPreservesTimestampsAndAudio(t *testing.T) {
	input, dir := writeSignerClip(t, "aac"), t.TempDir()
	plain, output := filepath.Join(dir, "plain.mp4"), filepath.Join(dir, "out.mp4")
	runCommand(t, 0, nil, "encode", input, "--crf", "32", "-o", output)
	runCommand(t, 0, nil, "encode", input, "--crf", "32", "--contrast", "0", "-o", plain)
	_, _, expectedTimes := measureQuality(t, input)
	plainSkin, plainRest, _ := measureQuality(t, plain)
	skin, rest, times := measureQuality(t, output)
	if skin < plainSkin+1 || rest > plainRest-2 || rest < 30 {
		t.Errorf("skin %.1f dB and the rest %.1f dB, against %.1f and %.1f", skin, rest, plainSkin, plainRest)
	}
	if !slices.Equal(times, expectedTimes) {
		t.Errorf("times %v, expected %v", times, expectedTimes)
	}
	hashAudio := func(path string) string {
		return runTool(t, nil, "ffmpeg", "-i", path, "-map", "0:a", "-c", "copy", "-f", "md5", "-")
	}
	if hashAudio(output) != hashAudio(input) {
		t.Error("the sound has changed")
	}
}

func TestEncodeFromStdinTranscodesUncommonAudioCodec(t *testing.T) {
	data, err := os.ReadFile(writeSignerClip(t, "flac"))
	if err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(t.TempDir(), "out.mp4")
	runCommand(t, 0, data, "encode", "-", "--bitrate", "60 kbps", "-o", output)
	got := runTool(t, nil, "ffprobe", "-show_entries", "stream=codec_name", "-of", "csv=p=0", output)
	if strings.Join(strings.Fields(got), " ") != "h264 aac" {
		t.Errorf("codecs %q", got)
	}
}

func TestSkinAndEncodeErrorsLeaveFilesUnchanged(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.mp4", "b.mp4", "a.png"} {
		if err := os.WriteFile(name, []byte("keep"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		line, message string
		status        int
	}{
		{"encode a.mp4 -o a.mp4", "would change the input", 2},
		{"encode a.mp4 -o b.gif", ".mp4", 2},
		{"encode a.mp4 -o b.mp4 --crf 60", "1 to 51", 2},
		{"encode a.mp4 -o b.mp4 --bitrate 150", "150k", 2},
		{"encode a.mp4 -o b.mp4 --bitrate 1M --crf 20", "bitrate", 2},
		{"encode . -o b.mp4", "needs a file", 2},
		{"encode missing.mp4 -o b.mp4", "missing.mp4", 1},
		{"encode a.mp4 -o b.mp4", "a.mp4", 1},
		{"skin a.png -o a.png", "would change the input", 2},
		{"skin a.png -o b.jpg", ".png", 2},
		{"skin a.png -o b.png --skin pink", "mahalanobis", 2},
		{"skin a.mp4 -o a.png", "not a JPEG", 1},
	} {
		if _, stderr := runCommand(t, c.status, nil, strings.Fields(c.line)...); !strings.Contains(stderr, c.message) {
			t.Errorf("%s: %q does not say %q", c.line, stderr, c.message)
		}
	}
	files, _ := filepath.Glob("*")
	for _, name := range files {
		if data, _ := os.ReadFile(name); string(data) != "keep" {
			t.Errorf("%s was written", name)
		}
	}
}

func TestSkinAppliesEXIFOrientation(t *testing.T) {
	frame, truth := newSignerRenderer().Render(1)
	size := frame.Image.Rect.Size()
	rotated := image.NewRGBA(image.Rect(0, 0, size.Y, size.X)) // counterclockwise
	for x, y := range geom.Points(frame.Image.Rect) {
		rotated.Set(y, size.X-1-x, frame.Image.At(x, y))
	}
	var stored bytes.Buffer
	if err := jpeg.Encode(&stored, rotated, &jpeg.Options{Quality: 92}); err != nil {
		t.Fatal(err)
	}
	const exifRotateClockwise = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	path := filepath.Join(t.TempDir(), "photo.jpg")
	if err := os.WriteFile(path, slices.Insert(stored.Bytes(), 2, []byte(exifRotateClockwise)...), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := runCommand(t, 0, nil, "skin", path, "-o", "-")
	mask, err := png.Decode(bytes.NewReader(out))
	if err != nil || mask.Bounds() != frame.Image.Rect {
		t.Fatalf("the mask is not upright: %v", err)
	}
	wrong := 0
	for x, y := range geom.Points(mask.Bounds()) {
		if (mask.(*image.Gray).GrayAt(x, y).Y == 255) != truth.Skin.At(x, y) {
			wrong++
		}
	}
	if wrong > truth.Skin.Count()/3 {
		t.Errorf("%d pixels are wrong, with %d of skin", wrong, truth.Skin.Count())
	}
}
