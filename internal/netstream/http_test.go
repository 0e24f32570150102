package netstream_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icholy/digest"

	"github.com/stance/stance/internal/netstream"
	"github.com/stance/stance/internal/synth/testclip"
)

// secretQuery has a separator that net/url rejects.
const secretQuery = "token=" + secretMarker + ";a=%2F"

// requireAuth wraps next in Basic authentication, or in Digest authentication with the given algorithm.
func requireAuth(algorithm string, next http.Handler) http.Handler {
	challenge := &digest.Challenge{Realm: "camera", Nonce: "abc", Algorithm: algorithm, QOP: []string{"auth"}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, basicPassword, _ := r.BasicAuth()
		authorized, header := basicPassword == password, `Basic realm="camera"`
		if algorithm != "Basic" {
			authorized, header = false, challenge.String()
			if got, err := digest.ParseCredentials(r.Header.Get("Authorization")); err == nil {
				expected, _ := digest.Digest(challenge, digest.Options{
					Method: r.Method, URI: r.RequestURI, Count: got.Nc, Cnonce: got.Cnonce, Username: "admin", Password: password,
				})
				authorized = got.Response == expected.Response
			}
		}
		if !authorized {
			w.Header().Set("WWW-Authenticate", header)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// startHTTPServer returns the server's URL with credentials.
func startHTTPServer(t *testing.T, newServer func(http.Handler) *httptest.Server, handler http.Handler) string {
	server := newServer(handler)
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "//", "//admin:"+password+"@", 1)
}

func TestHTTPSeeksInMP4WithIndexAtEnd(t *testing.T) {
	path := testclip.Convert(t, testclip.Walk(), "-c:v libx264 -preset ultrafast -qp 0", "clip.mp4")
	for algorithm, newServer := range map[string]func(http.Handler) *httptest.Server{
		"Basic": httptest.NewServer, "MD5": httptest.NewServer, "SHA-256": httptest.NewTLSServer,
	} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			origin := startHTTPServer(t, newServer, requireAuth(algorithm, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.RequestURI != "/"+secretMarker+"?"+secretQuery {
					http.NotFound(w, r)
					return
				}
				http.ServeFile(w, r, path)
			})))
			source := openSource(t, origin+"/"+secretMarker+"?"+secretQuery)
			assertWalkFrames(t, readFrames(t, source, math.MaxInt), 0, testclip.Frames())
			if info := source.Info(); info.Live || info.Duration == 0 || source.Damage() != nil {
				t.Errorf("got %+v, damage %v", info, source.Damage())
			}
		})
	}
}

func TestHLSWithRedirectCookieAndSecondHost(t *testing.T) {
	playlistPath := testclip.Convert(t, testclip.Walk(), h264Options+"-hls_time 1 -hls_list_size 0", "clip.m3u8")
	files := http.FileServer(http.Dir(filepath.Dir(playlistPath)))
	secondHost := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("credentials were sent to another host")
		}
		files.ServeHTTP(w, r)
	}))
	defer secondHost.Close()
	playlist := strings.Replace(string(testclip.Read(t, playlistPath)), "clip1.ts", secondHost.URL+"/clip1.ts", 1)
	testclip.Write(t, filepath.Dir(playlistPath), "clip.m3u8", playlist)

	mux := http.NewServeMux()
	mux.HandleFunc("/start.m3u8", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		http.Redirect(w, r, "/"+secretMarker+"/clip.m3u8", http.StatusFound)
	})
	mux.HandleFunc("/"+secretMarker+"/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil {
			t.Error(err)
		}
		http.StripPrefix("/"+secretMarker, files).ServeHTTP(w, r)
	})
	source := openSource(t, startHTTPServer(t, httptest.NewTLSServer, requireAuth("MD5", mux))+"/start.m3u8")
	assertWalkFrames(t, readFrames(t, source, math.MaxInt), 0, testclip.Frames())
}

func TestHTTPMultipartJPEG(t *testing.T) {
	stream := testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-q:v 1", "clip.mjpeg"))
	origin := startHTTPServer(t, httptest.NewServer, requireAuth("MD5", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parts := multipart.NewWriter(w)
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary="+parts.Boundary())
		for _, image := range bytes.SplitAfter(stream, []byte("\xff\xd9"))[:testclip.Frames()] {
			part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"image/jpeg"}, "Content-Length": {fmt.Sprint(len(image))}})
			if err != nil {
				return
			}
			_, _ = part.Write(image)
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})))
	source := openSource(t, origin+"/video.cgi")
	frames := readFrames(t, source, testclip.Frames()-1)
	for i := range frames {
		frames[i].time = float64(i) / testclip.Rate // the stream has only arrival times
	}
	assertWalkFrames(t, frames, 0, testclip.Frames()-1)
	if !source.Info().Live {
		t.Error("the stream is not live")
	}
}

func TestHTTPErrors(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/list.m3u8", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+secretMarker+".ts\n#EXT-X-ENDLIST\n")
	})
	server := httptest.NewServer(requireAuth("Basic", mux))
	origin := strings.Replace(server.URL, "//", "//admin:"+password+"@", 1)
	assertOpenError(t, origin+"/"+secretMarker, "404 Not Found")
	assertOpenError(t, server.URL+"/?"+secretQuery, "401 Unauthorized")
	assertOpenError(t, origin+"/list.m3u8?"+secretQuery, "")
	server.Close()
	assertOpenError(t, origin+"/"+secretMarker, "refused")
}

func TestRelayRequiresItsToken(t *testing.T) {
	origin := startHTTPServer(t, httptest.NewServer, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request was relayed") }))
	stream, err := netstream.Open(t.Context(), origin+"/"+secretMarker, netstream.Options{})
	must(t, err)
	defer stream.Close()
	proxy, err := url.Parse(strings.TrimPrefix(stream.Env[0], "http_proxy="))
	must(t, err)
	proxy.User = url.UserPassword(proxy.User.Username(), "wrong")
	request := httptest.NewRequest(http.MethodGet, stream.Args[len(stream.Args)-1], nil)
	response, err := (&http.Transport{Proxy: http.ProxyURL(proxy)}).RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusProxyAuthRequired {
		t.Errorf("got status %d", response.StatusCode)
	}
}

func TestOtherSchemesKeepSecretsOutOfArguments(t *testing.T) {
	stream := testclip.Read(t, testclip.Convert(t, testclip.Walk(), h264Options, "clip.ts"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	finish := make(chan struct{})
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Write(stream)
			<-finish
			_ = conn.Close()
		}
	}()
	source := openSource(t, "tcp://"+listener.Addr().String()+"/it's?token="+secretMarker)
	close(finish)
	assertWalkFrames(t, readFrames(t, source, math.MaxInt), 0, testclip.Frames())
	must(t, listener.Close())
	assertOpenError(t, "rtmp://admin:"+password+"@"+listener.Addr().String()+"/live/"+secretMarker, "refused")
}
