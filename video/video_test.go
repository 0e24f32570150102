package video_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// decodedVideo is a video at the working size.
type decodedVideo struct {
	info   video.Info
	times  []float64
	images [][]byte // working images, plane after plane
	rows   int      // of the last frame's Image
	damage error
}

func decodeVideo(t *testing.T, input string, options video.Options) (r decodedVideo) {
	t.Helper()
	source, err := video.Open(t.Context(), input, options)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	r.info = source.Info()
	downscaler := resize.NewDownscaler(resize.WorkingSize(r.info.Size))
	for {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			r.damage = source.Damage()
			return r
		}
		if err != nil || frame.Size != r.info.Size {
			t.Fatalf("frame %d has the size %v, not %v: %v", len(r.times)+1, frame.Size, r.info.Size, err)
		}
		working, _ := downscaler.Downscale(frame.Image, frame.FullRange)
		r.times, r.images = append(r.times, frame.Time), append(r.images, slices.Concat(working.Y, working.Cb, working.Cr))
		r.rows = frame.Image.Rect.Dy()
	}
}

func decodeWalk(t *testing.T) decodedVideo {
	return decodeVideo(t, "-", video.Options{Stdin: bytes.NewReader(testclip.Walk())})
}

func meanDifference(a, b []byte) float64 {
	sum := 0.0
	for i := range a {
		sum += math.Abs(float64(a[i]) - float64(b[i]))
	}
	return sum / float64(len(a))
}

// assertWalkFrames checks that each frame equals the clean clip's frame of the same time.
func assertWalkFrames(t *testing.T, got decodedVideo, frameCount int) {
	t.Helper()
	clean := decodeWalk(t)
	if got.info.Size != clean.info.Size || len(got.times) != frameCount || got.damage != nil {
		t.Fatalf("%d frames of %v, damage %v; expected %d of %v", len(got.times), got.info.Size, got.damage, frameCount, clean.info.Size)
	}
	for i, offset := range got.times {
		n := int(math.Round(offset * testclip.Rate))
		if math.Abs(offset-clean.times[n]) > 0.002 {
			t.Fatalf("frame %d is at %v s", i+1, offset)
		}
		if d := meanDifference(got.images[i], clean.images[n]); d > 2.2 {
			t.Fatalf("the frame at %v s differs by %.1f levels", offset, d)
		}
	}
	if last := len(got.times) - 1; got.times[last] < clean.times[len(clean.times)-3] {
		t.Errorf("it ends at %v s", got.times[last])
	}
}

const lossless = " -c:v libx264 -preset ultrafast -qp 0"

func hdrOptions(transfer string) string {
	return "-vf zscale=tin=bt709:min=170m:pin=bt709:m=2020_ncl:p=2020:npl=203:t=" + transfer + ",format=yuv420p10le" + lossless
}

func TestFormatsDecodeToSameFramesAndTimes(t *testing.T) {
	all := testclip.Frames()
	for name, variant := range map[string]struct {
		options    string
		frameCount int
	}{
		"late start.ts":            {"-output_ts_offset 90000" + lossless, all},
		"variable rate.mkv":        {`-vf select=lt(n\,10)+not(mod(n\,2))` + lossless, 10 + (all-9)/2},
		"wide pixels.mp4":          {"-vf scale=80:120,setsar=2" + lossless, all},
		"full range.avi":           {"-c:v mjpeg -q:v 1 -pix_fmt yuvj422p", all},
		"hlg.mov":                  {hdrOptions("arib-std-b67"), all},
		"pq.mov":                   {hdrOptions("smpte2084"), all},
		"ten bits.mkv":             {"-pix_fmt yuv420p10le -c:v ffv1", all},
		"ten bits.y4m":             {"-pix_fmt yuv444p10le -strict -1", all},
		"full range.y4m":           {"-pix_fmt yuvj422p -strict -1", all},
		"-Café 12:30 100% (1).MP4": {lossless, all},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertWalkFrames(t, decodeVideo(t, testclip.Convert(t, testclip.Walk(), variant.options, name), video.Options{Small: true}), variant.frameCount)
		})
	}
}

