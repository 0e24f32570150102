package serve

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/app/serve/store"
)

func newAlertRules(c *config.Config) alert.Rules {
	rules := alert.Rules{
		Repeat: time.Duration(c.Alerts.Repeat), OfflineAfter: time.Duration(c.Alerts.OfflineAfter), Night: c.Alerts.Night,
		InactiveAfter: map[string]time.Duration{"": time.Duration(c.Alerts.InactiveAfter)}, Names: map[string]string{},
	}
	if slices.ContainsFunc(c.Notifications, func(n push.Settings) bool { return n.Escalation }) {
		rules.EscalateAfter = time.Duration(c.Alerts.EscalateAfter)
	}
	for i := range c.Cameras {
		camera := &c.Cameras[i]
		rules.InactiveAfter[camera.Key()], rules.Names[camera.Key()] = time.Duration(camera.InactiveAfter), camera.Name
	}
	return rules
}

// resumeAlerts creates the alert manager in the state that the store implies.
func (s *Service) resumeAlerts(ctx context.Context, c *config.Config) {
	open, err := s.store.OpenAlerts(ctx)
	s.reportLoadError(err)
	s.alerts = alert.NewManager(newAlertRules(c), open, s.journal.Add, &s.changed)
	durations, err := s.store.InactiveDurations(ctx)
	s.reportLoadError(err)
	s.alerts.SetInactiveDurations(durations)
	for _, types := range alert.ResumedTypes() {
		latest, err := s.store.LatestEvents(ctx, types)
		s.reportLoadError(err)
		s.alerts.Resume(latest)
	}
	if len(open) > 0 {
		escalations, err := s.store.Events(ctx, store.Query{After: open[0].ID, Types: []event.Type{event.Escalated}, Limit: math.MaxInt32})
		s.reportLoadError(err)
		s.alerts.Resume(escalations)
	}
}
