package delivery

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/journal"
	"github.com/stance/stance/internal/app/serve/store"
)

var (
	errRejected    = &Error{Kind: Rejected, Reason: "rejected"}
	errUnavailable = errors.New("unavailable")
)

// fixture is a queue on a real store and journal, with a scripted destination. Use it inside synctest.Test.
type fixture struct {
	t       *testing.T
	path    string
	options Options
	journal *journal.Journal
	stop    func()

	mu                  sync.Mutex
	respond             func(context.Context, Message) error
	openAlerts          []event.Event
	attempts, delivered []Message
	reported            error
}

func newFixture(t *testing.T, options Options) *fixture {
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "db"), options: options}
	f.setError(nil)
	f.start()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *fixture) start() {
	ctx, cancel := context.WithCancel(context.Background())
	journalCtx, cancelJournal := context.WithCancel(context.Background())
	db, err := store.Open(ctx, f.path)
	if err != nil {
		f.t.Fatal(err)
	}
	f.journal = journal.New(ctx, db, slog.New(slog.DiscardHandler))
	queue, err := Source{f.journal, db, func() []event.Event { return get(f, &f.openAlerts) }}.Open(ctx, f.options)
	if err != nil {
		f.t.Fatal(err)
	}
	var queueTask, journalTask sync.WaitGroup
	journalTask.Go(func() { f.journal.Run(journalCtx) })
	queueTask.Go(func() { queue.Run(ctx, f.send, func(err error) { set(f, &f.reported, err) }) })
	f.stop = func() {
		cancel()
		queueTask.Wait()
		cancelJournal()
		journalTask.Wait()
		_ = db.Close()
	}
}

func get[T any](f *fixture, field *T) T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return *field
}

func set[T any](f *fixture, field *T, value T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	*field = value
}

func (f *fixture) send(ctx context.Context, messages []Message) (results []error) {
	for _, m := range messages {
		err := get(f, &f.respond)(ctx, m)
		set(f, &f.attempts, append(get(f, &f.attempts), m))
		if results = append(results, err); err == nil {
			set(f, &f.delivered, append(get(f, &f.delivered), m))
		}
	}
	return results
}

func (f *fixture) setError(err error) {
	set(f, &f.respond, func(context.Context, Message) error { return err })
}

func (f *fixture) add(eventType event.Type, alert int64) event.Event {
	return f.journal.Add(event.Event{Type: eventType, Time: time.Now(), Alert: alert})
}

func (f *fixture) raiseFall() event.Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.openAlerts = append(f.openAlerts, f.add(event.Fall, event.NewAlert))
	return f.openAlerts[len(f.openAlerts)-1]
}

func (f *fixture) endAlert(cause event.Event) event.Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.openAlerts = slices.DeleteFunc(slices.Clone(f.openAlerts), func(e event.Event) bool { return e.ID == cause.ID })
	return f.journal.Add(event.Event{Type: event.Recovered, Time: time.Now(), Alert: cause.ID, Ends: true})
}

// advance lets d pass, and returns the messages that were delivered since the last call.
func (f *fixture) advance(d time.Duration) []Message {
	time.Sleep(d)
	synctest.Wait()
	defer set(f, &f.delivered, nil)
	return get(f, &f.delivered)
}

func (f *fixture) assertDelivered(d time.Duration, expected ...event.Event) []Message {
	f.t.Helper()
	got := f.advance(d)
	if !slices.EqualFunc(got, expected, func(m Message, e event.Event) bool { return m.ID == e.ID }) {
		f.t.Fatalf("delivered %+v, expected %+v", got, expected)
	}
	return got
}

func TestNewFallOvertakesBacklogWithinFiveSecondsOfRecovery(t *testing.T) {
	for _, failure := range []error{errUnavailable, errRejected, &Error{Kind: RateLimited}, &Error{Kind: RateLimited, RetryAfter: 3 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, Options{})
			f.setError(failure)
			const routineCount = routineWindow + 20
			for range routineCount {
				f.add(event.Enter, 0)
			}
			f.endAlert(f.raiseFall())
			f.advance(10 * time.Minute)
			fall := f.raiseFall()
			f.advance(20 * time.Second)
			f.setError(nil)
			got := f.advance(5 * time.Second)
			if len(got) == 0 || got[0].ID != fall.ID || got[0].Urgency != Emergency {
				t.Fatalf("after %v, delivered %d messages, starting with %+v", failure, len(got), got[:min(len(got), 1)])
			}
			if count := len(got) + len(f.advance(time.Hour)); count != routineCount+3 {
				t.Errorf("after %v, delivered %d messages, expected %d", failure, count, routineCount+3)
			}
		})
	}
}

func TestRejectedEventBacksOffAndIsAbandonedAfterADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{})
		set(f, &f.respond, func(_ context.Context, m Message) error {
			if m.Type == event.Test {
				return errRejected
			}
			return nil
		})
		f.add(event.Test, 0)
		f.advance(time.Second)
		f.assertDelivered(0, f.raiseFall())
		f.advance(23 * time.Hour)
		if count := len(get(f, &f.attempts)); count > 40 || get(f, &f.reported) == nil {
			t.Errorf("%d attempts, reported %v", count, get(f, &f.reported))
		}
		f.advance(3 * time.Hour)
		f.setError(nil)
		f.assertDelivered(2 * time.Hour)
	})
}

