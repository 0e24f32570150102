package video_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

var depthSize = image.Pt(64, 48)

// depthMap is map n, at unit values per millimeter. Its first sample encodes n, and its second is 0.
func depthMap(n, unit int) []uint16 {
	pix := make([]uint16, depthSize.X*depthSize.Y)
	for i := range pix {
		pix[i] = uint16((1000 + n + i) * unit)
	}
	pix[1] = 0
	return pix
}

func rawMaps(count, unit int) (data []byte) {
	for n := range count {
		data, _ = binary.Append(data, binary.LittleEndian, depthMap(n, unit))
	}
	return data
}

// depthVideo passes maps through ffmpeg.
func depthVideo(t *testing.T, count, rate int, options, name string) string {
	stream := fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F%d:1 Cmono16\n", depthSize.X, depthSize.Y, rate)
	for chunk := range slices.Chunk(rawMaps(count, 1), 2*depthSize.X*depthSize.Y) {
		stream = append(append(stream, "FRAME\n"...), chunk...)
	}
	return testclip.Convert(t, stream, options, name)
}

func encodePNG(img image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}

func depthPNG(n, unit int) []byte {
	img := image.NewGray16(image.Rectangle{Max: depthSize})
	img.Pix, _ = binary.Append(nil, binary.BigEndian, depthMap(n, unit))
	return encodePNG(img)
}

// kinectRecording has color first, then depth under a code that ffmpeg reads and does not write.
func kinectRecording(t *testing.T, format, code string) string {
	path := depthVideo(t, 3, 30, "-map 0 -map 0 -c:v:0 mjpeg -s:v:0 128x72 -metadata:s:v:0 title=COLOR "+
		"-c:v:1 rawvideo -pix_fmt:v:1 "+format+" -metadata:s:v:1 title=DEPTH -allow_raw_vfw 1", "kinect.mkv")
	data := testclip.Read(t, path)
	header, _ := binary.Append(nil, binary.LittleEndian, []uint32{40, uint32(depthSize.X)})
	copy(data[bytes.Index(data, header)+16:], code)
	return testclip.Write(t, t.TempDir(), "kinect.mkv", data)
}

// tumRecording has maps at 0, 0.1 and 0.2 s, and images at 0.06 and 0.19 s.
func tumRecording(t *testing.T, lists bool) string {
	dir, depths, images := t.TempDir(), "# depth maps\n", "# color images\r\n"
	for n, time := range []string{"1305031102.10", "1305031102.20", "1305031102.30"} {
		testclip.Write(t, dir, "depth/"+time+".png", depthPNG(n, 5))
		depths += time + " depth/" + time + ".png\n"
	}
	for _, time := range []string{"1305031102.16", "1305031102.29"} {
		testclip.Write(t, dir, "rgb/"+time+".png", encodePNG(image.NewRGBA(image.Rectangle{Max: depthSize})))
		images += time + " rgb/" + time + ".png\r\n"
	}
	if lists {
		testclip.Write(t, dir, "depth.txt", depths)
		testclip.Write(t, dir, "rgb.txt", images)
	}
	return dir
}

// readDepth returns each frame as "map@milliseconds", having checked every reading.
func readDepth(t *testing.T, depth, color string, o video.DepthOptions) (frames string, damage, err error) {
	t.Helper()
	source, err := video.OpenDepth(t.Context(), depth, color, o)
	if err != nil {
		return "", nil, err
	}
	defer source.Close()
	for {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			return strings.TrimSpace(frames), source.Damage(), nil
		} else if err != nil {
			return frames, nil, err
		}
		n := int(frame.Depth.Pix[0]) - 1000
		if !slices.Equal(frame.Depth.Pix, depthMap(n, 1)) || (frame.Image != nil) != (color != "") {
			t.Fatalf("after %q, a map starts %v, and has an image: %v", frames, frame.Depth.Pix[:4], frame.Image != nil)
		}
		frames += fmt.Sprintf(" %d@%.0f", n, 1000*frame.Time)
	}
}

