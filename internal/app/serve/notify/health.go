package notify

import (
	"log/slog"
	"sync"

	"github.com/stance/stance/internal/app/serve/usererror"
)

// Health holds the error state of one component of the service. It logs changes, not every failed retry.
type Health struct {
	// ID names the component in metrics.
	ID string
	// Component names the component to the user, and Consequence says what its failure means.
	Component, Consequence string
	Log                    *slog.Logger

	mu      sync.Mutex
	problem string
}

// Report takes the outcome of the component's latest attempt.
func (h *Health) Report(err error) {
	problem := ""
	if err != nil {
		problem = usererror.Describe(err)
	}
	h.mu.Lock()
	before := h.problem
	h.problem = problem
	h.mu.Unlock()
	switch {
	case before != problem && problem != "":
		h.Log.Warn(h.Component+" is failing", "reason", err)
	case before != "" && problem == "":
		h.Log.Info(h.Component + " works again")
	}
}

// Reason is the cause of the failure in plain words, or empty while the component works.
func (h *Health) Reason() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.problem
}

// Problem is a message for the user, or empty while the component works.
func (h *Health) Problem() string {
	if reason := h.Reason(); reason != "" {
		return h.Component + " is failing: " + reason + ". " + h.Consequence
	}
	return ""
}
