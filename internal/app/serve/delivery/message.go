package delivery

import (
	"time"

	"github.com/stance/stance/internal/app/serve/event"
)

// Message is an event as it is sent. Its Title and Message state the event's time, and whether its alert has ended.
type Message struct {
	event.Event
	// Ended reports that the event's alert ended before this delivery.
	Ended bool `json:"ended,omitempty"`
	// Urgency is how loudly a notification should be presented.
	Urgency Urgency `json:"-"`
}

// Urgency has the values of ntfy's priorities.
type Urgency int

// The levels of Urgency.
const (
	Low Urgency = iota + 2
	Normal
	High
	Emergency
)

func newMessage(e *entry) Message {
	m := Message{Event: e.event, Ended: e.event.Urgent() && !e.alertOpen, Urgency: Low}
	// Push services stamp a message on receipt, so the text must carry the time.
	m.Message += " Time: " + m.Time.Local().Format("15:04:05 MST on Mon 2 Jan 2006") + "."
	switch {
	case m.Ended:
		m.Title += " (ended)"
		m.Message += " This alert has ended."
	case e.class == staleClass:
	case m.IsNotice():
		m.Urgency = High
	case m.Urgent(), m.Type == event.Test: // a test must ring as a fall does
		m.Urgency = Emergency
	case m.Ends:
		m.Urgency = Normal
	}
	return m
}

// Error is a failure in which the destination answered. Any other error from a Sender means that it is unavailable.
type Error struct {
	// Reason is shown to the user, so it must hold no secret.
	Reason string
	Kind   ErrorKind
	// RetryAfter, if positive, suspends all requests to the destination.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Reason }

// UserMessage implements usererror.Error.
func (e *Error) UserMessage() string { return e.Reason }

// ErrorKind selects the retry policy.
type ErrorKind int

const (
	// Unavailable is a temporary failure of the destination.
	Unavailable ErrorKind = iota
	// Rejected is caused by the message or by the destination's settings.
	Rejected
	// RateLimited means too many requests.
	RateLimited
)

// Tag returns the name of the emoji that ntfy shows.
func (m *Message) Tag() string {
	switch {
	case m.Ends, m.Ended:
		return "white_check_mark"
	case m.IsNotice():
		return "warning"
	case m.Urgent():
		return "rotating_light"
	case m.Type == event.Test:
		return "bell"
	default:
		return "house"
	}
}
