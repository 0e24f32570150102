package netstream_test

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"

	"github.com/stance/stance/internal/synth/testclip"
)

// The server keeps the connection open, so the last frame arrives only if no stage waits for the one after it.
func TestRTSPCodecs(t *testing.T) {
	for name, c := range map[string]struct {
		options      string
		decoderDelay int // in frames, inherent in the bitstream
	}{
		"H.264":               {options: h264Options},
		"H.264 with B-frames": {"-c:v libx264 -preset veryfast -qp 10 -g 10", 2},
		"H.265":               {options: "-c:v libx265 -preset ultrafast -tune zerolatency -x265-params qp=10:log-level=none"},
		"MJPEG":               {options: "-c:v mjpeg -q:v 1 -pix_fmt yuvj420p -huffman default -force_duplicated_matrix 1 -threads 1"},
		"MPEG-4":              {options: "-c:v mpeg4 -q:v 1"},
		"MPEG-2":              {"-c:v mpeg2video -q:v 1 -qmin 1 -threads 1", 1},
		"VP8":                 {options: "-c:v libvpx -deadline realtime -qmax 4 -b:v 5M"},
		"VP9":                 {options: "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -lag-in-frames 0 -qmax 4 -b:v 5M"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := openSource(t, (&rtspServer{recording: recordRTP(t, c.options)}).start(t))
			count := testclip.Frames() - c.decoderDelay
			assertWalkFrames(t, readFrames(t, source, count), 0, count)
			if info := source.Info(); !info.Live || info.FPS != testclip.Rate {
				t.Errorf("got %+v", info)
			}
		})
	}
}

func TestRTSPCarriesMPEGTS(t *testing.T) {
	recording := &rtpRecording{format: &format.MPEGTS{}}
	for payload := range slices.Chunk(testclip.Read(t, testclip.Convert(t, testclip.Walk(), h264Options, "clip.ts")), 7*188) {
		header := rtp.Header{Version: 2, PayloadType: 33, SequenceNumber: uint16(len(recording.packets))}
		recording.packets = append(recording.packets, &rtp.Packet{Header: header, Payload: payload})
	}
	assertWalkFrames(t, readFrames(t, openSource(t, (&rtspServer{recording: recording}).start(t)), 20), 0, 20)
}

func TestRTSPJPEGWithRestartMarkers(t *testing.T) {
	images := testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-frames:v 3 -q:v 1 -pix_fmt yuvj420p -huffman default -force_duplicated_matrix 1 -threads 2 -thread_type slice -slices 2", "clip.mjpeg"))
	jpegFormat := &format.MJPEG{}
	encoder, err := jpegFormat.CreateEncoder()
	must(t, err)
	recording := &rtpRecording{format: jpegFormat}
	for i, image := range strings.SplitAfter(string(images), "\xff\xd9")[:3] {
		packets, err := encoder.Encode([]byte(image))
		must(t, err)
		for _, packet := range packets {
			if packet.Timestamp = uint32(i * 90000 / testclip.Rate); packet.Payload[4] < 64 {
				t.Fatal("the test stream has no restart markers")
			}
		}
		recording.packets = append(recording.packets, packets...)
	}
	assertWalkFrames(t, readFrames(t, openSource(t, (&rtspServer{recording: recording}).start(t)), 3), 0, 3)
}

func TestRTSPTransportsAndAuthentication(t *testing.T) {
	recording := recordRTP(t, h264Options)
	for name, server := range map[string]*rtspServer{
		"Basic over UDP":                  {udpOnly: true, authMethod: auth.VerifyMethodBasic},
		"MD5 digest":                      {authMethod: auth.VerifyMethodDigestMD5},
		"SHA-256 digest, self-signed TLS": {useTLS: true, authMethod: auth.VerifyMethodDigestSHA256},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server.recording = recording
			typed := server.start(t)
			for _, input := range []string{typed, strings.Replace(typed, "admin:"+password, url.UserPassword("admin", password).String(), 1)} {
				source := openSource(t, input)
				assertWalkFrames(t, readFrames(t, source, testclip.Frames()), 0, testclip.Frames())
				must(t, source.Close())
			}
		})
	}
}

