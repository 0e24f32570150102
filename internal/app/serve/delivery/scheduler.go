package delivery

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/stance/stance/internal/app/serve/event"
)

// class is the scheduling priority of an entry; the lowest value is sent first.
type class int

const (
	openClass   class = iota // of an open alert about a person, except reminders
	recentClass              // any other event of an open alert, or of one that is not stale
	testClass                // a test that is not stale
	staleClass
	routineClass
)

const (
	// staleAfter is the age at which an event of an ended alert, or a test, is stale.
	staleAfter = 5 * time.Minute

	// While a destination is unavailable, the delay between attempts doubles from minDelay to maxDelay,
	// or to maxAlertDelay for an open or recent alert.
	minDelay      = 250 * time.Millisecond
	maxAlertDelay = 3 * time.Second
	maxDelay      = time.Minute

	// A rejected message has its own delay, which doubles from rejectionDelay to maxRejectionDelay. An open alert
	// stays at rejectionDelay for fastRetryCount attempts, and then at maxDelay. ntfy may ban an address
	// for more than 10 rejections a minute.
	rejectionDelay    = 4 * time.Second
	maxRejectionDelay = time.Hour
	fastRetryCount    = 8
	// abandonAfter is how long a message is retried at a destination that rejects it but accepts others.
	abandonAfter = 24 * time.Hour

	// maxRetryAfter bounds a Retry-After, so that a wrong value cannot disable a destination.
	maxRetryAfter = time.Hour
	// pacingDuration is how long after a rate limit the backlog is paced.
	pacingDuration = 10 * time.Minute
)

// entry is an undelivered event and its retry state.
type entry struct {
	event     event.Event
	class     class
	alertOpen bool

	attempted      bool
	lastFailure    time.Time
	rejection      error // the latest
	rejectionCount int
	firstRejection time.Time
	notBefore      time.Time
}

// scheduler decides which entries to send and when. It does no I/O and reads no clock.
type scheduler struct {
	entries []*entry // in the order of arrival

	lastSuccess, lastFailure time.Time
	lastError                error // nil after a success
	unavailableCount         int   // consecutive failures of the kind Unavailable
	suspendedUntil           time.Time
	// After a rate limit, the backlog is sent at pacingInterval until pacedUntil, to leave capacity for alerts.
	pacedUntil     time.Time
	pacingInterval time.Duration

	rejectionBudget, reminderBudget, staleBudget *rate.Limiter // nil is unlimited
}

func newScheduler(options Options) scheduler {
	s := scheduler{rejectionBudget: rate.NewLimiter(rate.Every(15*time.Second), 5)}
	if options.LimitReminders { // at most 40 + 96 in any 24 hours
		s.reminderBudget = rate.NewLimiter(rate.Every(15*time.Minute), 40)
	}
	if half := options.StalePerDay / 2; half > 0 { // half at once, and half over the day
		s.staleBudget = rate.NewLimiter(rate.Every(24*time.Hour/time.Duration(half)), half)
	}
	return s
}

// classify sets the class of each entry, and drops the reminders of alerts that have ended.
func (s *scheduler) classify(now time.Time, openAlerts []event.Event) {
	isOpen := make(map[int64]bool, len(openAlerts))
	for i := range openAlerts {
		isOpen[openAlerts[i].ID] = true
	}
	for _, e := range s.entries {
		switch e.alertOpen = isOpen[e.event.Alert]; {
		case e.event.IsRoutine():
			e.class = routineClass
		case e.alertOpen && e.event.Type != event.Offline && e.event.Type != event.Reminder:
			e.class = openClass
		case !e.alertOpen && now.Sub(e.event.Time).Abs() >= staleAfter:
			e.class = staleClass
		case e.event.Type == event.Test:
			e.class = testClass
		default:
			e.class = recentClass
		}
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e.event.Type == event.Reminder && !e.alertOpen })
}

func (s *scheduler) hasNewAlert() bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool { return e.class == openClass && !e.attempted })
}

func (s *scheduler) countRoutine() (count int) {
	for _, e := range s.entries {
		if e.class == routineClass {
			count++
		}
	}
	return count
}

// selectBatch returns up to batchSize entries that are due, in the order of sending. If there are none, wait is
// the time until the first is due.
func (s *scheduler) selectBatch(now time.Time, batchSize int) (batch []*entry, wait time.Duration) {
	wait = math.MaxInt64
	hasEarlier := map[int64]bool{} // by alert
	for _, e := range s.entries {
		if e.event.Ends && hasEarlier[e.event.Alert] { // the end of an alert follows its start, unless that was rejected
			continue
		}
		if e.event.Urgent() && e.rejection == nil {
			hasEarlier[e.event.Alert] = true
		}
		if delay := s.computeDelay(now, e); delay > 0 {
			wait = min(wait, delay)
			continue
		}
		index := len(batch)
		for index > 0 && compareEntries(e, batch[index-1]) < 0 {
			index--
		}
		if index < batchSize {
			batch = slices.Insert(batch, index, e)
			batch = batch[:min(len(batch), batchSize)]
		}
	}
	return batch, wait
}

