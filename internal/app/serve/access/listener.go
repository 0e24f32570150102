package access

import (
	"bufio"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	// tlsHandshakeRecord is the first byte of a TLS connection. No HTTP method starts with it.
	tlsHandshakeRecord = 0x16
	firstByteTimeout   = 15 * time.Second
)

// dualListener accepts TLS and plain connections on one port.
type dualListener struct {
	net.Listener
	config   *tls.Config
	accepted chan acceptResult
	closed   chan struct{}
}

type acceptResult struct {
	conn net.Conn
	err  error
}

// NewDualListener returns a listener whose connections are TLS if the client starts a handshake, and otherwise plain.
func NewDualListener(inner net.Listener, config *tls.Config) net.Listener {
	l := &dualListener{inner, config, make(chan acceptResult), make(chan struct{})}
	go func() {
		defer close(l.closed)
		for {
			switch conn, err := inner.Accept(); {
			case err == nil:
				go l.detectProtocol(conn) // a silent client must not delay the others
			case errors.Is(err, net.ErrClosed):
				return
			default:
				select { // the server decides whether to continue
				case l.accepted <- acceptResult{nil, err}:
				case <-time.After(time.Second):
				}
			}
		}
	}()
	return l
}

func (l *dualListener) detectProtocol(conn net.Conn) {
	reader := bufio.NewReaderSize(conn, 1)
	_ = conn.SetReadDeadline(time.Now().Add(firstByteTimeout)) // the server replaces it
	first, err := reader.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	if conn = (bufferedConn{conn, reader}); first[0] == tlsHandshakeRecord {
		conn = tls.Server(conn, l.config)
	}
	select {
	case l.accepted <- acceptResult{conn, nil}:
	case <-l.closed:
		_ = conn.Close()
	}
}

func (l *dualListener) Accept() (net.Conn, error) {
	select {
	case result := <-l.accepted:
		return result.conn, result.err
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// IsConfidential reports whether r crossed no network unencrypted. For a proxy on this machine, its headers decide.
func IsConfidential(r *http.Request) bool {
	if r.TLS != nil {
		return true
	}
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err != nil || !peer.Addr().Unmap().IsLoopback() {
		return false
	}
	if protocol := r.Header.Get("X-Forwarded-Proto"); protocol != "" {
		return protocol == "https"
	}
	if origin := r.Header.Get("Origin"); strings.HasPrefix(origin, "https://") {
		return true
	}
	return r.Header.Get("X-Forwarded-For") == "" && r.Header.Get("Forwarded") == "" && isLoopbackHost(r.Host)
}

// isLoopbackHost tells a local browser from a proxy that passes Host on but adds no header of its own.
func isLoopbackHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
