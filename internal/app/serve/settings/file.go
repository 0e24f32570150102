// Package settings keeps what users set on the web page, in settings.json of the data directory, and merges it with
// the YAML file and the flags, which take precedence.
package settings

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/app/serve/usererror"
	"github.com/stance/stance/internal/fileio/yamlfile"
)

const (
	fileName = "settings.json"
	version  = 1
)

// file is the content of settings.json.
type file struct {
	Version      int             `json:"version"`
	Cameras      []storedCamera  `json:"cameras"`
	Destinations []push.Settings `json:"destinations"`
	// Alerts is nil until it has been set.
	Alerts *Alerts `json:"alerts,omitempty"`
}

// readFile returns empty settings if there is no file, and with an error.
func readFile(path string) (file, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{Version: version}, nil
	} else if err != nil {
		return file{}, usererror.Wrap(err, "%s cannot be read", path)
	}
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(text, &header) == nil && header.Version > version {
		return file{}, usererror.New("%s was written by a newer stance", path)
	}
	var f file
	if json.Unmarshal(text, &f) != nil || f.Version != version || f.check() != nil { // the errors may quote a secret
		return file{}, usererror.New("%s is damaged: repair it, or delete it and repeat the set-up", path)
	}
	return f, nil
}

func (f *file) check() (err error) {
	for i := range f.Cameras {
		err = errors.Join(err, f.Cameras[i].check())
	}
	for i := range f.Destinations {
		err = errors.Join(err, checkDestination(&f.Destinations[i]))
	}
	if f.Alerts != nil {
		err = errors.Join(err, f.Alerts.check())
	}
	return err
}

// merge returns base with the entries of f that do not conflict with it.
func (f *file) merge(base *config.Config) *config.Config {
	merged := *base
	merged.Cameras, merged.Notifications = slices.Clone(base.Cameras), slices.Clone(base.Notifications)
	for i := range f.Cameras {
		if camera := f.Cameras[i].toConfig(); findConflict(merged.Cameras, &camera) == nil {
			merged.Cameras = append(merged.Cameras, camera)
		}
	}
	for i := range f.Destinations {
		if d := &f.Destinations[i]; d.Service != MQTT {
			merged.Notifications = append(merged.Notifications, *d)
		} else if base.MQTT == nil {
			merged.MQTT, _ = toBroker(d) // checked when it was read or set
		}
	}
	if f.Alerts != nil {
		f.Alerts.applyTo(&merged.Alerts, listFixedAlerts(&base.Alerts))
	}
	return &merged
}

// Alerts holds the alert settings that the page offers. Durations are in seconds, and 0 is never.
type Alerts struct {
	EscalateAfter float64          `json:"escalate_after"`
	InactiveAfter float64          `json:"inactive_after"`
	NightFrom     config.TimeOfDay `json:"night_from"`
	NightUntil    config.TimeOfDay `json:"night_until"`
	TimeZone      config.TimeZone  `json:"time_zone"`
	LeftBed       bool             `json:"left_bed"`
	ReturnWithin  float64          `json:"return_within"`
}

// FixedAlerts says which alert settings the YAML file has changed from their defaults.
type FixedAlerts struct {
	EscalateAfter bool `json:"escalate_after"`
	InactiveAfter bool `json:"inactive_after"`
	Night         bool `json:"night"`
}

func listFixedAlerts(base *config.Alerts) FixedAlerts {
	defaults := config.Default().Alerts
	return FixedAlerts{base.EscalateAfter != defaults.EscalateAfter, base.InactiveAfter != defaults.InactiveAfter, base.Night != defaults.Night}
}

func newAlerts(a *config.Alerts) Alerts {
	toSeconds := func(d yamlfile.Duration) float64 { return time.Duration(d).Seconds() }
	night := &a.Night
	return Alerts{toSeconds(a.EscalateAfter), toSeconds(a.InactiveAfter), night.From, night.Until, night.TimeZone, night.LeftBed, toSeconds(night.ReturnWithin)}
}

func toDuration(seconds float64) yamlfile.Duration {
	return yamlfile.Duration(seconds * float64(time.Second))
}

func (a *Alerts) toNight() config.Night {
	return config.Night{From: a.NightFrom, Until: a.NightUntil, TimeZone: a.TimeZone, LeftBed: a.LeftBed, ReturnWithin: toDuration(a.ReturnWithin)}
}

func (a *Alerts) check() error {
	const maxSeconds = 365 * 24 * 60 * 60
	if a.EscalateAfter <= 0 || min(a.InactiveAfter, a.ReturnWithin) < 0 || max(a.EscalateAfter, a.InactiveAfter, a.ReturnWithin) > maxSeconds {
		return errors.New("each time must be above zero, and under a year")
	}
	night := a.toNight()
	return night.Check()
}

func (a *Alerts) applyTo(dst *config.Alerts, fixed FixedAlerts) {
	if !fixed.EscalateAfter {
		dst.EscalateAfter = toDuration(a.EscalateAfter)
	}
	if !fixed.InactiveAfter {
		dst.InactiveAfter = toDuration(a.InactiveAfter)
	}
	if !fixed.Night {
		dst.Night = a.toNight()
	}
}
