package netstream

import (
	"bytes"
	"slices"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/vp8"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/vp9"
	"github.com/pion/rtp"
)

// videoTrack is the part of an RTSP session that is received.
type videoTrack struct {
	media  *description.Media
	format format.Format
	codec  *codec
}

// codec is the handling of one RTP payload format.
type codec struct {
	fourCC string   // empty for MPEG-TS, which is a container itself
	args   []string // additional ffmpeg input options
	// depacketize calls emit for each frame that packet completes. afterLoss reports a gap before packet.
	depacketize func(packet *rtp.Packet, afterLoss bool, emit func(frame))
}

// newCodec returns nil for an unsupported format.
func newCodec(f format.Format) (*codec, error) {
	switch f := f.(type) {
	case *format.H264:
		decoder, err := f.CreateDecoder()
		return &codec{"H264", nil, newAccessUnitAssembler(decoder.Decode, classifyH264, f.SPS, f.PPS).depacketize}, err
	case *format.H265:
		decoder, err := f.CreateDecoder()
		args := []string{"-c:v", "hevc"} // older releases know no FourCC for it
		return &codec{"HEVC", args, newAccessUnitAssembler(decoder.Decode, classifyH265, f.VPS, f.SPS, f.PPS).depacketize}, err
	case *format.MJPEG:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("MJPG", func(p *rtp.Packet) ([]byte, error) { return decodeJPEG(decoder, p) }, isAlwaysKey), err
	case *format.MPEG4Video:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("FMP4", decoder.Decode, func(data []byte) ([]byte, bool) { return prepareMPEG4(data, f.Config) }), err
	case *format.MPEG1Video:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("mpg2", decoder.Decode, func(data []byte) ([]byte, bool) {
			return data, bytes.Contains(data, []byte("\x00\x00\x01\xb3")) // a sequence header
		}), err
	case *format.VP8:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("VP80", decoder.Decode, func(data []byte) ([]byte, bool) { return data, vp8.IsRandomAccess(data) }), err
	case *format.VP9:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("VP90", decoder.Decode, func(data []byte) ([]byte, bool) { return data, vp9.IsRandomAccess(data) }), err
	case *format.AV1:
		decoder, err := f.CreateDecoder()
		return newFrameCodec("AV01", decoder.Decode, prepareAV1), err
	case *format.MPEGTS:
		return newFrameCodec("", func(p *rtp.Packet) ([]byte, error) { return p.Payload, nil }, isAlwaysKey), nil
	}
	return nil, nil
}

// newFrameCodec adapts an RTP decoder that returns whole frames. prepare returns a frame's bitstream, and whether it is a key frame.
func newFrameCodec[T any](fourCC string, decode func(*rtp.Packet) (T, error), prepare func(T) ([]byte, bool)) *codec {
	return &codec{fourCC: fourCC, depacketize: func(packet *rtp.Packet, _ bool, emit func(frame)) {
		if decoded, err := decode(packet); err == nil {
			if data, isKey := prepare(decoded); len(data) > 0 {
				emit(frame{data: data, timestamp: packet.Timestamp, isKey: isKey})
			}
		}
	}}
}

func isAlwaysKey(data []byte) ([]byte, bool) { return data, true }

// prepareMPEG4 puts the session's config before each intra-coded video object plane.
func prepareMPEG4(data, config []byte) ([]byte, bool) {
	if _, plane, _ := bytes.Cut(data, []byte("\x00\x00\x01\xb6")); len(plane) > 0 && plane[0]>>6 == 0 {
		return slices.Concat(config, data), true
	}
	return data, false
}

func prepareAV1(temporalUnit [][]byte) ([]byte, bool) {
	temporalDelimiter := []byte{byte(av1.OBUTypeTemporalDelimiter) << 3}                                // RTP omits it
	data, _ := av1.Bitstream(slices.Insert(slices.Clone(temporalUnit), 0, temporalDelimiter)).Marshal() // nil if invalid
	return data, av1.IsRandomAccess2(temporalUnit)
}

// decodeJPEG adds restart markers (RFC 2435, section 3.1.7), which many cameras use, to rtpmjpeg.
func decodeJPEG(decoder *rtpmjpeg.Decoder, packet *rtp.Packet) ([]byte, error) {
	const typeOffset, restartFlag, mainHeaderSize, restartHeaderSize = 4, 64, 8, 4
	payload := packet.Payload
	if len(payload) < mainHeaderSize+restartHeaderSize || payload[typeOffset]&restartFlag == 0 {
		return decoder.Decode(packet)
	}
	plain := *packet
	plain.Payload = slices.Concat(payload[:mainHeaderSize], payload[mainHeaderSize+restartHeaderSize:])
	plain.Payload[typeOffset] &^= restartFlag
	image, err := decoder.Decode(&plain)
	if err != nil {
		return nil, err
	}
	defineRestartInterval := []byte{0xff, 0xdd, 0, 4, payload[mainHeaderSize], payload[mainHeaderSize+1]}
	return slices.Insert(image, 2, defineRestartInterval...), nil // after the start-of-image marker
}
