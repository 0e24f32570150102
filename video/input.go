package video

import (
	"cmp"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stance/stance/internal/ffmpeg"
)

// decoderInput specifies ffmpeg's input: a camera, a URL, or the given args.
type decoderInput struct {
	camera *camera
	url    string
	args   []string // end with -i and its value
	stdin  io.Reader
	env    []string
	// expectedSize is the display size according to a file's index, or zero.
	expectedSize image.Point
}

// containers are ffmpeg's names for the formats that cannot reference other files.
const containers = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,dhav,nut,ivf,gif,h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe,yuv4mpegpipe"

func fileInput(path string, o Options) decoderInput {
	var args []string
	if o.SelfContained {
		args = append(args, "-format_whitelist", containers)
	}
	rawExtensions := []string{".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"}
	if cmp.Or(o.FPS, defaultFPS) != defaultFPS && slices.Contains(rawExtensions, strings.ToLower(filepath.Ext(path))) {
		args = append(args, "-framerate", strconv.FormatFloat(o.FPS, 'f', -1, 64)) // they have no timestamps
	}
	return decoderInput{args: append(args, "-i", ffmpeg.File(path))}
}

// remoteInput recognizes cameras and URLs.
func remoteInput(input string) (decoderInput, bool) {
	if c, ok := parseCamera(input); ok {
		return decoderInput{camera: c}, true
	}
	return decoderInput{url: input}, ffmpeg.IsURL(input)
}

// isRemote reports whether the input is a camera or a URL, which may stall.
func (in decoderInput) isRemote() bool { return in.camera != nil || in.url != "" }
