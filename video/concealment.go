package video

import (
	"bytes"
	"slices"
)

// concealmentMessages are the decoder messages that imply wrong pixels. Other errors do not count: some cameras
// cause a harmless one on every frame, such as a truncated SEI, and would be corrupt permanently.
var concealmentMessages = []string{
	"] concealing ", "] error while decoding MB", // H.264, MPEG-2 and MPEG-4
	"] Could not find ref with POC", "] Error constructing the frame RPS", "] The cu_qp_delta", "] CABAC_MAX_BIN", // H.265
	"] error y=", // MJPEG
}

// concealmentTracker derives Frame.Corrupt from the order of lines in ffmpeg's log. A decoder that runs ahead
// of the filters logs an error early, so the flag may be set a few frames before the first corrupt one.
type concealmentTracker struct {
	started        bool
	errorLogged    bool // since the previous frame
	keyFrameError  bool // in a key frame that has not been output yet
	referenceError bool // since the previous intact key frame
}

func (t *concealmentTracker) parseLine(line []byte) {
	isMatch := func(message string) bool { return bytes.Contains(line, []byte(message)) }
	if !bytes.HasPrefix(line, []byte("[info] ")) && slices.ContainsFunc(concealmentMessages, isMatch) { // decoders prefix their name
		t.errorLogged = true
		t.keyFrameError = t.keyFrameError || isMatch(" errors in I frame")
	}
}

// nextFrame reports whether the next output frame is corrupt.
func (t *concealmentTracker) nextFrame(isKey bool) bool {
	// Errors before the first frame come from joining a stream between key frames.
	errorLogged := t.errorLogged && (t.started || !isKey)
	t.started, t.errorLogged = true, false
	if isKey {
		t.referenceError, t.keyFrameError = t.keyFrameError, false
	} else {
		t.referenceError = t.referenceError || errorLogged
	}
	return errorLogged || t.referenceError
}
