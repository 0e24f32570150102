package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/fileio/csvfile"
)

const (
	defaultEvents, maxEvents = 100, 1000
	maxActivity              = 32 * 24 * time.Hour
)

func newParameterError(name, expected string) error {
	return httpError{http.StatusBadRequest, name + ": " + expected}
}

func (s *Server) parseQuery(values url.Values) (store.Query, error) {
	q := store.Query{Camera: values.Get("camera"), Alerts: values.Get("alerts") == "true", OldestFirst: values.Has("after")}
	statuses := s.Cameras.Statuses()
	if c := s.Cameras.Find(q.Camera); c != nil {
		q.Camera = c.Status().Key
	} else if i := slices.IndexFunc(statuses, func(c camera.Status) bool { return c.Name == q.Camera }); i >= 0 {
		q.Camera = statuses[i].Key
	}
	for name := range strings.FieldsFuncSeq(values.Get("type"), func(r rune) bool { return r == ',' }) {
		var t event.Type
		if err := t.UnmarshalText([]byte(name)); err != nil {
			return q, newParameterError("type", err.Error())
		}
		if !slices.Contains(q.Types, t) {
			q.Types = append(q.Types, t)
		}
	}
	var afterErr, beforeErr, err error
	q.After, afterErr = strconv.ParseInt(cmp.Or(values.Get("after"), "0"), 10, 56)
	q.Before, beforeErr = strconv.ParseInt(cmp.Or(values.Get("before"), "0"), 10, 56)
	if afterErr != nil || beforeErr != nil {
		return q, newParameterError("after and before", "expected an event's id")
	}
	if q.Limit, err = strconv.Atoi(cmp.Or(values.Get("limit"), strconv.Itoa(defaultEvents))); err != nil || q.Limit < 1 || q.Limit > maxEvents {
		return q, newParameterError("limit", fmt.Sprint("expected 1 to ", maxEvents))
	}
	return q, cmp.Or(parseTime(values, "from", &q.From), parseTime(values, "to", &q.To))
}

// parseTime leaves dst alone if the parameter is missing.
func parseTime(values url.Values, name string, dst *time.Time) error {
	if text := values.Get(name); text != "" && dst.UnmarshalText([]byte(text)) != nil {
		return newParameterError(name, "expected a time such as 2030-01-31T00:00:00Z")
	}
	return nil
}

func (s *Server) handleEvents(w http.ResponseWriter, r *http.Request) error {
	q, err := s.parseQuery(r.URL.Query())
	if err != nil {
		return err
	}
	events, err := s.Journal.Events(r.Context(), q)
	if err != nil && len(events) == 0 { // those in memory are worth having while the store fails
		return err
	}
	return writeJSON(w, append([]event.Event{}, events...))
}

// handleExport reads a page at a time, so that neither memory nor the store is held by a slow download.
func (s *Server) handleExport(w http.ResponseWriter, r *http.Request) error {
	q, err := s.parseQuery(r.URL.Query())
	if err != nil {
		return err
	}
	var zone config.TimeZone
	if err := zone.UnmarshalText([]byte(r.URL.Query().Get("time_zone"))); err != nil {
		return newParameterError("time_zone", err.Error())
	}
	q.OldestFirst, q.Limit = true, maxEvents
	events, err := s.Journal.Events(r.Context(), q)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="stance-events.csv"`)
	out := csvfile.NewWriter(w)
	_ = out.Write([]string{"id", "time", "camera", "type", "person", "posture", "zones", "alert", "message", "local_time"}) // Flush reports a failure
	for len(events) > 0 {
		extendWriteDeadline(w)
		for i := range events {
			_ = out.Write(formatRow(&events[i], zone.Location()))
		}
		q.After = events[len(events)-1].ID
		if events, err = s.Journal.Events(r.Context(), q); err != nil || out.Flush() != nil {
			panic(http.ErrAbortHandler) // so that the client detects the truncation
		}
	}
	_ = out.Flush() // fails only if the client has disconnected
	return nil
}

// formatRow gives the time twice, because spreadsheets do not read RFC 3339 as a date.
func formatRow(e *event.Event, location *time.Location) []string {
	number := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	return []string{
		number(e.ID), e.Time.In(location).Format(time.RFC3339), e.Camera, string(e.Type),
		number(int64(e.Person)), e.Posture, strings.Join(e.Zones, ", "), number(e.Alert), e.Message, e.Time.In(location).Format(time.DateTime),
	}
}

func (s *Server) handleReplay(w http.ResponseWriter, r *http.Request) error {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no event has 0
	replay, err := s.Store.Replay(r.Context(), id)
	if errors.Is(err, store.ErrNotFound) {
		return httpError{http.StatusNotFound, "this event has no replay"}
	} else if err != nil {
		return err
	}
	return writeBody(w, "application/json", replay)
}

func (s *Server) handleActivity(w http.ResponseWriter, r *http.Request) error {
	from, to := time.Now().Add(-24*time.Hour), time.Now()
	if err := cmp.Or(parseTime(r.URL.Query(), "from", &from), parseTime(r.URL.Query(), "to", &to)); err != nil {
		return err
	}
	if to.Sub(from) > maxActivity {
		return newParameterError("from", "expected at most 32 days")
	}
	_ = s.Activity.Flush(r.Context()) // what is stored can still be shown
	buckets, err := s.Store.Activity(r.Context(), from, to)
	if err != nil {
		return err
	}
	names := map[string]string{}
	for _, c := range s.Cameras.Statuses() {
		names[c.Key] = c.Name
	}
	for i := range buckets {
		buckets[i].Camera = cmp.Or(names[buckets[i].Camera], buckets[i].Camera)
	}
	return writeJSON(w, buckets)
}
