// Package serve is the service that monitors cameras continuously. It only wires the components in its subpackages:
//
//	camera ─▶ alert ─▶ journal ─▶ store
//	   │        │         └─▶ web, and a delivery queue for each of push, webhook and mqtt
//	   └────────┴─▶ the current state ─▶ mqtt, web
//
// There is no backpressure: each output reads at its own rate.
package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/activity"
	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/journal"
	"github.com/stance/stance/internal/app/serve/mqtt"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/settings"
	"github.com/stance/stance/internal/app/serve/store"
	"github.com/stance/stance/internal/app/serve/web"
)

// Service is one run of the service. Fill in the exported fields, then call Initialize and Run.
type Service struct {
	Config *config.Config
	// Token is read from the data directory, or made, if it is empty.
	Token   access.Token
	Version string
	Log     *slog.Logger
	// ShowDemo runs the demo scene until a camera is added on the page.
	ShowDemo bool

	// Endpoint is set by Initialize.
	Endpoint *access.Endpoint

	store     *store.Store
	journal   *journal.Journal
	alerts    *alert.Manager
	activity  activity.Recorder
	cameras   camera.List
	changed   notify.Signal
	replays   chan replay
	settings  *settings.Editor
	web       web.Server
	listener  net.Listener
	hasTLS    bool
	brokerTLS *tls.Config

	tasksMutex  sync.Mutex
	cameraTasks map[string]*cameraTask // by key
	outputs     []*output

	// The health of the store, in addition to the journal's, which its next successful write clears.
	integrity, loading, backup notify.Health
	detector                   notify.Health
}

// Initialize opens the data directory and the port. After an error nothing is left open.
func (s *Service) Initialize(ctx context.Context) (err error) {
	if s.brokerTLS, err = mqtt.LoadTLSConfig(s.Config.MQTT); err != nil {
		return err
	}
	if err := os.MkdirAll(s.Config.Data, 0o700); err != nil {
		return fmt.Errorf("making the data directory: %w", err)
	}
	if s.store, err = store.Open(ctx, filepath.Join(s.Config.Data, "stance.db")); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if err := s.listen(ctx); err != nil {
		return err
	}
	s.journal, s.activity.Store = journal.New(ctx, s.store, s.Log), s.store
	s.integrity = notify.Health{
		ID: "integrity", Component: "The database", Log: s.Log,
		Consequence: "Check the zones and the history, then move that file away to clear this message.",
	}
	s.loading = notify.Health{
		ID: "loading", Component: "Loading stored data", Log: s.Log,
		Consequence: "Cameras, destinations, drawn zones and earlier alerts may be missing until the cause is fixed and stance is restarted.",
	}
	s.backup = notify.Health{ID: "backup", Component: "The backup", Consequence: "The previous backup is kept.", Log: s.Log}
	s.detector = notify.Health{
		ID: "detector", Component: "The person detector", Log: s.Log,
		Consequence: "Until then the cameras use silhouettes alone, which miss more falls and people who do not move.",
	}
	var settingsErr error
	s.settings, settingsErr = settings.NewEditor(s.Config, s.ShowDemo)
	s.reportLoadError(settingsErr)
	s.resumeAlerts(ctx, s.settings.Merged())
	s.cameraTasks, s.replays = map[string]*cameraTask{}, make(chan replay, 4*config.MaxCameras)
	s.integrity.Report(s.store.CheckDamage(ctx))
	sessions, sessionsErr := access.LoadSessions(s.Config.Data, s.Token)
	if sessionsErr != nil {
		s.Log.Warn("browsers must log in again", "reason", sessionsErr)
	}
	s.web = web.Server{
		Sessions: sessions, Endpoint: s.Endpoint, Version: s.Version, Cameras: &s.cameras, Alerts: s.alerts,
		Journal: s.journal, Store: s.store, Activity: &s.activity, Changed: &s.changed,
		Settings: s.settings, HTTPS: s.hasTLS, Log: s.Log,
		Components: []*notify.Health{&s.journal.Health, &s.integrity, &s.loading, &s.backup, &s.detector},
	}
	return nil
}

func (s *Service) close() error {
	if s.listener != nil {
		_ = s.listener.Close() // the HTTP server may have done so
	}
	access.RemoveEndpoint(s.Config.Data)
	return s.store.Close()
}

// reportStoreError reports a failure of the store that is not fatal.
func (s *Service) reportStoreError(err error) {
	if err != nil {
		s.journal.Health.Report(err)
	}
}

// reportLoadError reports stored state that could not be read at the start. It is not read again, so the report stays.
func (s *Service) reportLoadError(err error) {
	if err != nil {
		s.loading.Report(err)
	}
}

// applySettings brings the cameras, the alert rules and the outputs in line with c. Its tasks stop when ctx ends.
func (s *Service) applySettings(ctx context.Context, c *config.Config) {
	s.tasksMutex.Lock()
	defer s.tasksMutex.Unlock()
	mayHaveDemoHistory := s.isDemo() || len(s.cameras.All()) == 0
	s.alerts.SetRules(newAlertRules(c))
	s.updateCameras(ctx, c.Cameras)
	if mayHaveDemoHistory && !s.isDemo() {
		s.deleteDemoHistory(ctx)
	}
	s.updateOutputs(ctx, c)
	s.changed.Send()
}

// stopSettingsTasks waits for the tasks that applySettings started.
func (s *Service) stopSettingsTasks() {
	s.tasksMutex.Lock()
	defer s.tasksMutex.Unlock()
	for _, task := range s.cameraTasks {
		task.stop()
	}
	for _, o := range s.outputs {
		o.stop()
	}
}

// Run works until ctx ends. When it returns, everything is stored and nothing is left running.
func (s *Service) Run(ctx context.Context) error {
	// Each group of tasks stops after its producers.
	detached := context.WithoutCancel(ctx)
	stopJournal := startTasks(detached, s.journal.Run)
	ctx, cancel := context.WithCancel(ctx)
	s.settings.Start(func(c *config.Config) { s.applySettings(ctx, c) })
	stopMaintenance := startTasks(detached, s.saveReplays, s.runMaintenance, s.runBackups)
	stopTimers := startTasks(ctx, s.runTimers, s.loadDetector)
	err := s.serveHTTP(ctx)
	cancel()
	stopTimers()
	s.stopSettingsTasks()
	stopMaintenance()
	stopJournal()
	if closing := s.close(); closing != nil {
		s.Log.Warn("closing the store", "reason", closing) // the write-ahead log keeps the commits
	}
	return err
}

// startTasks runs tasks concurrently. stop cancels them and waits for them to return.
func startTasks(ctx context.Context, tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
