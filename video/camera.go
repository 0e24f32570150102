package video

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// preferredCameraRate is requested first on macOS, where ffmpeg's default of 29.97 matches few cameras.
const preferredCameraRate = 30

// camera is a local capture device.
type camera struct {
	system string // a value of runtime.GOOS
	name   string
}

// parseCamera recognizes "camera:NAME" and Linux device paths.
func parseCamera(input string) (*camera, bool) {
	if name, ok := strings.CutPrefix(input, "camera:"); ok {
		return &camera{runtime.GOOS, name}, true
	}
	if strings.HasPrefix(input, "/dev/video") || strings.HasPrefix(input, "/dev/v4l/") {
		return &camera{"linux", input}, true
	}
	return nil, false
}

// inputArgs returns ffmpeg's input options. Only macOS requires a frame rate.
func (c *camera) inputArgs(rate float64) []string {
	switch {
	case c.system == "darwin":
		return []string{"-f", "avfoundation", "-framerate", strconv.FormatFloat(rate, 'f', -1, 64), "-i", c.name + ":none"}
	case c.system == "windows":
		return []string{"-f", "dshow", "-i", "video=" + c.name}
	case strings.HasPrefix(c.name, "/"):
		return []string{"-f", "v4l2", "-i", c.name}
	}
	return []string{"-f", "v4l2", "-i", "/dev/video" + c.name}
}

// parseCameraMode returns the maximum rate in a line such as "[error]   1280x720@[1.000000 25.000000]fps".
// avfoundation lists a camera's modes so when the requested rate is not the maximum of any.
func parseCameraMode(line []byte) (float64, bool) {
	_, rates, found := bytes.Cut(line, []byte("@["))
	if !found {
		return 0, false
	}
	var minRate, maxRate float64
	_, err := fmt.Sscanf(string(rates), "%f %f]fps", &minRate, &maxRate)
	return maxRate, err == nil && maxRate > 0
}

// selectCameraRate returns the element of rates that is nearest to preferredCameraRate.
func selectCameraRate(rates []float64) float64 {
	return slices.MinFunc(rates, func(a, b float64) int {
		return cmp.Compare(math.Abs(math.Log(a/preferredCameraRate)), math.Abs(math.Log(b/preferredCameraRate)))
	})
}
