package config

import (
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // containers and Windows have no time zone database

	"github.com/stance/stance/internal/fileio/yamlfile"
)

// Night holds the hours in which exits from bed are recorded, and the alerts for them.
type Night struct {
	From  TimeOfDay `yaml:"from"`
	Until TimeOfDay `yaml:"until"`
	// TimeZone is that of From and Until.
	TimeZone TimeZone `yaml:"time_zone"`
	// LeftBed raises an alert at each exit.
	LeftBed bool `yaml:"left_bed"`
	// ReturnWithin is the time out of bed that raises an alert; 0 is never.
	ReturnWithin yamlfile.Duration `yaml:"return_within"`
}

// Check rejects a night without duration.
func (n *Night) Check() error {
	if n.From == n.Until {
		return errors.New("the night must end at another time than it starts")
	}
	return nil
}

// Contains reports whether t is at night.
func (n *Night) Contains(t time.Time) bool {
	hour, minute, _ := t.In(n.TimeZone.Location()).Clock()
	now := TimeOfDay(60*hour + minute)
	if n.From <= n.Until {
		return n.From <= now && now < n.Until
	}
	return n.From <= now || now < n.Until
}

// NextEnd returns the first end of a night after t.
func (n *Night) NextEnd(t time.Time) time.Time {
	year, month, day := t.In(n.TimeZone.Location()).Date()
	end := time.Date(year, month, day, 0, int(n.Until), 0, 0, n.TimeZone.Location())
	if !end.After(t) {
		return end.AddDate(0, 0, 1)
	}
	return end
}

// TimeOfDay is minutes since midnight.
type TimeOfDay int

// MarshalText writes HH:MM.
func (t TimeOfDay) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%02d:%02d", t/60, t%60), nil
}

// UnmarshalText reads HH:MM.
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("15:04", string(text))
	if err != nil {
		return errors.New("expected a time of day from 00:00 to 23:59")
	}
	*t = TimeOfDay(60*parsed.Hour() + parsed.Minute())
	return nil
}

// TimeZone is an IANA time zone. The zero value is the machine's.
type TimeZone struct{ location *time.Location }

// Location is never nil.
func (z TimeZone) Location() *time.Location {
	if z.location == nil {
		return time.Local
	}
	return z.location
}

// MarshalText writes the name, which is empty for the machine's zone.
func (z TimeZone) MarshalText() ([]byte, error) {
	if z.location == nil {
		return nil, nil
	}
	return []byte(z.location.String()), nil
}

// UnmarshalText reads what MarshalText writes.
func (z *TimeZone) UnmarshalText(text []byte) (err error) {
	if z.location = nil; len(text) == 0 {
		return nil
	}
	if z.location, err = time.LoadLocation(string(text)); err != nil {
		return errors.New("expected a time zone such as Europe/Berlin")
	}
	return nil
}
