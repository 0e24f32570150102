// Package event defines what the service records and sends: the same record in the store, the API, MQTT and webhooks.
package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Type names what happened.
type Type string

// The types of event. The first six are those of the analysis.
const (
	Enter        Type = "enter"
	Leave        Type = "leave"
	Posture      Type = "posture"
	Fall         Type = "fall"
	Down         Type = "down"
	Recovered    Type = "recovered"
	Offline      Type = "offline"
	Online       Type = "online"
	Inactive     Type = "inactive"
	Active       Type = "active"
	Reminder     Type = "reminder"
	Acknowledged Type = "acknowledged"
	Test         Type = "test"
	Escalated    Type = "escalated"
	FalseAlarm   Type = "false_alarm"
	LeftBed      Type = "left_bed"
	NotReturned  Type = "not_returned"
	BackInBed    Type = "back_in_bed"
)

// Types lists every type.
func Types() []Type {
	return []Type{
		Enter, Leave, Posture, Fall, Down, Recovered, Offline, Online, Inactive, Active, Reminder, Acknowledged, Test,
		Escalated, FalseAlarm, LeftBed, NotReturned, BackInBed,
	}
}

// UnmarshalText rejects an unknown type.
func (t *Type) UnmarshalText(text []byte) error {
	if *t = Type(text); !slices.Contains(Types(), *t) {
		return fmt.Errorf("expected a type of event: %s", strings.Trim(fmt.Sprint(Types()), "[]"))
	}
	return nil
}

// Event is one thing that happened.
type Event struct {
	// ID is strictly increasing and never reused.
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	Type Type      `json:"type"`
	// Camera is the camera's name; it is empty when the event is about the whole home.
	Camera string `json:"camera,omitempty"`
	// CameraKey is the camera's first name, if it has been renamed.
	CameraKey string   `json:"camera_key,omitempty"`
	Person    int      `json:"person,omitempty"`
	Posture   string   `json:"posture,omitempty"`
	Zones     []string `json:"zones,omitempty"`
	// Box is the person's left, top, width and height in the camera's image.
	Box [4]int `json:"box,omitzero"`
	// Alert is the ID of the event that raised the alert which this one belongs to; its own ID if it raised it.
	Alert int64 `json:"alert,omitempty"`
	// Ends reports that this event ends its alert.
	Ends bool `json:"ends,omitempty"`
	// Escalated reports that the alert has been passed on to the second contact.
	Escalated bool `json:"escalated,omitempty"`
	// Title and Message are for a person to read.
	Title   string `json:"title"`
	Message string `json:"message"`
}

// NewAlert is the placeholder in Alert for the event's own ID, until that is assigned.
const NewAlert = -1

// Key identifies the camera across changes of its name.
func (e *Event) Key() string { return cmp.Or(e.CameraKey, e.Camera) }

// IsNotice reports whether an alert of this type is sent once, without reminders or escalation.
func (e *Event) IsNotice() bool { return e.Type == Offline || e.Type == LeftBed }

// OnFloor reports whether the event is a Fall or a Down.
func (e *Event) OnFloor() bool { return e.Type == Fall || e.Type == Down }

// IsRoutine reports whether the event is neither part of an alert nor a test of alerts.
func (e *Event) IsRoutine() bool { return e.Alert == 0 && e.Type != Test }

// Urgent reports whether the event belongs to an alert and does not end it.
func (e *Event) Urgent() bool { return e.Alert != 0 && !e.Ends }

// Describe fills in Title and Message. cause is the event that raised the alert, if there is an earlier one.
func (e *Event) Describe(cause *Event) {
	title, message := e.formatText(cause)
	e.Title, e.Message = title, message
	if e.Camera != "" {
		e.Title += ": " + e.Camera
	}
}

func (e *Event) formatText(cause *Event) (title, message string) {
	location := e.formatLocation()
	switch e.Type {
	case Enter:
		return "Arrival", "Someone came into " + location + "."
	case Leave:
		return "Departure", "Someone left " + e.Camera + "."
	case Posture:
		return "Posture", fmt.Sprintf("Someone is %s in %s.", e.Posture, location)
	case Fall:
		return "Fall", "Someone fell in " + location + "."
	case Down:
		return "On the floor", "Someone is lying on the floor in " + location + "."
	case Recovered:
		return "Up again", "The person in " + location + " is up again."
	case Offline:
		return "Camera offline", "The camera " + e.Camera + " is offline, so a fall there would not be seen."
	case Online:
		return "Camera online", "The camera " + e.Camera + " works again."
	case Inactive:
		return "No movement", "Nobody has moved in " + location + " for a long time."
	case Active:
		return "Movement", "Someone is moving in " + location + " again."
	case LeftBed:
		return "Out of bed", "Someone got out of bed in " + location + "."
	case NotReturned:
		return "Not back in bed", "Someone got out of bed in " + location + " and has not come back."
	case BackInBed:
		return "Back in bed", "The person who got up in " + location + " is in bed again."
	default:
		return e.formatFollowUp(cause)
	}
}

// formatFollowUp formats the events that quote their alert, and tests.
func (e *Event) formatFollowUp(cause *Event) (title, message string) {
	switch e.Type {
	case FalseAlarm:
		return "False alarm", "This was marked as a false alarm: " + cause.Message
	case Reminder, Escalated:
		return "Unanswered alert", fmt.Sprintf("%s That was %s ago, and nobody has answered.", cause.Message, formatDuration(e.Time.Sub(cause.Time)))
	case Acknowledged:
		return "Acknowledged", "The alert was acknowledged. " + cause.Message
	default:
		return "Test", "Alerts from stance arrive here."
	}
}

func (e *Event) formatLocation() string {
	switch {
	case e.Camera == "":
		return "the home"
	case len(e.Zones) > 0:
		return e.Camera + " (" + strings.Join(e.Zones, ", ") + ")"
	default:
		return e.Camera
	}
}

func formatDuration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	default:
		return fmt.Sprintf("%.0f hours", d.Hours())
	}
}
