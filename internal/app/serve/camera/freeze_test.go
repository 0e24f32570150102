package camera

import (
	"bytes"
	"errors"
	"image"
	"io"
	"testing"
	"time"

	"github.com/stance/stance/internal/synth/testclip"
	"github.com/stance/stance/video"
)

// measureFreeze returns the longest and the final frozen duration of an encoded stream.
func measureFreeze(t *testing.T, stream []byte) (longest, final time.Duration) {
	source, err := video.Open(t.Context(), "-", video.Options{Stdin: bytes.NewReader(stream)})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var detector freezeDetector
	for {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			return longest, final
		} else if err != nil {
			t.Fatal(err)
		}
		final = detector.update(time.Unix(0, int64(frame.Time*float64(time.Second))), frame)
		longest = max(longest, final)
	}
}

func TestFreezeDetectorOnEncodedStreams(t *testing.T) {
	const (
		// room is a textured static image at 2 frames per second.
		room = "trim=end_frame=1,scale=320:192,noise=c0s=30,loop=-1:1,setpts=N/2/TB"
		// The clock's digits change every second.
		clock = "[room];testsrc=s=320x240:r=2,crop=80:60:230:90,scale=64:12[clock];[room][clock]overlay=8:6"
		noise = ",noise=alls=2:allf=t"
		h264  = " -c:v libx264 -preset ultrafast -qp 32 -threads 1"
		mjpeg = " -c:v mjpeg -q:v 10"
	)
	for name, c := range map[string]struct {
		options string
		frozen  bool
	}{
		"static room, key frame every 10 s":   {room + noise + h264 + " -g 20", false},
		"static room, key frame every 60 s":   {room + noise + h264 + " -g 120", false},
		"static room with a clock":            {room + noise + clock + h264 + " -g 20", false},
		"static room in MJPEG":                {room + noise + mjpeg, false},
		"short clip in a loop":                {"trim=1:3,loop=-1:20,setpts=N/2/TB" + h264 + " -g 20", false},
		"frozen image":                        {room + h264 + " -g 4", true},
		"frozen image, key frame every 10 s":  {room + h264 + " -g 20", true},
		"frozen image with a clock":           {room + clock + h264 + " -g 4", true},
		"frozen image with a clock, in MJPEG": {room + clock + mjpeg, true},
		"frozen image with a vertical clock":  {room + clock + ",transpose" + h264 + " -g 4", true},
		"blank image with a clock":            {room + ",drawbox=t=fill" + clock + h264 + " -g 4", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testclip.Convert(t, testclip.Walk(), "-t 40 -r 2 -filter_complex "+c.options, "stream.mkv")
			longest, final := measureFreeze(t, testclip.Read(t, path))
			if c.frozen && final < 25*time.Second || !c.frozen && longest > defaultFrozenAfter {
				t.Errorf("frozen for %v at the end, and for at most %v", final, longest)
			}
		})
	}
}

func TestFreezeDetectorWithoutKeyFrames(t *testing.T) {
	var detector freezeDetector
	now, frame := time.Unix(0, 0), video.Frame{Image: image.NewYCbCr(image.Rect(0, 0, 160, 120), image.YCbCrSubsampleRatio420), KeyFrame: true}
	for connection := range 2 {
		if now = now.Add(time.Minute); detector.update(now, frame) != 0 {
			t.Errorf("the cached key frame of connection %d reads as frozen", connection)
		}
	}
	frame.KeyFrame, frame.Time = false, 1
	if detector.update(now.Add(time.Minute), frame) != 0 || detector.update(now.Add(maxKeyFrameInterval), frame) == 0 {
		t.Errorf("identical frames must read as frozen only after %v", maxKeyFrameInterval)
	}
}
