package web

import (
	"net/http"
	"slices"
	"time"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/settings"
)

// Destination describes an output without its secrets.
type Destination struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Service    string `json:"service"`
	Escalation bool   `json:"escalation"`
	// Fixed reports that it is from the YAML file or the command line.
	Fixed bool `json:"fixed"`
}

// Output is a running destination.
type Output struct {
	Destination
	Health *notify.Health
	Queue  *delivery.Queue
}

// SetOutputs replaces the outputs that the page reports. Call it before the first request.
func (s *Server) SetOutputs(outputs []Output) { s.outputs.Store(&outputs) }

type destinationStatus struct {
	Destination
	delivery.Receipt
	Problem string `json:"problem,omitempty"`
}

// statusResponse is the current state of the service.
type statusResponse struct {
	Version  string          `json:"version"`
	Time     time.Time       `json:"time"`
	Cameras  []camera.Status `json:"cameras"`
	Alerts   []event.Event   `json:"alerts"`
	Problems []string        `json:"problems"`
	// Outputs is the number of Destinations.
	Outputs      int                 `json:"outputs"`
	Destinations []destinationStatus `json:"destinations"`
	// Demo reports that the only camera is the demo scene, which the first real one replaces.
	Demo bool `json:"demo,omitempty"`
}

func (s *Server) buildStatus() statusResponse {
	outputs := *s.outputs.Load()
	status := statusResponse{s.Version, time.Now().UTC(), s.Cameras.Statuses(), s.Alerts.OpenAlerts(), []string{}, len(outputs), []destinationStatus{}, false}
	for _, o := range outputs {
		status.Destinations = append(status.Destinations, destinationStatus{o.Destination, o.Queue.Receipt(), o.Health.Reason()})
	}
	for _, component := range s.listHealth() {
		if problem := component.Problem(); problem != "" {
			status.Problems = append(status.Problems, problem)
		}
	}
	if len(status.Cameras) == 0 {
		status.Problems = append(status.Problems, "There is no camera, so nothing is watched. Add one in Settings.")
	}
	for _, c := range status.Cameras {
		status.Demo = c.Key == settings.DemoKey
		if c.LooksRotated {
			status.Problems = append(status.Problems, c.Name+": the camera seems to be on its side, so alerts will be wrong. Turn it upright, or rotate it in its settings.")
		}
	}
	return status
}

func (s *Server) listHealth() []*notify.Health {
	all := slices.Clone(s.Components)
	for _, o := range *s.outputs.Load() {
		all = append(all, o.Health)
	}
	return all
}

// handleHealth answers 200 even when degraded: a supervisor that restarted the service then would lose unstored alerts.
func (s *Server) handleHealth(w http.ResponseWriter, _ *http.Request) {
	health, status := "ok", s.buildStatus()
	if len(status.Problems) > 0 || slices.ContainsFunc(status.Cameras, func(c camera.Status) bool { return c.Problem != "" }) {
		health = "degraded"
	}
	_ = writeJSON(w, map[string]string{"status": health})
}
