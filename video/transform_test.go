package video_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// transformFilters maps each ffmpeg filter chain to the equivalent Transform.
var transformFilters = map[string]video.Transform{
	"transpose=clock":        {Rotate: 90},
	"hflip,vflip":            {Rotate: 180},
	"transpose=cclock":       {Rotate: 270},
	"hflip":                  {Flip: true},
	"transpose=clock,hflip":  {Rotate: 90, Flip: true},
	"vflip":                  {Rotate: 180, Flip: true},
	"transpose=cclock,hflip": {Rotate: 270, Flip: true},
}

func readFirstFrame(t *testing.T, source *video.Source, err error) video.Frame {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	frame, err := source.Read()
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

func TestTransformMatchesFFmpeg(t *testing.T) {
	stream := testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-frames:v 2 -vf scale=1282:722,setsar=1", "input.y4m"))
	file := testclip.Convert(t, stream, "-c:v ffv1", "input.mkv")
	for filters, transform := range transformFilters {
		t.Run(filters, func(t *testing.T) {
			t.Parallel()
			expected := decodeVideo(t, testclip.Convert(t, stream, "-vf "+filters, "expected.y4m"), video.Options{})
			for _, input := range []string{"-", file} {
				got := decodeVideo(t, input, video.Options{Small: true, Transform: transform, Stdin: bytes.NewReader(stream)})
				if got.info.Size != expected.info.Size || !slices.EqualFunc(got.images, expected.images, bytes.Equal) {
					t.Errorf("%s: frames of size %v differ from ffmpeg's of size %v", input, got.info.Size, expected.info.Size)
				}
			}
		})
	}
}

func TestTransformAppliesToDirectoriesAndDepth(t *testing.T) {
	dir := tumRecording(t, true)
	options := video.Options{Transform: video.Transform{Rotate: 90}}
	rotatedSize := image.Pt(depthSize.Y, depthSize.X)
	if got := decodeVideo(t, filepath.Join(dir, "rgb"), options).info.Size; got != rotatedSize {
		t.Errorf("directory: size %v, expected %v", got, rotatedSize)
	}
	for color, mapIndex := range map[string]int{"": 0, dir: 1} {
		source, err := video.OpenDepth(t.Context(), dir, color, video.DepthOptions{Options: options})
		frame := readFirstFrame(t, source, err)
		if frame.Size != rotatedSize || color != "" && frame.Image.Rect.Size() != rotatedSize {
			t.Fatalf("color %q: size %v, expected %v", color, frame.Size, rotatedSize)
		}
		for i, expected := range depthMap(mapIndex, 1) {
			x, y := i%depthSize.X, i/depthSize.X
			if got := frame.Depth.Pix[x*frame.Depth.Width+depthSize.Y-1-y]; got != expected {
				t.Fatalf("color %q: sample (%d, %d) is %d, expected %d", color, x, y, got, expected)
			}
		}
	}
}

func TestAspectRestoresHalfWidthStream(t *testing.T) {
	path := testclip.Convert(t, testclip.Walk(), "-vf scale=80:120,setsar=1"+lossless, "half.mp4")
	transform := video.Transform{Aspect: 4.0 / 3}
	assertWalkFrames(t, decodeVideo(t, path, video.Options{Small: true, Transform: transform}), testclip.Frames())
	transform.Rotate = 90
	if size := decodeVideo(t, path, video.Options{Transform: transform}).info.Size; size != image.Pt(120, 160) {
		t.Errorf("rotated size %v, expected 120x160", size)
	}
}

func TestTransformValidation(t *testing.T) {
	for text, expected := range map[string]video.AspectRatio{"16:9": 16.0 / 9, "4 / 3": 4.0 / 3, "1.5": 1.5, "16:0": -1, "wide": -1, "NaN": -1, "-4:3": -1, "16": -1, "": -1} {
		var got video.AspectRatio
		if err := got.UnmarshalText([]byte(text)); (err != nil) != (expected < 0) || err == nil && got != expected {
			t.Errorf("aspect %q: got %v, %v", text, got, err)
		}
	}
	if _, err := video.Open(t.Context(), "-", video.Options{Stdin: bytes.NewReader(testclip.Walk()), Transform: video.Transform{Rotate: 45}}); err == nil {
		t.Error("Open accepted a rotation of 45 degrees")
	}
}

func TestReadImageAppliesEXIFOrientation(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 32, 16)) // white at the top left, gray at the top right
	for y := range 8 {
		for x := range 8 {
			stored.Pix[stored.PixOffset(x, y)], stored.Pix[stored.PixOffset(31-x, y)] = 255, 128
		}
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, stored, nil)
	// The corners are in the order top left, top right, bottom left, bottom right. Tag 9 is invalid.
	for tag, expected := range map[byte]string{1: "2100", 2: "1200", 3: "0012", 4: "0021", 5: "2010", 6: "0201", 7: "0102", 8: "1020", 9: "2100"} {
		exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string([]byte{tag, 0, 0, 0, 0, 0, 0})
		img, err := video.ReadImage(testclip.Write(t, t.TempDir(), "photo.jpg", slices.Insert(slices.Clone(file.Bytes()), 2, []byte(exif)...)))
		if err != nil {
			t.Fatal(err)
		}
		got, size := "", img.Bounds().Size()
		for corner := range 4 {
			red, _, _, _ := img.At(corner%2*(size.X-1), corner/2*(size.Y-1)).RGBA()
			got += fmt.Sprint((red + 0x4000) / 0x8000)
		}
		if got != expected {
			t.Errorf("orientation %d: corners %s, expected %s", tag, got, expected)
		}
	}
}

func TestReadImageDecodesEveryFormat(t *testing.T) {
	for _, extension := range []string{"jpg", "png", "webp", "bmp", "tiff", "gif"} {
		options := "-frames:v 1"
		if extension == "tiff" {
			options += " -pix_fmt rgb24"
		}
		if img, err := video.ReadImage(testclip.Convert(t, testclip.Walk(), options, "image."+extension)); err != nil || img.Bounds().Dx() != 160 {
			t.Errorf("%s: %v", extension, err)
		}
	}
}

func TestTUMSequenceReportsFocalLength(t *testing.T) {
	vgaMap := encodePNG(image.NewGray16(image.Rect(0, 0, 640, 480)))
	for path, expected := range map[string]float64{
		"rgbd_dataset_freiburg1_desk/depth/1305031102.10.png":    517.3,
		"rgbd_dataset_freiburg3_walking/depth/1305031102.10.png": 535.4,
		"renamed/depth/1305031102.10.png":                        525,
		"other/depth/1.png":                                      0,
	} {
		dir := filepath.Dir(testclip.Write(t, t.TempDir(), path, vgaMap))
		source, err := video.OpenDepth(t.Context(), dir, "", video.DepthOptions{Transform: video.Transform{Flip: true}})
		if got := readFirstFrame(t, source, err).Depth.FocalLength; got != expected {
			t.Errorf("%s: focal length %v, expected %v", path, got, expected)
		}
	}
}
