package settings

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/ffmpeg"
)

// DemoKey is the key of the camera that shows the demo scene until the first real one is added. No valid name
// contains a tab, so no other camera has this key.
const DemoKey = "demo\troom"

// ErrNotFound reports an ID that is not among the entries which the page can change.
var ErrNotFound = errors.New("it has been removed, or it is in the settings file, which this page cannot change")

// InvalidError is a change that was rejected. Its text is for users.
type InvalidError struct{ error }

func (e InvalidError) Unwrap() error { return e.error }

// Editor changes the settings of a running service. It is safe for concurrent use.
type Editor struct {
	path    string
	base    *config.Config
	loadErr error

	mu       sync.Mutex
	apply    func(*config.Config)
	file     file
	showDemo bool
	// Removed entries stay in memory for undo, because the page does not know their secrets.
	removedCameras      map[string]storedCamera
	removedDestinations map[string]push.Settings
}

// NewEditor reads the settings in base.Data. With an error the Editor has only base and rejects changes, so
// that the file can still be repaired.
func NewEditor(base *config.Config, showDemo bool) (*Editor, error) {
	e := &Editor{
		path: filepath.Join(base.Data, fileName), base: base,
		removedCameras: map[string]storedCamera{}, removedDestinations: map[string]push.Settings{},
	}
	e.file, e.loadErr = readFile(e.path)
	e.showDemo = showDemo && e.loadErr == nil && len(e.file.Cameras) == 0
	return e, e.loadErr
}

// Start calls apply with the merged settings, now and after each change. It must precede the first change.
func (e *Editor) Start(apply func(*config.Config)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.apply = apply
	apply(e.merge())
}

// Merged returns the settings in effect.
func (e *Editor) Merged() *config.Config {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.merge()
}

func (e *Editor) merge() *config.Config {
	merged := e.file.merge(e.base)
	if e.showDemo {
		merged.Cameras = []config.Camera{{Name: "Demo room", RenamedFrom: DemoKey, Source: config.Demo}}
	}
	return merged
}

// update stores and applies the result of change, which gets a copy of the settings and runs under the lock.
func (e *Editor) update(change func(*file) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loadErr != nil {
		return e.loadErr
	}
	changed := file{version, slices.Clone(e.file.Cameras), slices.Clone(e.file.Destinations), e.file.Alerts}
	if err := change(&changed); err != nil {
		return InvalidError{err}
	}
	text, err := json.MarshalIndent(changed, "", "  ")
	if err != nil {
		return err
	}
	if err := access.WritePrivateFile(e.path, text); err != nil {
		return err
	}
	e.file, e.showDemo = changed, e.showDemo && len(changed.Cameras) == 0
	e.apply(e.merge())
	return nil
}

// SetAlerts replaces the alert settings. Those that the YAML file sets are unaffected.
func (e *Editor) SetAlerts(alerts Alerts) error {
	return e.update(func(f *file) error {
		f.Alerts = &alerts
		return alerts.check()
	})
}

// View is the settings without their secrets.
type View struct {
	Cameras     []CameraView `json:"cameras"`
	Alerts      Alerts       `json:"alerts"`
	FixedAlerts FixedAlerts  `json:"fixed_alerts"`
}

// CameraView is one camera of a View.
type CameraView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Address has no password, path or query.
	Address string `json:"address"`
	Rotate  int    `json:"rotate"`
	// Fixed reports that the camera is from the YAML file or the command line.
	Fixed bool `json:"fixed"`
}

// View omits the demo camera.
func (e *Editor) View() View {
	e.mu.Lock()
	defer e.mu.Unlock()
	merged := e.file.merge(e.base)
	view := View{[]CameraView{}, newAlerts(&merged.Alerts), listFixedAlerts(&e.base.Alerts)}
	for i := range merged.Cameras {
		c := &merged.Cameras[i]
		view.Cameras = append(view.Cameras, CameraView{c.ID(), c.Name, ffmpeg.RedactURL(c.Source), int(c.Rotate), i < len(e.base.Cameras)})
	}
	return view
}
