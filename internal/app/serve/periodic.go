package serve

import (
	"cmp"
	"context"
	"time"

	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/notify"
)

// runTimers evaluates the alert timeouts. It does no disk I/O, so a hung disk cannot delay a reminder.
func (s *Service) runTimers(ctx context.Context) {
	notify.RunPeriodically(ctx, time.Second, func(now time.Time) {
		cameras := s.cameras.Statuses()
		states := make([]alert.CameraState, len(cameras))
		for i, c := range cameras {
			states[i] = alert.CameraState{Key: c.Key, Online: c.Online, Moved: c.Moved}
		}
		s.alerts.Tick(now, states)
	})
}

const (
	maintenanceInterval = time.Minute
	backupInterval      = 6 * time.Hour
	damageCheckInterval = 2 * time.Second
)

// runMaintenance stores the counters and scenes, and deletes expired history: at the start, periodically, and at the end.
func (s *Service) runMaintenance(ctx context.Context) {
	lastPrune := time.Now()
	prune := func() error {
		if s.isDemo() { // the data directory may hold a history with a longer retention
			return nil
		}
		uptime := time.Since(lastPrune)
		lastPrune = time.Now()
		return s.store.Prune(ctx, lastPrune, uptime, time.Duration(s.Config.Keep))
	}
	save := func() error {
		detached := context.WithoutCancel(ctx)
		return cmp.Or(s.activity.Flush(detached), s.saveScenes(detached), s.store.PutInactiveDurations(detached, s.alerts.InactiveDurations()))
	}
	for pruneErr := prune(); notify.Sleep(ctx, maintenanceInterval); pruneErr = prune() {
		s.journal.Health.Report(cmp.Or(save(), pruneErr))
	}
	s.reportStoreError(save())
}

// runBackups reports damage, and backs up the store: at the start, periodically, and after zones have changed.
func (s *Service) runBackups(ctx context.Context) {
	detached := context.WithoutCancel(ctx)
	var due time.Time
	retryDelay := damageCheckInterval
	for stopping := false; ; stopping = !notify.Sleep(ctx, damageCheckInterval) {
		s.integrity.Report(s.store.CheckDamage(detached))
		if s.store.NeedsBackup() || !time.Now().Before(due) {
			err := s.store.Backup(detached)
			s.backup.Report(err)
			if err != nil {
				due, retryDelay = time.Now().Add(retryDelay), min(2*retryDelay, maintenanceInterval)
			} else {
				due, retryDelay = time.Now().Add(backupInterval), damageCheckInterval
			}
		}
		if stopping {
			return
		}
	}
}

type replay struct {
	event int64
	*camera.Replay
}

func (s *Service) queueReplay(event int64, r *camera.Replay) {
	select {
	case s.replays <- replay{event, r}:
	default: // the queue is full: the analysis must not block on the disk
	}
}

func (s *Service) saveReplays(ctx context.Context) {
	for len(s.replays) > 0 || ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case r := <-s.replays:
			text, err := r.JSON()
			if err == nil {
				err = s.store.PutReplay(context.WithoutCancel(ctx), r.event, text)
			}
			s.reportStoreError(err)
		}
	}
}
