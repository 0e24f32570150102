package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/settings"
	"github.com/stance/stance/internal/app/serve/usererror"
)

var errNotConfidential = httpError{http.StatusForbidden, "addresses, passwords and tokens are accepted only over HTTPS, or on the computer that runs stance"}

type settingsResponse struct {
	settings.View
	// AcceptsSecrets reports whether this connection may carry them, and HTTPS whether this port serves HTTPS.
	AcceptsSecrets bool `json:"accepts_secrets"`
	HTTPS          bool `json:"https"`
}

// withSettings replies with the settings after a successful change, which may be nil.
func (s *Server) withSettings(change func(w http.ResponseWriter, r *http.Request, id string) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if change != nil {
			if err := change(w, r, r.PathValue("id")); err != nil {
				return classifySettingsError(err)
			}
		}
		return writeJSON(w, settingsResponse{s.Settings.View(), access.IsConfidential(r), s.HTTPS})
	}
}

// withID is withSettings for a change without a body.
func (s *Server) withID(change func(id string) error) handler {
	return s.withSettings(func(_ http.ResponseWriter, _ *http.Request, id string) error { return change(id) })
}

func classifySettingsError(err error) error {
	if errors.Is(err, settings.ErrNotFound) {
		return httpError{http.StatusNotFound, err.Error()}
	}
	if _, isInvalid := errors.AsType[settings.InvalidError](err); isInvalid {
		return httpError{http.StatusBadRequest, err.Error()}
	}
	return err
}

func readCameraChange(ctx context.Context, w http.ResponseWriter, r *http.Request) (change settings.CameraChange, err error) {
	if err := readJSON(w, r, &change, "a JSON object with name, rotate and connection"); err != nil || change.Connection == nil {
		return change, err
	}
	if !access.IsConfidential(r) {
		return change, errNotConfidential
	}
	return change, change.Connection.Resolve(ctx)
}

func (s *Server) putCamera(w http.ResponseWriter, r *http.Request, id string) error {
	ctx, cancel := context.WithTimeout(r.Context(), camera.ProbeTimeout)
	defer cancel()
	change, err := readCameraChange(ctx, w, r)
	if err != nil {
		return err
	}
	return s.Settings.PutCamera(id, change)
}

// handleProbe tests a camera's connection. The parameter id names the camera whose stored connection is the default.
func (s *Server) handleProbe(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), camera.ProbeTimeout)
	defer cancel()
	change, err := readCameraChange(ctx, w, r)
	if err != nil {
		return classifySettingsError(err)
	}
	cameraConfig, err := s.Settings.PreviewCamera(r.URL.Query().Get("id"), change)
	if err != nil {
		return classifySettingsError(err)
	}
	probe, err := camera.RunProbe(ctx, &cameraConfig)
	if err != nil {
		s.Log.Warn("a connection test failed", "reason", err)
		return httpError{http.StatusUnprocessableEntity, usererror.Describe(err)}
	}
	return writeJSON(w, probe)
}

func (s *Server) putDestination(w http.ResponseWriter, r *http.Request, id string) error {
	var change settings.DestinationChange
	if err := readJSON(w, r, &change, "a JSON object with name, escalation and connection"); err != nil {
		return err
	}
	if change.Connection != nil && !access.IsConfidential(r) {
		return errNotConfidential
	}
	return s.Settings.PutDestination(id, change)
}

// putAlerts keeps the values that the body omits.
func (s *Server) putAlerts(w http.ResponseWriter, r *http.Request, _ string) error {
	alerts := s.Settings.View().Alerts
	if err := readJSON(w, r, &alerts, "the alerts of GET /api/settings, with times of day as HH:MM and a known time zone"); err != nil {
		return err
	}
	return s.Settings.SetAlerts(alerts)
}
