package queue

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/stance/stance/internal/ffmpeg"
)

// requestTimeout limits one request, or the transfer of one chunk.
const requestTimeout = 10 * time.Second

// Server says how to reach NATS.
type Server struct {
	// URL may hold a user and password, or a token.
	URL string
	// User and Password, or Token, serve when the URL has none.
	User, Password, Token string
	// Creds, CA, Cert and Key are files, or empty.
	Creds, CA, Cert, Key string
	// Logf logs one line. It must be safe for concurrent use.
	Logf func(format string, args ...any)
}

// address is the URL without its secrets.
func (s Server) address() string { return s.URL[strings.LastIndex(s.URL, "@")+1:] }

// connect returns a connection that outlives any restart of the server.
func (s Server) connect(ctx context.Context) (*connection, error) {
	options := []nats.Option{
		nats.Name("stance"), nats.MaxReconnects(-1), nats.ReconnectWait(retryDelay), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // fail immediately while disconnected, not after a timeout
		nats.UserInfo(s.User, s.Password), nats.Token(s.Token),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { s.Logf("disconnected from %s; reconnecting", s.address()) }),
		nats.ReconnectHandler(func(*nats.Conn) { s.Logf("reconnected to %s", s.address()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.Logf("%s: %v", s.address(), err) }),
	}
	if s.Creds != "" {
		options = append(options, nats.UserCredentials(s.Creds))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(s.CA))
	}
	if s.Cert != "" {
		options = append(options, nats.ClientCert(s.Cert, s.Key))
	}
	address := s.URL
	if strings.Count(address, "://") == 1 { // not a list
		address = ffmpeg.EscapeURL(address)
	}
	conn, err := nats.Connect(address, options...)
	if _, repeatsURL := errors.AsType[*url.Error](err); repeatsURL {
		err = errors.New("not a URL such as nats://host:4222")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.address(), err)
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err == nil {
		_, err = js.AccountInfo(ctx)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w (start nats-server with --jetstream)", s.address(), err)
	}
	return &connection{js, make(chan struct{}, maxChunksInFlight)}, nil
}

// retry repeats an idempotent step. Failures while disconnected do not count toward the limit.
func retry(ctx context.Context, conn *nats.Conn, step func() error) error {
	const maxFailures = 6
	for failures := 0; ; {
		err := step()
		if conn.IsConnected() {
			failures++
		}
		if err == nil || failures == maxFailures || conn.IsClosed() {
			return err
		}
		if !sleep(ctx, retryDelay) {
			return context.Cause(ctx)
		}
	}
}
