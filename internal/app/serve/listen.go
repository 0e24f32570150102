package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/stance/stance/internal/app/serve/access"
)

// listen opens the port, and determines the token and the page's URL.
func (s *Service) listen(ctx context.Context) (err error) {
	address := s.Config.Listen
	if s.Config.LAN {
		_, port, _ := net.SplitHostPort(address)
		address = ":" + port
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if err := s.enableTLS(); err != nil {
		return err
	}
	s.Endpoint = access.NewEndpoint(s.listener.Addr().(*net.TCPAddr).AddrPort(), s.Config.TLS, s.Config.URL)
	if err := s.Endpoint.Save(s.Config.Data); err != nil {
		s.Log.Warn("stance login-link is unavailable in this run", "reason", err)
	}
	if s.Token == "" {
		if s.Token, err = access.LoadToken(s.Config.Data); s.Token == "" {
			return err
		} else if err != nil {
			s.Log.Warn("the token could not be saved, so it lasts only for this run", "reason", err)
		}
	}
	return s.Token.Check(s.Endpoint.IsPublic())
}

// enableTLS serves only HTTPS with the setting tls. Otherwise it offers HTTPS beside HTTP wherever other machines can
// connect, so that they can enter secrets.
func (s *Service) enableTLS() error {
	if !s.Config.TLS && s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		return nil
	}
	switch tlsConfig, err := s.loadTLSConfig(); {
	case err != nil && s.Config.TLS:
		return err
	case err != nil:
		s.Log.Warn("HTTPS is unavailable in this run", "reason", err)
	case s.Config.TLS:
		s.listener, s.hasTLS = tls.NewListener(s.listener, tlsConfig), true
	default:
		s.listener, s.hasTLS = access.NewDualListener(s.listener, tlsConfig), true
	}
	return nil
}

func (s *Service) loadTLSConfig() (config *tls.Config, err error) {
	cert, key := s.Config.TLSCert, s.Config.TLSKey
	if cert == "" {
		if cert, key, err = access.EnsureSelfSigned(s.Config.Data); err != nil {
			return nil, fmt.Errorf("making a certificate: %w", err)
		}
	}
	return access.NewTLSConfig(cert, key)
}

// serveHTTP serves requests until ctx ends.
func (s *Service) serveHTTP(ctx context.Context) error {
	server := &http.Server{
		Handler:     s.web.Handler(),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: 15 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// A browser that does not trust a self-signed certificate fails a handshake at every visit.
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // a stalled client blocked the shutdown
	}
	return nil
}
