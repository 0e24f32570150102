package netstream_test

import (
	"bytes"
	"crypto/tls"
	"net"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"

	"github.com/stance/stance/internal/synth/testclip"
)

var responseOK = base.Response{StatusCode: base.StatusOK}

// rtpRecording is the format and the packets of one track.
type rtpRecording struct {
	format  format.Format
	packets []*rtp.Packet
	closed  chan struct{}
}

// recordRTP returns the test clip as ffmpeg encodes and packetizes it.
func recordRTP(t *testing.T, options string) *rtpRecording {
	recording := &rtpRecording{closed: make(chan struct{})}
	server := &gortsplib.Server{Handler: recording, RTSPAddress: "127.0.0.1:0"}
	must(t, server.Start())
	defer server.Close()
	url := "rtsp://" + server.NetListener().Addr().String() + "/"
	command := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v error -i - "+options+" -strict experimental -pkt_size 700 -f rtsp -rtsp_transport tcp "+url)...)
	command.Stdin = bytes.NewReader(testclip.Walk())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	<-recording.closed
	return recording
}

func (r *rtpRecording) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	r.format = ctx.Description.Medias[0].Formats[0]
	return new(responseOK), nil
}

func (*rtpRecording) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return new(responseOK), nil, nil
}

func (r *rtpRecording) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	ctx.Session.OnPacketRTPAny(func(_ *description.Media, _ format.Format, packet *rtp.Packet) {
		r.packets = append(r.packets, packet.Clone())
	})
	return new(responseOK), nil
}

func (r *rtpRecording) OnSessionClose(*gortsplib.ServerHandlerOnSessionCloseCtx) { close(r.closed) }

// splitFrames groups the packets by timestamp.
func (r *rtpRecording) splitFrames() (frames [][]*rtp.Packet) {
	for i, packet := range r.packets {
		if i == 0 || packet.Timestamp != r.packets[i-1].Timestamp {
			frames = append(frames, nil)
		}
		frames[len(frames)-1] = append(frames[len(frames)-1], packet)
	}
	return frames
}

// rtspServer plays a recording to each client, and then keeps the connection open.
type rtspServer struct {
	recording  *rtpRecording
	useTLS     bool
	udpOnly    bool
	authMethod auth.VerifyMethod

	server  *gortsplib.Server
	stream  *gortsplib.ServerStream
	ready   chan struct{}
	writers sync.WaitGroup
}

// start returns the URL, with its password unescaped.
func (s *rtspServer) start(t *testing.T) string {
	s.ready = make(chan struct{})
	s.server = &gortsplib.Server{Handler: s, RTSPAddress: "127.0.0.1:0", WriteQueueSize: 4096, AuthMethods: []auth.VerifyMethod{s.authMethod}}
	scheme := "rtsp"
	if s.useTLS {
		selfSigned := httptest.NewTLSServer(nil)
		selfSigned.Close()
		s.server.TLSConfig, scheme = &tls.Config{Certificates: selfSigned.TLS.Certificates}, "rtsps"
	}
	if s.udpOnly {
		s.server.UDPRTPAddress, s.server.UDPRTCPAddress = findUDPPortPair(t)
	}
	must(t, s.server.Start())
	audio := &description.Media{Type: description.MediaTypeAudio, Formats: []format.Format{&format.G711{MULaw: true, SampleRate: 8000, ChannelCount: 1}}}
	video := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{s.recording.format}}
	s.stream = &gortsplib.ServerStream{Server: s.server, Desc: &description.Session{Medias: []*description.Media{audio, video}}}
	must(t, s.stream.Initialize())
	close(s.ready)
	t.Cleanup(func() {
		s.server.Close()
		s.writers.Wait()
		s.stream.Close()
	})
	return scheme + "://admin:" + password + "@" + s.server.NetListener().Addr().String() + "/" + secretMarker + "?token=" + secretMarker
}

// findUDPPortPair returns two free loopback addresses with an even port and the next one, as RTP requires.
func findUDPPortPair(t *testing.T) (rtpAddress, rtcpAddress string) {
	for {
		first, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		must(t, err)
		next := *first.LocalAddr().(*net.UDPAddr)
		next.Port++
		second, err := net.ListenUDP("udp", &next)
		_ = first.Close()
		if err == nil {
			_ = second.Close()
			if next.Port%2 == 1 {
				return first.LocalAddr().String(), next.String()
			}
		}
	}
}

func (s *rtspServer) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-s.ready
	switch {
	case !ctx.Conn.VerifyCredentials(ctx.Request, "admin", password):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case ctx.Path != "/"+secretMarker || ctx.Query != "token="+secretMarker:
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return new(responseOK), s.stream, nil
}

func (s *rtspServer) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if s.udpOnly && ctx.Transport.Protocol == gortsplib.ProtocolTCP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return new(responseOK), s.stream, nil
}

func (*rtspServer) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return new(responseOK), nil
}

// OnResponse starts playback when the session is ready for packets, which is after OnPlay returns.
func (s *rtspServer) OnResponse(conn *gortsplib.ServerConn, _ *base.Response) {
	if session := conn.Session(); session == nil || session.State() != gortsplib.ServerSessionStatePlay {
		return
	}
	s.writers.Go(func() {
		for packets := range slices.Chunk(s.recording.packets, 8) {
			time.Sleep(2 * time.Millisecond) // a burst would overflow a UDP socket's buffer
			for _, packet := range packets {
				_ = s.stream.WritePacketRTP(s.stream.Desc.Medias[1], packet.Clone()) // a failure shows as missing frames
			}
		}
	})
}
