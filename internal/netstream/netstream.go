// Package netstream connects ffmpeg to a URL without putting the URL in ffmpeg's arguments, which every local
// user can read. Any part of a URL after the host may be a secret, as may its user information.
//
// RTSP is received here and piped to ffmpeg. HTTP is received here and relayed, since ffmpeg may need to seek
// or to fetch playlist segments. For any other scheme, ffmpeg reads the URL from its standard input.
package netstream

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stance/stance/internal/ffmpeg"
)

// Options configures Open.
type Options struct {
	// Timeout is the caller's limit on the time without a frame. No shorter network timeout applies.
	Timeout time.Duration
	// LegacyFFmpeg restricts the stream to the features of ffmpeg 4.4.
	LegacyFFmpeg bool
}

// Stream is the input of one ffmpeg process.
type Stream struct {
	// Args are ffmpeg's input options, and end with -i and its value.
	Args []string
	// Env holds additional environment variables.
	Env []string
	// Stdin is ffmpeg's standard input, or nil.
	Stdin io.Reader
	// FPS is the measured frame rate, or 0 if ffmpeg determines it.
	FPS float64

	redactor   *ffmpeg.Redactor
	corruption corruptionLog
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	mu  sync.Mutex
	err error
}

// analyzeDuration limits ffmpeg's stream analysis, in microseconds. The default is 5 s.
const analyzeDuration = "500000"

var probeArgs = []string{"-analyzeduration", analyzeDuration, "-fpsprobesize", "0"}

// Open prepares a stream, which ends when ctx is canceled. For RTSP it returns after the first key frame.
// Its errors contain no secrets.
func Open(ctx context.Context, rawURL string, o Options) (*Stream, error) {
	s := &Stream{redactor: ffmpeg.NewRedactor(rawURL)}
	ctx, s.cancel = context.WithCancel(ctx)
	var err error
	switch scheme, _, _ := strings.Cut(strings.ToLower(rawURL), "://"); scheme {
	case "rtsp", "rtsps":
		err = s.openRTSP(ctx, rawURL, o.Timeout)
	case "http", "https":
		err = s.openHTTP(ctx, rawURL)
	default:
		err = s.openNative(scheme, rawURL, o.LegacyFFmpeg)
	}
	if err != nil {
		s.setError(err)
		if ctx.Err() != nil {
			s.Close()
			return nil, context.Cause(ctx)
		}
		s.Close()
		return nil, s.Err()
	}
	return s, nil
}

// Err returns the latest network error, which explains a failure better than ffmpeg can, or nil.
func (s *Stream) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Stream) setError(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = errors.New(s.redactor.Redact(err.Error()))
}

// IsCorrupt reports whether the frame with ffmpeg's timestamp seconds depends on a lost packet.
// Call it for the frames in order.
func (s *Stream) IsCorrupt(seconds float64) bool { return s.corruption.lookUp(seconds) }

// Close disconnects, and waits for the stream's goroutines.
func (s *Stream) Close() {
	s.cancel()
	s.goroutines.Wait()
}

// newTLSConfig accepts what cameras offer: a self-signed certificate, and often an old protocol version or cipher.
// The connection is encrypted, but the peer is not authenticated.
func newTLSConfig() *tls.Config {
	config := &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if !strings.Contains(suite.Name, "RC4") && !strings.Contains(suite.Name, "3DES") {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	return config
}