// writeRotatedMP4 writes a rotated video with the display matrix that restores it.
func writeRotatedMP4(t *testing.T, options string) string {
	file := testclip.Read(t, testclip.Convert(t, testclip.Walk(), options+",transpose=clock"+lossless, "side.mp4"))
	const matrix = 44 // bytes after the name of a track's header
	offset := bytes.LastIndex(file, []byte("tkhd")) + matrix
	copy(file[offset:], "\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	return testclip.Write(t, t.TempDir(), "phone.mp4", file)
}

func TestRotationIsApplied(t *testing.T) {
	assertWalkFrames(t, decodeVideo(t, writeRotatedMP4(t, "-vf null"), video.Options{}), testclip.Frames())
}

func TestSizeChangeKeepsFirstSize(t *testing.T) {
	first := testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-t 1"+lossless, "a.ts"))
	second := testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-ss 1 -s 320x240 -output_ts_offset 1"+lossless, "b.ts"))
	got := decodeVideo(t, "-", video.Options{Stdin: bytes.NewReader(append(first, second...))})
	got.damage = nil // concatenation breaks the continuity counters
	assertWalkFrames(t, got, testclip.Frames())
}

func TestSmallPreservesWorkingImage(t *testing.T) {
	convert := func(filters, name string) string {
		return testclip.Convert(t, testclip.Walk(), "-frames:v 2 -vf "+filters+" -c:v ffv1", name)
	}
	for name, variant := range map[string]struct {
		path string
		rows int
	}{
		"size in the index": {writeRotatedMP4(t, "-frames:v 2 -vf scale=1280:720,setsar=1"), 180},
		"HDR":               {testclip.Convert(t, testclip.Walk(), "-frames:v 2 -s 1280x960 "+hdrOptions("smpte2084"), "pq.mov"), 240},
		"odd sizes":         {convert("scale=1283:1087,setsar=1", "odd.mkv"), 271},
		"eighths":           {convert("scale=2560:1448,setsar=1", "large.mkv"), 181},
		"wide pixels":       {convert("scale=960:1080,setsar=2,format=yuv422p10le", "dvr.mkv"), 270},
	} {
		small, full := decodeVideo(t, variant.path, video.Options{Small: true}), decodeVideo(t, variant.path, video.Options{})
		if small.rows != variant.rows || small.info != full.info || !slices.EqualFunc(small.images, full.images, bytes.Equal) {
			t.Errorf("%s: %d rows of %v differ from the whole images of %v", name, small.rows, small.info, full.info)
		}
	}
}

func TestInvalidInputErrorNamesInputAndCause(t *testing.T) {
	dir := t.TempDir()
	complete := testclip.Read(t, testclip.Convert(t, testclip.Walk(), lossless, "whole.mp4"))
	testclip.Write(t, dir, "nothing/notes.txt", "")
	testclip.Write(t, dir, "whole.mp4", complete)
	for path, cause := range map[string]string{
		filepath.Join(dir, "missing.mp4"):                                            "no such file",
		filepath.Join(dir, "nothing"):                                                "no images",
		testclip.Write(t, dir, "empty.mp4", ""):                                      "empty",
		testclip.Write(t, dir, "text.avi", strings.Repeat("text\n", 99)):             "not a video",
		testclip.Write(t, dir, "unfinished.mp4", complete[:len(complete)/2]):         "never finished",
		testclip.Write(t, dir, "huge.y4m", "YUV4MPEG2 W900000 H900000\nFRAME\n"):     "8K",
		testclip.Write(t, dir, "header.y4m", "YUV4MPEG2 W8 H8\n"):                    "no frames",
		testclip.Write(t, dir, "list.mp4", "ffconcat version 1.0\nfile whole.mp4\n"): "playlist",
		testclip.Convert(t, complete, "-f lavfi -i sine=d=0.1 -map 1", "song.m4a"):   "no video",
	} {
		_, err := video.Open(t.Context(), path, video.Options{SelfContained: true})
		if message := fmt.Sprint(err); !strings.HasPrefix(message, path+": ") || !strings.Contains(message, cause) || strings.Contains(message, "\n") {
			t.Errorf("%s: got %q, expected %q in one line", path, message, cause)
		}
	}
}

func TestUnseekableMP4Error(t *testing.T) {
	file := testclip.Read(t, testclip.Convert(t, testclip.Walk(), lossless, "a.mp4"))
	if _, err := video.Open(t.Context(), "-", video.Options{Stdin: bytes.NewReader(file)}); !strings.Contains(fmt.Sprint(err), "the file's path") {
		t.Error(err)
	}
}

func TestHWAccelAutoFallsBackToCPU(t *testing.T) {
	assertWalkFrames(t, decodeVideo(t, testclip.Convert(t, testclip.Walk(), lossless, "a.mp4"), video.Options{HWAccel: "auto"}), testclip.Frames())
}

func TestTruncatedFileReturnsFramesAndDamage(t *testing.T) {
	for name, complete := range map[string][]byte{
		"cut.y4m": testclip.Walk(),
		"cut.mkv": testclip.Read(t, testclip.Convert(t, testclip.Walk(), lossless, "whole.mkv")),
		"cut.mp4": testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-movflags +faststart"+lossless, "whole.mp4")),
	} {
		got := decodeVideo(t, testclip.Write(t, t.TempDir(), name, complete[:len(complete)/2]), video.Options{})
		if n := len(got.times); n < testclip.Frames()/3 || n > testclip.Frames()/2+1 || !strings.Contains(fmt.Sprint(got.damage), "truncated") {
			t.Errorf("%s: %d frames of %d, damage %v", name, n, testclip.Frames(), got.damage)
		}
	}
}

func TestStreamWithoutTimestampsUsesFPS(t *testing.T) {
	path := testclip.Convert(t, testclip.Walk(), "-c:v mjpeg -q:v 1 -f mjpeg", "camera.mjpeg")
	assertWalkFrames(t, decodeVideo(t, path, video.Options{FPS: testclip.Rate}), testclip.Frames())
}

func TestDirectoryUsesNaturalOrder(t *testing.T) {
	dir := t.TempDir()
	for level, name := range []string{"img1.png", "IMG2.PNG", "img10.png", "img100.png"} {
		var file bytes.Buffer
		_ = png.Encode(&file, &image.Gray{Pix: bytes.Repeat([]byte{byte(60 * level)}, 4), Stride: 2, Rect: image.Rect(0, 0, 2, 2)})
		testclip.Write(t, dir, name, file.Bytes())
	}
	for _, name := range []string{"Thumbs.db", "._img1.png", "img3.png"} {
		testclip.Write(t, dir, name, "no image")
	}
	got := decodeVideo(t, dir, video.Options{FPS: 5})
	if !slices.Equal(got.times, []float64{0, 0.2, 0.6, 0.8}) || !slices.IsSortedFunc(got.images, bytes.Compare) {
		t.Errorf("times %v, or the order is wrong", got.times)
	}
	if !strings.Contains(fmt.Sprint(got.damage), "img3.png") {
		t.Errorf("the corrupt image is not named: %v", got.damage)
	}
}

func TestFromImageConvertsAnyImageType(t *testing.T) {
	orange := color.RGBA{250, 140, 20, 255}
	y, cb, cr := color.RGBToYCbCr(orange.R, orange.G, orange.B)
	bounds := image.Rect(3, 5, 10, 8)
	full := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio444)
	rgba := image.NewRGBA(bounds)
	for i := range full.Y {
		full.Y[i], full.Cb[i], full.Cr[i] = y, cb, cr
		copy(rgba.Pix[4*i:], []byte{orange.R, orange.G, orange.B, 255})
	}
	for _, img := range []image.Image{full, rgba, image.NewPaletted(bounds, color.Palette{orange})} {
		frame := video.FromImage(img, 2)
		if got := frame.Image.YCbCrAt(6, 2); resize.Validate(frame.Image) != nil || frame.Size != bounds.Size() || got != (color.YCbCr{Y: y, Cb: cb, Cr: cr}) {
			t.Errorf("%T: %v at the size %v", img, got, frame.Size)
		}
	}
}

