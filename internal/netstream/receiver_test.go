package netstream

import (
	"slices"
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"
)

func TestReceiverBridgesTimestampDiscontinuities(t *testing.T) {
	r := newReceiver(nil, new(corruptionLog))
	var previous int64
	for i, timestamp := range []uint32{5_000_000, 5_009_000, 0, 9000, 1 << 30, 1<<30 + 9000} {
		r.enqueue(frame{timestamp: timestamp, isKey: true})
		pts := (<-r.frames).pts
		if delta := pts - previous; delta <= 0 || delta > maxLeadTicks || i%2 == 1 && delta != 9000 {
			t.Errorf("frame %d: the timestamp advances by %d", i, delta)
		}
		previous = pts
	}
}

// Each packet of the input is a byte of flags and length, followed by the payload.
func FuzzReceiver(f *testing.F) {
	f.Add([]byte("\x82\x65\x80\xc3\x7c\x85\x80\xa3\x7c\x45\x00"))
	f.Add([]byte("\x83\x26\x01\x80\x8e\x00\x00\x00\x00\x41\x32\x02\x02\x00\x01\xff\xff\x01\x02"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, videoFormat := range []format.Format{
			&format.H264{PacketizationMode: 1}, &format.H265{}, &format.MJPEG{}, &format.MPEG4Video{},
			&format.MPEG1Video{}, &format.VP8{}, &format.VP9{}, &format.AV1{},
		} {
			r := newReceiver(nil, new(corruptionLog))
			r.codec, _ = newCodec(videoFormat)
			var header rtp.Header
			for rest, frameCount := slices.Clone(data), 0; len(rest) > 0; {
				flags, end := rest[0], min(1+int(rest[0]&0x1f), len(rest))
				header.Marker, header.Timestamp, header.SequenceNumber = flags&0x80 != 0, header.Timestamp+uint32(flags&0x40), header.SequenceNumber+1+uint16(flags&0x20)
				r.handlePacket(&rtp.Packet{Header: header, Payload: rest[1:end:end]})
				for rest = rest[end:]; len(r.frames) > 0; frameCount++ {
					if f := <-r.frames; len(f.data) == 0 || frameCount == 0 && !f.isKey {
						t.Fatalf("%T: frame %d is %+v", videoFormat, frameCount, f)
					}
				}
			}
		}
	})
}
