package video

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// frameInfo is what ffmpeg logs about a frame, after rotation and before scaling.
type frameInfo struct {
	seconds     float64 // NaN when the frame has no timestamp
	size        image.Point
	pixelAspect float64
	isKey       bool
	corrupt     bool
}

// inputMetadata is what ffmpeg logs about the input before the first frame.
type inputMetadata struct {
	duration    float64   // seconds, 0 when unknown
	untimed     bool      // a stream of JPEG images, whose timestamps ffmpeg generates
	stream      string    // the description of the first video stream
	cameraRates []float64 // the frame rates that a macOS camera lists when it rejects the requested one
}

// decoderLog parses ffmpeg's log. parseLine never blocks, since ffmpeg would then block on its log
// while the decoder waits for a frame.
type decoderLog struct {
	mu          sync.Mutex
	input       inputMetadata
	concealment concealmentTracker
	queue       []frameInfo
	enqueued    chan struct{}
}

func newDecoderLog() *decoderLog { return &decoderLog{enqueued: make(chan struct{}, 1)} }

func (l *decoderLog) parseLine(line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, ok := parseFrameInfo(line); ok {
		info.corrupt = l.concealment.nextFrame(info.isKey)
		l.queue = append(l.queue, info)
		select {
		case l.enqueued <- struct{}{}:
		default:
		}
	} else if !bytes.HasPrefix(line, []byte("[Parsed_showinfo")) {
		l.concealment.parseLine(line)
		l.input.parseLine(line)
	}
}

func (m *inputMetadata) parseLine(line []byte) {
	if rest, ok := bytes.CutPrefix(line, []byte("[info]   Duration: ")); ok {
		var hours, minutes, seconds float64
		_, _ = fmt.Sscanf(string(rest), "%f:%f:%f", &hours, &minutes, &seconds) // "N/A" leaves 0
		m.duration = hours*3600 + minutes*60 + seconds
	} else if rest, ok := bytes.CutPrefix(line, []byte("[info] Input #0, ")); ok {
		format, _, _ := strings.Cut(string(rest), ",")
		m.untimed = strings.Contains(format, "jpeg")
	} else if m.stream == "" && bytes.Contains(line, []byte("  Stream #0:")) && bytes.Contains(line, []byte(": Video: ")) {
		m.stream = string(line)
	} else if rate, ok := parseCameraMode(line); ok && m.stream == "" {
		m.cameraRates = append(m.cameraRates, rate)
	}
}

// parseFrameInfo parses a line such as "[info] n:   7 pts: 280000 pts_time:0.28 ... sar:1/1 s:320x240 i:P iskey:1 ...".
func parseFrameInfo(line []byte) (frameInfo, bool) {
	if !bytes.Contains(line, []byte(" pts_time:")) || bytes.HasPrefix(line, []byte("[info]  ")) { // indented: the file's own metadata
		return frameInfo{}, false
	}
	text := string(line)
	field := func(name string) string {
		_, value, _ := strings.Cut(text, name)
		value, _, _ = strings.Cut(strings.TrimLeft(value, " "), " ")
		return value
	}
	info := frameInfo{seconds: math.NaN(), pixelAspect: parseRatio(field(" sar:"), "/"), isKey: field(" iskey:") == "1"}
	if microseconds, err := strconv.ParseInt(field(" pts:"), 10, 64); err == nil {
		info.seconds = float64(microseconds) / 1e6
	}
	width, height, _ := strings.Cut(field(" s:"), "x")
	info.size.X, _ = strconv.Atoi(width)
	info.size.Y, _ = strconv.Atoi(height)
	return info, info.size.X > 0
}

func (l *decoderLog) metadata() inputMetadata {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.input
}

func (l *decoderLog) hasFrame() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.queue) > 0
}

// waitForFrame blocks until the queue is not empty. It reports false if logDone is closed first.
func (l *decoderLog) waitForFrame(logDone <-chan struct{}) bool {
	for !l.hasFrame() {
		select {
		case <-l.enqueued:
		case <-logDone:
			return l.hasFrame()
		}
	}
	return true
}

// peek returns the oldest frameInfo.
func (l *decoderLog) peek(logDone <-chan struct{}) (frameInfo, bool) {
	if !l.waitForFrame(logDone) {
		return frameInfo{}, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queue[0], true
}

// pop removes and returns the oldest frameInfo.
func (l *decoderLog) pop(logDone <-chan struct{}) (frameInfo, bool) {
	info, ok := l.peek(logDone)
	if ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.queue = slices.Delete(l.queue, 0, 1)
	}
	return info, ok
}