func TestDepthIsReadExactly(t *testing.T) {
	pngDirectory, lossless := t.TempDir(), depthVideo(t, 3, 10, "-c:v ffv1", "depth.mkv")
	for n, name := range []string{"d9.png", "d10.png", "d11.png"} {
		testclip.Write(t, pngDirectory, name, depthPNG(n, 1))
	}
	tum, unlisted := tumRecording(t, true), tumRecording(t, false)
	piped := func(data []byte) video.Options { return video.Options{Stdin: bytes.NewReader(data)} }
	for name, c := range map[string]struct {
		depth, color, expected string
		video.DepthOptions
	}{
		"FFV1":              {depth: lossless, expected: "0@0 1@100 2@200"},
		"FFV1 in a pipe":    {"-", "", "0@0 1@100 2@200", video.DepthOptions{Options: piped(testclip.Read(t, lossless))}},
		"raw pipe":          {"-", "", "0@0 1@33 2@67", video.DepthOptions{Options: piped(rawMaps(3, 1)), RawSize: depthSize}},
		"raw and scaled":    {testclip.Write(t, t.TempDir(), "d.raw", rawMaps(2, 10)), "", "0@0 1@33", video.DepthOptions{RawSize: depthSize, Scale: 10000}},
		"directory":         {pngDirectory, "", "0@0 1@200 2@400", video.DepthOptions{FPS: 5}},
		"TUM":               {depth: tum, expected: "0@0 1@100 2@200"},
		"TUM by names":      {depth: filepath.Join(unlisted, "depth"), expected: "0@0 1@100 2@200"},
		"TUM with color":    {depth: tum, color: tum, expected: "1@0 2@130"},
		"TUM's directories": {depth: filepath.Join(unlisted, "depth"), color: filepath.Join(unlisted, "rgb"), expected: "1@0 2@130"},
		"Azure Kinect":      {depth: kinectRecording(t, "gray16be", "b16g"), expected: "0@0 1@33 2@67"},
		"early Kinect":      {depth: kinectRecording(t, "gray16le", "YUY2"), expected: "0@0 1@33 2@67"},
		"faster color":      {depth: lossless, color: depthVideo(t, 7, 25, "-s 128x96 -pix_fmt yuv420p", "c.y4m"), expected: "0@0 0@40 1@80 1@120 2@160 2@200 2@240"},
		"slower color":      {depth: lossless, color: depthVideo(t, 2, 5, "-pix_fmt yuv420p", "c.y4m"), expected: "0@0 2@200"},
	} {
		if got, damage, err := readDepth(t, c.depth, c.color, c.DepthOptions); got != c.expected || damage != nil || err != nil {
			t.Errorf("%s: got %q, expected %q: %v", name, got, c.expected, errors.Join(damage, err))
		}
	}
}

func TestInvalidDepthIsRejected(t *testing.T) {
	lossless, dir := depthVideo(t, 3, 10, "-c:v ffv1", "depth.mkv"), t.TempDir()
	raw, badList := testclip.Write(t, dir, "d.raw", rawMaps(2, 1)), tumRecording(t, true)
	testclip.Write(t, badList, "depth.txt", "# maps\nsoon depth/a.png\n")
	for expected, c := range map[string]struct {
		depth, color string
		video.DepthOptions
	}{
		"must be 16-bit gray":    {depth: depthVideo(t, 2, 10, "-pix_fmt yuv420p", "d.mp4")},
		"must be lossless":       {depth: depthVideo(t, 2, 10, "-c:v jpeg2000", "d.mkv")},
		"widened to 16":          {depth: depthVideo(t, 2, 10, "-vf lut=c0=val-mod(val\\,256) -c:v ffv1", "d.mkv")},
		"cannot hold distances":  {depth: filepath.Dir(testclip.Write(t, dir, "gray/1.png", encodePNG(image.NewGray(image.Rectangle{Max: depthSize}))))},
		"needs its size":         {depth: raw},
		"set the depth scale":    {raw, "", video.DepthOptions{RawSize: depthSize, Scale: 1}},
		"depth.txt, line 2":      {depth: badList},
		"must show the same":     {depth: lossless, color: depthVideo(t, 3, 10, "-s 128x72 -pix_fmt yuv420p", "c.y4m")},
		"are not one recording":  {depth: lossless, color: depthVideo(t, 30, 10, "-pix_fmt yuv420p", "c.y4m")},
		"both the color and":     {depth: "-", color: "-"},
		"missing.mkv: no such f": {depth: filepath.Join(dir, "missing.mkv")},
	} {
		if _, _, err := readDepth(t, c.depth, c.color, c.DepthOptions); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
}

func TestCorruptDepthReturnsDecodableMaps(t *testing.T) {
	data, pngDirectory := rawMaps(3, 1), tumRecording(t, true)
	testclip.Write(t, pngDirectory, "depth/1305031102.20.png", "broken")
	for expected, o := range map[string]struct {
		path string
		size image.Point
	}{
		"0@0 1@33":  {testclip.Write(t, t.TempDir(), "d.raw", data[:len(data)-9]), depthSize},
		"0@0 2@200": {path: pngDirectory},
	} {
		if got, damage, err := readDepth(t, o.path, "", video.DepthOptions{RawSize: o.size}); got != expected || damage == nil || err != nil {
			t.Errorf("got %q, expected %q; damage %v, error %v", got, expected, damage, err)
		}
	}
}
