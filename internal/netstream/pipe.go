package netstream

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"
)

// The frame rate is measured on the first maxRateFrames frames that arrive within rateTimeout.
const (
	maxRateFrames = 8
	rateTimeout   = 500 * time.Millisecond
)

// pipeFrames waits for r's first frames, and makes the stream's standard input read them and all later ones.
// The container is IVF, which carries a timestamp and a length for each frame of any codec. With MPEG-TS or a
// raw bitstream, ffmpeg would find the end of a frame only when the next one starts.
func (s *Stream) pipeFrames(r *receiver) error {
	first, ok := <-r.frames
	if !ok {
		return cmp.Or(s.Err(), errors.New("the stream ended before its first key frame"))
	}
	if r.codec.fourCC == "" {
		s.Stdin = &frameReader{buffer: first.data, frames: r.frames, encode: func(_ []byte, f frame) []byte { return f.data }}
		s.Args = slices.Concat(probeArgs, []string{"-f", "mpegts", "-i", "pipe:0"})
		return nil
	}
	buffer, timestamps := appendIVFHeader(nil, r.codec.fourCC), []int64{}
	for f, timeout := first, time.After(rateTimeout); ok; {
		buffer, timestamps = appendIVFFrame(buffer, f), append(timestamps, f.pts)
		if len(timestamps) == maxRateFrames {
			break
		}
		select {
		case f, ok = <-r.frames:
		case <-timeout:
			ok = false
		}
	}
	s.FPS = estimateFrameRate(timestamps)
	s.Stdin = &frameReader{buffer: buffer, frames: r.frames, encode: appendIVFFrame}
	// -copyts preserves the timestamps by which IsCorrupt identifies frames.
	s.Args = slices.Concat(r.codec.args, []string{"-copyts", "-probesize", "32", "-fpsprobesize", "0", "-f", "ivf", "-i", "pipe:0"})
	return nil
}

// estimateFrameRate returns the inverse of the median interval, or 1 if there is none.
func estimateFrameRate(timestamps []int64) float64 {
	timestamps = slices.Compact(slices.Sorted(slices.Values(timestamps)))
	if len(timestamps) < 2 {
		return 1
	}
	intervals := make([]int64, len(timestamps)-1)
	for i := range intervals {
		intervals[i] = timestamps[i+1] - timestamps[i]
	}
	slices.Sort(intervals)
	return clockRate / float64(intervals[(len(intervals)-1)/2])
}

func appendIVFHeader(dst []byte, fourCC string) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, struct { // a struct of fixed size cannot fail
		Signature           [4]byte
		Version, HeaderSize uint16
		FourCC              [4]byte
		Width, Height       uint16 // 0: the decoder finds them
		Rate, Scale         uint32 // the time base is Scale/Rate
		FrameCount, Unused  uint32
	}{Signature: [4]byte([]byte("DKIF")), HeaderSize: 32, FourCC: [4]byte([]byte(fourCC)), Rate: clockRate, Scale: 1})
	return dst
}

func appendIVFFrame(dst []byte, f frame) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(f.data)))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(f.pts))
	return append(dst, f.data...)
}

// frameReader reads buffer, and then each frame as encode appends it.
type frameReader struct {
	buffer []byte
	offset int
	frames <-chan frame
	encode func(dst []byte, f frame) []byte
}

func (r *frameReader) Read(p []byte) (int, error) {
	if r.offset == len(r.buffer) {
		f, ok := <-r.frames
		if !ok {
			return 0, io.EOF
		}
		r.buffer, r.offset = r.encode(r.buffer[:0], f), 0
	}
	n := copy(p, r.buffer[r.offset:])
	r.offset += n
	return n, nil
}
