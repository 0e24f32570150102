// Package web serves the page, the JSON API, the stream of events and the metrics. docs/serve.md describes them.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/activity"
	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/journal"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/settings"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/app/serve/usererror"
)

//go:embed page
var page embed.FS

// writeTimeout is how long a client may leave a response unread before it is disconnected.
const writeTimeout = 30 * time.Second

// Server holds the dependencies of the HTTP handlers.
type Server struct {
	Sessions *access.Sessions
	Endpoint *access.Endpoint
	Version  string
	Cameras  *camera.List
	Settings *settings.Editor
	Log      *slog.Logger
	// HTTPS reports whether the port serves HTTPS.
	HTTPS   bool
	Alerts  *alert.Manager
	Journal *journal.Journal
	Store   *store.Store
	// Activity counts what is not in Store yet.
	Activity *activity.Recorder
	// Changed is sent when the cameras or the alerts change.
	Changed *notify.Signal
	// Components is the health of the store, its backup and the detector.
	Components []*notify.Health

	outputs         atomic.Pointer[[]Output]
	falseAlarmMutex sync.Mutex // makes a repeated request record nothing
	streams         atomic.Int32
	zonesMutex      sync.Mutex // keeps the stored zones and those in use the same
}

// Handler routes the requests.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	files, _ := fs.Sub(page, "page") // the name is valid
	mux.Handle("GET /{$}", http.FileServerFS(files))
	mux.Handle("GET /page/{file}", http.FileServerFS(page))
	mux.HandleFunc("GET /healthz", s.handleHealth)
	mux.Handle("POST /api/login", s.writeErrors(s.handleLogin))
	for pattern, handle := range map[string]handler{
		"POST /api/logout":                  s.handleLogout,
		"GET /api/invite":                   s.handleInvite,
		"GET /api/status":                   s.handleStatus,
		"GET /api/stream":                   s.handleStream,
		"GET /api/cameras":                  s.handleCameras,
		"GET /api/cameras/{id}":             s.withCamera(handleCamera),
		"GET /api/cameras/{id}/outline.png": s.withCamera(handleOutline),
		"GET /api/cameras/{id}/picture.jpg": s.withCamera(handlePicture),
		"PUT /api/cameras/{id}/zones":       s.withCamera(s.handlePutZones),
		"GET /api/alerts":                   s.handleAlerts,
		"POST /api/alerts/{id}/acknowledge": s.handleAcknowledge,
		"POST /api/test":                    s.handleTest,
		"GET /api/events":                   s.handleEvents,
		"GET /api/events.csv":               s.handleExport,
		"GET /api/events/{id}/replay":       s.handleReplay,
		"GET /api/activity":                 s.handleActivity,
		"POST /api/events/{id}/false-alarm": s.handleFalseAlarm,
		"POST /api/login-code":              s.handleLoginCode,

		"GET /api/settings":                            s.withSettings(nil),
		"PUT /api/settings/alerts":                     s.withSettings(s.putAlerts),
		"POST /api/settings/connection-test":           s.handleProbe,
		"POST /api/settings/cameras":                   s.withSettings(s.putCamera),
		"PUT /api/settings/cameras/{id}":               s.withSettings(s.putCamera),
		"DELETE /api/settings/cameras/{id}":            s.withID(s.Settings.RemoveCamera),
		"POST /api/settings/cameras/{id}/restore":      s.withID(s.Settings.RestoreCamera),
		"POST /api/settings/destinations":              s.withSettings(s.putDestination),
		"PUT /api/settings/destinations/{id}":          s.withSettings(s.putDestination),
		"DELETE /api/settings/destinations/{id}":       s.withID(s.Settings.RemoveDestination),
		"POST /api/settings/destinations/{id}/restore": s.withID(s.Settings.RestoreDestination),

		"GET /metrics": s.handleMetrics,
	} {
		mux.Handle(pattern, s.writeErrors(s.requireAuth(handle)))
	}
	return setSecurityHeaders(http.NewCrossOriginProtection().Handler(mux))
}

func setSecurityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		extendWriteDeadline(w)
		next.ServeHTTP(w, r)
	})
}

// extendWriteDeadline allows writeTimeout for the next part of a response.
func extendWriteDeadline(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only once the client has gone
}

// handler returns an error only before it has begun to reply.
type handler func(http.ResponseWriter, *http.Request) error

// httpError is an error with its HTTP status. Any other error means that the store failed.
type httpError struct {
	status  int
	message string
}

func (r httpError) Error() string { return r.message }

var errUnauthorized = httpError{http.StatusUnauthorized, "send the token as Authorization: Bearer TOKEN, or open a login link"}

// requireAuth cancels the request when its session ends, which closes a stream.
func (s *Server) requireAuth(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		session := s.Sessions.Authorize(r)
		if session == nil {
			return errUnauthorized
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(session, cancel)()
		return handle(w, r.WithContext(ctx))
	}
}

// writeErrors sends the error of handle as JSON.
func (s *Server) writeErrors(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		httpErr, isExpected := errors.AsType[httpError](err)
		if !isExpected {
			httpErr = httpError{http.StatusServiceUnavailable, usererror.Describe(err)}
		}
		if !isExpected && r.Context().Err() == nil {
			s.Log.Warn("a request failed", "request", r.Pattern, "reason", err)
		}
		w.Header().Set("Content-Type", "application/json")
		if httpErr.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(httpErr.status)
		_ = writeJSON(w, map[string]string{"error": httpErr.message})
	}
}

// readJSON decodes the body into dst. Its error says what was expected, since the decoder's may quote a secret.
func readJSON(w http.ResponseWriter, r *http.Request, dst any, expected string) error {
	const maxBodyBytes = 1 << 20
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	decoder.DisallowUnknownFields()
	if decoder.Decode(dst) != nil {
		return httpError{http.StatusBadRequest, "expected " + expected}
	}
	return nil
}

func writeJSON(w http.ResponseWriter, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return writeBody(w, "application/json", append(text, '\n'))
}

func writeBody(w http.ResponseWriter, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body) // fails only if the client has disconnected
	return nil
}
