//go:build unix

package video

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The script imitates avfoundation with a camera whose modes have 15, 25 and 60 frames per second.
const fakeAVFoundation = `#!/bin/sh
case "$*" in *"-f avfoundation -framerate 25 -i 0:none"*)
	exec %q -loglevel level+info -f lavfi -i color=s=64x48:r=25:d=1 -vf showinfo -f yuv4mpegpipe pipe:1
esac
echo "[avfoundation @ 0x1] [error] Selected framerate (30.000000) is not supported by the device." >&2
for rate in 15 25 60; do echo "[avfoundation @ 0x1] [error]   1280x720@[1.000000 $rate.000000]fps" >&2; done
exit 1
`

func TestMacCameraFallsBackToSupportedRate(t *testing.T) {
	realFFmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ffmpeg"), fmt.Appendf(nil, fakeAVFoundation, realFFmpeg), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	var info Info
	r, err := openDecoder(t.Context(), decoderInput{camera: &camera{"darwin", "0"}}, Options{}, &info)
	if err != nil {
		t.Fatal(err)
	}
	if _ = r.close(); info.FPS != 25 {
		t.Errorf("got %v frames per second, expected 25", info.FPS)
	}
}
