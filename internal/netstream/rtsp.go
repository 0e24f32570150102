package netstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtcp"
)

// rtspProtocols are tried in order. TCP is first, since UDP loses packets on a congested network.
var rtspProtocols = []gortsplib.Protocol{gortsplib.ProtocolTCP, gortsplib.ProtocolUDP, gortsplib.ProtocolUDPMulticast}

var (
	errUnauthorized      = errors.New("the server returned 401 Unauthorized")
	errTransportRejected = errors.New("the server rejected the RTP transport")
)

func (s *Stream) openRTSP(ctx context.Context, rawURL string, timeout time.Duration) error {
	target, credentials, err := parseURL(rawURL)
	if err != nil {
		return err
	}
	if credentials == nil {
		credentials = []*url.Userinfo{nil}
	}
	for protocols := rtspProtocols; ; {
		target.User = credentials[0]
		r, err := s.playRTSP(ctx, base.URL(*target), protocols[0], timeout)
		switch {
		case err == nil:
			return s.pipeFrames(r)
		case errors.Is(err, errUnauthorized) && len(credentials) > 1:
			credentials = credentials[1:]
		case errors.Is(err, errTransportRejected) && len(protocols) > 1:
			protocols = protocols[1:]
		default:
			return err
		}
	}
}

// playRTSP starts one session, which lasts until ctx is canceled or the server ends it.
func (s *Stream) playRTSP(ctx context.Context, target base.URL, protocol gortsplib.Protocol, timeout time.Duration) (*receiver, error) {
	client := newRTSPClient(&target, protocol, timeout)
	if err := client.Start(); err != nil {
		return nil, err
	}
	sessionCtx, endSession := context.WithCancel(ctx)
	s.goroutines.Go(func() {
		<-sessionCtx.Done()
		client.Close()
	})
	r := newReceiver(sessionCtx.Done(), &s.corruption)
	if err := startPlayback(client, &target, r, endSession); err != nil {
		endSession()
		return nil, err
	}
	s.goroutines.Go(func() {
		defer endSession()
		if err := client.Wait(); sessionCtx.Err() == nil && !errors.Is(err, io.EOF) {
			s.setError(err)
		}
		close(r.frames) // no callback runs after Wait
	})
	return r, nil
}

func newRTSPClient(target *base.URL, protocol gortsplib.Protocol, timeout time.Duration) *gortsplib.Client {
	var auth *authenticator
	return &gortsplib.Client{
		Scheme: target.Scheme, Host: target.Host, Protocol: &protocol, TLSConfig: newTLSConfig(), UserAgent: "stance",
		ReadTimeout: 2 * timeout, AnyPortEnable: true,
		// gortsplib's own digest response ignores qop and never renews the nonce, so these hooks replace it.
		OnResponse: func(response *base.Response) {
			if response.StatusCode == base.StatusUnauthorized && target.User != nil {
				auth = newAuthenticator(target.User, response.Header["WWW-Authenticate"])
			}
		},
		OnRequest: func(request *base.Request) {
			if auth != nil {
				request.Header["Authorization"] = base.HeaderValue{auth.authorize(string(request.Method), request.URL.CloneWithoutCredentials().String())}
			}
		},
		// By default these write to the standard logger. The receiver detects loss from sequence numbers.
		OnTransportSwitch: func(error) {}, OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}
}

// startPlayback sets up the first supported video track, and passes its packets to r.
func startPlayback(client *gortsplib.Client, target *base.URL, r *receiver, onGoodbye func()) error {
	session, _, err := client.Describe(target)
	if err != nil {
		return convertStatusError(err)
	}
	track, err := findVideoTrack(session)
	if err != nil {
		return err
	}
	if _, err := client.Setup(session.BaseURL, track.media, 0, 0); err != nil {
		if err = convertStatusError(err); errors.Is(err, errUnauthorized) {
			return err
		}
		return fmt.Errorf("%w: %w", errTransportRejected, err) // cameras report it with many status codes
	}
	r.codec = track.codec
	client.OnPacketRTP(track.media, track.format, r.handlePacket)
	client.OnPacketRTCP(track.media, func(packet rtcp.Packet) {
		if _, ok := packet.(*rtcp.Goodbye); ok {
			onGoodbye()
		}
	})
	_, err = client.Play(nil)
	return convertStatusError(err)
}

func findVideoTrack(session *description.Session) (videoTrack, error) {
	var unsupported []string
	for _, media := range session.Medias {
		if media.Type != description.MediaTypeVideo {
			continue
		}
		for _, format := range media.Formats {
			switch codec, err := newCodec(format); {
			case err != nil:
				return videoTrack{}, err
			case codec != nil:
				return videoTrack{media, format, codec}, nil
			}
			unsupported = append(unsupported, format.RTPMap())
		}
	}
	if unsupported == nil {
		return videoTrack{}, errors.New("no video stream")
	}
	return videoTrack{}, fmt.Errorf("unsupported RTSP video format %q: set the camera to H.264, H.265 or MJPEG", strings.Join(unsupported, ", "))
}

func convertStatusError(err error) error {
	status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	switch {
	case !ok:
		return err
	case status.Code == base.StatusUnauthorized:
		return errUnauthorized
	}
	return fmt.Errorf("the server returned %d %s", status.Code, base.StatusMessages[status.Code])
}
