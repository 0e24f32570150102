package web

import (
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
)

// handleLogin accepts the code of a login link, in addition to the credentials of other requests.
func (s *Server) handleLogin(w http.ResponseWriter, r *http.Request) error {
	if !s.Endpoint.RedeemCode(access.BearerCredential(r)) && s.Sessions.Authorize(r) == nil {
		return errUnauthorized
	}
	if err := s.Sessions.LogIn(w, r); err != nil { // the session works until a restart
		s.Journal.Health.Report(err)
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Server) handleLogout(w http.ResponseWriter, r *http.Request) error {
	if err := s.Sessions.LogOut(w, r); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Server) handleInvite(w http.ResponseWriter, _ *http.Request) error {
	if !s.Endpoint.IsPublic() {
		return httpError{http.StatusConflict, "only this machine can reach stance: start it with --lan to let phones in"}
	}
	code, err := access.EncodeQRImage(s.Endpoint.NewLink())
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"page": s.Endpoint.PageURL(), "qr": code})
}

// handleLoginCode lets a logged-in browser continue over HTTPS, where it has no session yet.
func (s *Server) handleLoginCode(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, map[string]string{"code": s.Endpoint.NewCode()})
}

func (s *Server) handleStatus(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.buildStatus())
}

func (s *Server) handleCameras(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.Cameras.Statuses())
}

func (s *Server) handleAlerts(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.Alerts.OpenAlerts())
}

func (s *Server) handleAcknowledge(w http.ResponseWriter, r *http.Request) error {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no alert has 0
	if !s.Alerts.Acknowledge(func(cause *event.Event) bool { return cause.ID == id }) {
		return httpError{http.StatusNotFound, "no such alert is open"}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// handleFalseAlarm takes the event that raised an alert, which may have ended. A repeated request changes nothing.
func (s *Server) handleFalseAlarm(w http.ResponseWriter, r *http.Request) error {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 56) // no event has 0
	isCause := func(e event.Event) bool { return e.ID == id && e.Alert == id }
	s.falseAlarmMutex.Lock()
	defer s.falseAlarmMutex.Unlock()
	candidates := s.Alerts.OpenAlerts()
	if !slices.ContainsFunc(candidates, isCause) {
		marks, markErr := s.Journal.Events(r.Context(), store.Query{After: id, Types: []event.Type{event.FalseAlarm}, Limit: math.MaxInt32})
		stored, err := s.Journal.Events(r.Context(), store.Query{After: id - 1, Before: id + 1, Limit: 1})
		if err := errors.Join(markErr, err); err != nil {
			return err
		}
		if slices.ContainsFunc(marks, func(e event.Event) bool { return e.Alert == id }) {
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
		candidates = stored
	}
	index := slices.IndexFunc(candidates, isCause)
	if index < 0 {
		return httpError{http.StatusNotFound, "no alert started with this event"}
	}
	s.Journal.WaitUntilPublished(r.Context(), s.Alerts.MarkFalseAlarm(candidates[index]))
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Server) handleTest(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.Alerts.SendTest())
}

func (s *Server) withCamera(handle func(http.ResponseWriter, *http.Request, *camera.Camera) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		c := s.Cameras.Find(r.PathValue("id"))
		if c == nil {
			return httpError{http.StatusNotFound, "there is no such camera"}
		}
		return handle(w, r, c)
	}
}

func handleCamera(w http.ResponseWriter, _ *http.Request, c *camera.Camera) error {
	return writeJSON(w, c.Status())
}

func handleOutline(w http.ResponseWriter, _ *http.Request, c *camera.Camera) error {
	drawing := c.Outline()
	if drawing == nil {
		return httpError{http.StatusNotFound, "the room has not been seen yet"}
	}
	file, err := camera.EncodeOutline(drawing)
	if err != nil {
		return err
	}
	return writeBody(w, "image/png", file)
}

func handlePicture(w http.ResponseWriter, _ *http.Request, c *camera.Camera) error {
	if !c.Status().Pixels {
		return httpError{http.StatusForbidden, "this camera's pictures are private: set pixels: true to show them"}
	}
	file := c.View().JPEG()
	if file == nil {
		return httpError{http.StatusNotFound, "the camera is offline"}
	}
	return writeBody(w, "image/jpeg", file)
}