// compareEntries rotates the failed entries of a class, so that one which always fails cannot block the others.
// Routine events stay in order.
func compareEntries(a, b *entry) int {
	if a.class != b.class || a.class == routineClass {
		return cmp.Compare(a.class, b.class)
	}
	return a.lastFailure.Compare(b.lastFailure)
}

// computeDelay returns the time until e may be sent.
func (s *scheduler) computeDelay(now time.Time, e *entry) time.Duration {
	delay := max(s.suspendedUntil.Sub(now), e.notBefore.Sub(now), computeTokenDelay(s.selectBudget(e), now))
	if !e.attempted && e.class < staleClass { // earlier failures do not delay a new alert
		return delay
	}
	if e.class != openClass && s.lastError != nil {
		delay = max(delay, computeTokenDelay(s.rejectionBudget, now))
	}
	if s.unavailableCount > 0 {
		limit := maxDelay
		if e.class <= recentClass {
			limit = maxAlertDelay
		}
		delay = max(delay, s.lastFailure.Add(computeBackoff(minDelay, limit, s.unavailableCount)).Sub(now))
	}
	if e.class >= staleClass && now.Before(s.pacedUntil) {
		delay = max(delay, s.lastSuccess.Add(s.pacingInterval).Sub(now))
	}
	return delay
}

// selectBudget returns the token bucket that a delivery of e draws from, or nil.
func (s *scheduler) selectBudget(e *entry) *rate.Limiter {
	switch {
	case e.event.Type == event.Reminder:
		return s.reminderBudget
	case e.class == staleClass:
		return s.staleBudget
	default:
		return nil
	}
}

// computeTokenDelay returns the time until bucket holds a token.
func computeTokenDelay(bucket *rate.Limiter, now time.Time) time.Duration {
	if bucket == nil {
		return 0
	}
	return time.Duration(math.Ceil((1 - bucket.TokensAt(now)) / float64(bucket.Limit()) * float64(time.Second)))
}

// computeBackoff returns min(initial * 2^(failureCount-1), limit).
func computeBackoff(initial, limit time.Duration, failureCount int) time.Duration {
	return min(initial<<min(failureCount-1, 20), limit)
}

// recordSuccess removes e, unless a newer reminder has replaced the event sentID during the request.
func (s *scheduler) recordSuccess(now time.Time, e *entry, sentID int64) {
	if budget := s.selectBudget(e); budget != nil {
		budget.AllowN(now, 1)
	}
	if e.event.ID == sentID {
		s.remove(e)
	}
	// The destination may have been rejecting everything, so what it rejected since the last success is due again.
	for _, other := range s.entries {
		if other.rejection != nil && !other.firstRejection.Before(s.lastSuccess) {
			other.notBefore = time.Time{}
		}
	}
	s.lastSuccess, s.lastError, s.unavailableCount = now, nil, 0
}

func (s *scheduler) recordFailure(now time.Time, e *entry, err error) {
	s.lastFailure, s.lastError, e.lastFailure = now, err, now
	failure, answered := errors.AsType[*Error](err)
	if !answered {
		failure = &Error{Kind: Unavailable}
	}
	retryAfter := min(failure.RetryAfter, maxRetryAfter)
	s.suspendedUntil = now.Add(retryAfter)
	if failure.Kind == Unavailable {
		s.unavailableCount++
		return
	}
	s.unavailableCount = 0
	if failure.Kind == RateLimited {
		s.pacedUntil, s.pacingInterval = now.Add(retryAfter+pacingDuration), 2*cmp.Or(retryAfter, rejectionDelay)
		if retryAfter > 0 {
			return
		}
	}
	s.recordRejection(now, e, failure)
}

func (s *scheduler) recordRejection(now time.Time, e *entry, failure *Error) {
	s.rejectionBudget.AllowN(now, 1)
	if e.rejectionCount++; e.rejection == nil {
		e.firstRejection = now
	}
	e.rejection = failure
	switch {
	case e.class == openClass && e.rejectionCount <= fastRetryCount:
		e.notBefore = now.Add(rejectionDelay)
	case e.alertOpen:
		e.notBefore = now.Add(maxDelay)
	case failure.Kind == Rejected && s.lastSuccess.After(e.firstRejection) && now.Sub(e.firstRejection) >= abandonAfter:
		s.remove(e)
	default:
		e.notBefore = now.Add(computeBackoff(rejectionDelay, maxRejectionDelay, e.rejectionCount))
	}
}

func (s *scheduler) remove(e *entry) {
	s.entries = slices.DeleteFunc(s.entries, func(other *entry) bool { return other == e })
}

// currentError is the error of the last attempt, or else that of a rejected entry.
func (s *scheduler) currentError() error {
	for _, e := range s.entries {
		if e.rejection != nil {
			return cmp.Or(s.lastError, e.rejection)
		}
	}
	return s.lastError
}