func TestPasswordIsSentAndRedacted(t *testing.T) {
	const password = "p@ss/w#rd:1"
	clip := testclip.Read(t, testclip.Convert(t, testclip.Walk(), lossless, "clip.ts"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password || r.URL.Path != "/clip.ts" {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(clip)
	}))
	defer server.Close()
	url := strings.Replace(server.URL, "//", "//admin:"+password+"@", 1)
	got := decodeVideo(t, url+"/clip.ts", video.Options{})
	assertWalkFrames(t, got, testclip.Frames())
	_, err := video.Open(t.Context(), url+"/other?pwd=w0rd", video.Options{})
	if shown := got.info.Name + fmt.Sprint(err); !strings.Contains(shown, "401") || strings.Contains(shown, "w#rd") || strings.Contains(shown, "w%23rd") || strings.Contains(shown, "w0rd") {
		t.Error(shown)
	}
}

func TestStalledStreamTimesOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	if _, err := video.Open(t.Context(), server.URL, video.Options{Timeout: 300 * time.Millisecond}); !strings.Contains(fmt.Sprint(err), "no frame received") {
		t.Error(err)
	}
}

func TestCancelInterruptsBlockedRead(t *testing.T) {
	from, to := io.Pipe()
	defer to.Close()
	ctx, cancel := context.WithCancel(t.Context())
	source, err := video.Open(ctx, "-", video.Options{Stdin: io.MultiReader(bytes.NewReader(testclip.Walk()), from)})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for n := 0; err == nil; n++ {
		if n == testclip.Frames() {
			time.AfterFunc(10*time.Millisecond, cancel)
		}
		_, err = source.Read()
	}
	if cancel(); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestMissingFFmpegErrorHasInstallHint(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := video.Open(t.Context(), testclip.Write(t, t.TempDir(), "a.mp4", "some bytes"), video.Options{})
	if !strings.Contains(fmt.Sprint(err), "install ffmpeg") {
		t.Error(err)
	}
	assertWalkFrames(t, decodeWalk(t), testclip.Frames())
}

func TestDecodingErrorMarksFramesUntilKeyFrame(t *testing.T) {
	const delimiter = "\x00\x00\x00\x01\x09"
	options := "-vf tpad=stop=20:stop_mode=clone,noise=alls=9:allf=t -c:v libx264 -preset ultrafast -qp 10 -g 25 -aud 1"
	units := bytes.Split(testclip.Read(t, testclip.Convert(t, testclip.Walk(), options, "clip.h264")), []byte(delimiter))
	units[1+18] = units[1+18][:len(units[1+18])/2]
	source, err := video.Open(t.Context(), "-", video.Options{Threads: 1, Stdin: bytes.NewReader(bytes.Join(units, []byte(delimiter)))})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var flags []string
	for frame, err := source.Read(); !errors.Is(err, io.EOF); frame, err = source.Read() {
		if err != nil || frame.KeyFrame != (len(flags)%25 == 0) {
			t.Fatalf("frame %d: KeyFrame %v, error %v", len(flags), frame.KeyFrame, err)
		}
		flags = append(flags, map[bool]string{false: ".", true: "x"}[frame.Corrupt])
	}
	// A decoder that runs ahead may flag some frames before the 18th too.
	if slices.Contains(flags[:3], "x") || slices.Contains(flags[18:25], ".") || slices.Contains(flags[25:], "x") {
		t.Errorf("corrupt frames: %s", strings.Join(flags, ""))
	}
}