func TestDestinationThatRejectsEverythingIsNotFloodedAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{})
		f.setError(errRejected)
		fall := f.raiseFall()
		for range 10 {
			f.add(event.Enter, 0)
		}
		f.advance(10 * time.Minute)
		if rate := float64(len(get(f, &f.attempts))) / 600; rate > 0.17 {
			t.Errorf("%.2f rejections a second", rate)
		}
		f.endAlert(fall)
		f.advance(30 * time.Hour)
		f.setError(nil)
		if count := len(f.advance(2 * time.Hour)); count != 12 {
			t.Errorf("delivered %d messages, expected 12", count)
		}
	})
}

func TestRetryAfterSuspendsAllRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{})
		f.setError(&Error{Kind: RateLimited, RetryAfter: time.Minute})
		test := f.add(event.Test, 0)
		f.advance(time.Second)
		f.setError(nil)
		fall := f.raiseFall()
		f.assertDelivered(58 * time.Second)
		f.assertDelivered(time.Second, fall, test)
	})
}

func TestNewFallCancelsStalledRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{})
		set(f, &f.respond, func(ctx context.Context, _ Message) error {
			<-ctx.Done()
			return ctx.Err()
		})
		routine := f.add(event.Enter, 0)
		f.advance(time.Second)
		f.setError(nil)
		f.assertDelivered(preemptAfter, f.raiseFall(), routine)
	})
}

func TestEndedAlertIsSentAtLowUrgencyWithItsTimeAfterRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{})
		f.setError(errUnavailable)
		fall := f.raiseFall()
		f.add(event.Reminder, fall.ID)
		end := f.endAlert(fall)
		f.advance(time.Second)
		f.stop()
		time.Sleep(20 * 24 * time.Hour)
		f.setError(nil)
		f.start()
		m := f.assertDelivered(time.Second, fall, end)[0]
		if m.Urgency != Low || !m.Ended || !strings.Contains(m.Message, "has ended") || !strings.Contains(m.Message, fall.Time.Local().Format("15:04:05 MST on Mon 2 Jan")) {
			t.Errorf("the message is %+v", m)
		}
	})
}

func TestOnlyTheLatestReminderIsSentHoweverOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{LimitReminders: true})
		fall := f.raiseFall()
		f.assertDelivered(0, fall)
		f.setError(errUnavailable)
		f.add(event.Reminder, fall.ID)
		latest := f.add(event.Reminder, fall.ID)
		f.advance(14 * time.Minute)
		f.setError(nil)
		f.assertDelivered(5*time.Second, latest)
	})
}

func TestRemindersAndStaleMessagesStayWithinDailyQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Options{LimitReminders: true, StalePerDay: 50})
		for range 300 {
			f.journal.Add(event.Event{Type: event.Test, Time: time.Now().Add(-time.Hour)})
		}
		falls := []event.Event{f.raiseFall(), f.raiseFall(), f.raiseFall()}
		for range 24 * 4 {
			for _, fall := range falls {
				f.add(event.Reminder, fall.ID)
			}
			time.Sleep(15 * time.Minute)
		}
		countByAlert, got := map[int64]int{}, f.advance(0)
		for _, m := range got {
			countByAlert[m.Alert]++
		}
		if len(got) > 3+136+50 || slices.ContainsFunc(falls, func(e event.Event) bool { return countByAlert[e.ID] < 40 }) {
			t.Errorf("%d messages in a day, by alert %v", len(got), countByAlert)
		}
		f.assertDelivered(0, f.raiseFall())
	})
}

func TestRandomFailuresAndRestartsLoseNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, random := newFixture(t, Options{BatchSize: 4}), rand.New(rand.NewPCG(1, 1))
		undelivered := map[int64]bool{}
		for range 80 {
			f.setError([]error{nil, errUnavailable, errRejected, &Error{Kind: RateLimited, RetryAfter: 9 * time.Second}}[random.IntN(4)])
			undelivered[f.add(event.Enter, 0).ID] = true
			if open := get(f, &f.openAlerts); len(open) > 0 && random.IntN(2) == 0 {
				undelivered[f.endAlert(open[0]).ID] = true
			} else {
				undelivered[f.raiseFall().ID] = true
			}
			if time.Sleep(time.Duration(random.Int64N(int64(20 * time.Second)))); random.IntN(20) == 0 {
				f.stop()
				f.start()
			}
		}
		f.setError(nil)
		for _, m := range f.advance(2 * time.Hour) {
			if !undelivered[m.ID] {
				t.Errorf("delivered twice: %+v", m)
			}
			delete(undelivered, m.ID)
		}
		if len(undelivered) > 0 {
			t.Errorf("lost %v", undelivered)
		}
	})
}