func TestRTSPErrors(t *testing.T) {
	server := &rtspServer{recording: &rtpRecording{format: &format.Generic{PayloadTyp: 96, RTPMa: "H263-1998/90000", ClockRat: 90000}}}
	input := server.start(t)
	assertOpenError(t, input, "H263")
	assertOpenError(t, input+"x", "404 Not Found")
	assertOpenError(t, strings.Replace(input, "admin", "guest", 1), "401 Unauthorized")
	assertOpenError(t, strings.Replace(input, "127.0.0.1:", "127.0.0.1:x", 1), "invalid URL")
	server.server.Close()
	assertOpenError(t, input, "refused")
}

func TestRTSPEndsWhenServerDisconnects(t *testing.T) {
	server := &rtspServer{recording: recordRTP(t, h264Options)}
	source := openSource(t, server.start(t))
	readFrames(t, source, testclip.Frames())
	server.server.Close()
	if frames := readFrames(t, source, 1); len(frames) != 0 {
		t.Error("got a frame after the end")
	}
}

func TestRTSPToleratesCameraQuirks(t *testing.T) {
	original := recordRTP(t, h264Options+"-threads 1 -slices 3")
	for name, c := range map[string]struct {
		edit              func(frameIndex int, packet *rtp.Packet) (keep bool)
		firstIndex, count int
	}{
		"start between key frames": {func(i int, _ *rtp.Packet) bool { return i >= 3 }, 10, testclip.Frames() - 10},
		"no marker bit":            {func(_ int, p *rtp.Packet) bool { p.Marker = false; return true }, 0, testclip.Frames() - 1},
		"marker bit on each slice": {func(i int, p *rtp.Packet) bool { p.Marker = true; return i >= 3 }, 10, testclip.Frames() - 11},
		"timestamp wraparound": {func(i int, p *rtp.Packet) bool {
			p.Timestamp = uint32((i - 5) * 90000 / testclip.Rate)
			return true
		}, 0, testclip.Frames()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := openSource(t, (&rtspServer{recording: editRecording(original, c.edit)}).start(t))
			assertWalkFrames(t, readFrames(t, source, c.count), c.firstIndex, c.count)
		})
	}
}

func editRecording(original *rtpRecording, edit func(frameIndex int, packet *rtp.Packet) (keep bool)) *rtpRecording {
	edited := &rtpRecording{format: original.format}
	for i, packets := range original.splitFrames() {
		for _, packet := range packets {
			if packet = packet.Clone(); edit(i, packet) {
				edited.packets = append(edited.packets, packet)
			}
		}
	}
	return edited
}

func TestRTSPPacketLossMarksFramesUntilKeyFrame(t *testing.T) {
	original := recordRTP(t, h264Options+"-threads 1 -slices 3")
	reference := readFrames(t, openSource(t, "-"), math.MaxInt)
	for name, c := range map[string]struct {
		isLost                    func(frameIndex int, packet *rtp.Packet) bool
		firstCorrupt, firstIntact int
	}{
		"whole frame":              {func(i int, _ *rtp.Packet) bool { return i == 4 }, 5, 10},
		"last packet of a frame":   {func(i int, p *rtp.Packet) bool { return i == 4 && p.Marker }, 4, 10},
		"part of a key frame":      {func(i int, p *rtp.Packet) bool { return i == 10 && p.Marker }, 10, 20},
		"frame before a key frame": {func(i int, _ *rtp.Packet) bool { return i == 9 }, 10, 10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recording := editRecording(original, func(i int, p *rtp.Packet) bool { return !c.isLost(i, p) })
			for _, frame := range readFrames(t, openSource(t, (&rtspServer{recording: recording, udpOnly: true}).start(t)), 22) {
				index := int(math.Round(frame.time * testclip.Rate))
				isAffected := index >= c.firstCorrupt && index < c.firstIntact
				// A decoder error may flag earlier frames too, when the decoder runs ahead in this burst.
				if isAffected && !frame.corrupt || index > c.firstIntact && frame.corrupt {
					t.Errorf("frame %d: corrupt is %v", index, frame.corrupt)
				}
				if difference := meanDifference(frame.luma, reference[index].luma); !isAffected && difference > 2.2 {
					t.Errorf("frame %d: mean difference %.1f", index, difference)
				}
			}
		})
	}
}
