package netstream

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// entryHost is the host in ffmpeg's arguments. The relay redirects it to the real URL.
	entryHost = "input.invalid"
	// tlsHostSuffix follows the hex-encoded host of an https URL. ffmpeg sees only http URLs, since
	// it would tunnel an https request through the relay.
	tlsHostSuffix = ".tls.invalid"
	relayUsername = "stance"
	// maxManifestSize is the limit in bytes of an HLS playlist or a DASH manifest.
	maxManifestSize = 16 << 20
)

var (
	httpsOriginPattern = regexp.MustCompile(`(?im)(^|["'>])(https://[^/\s"'<?]+)`)
	manifestPattern    = regexp.MustCompile(`^\x{feff}?(#EXTM3U|<\?xml|<MPD)`)
	extensionPattern   = regexp.MustCompile(`^\.\w{2,5}$`)
)

// relay is a loopback HTTP proxy for one ffmpeg process. It performs authentication and TLS.
// It serves only requests with a random token, which ffmpeg gets through its environment.
type relay struct {
	target        *url.URL
	credentials   []*url.Userinfo
	authorization string // the expected Proxy-Authorization header
	client        *http.Client
	proxy         *httputil.ReverseProxy
}

func (s *Stream) openHTTP(ctx context.Context, rawURL string) error {
	target, credentials, err := parseURL(rawURL)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	token := rand.Text()
	r := newRelay(target, credentials, token, s.setError)
	server := &http.Server{Handler: r, ReadHeaderTimeout: time.Minute, ErrorLog: r.proxy.ErrorLog}
	s.goroutines.Go(func() { _ = server.Serve(listener) })
	s.goroutines.Go(func() {
		<-ctx.Done()
		_ = server.Close()
		r.client.CloseIdleConnections()
	})
	entryURL := "http://" + entryHost + "/input"
	if extension := path.Ext(target.Path); extensionPattern.MatchString(extension) {
		entryURL += extension // ffmpeg detects some formats by it
	}
	s.Args = slices.Concat(probeArgs, []string{"-i", entryURL})
	s.Env = []string{fmt.Sprintf("http_proxy=http://%s:%s@%s", relayUsername, token, listener.Addr()), "no_proxy="}
	return nil
}

func newRelay(target *url.URL, credentials []*url.Userinfo, token string, reportError func(error)) *relay {
	jar, _ := cookiejar.New(nil) // it never fails
	r := &relay{target: target, credentials: credentials, authorization: formatBasicAuth(relayUsername, token)}
	r.client = &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: newTLSConfig(), DisableCompression: true},
		Jar:       jar,
		// ffmpeg follows redirects, since it resolves relative segment URLs against the final location.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	r.proxy = &httputil.ReverseProxy{
		Rewrite: rewriteRequest, Transport: r, ModifyResponse: rewriteResponse, FlushInterval: -1,
		ErrorLog: log.New(io.Discard, "", 0), // ffmpeg reports an interrupted response
		ErrorHandler: func(w http.ResponseWriter, request *http.Request, err error) {
			if urlErr, ok := errors.AsType[*url.Error](err); ok {
				err = urlErr.Err
			}
			if request.Context().Err() == nil {
				reportError(err)
			}
			w.WriteHeader(http.StatusBadGateway)
		},
	}
	return r
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	switch {
	case subtle.ConstantTimeCompare([]byte(request.Header.Get("Proxy-Authorization")), []byte(r.authorization)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="stance"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case request.URL.Hostname() == entryHost:
		w.Header().Set("Location", formatAlias(r.target))
		w.WriteHeader(http.StatusFound)
	default:
		r.proxy.ServeHTTP(w, request)
	}
}

// RoundTrip sends a request, and answers an authentication challenge from the target's host.
func (r *relay) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.client.Do(request.Clone(request.Context()))
	isUpgrade := r.target.Scheme == "http" && request.URL.Scheme == "https" && request.URL.Hostname() == r.target.Hostname()
	if !isUpgrade && (request.URL.Scheme != r.target.Scheme || request.URL.Host != r.target.Host) {
		return response, err
	}
	for _, user := range r.credentials {
		if err != nil || response.StatusCode != http.StatusUnauthorized {
			break
		}
		auth := newAuthenticator(user, response.Header.Values("WWW-Authenticate"))
		if auth == nil {
			break
		}
		_ = response.Body.Close()
		retry := request.Clone(request.Context())
		retry.Header.Set("Authorization", auth.authorize(retry.Method, retry.URL.RequestURI()))
		response, err = r.client.Do(retry)
	}
	return response, err
}

// rewriteManifest replaces each https URL that starts a line, an attribute or an element with its alias.
func rewriteManifest(manifest []byte) []byte {
	return httpsOriginPattern.ReplaceAllFunc(manifest, func(text []byte) []byte {
		match := httpsOriginPattern.FindSubmatch(text)
		origin, err := url.Parse(string(match[2]))
		if err != nil {
			return text
		}
		return slices.Concat(match[1], []byte(formatAlias(origin)))
	})
}

// formatAlias returns the URL by which ffmpeg requests u. URLs in its query stay as they are.
func formatAlias(u *url.URL) string {
	if u.Scheme != "https" {
		return u.String()
	}
	alias := *u
	alias.Scheme, alias.Host = "http", hex.EncodeToString([]byte(u.Host))+tlsHostSuffix
	return alias.String()
}

// rewriteRequest restores the https URL of an alias.
func rewriteRequest(request *httputil.ProxyRequest) {
	out := request.Out
	out.Host, out.RequestURI = "", ""
	out.URL.RawQuery = request.In.URL.RawQuery // ReverseProxy drops parameters that it cannot parse
	if encoded, isAlias := strings.CutSuffix(out.URL.Hostname(), tlsHostSuffix); isAlias {
		host, _ := hex.DecodeString(encoded) // an invalid host fails in RoundTrip
		out.URL.Scheme, out.URL.Host = "https", string(host)
	}
}

// rewriteResponse replaces the https URLs in a redirect or a manifest with their aliases.
func rewriteResponse(response *http.Response) error {
	response.Header.Del("Set-Cookie") // the client's jar has them
	if location, err := response.Location(); err == nil {
		response.Header.Set("Location", formatAlias(location))
	}
	if response.StatusCode != http.StatusOK && !strings.HasPrefix(response.Header.Get("Content-Range"), "bytes 0-") {
		return nil
	}
	body := struct {
		*bufio.Reader
		io.Closer
	}{bufio.NewReader(response.Body), response.Body}
	response.Body = body
	if prefix, _ := body.Peek(len("\ufeff#EXTM3U")); !manifestPattern.Match(prefix) {
		return nil
	}
	manifest, err := io.ReadAll(http.MaxBytesReader(nil, body, maxManifestSize))
	if err != nil {
		return fmt.Errorf("read the playlist: %w", err)
	}
	_ = body.Close()
	manifest = rewriteManifest(manifest)
	response.StatusCode, response.Body = http.StatusOK, io.NopCloser(bytes.NewReader(manifest))
	response.Header.Del("Content-Range")
	response.Header.Set("Content-Length", strconv.Itoa(len(manifest)))
	return nil
}
