// Package camera keeps one source connected and analyzed, and publishes its state.
package camera

import (
	"context"
	"image"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/usererror"
)

// Status is a snapshot of a camera's state. Its slices are immutable.
type Status struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Key is the first name, by which events refer to a renamed camera.
	Key    string `json:"key"`
	Online bool   `json:"online"`
	// Problem says why the camera is not online. It is empty during the first attempt to connect.
	Problem string `json:"problem,omitempty"`
	// Since is when Online last changed.
	Since time.Time `json:"since"`
	// Size is the image's width and height, and the coordinate space of boxes.
	Size   [2]int `json:"size,omitzero"`
	Pixels bool   `json:"pixels"`
	Zones  []Zone `json:"zones"`
	// People is nil while the camera is not online, since nothing is known of the room.
	People []Person `json:"people"`
	// Moved is when someone last moved.
	Moved time.Time `json:"moved,omitzero"`
	// LooksRotated reports that people walk sideways in the image, which makes postures and alerts wrong.
	LooksRotated bool `json:"looks_rotated,omitempty"`
	// Detector is the one in use, which is "none" while the model is unavailable.
	Detector stance.Detector `json:"detector,omitempty"`
	// Poses are the labels of the camera's pose model.
	Poses []string `json:"poses,omitempty"`
	Counters
}

// Counters count from the start of the service.
type Counters struct {
	Frames   int `json:"frames"`
	Dropped  int `json:"dropped"`
	Connects int `json:"connects"`
	// Busy is the time spent on analysis.
	Busy time.Duration `json:"-"`
}

// Zone is a zone and its origin.
type Zone struct {
	stance.Zone
	// Fixed reports that it is in the settings file, rather than drawn on the page.
	Fixed bool `json:"fixed,omitempty"`
}

// Hooks connect a camera to the rest of the service. None of them may block.
type Hooks struct {
	// Observe gets each result with the time at which its frame arrived. It returns the IDs of events that need a replay.
	Observe func(arrived time.Time, r *stance.Result) []int64
	// Sample gets the people of each live frame, and the video time since the previous frame.
	Sample func(arrived time.Time, seconds float64, people []Person)
	// Replay gets an event's replay twice: at once, and when the frames after the event have been recorded.
	Replay func(event int64, r *Replay)
	// Changed is sent when the camera goes on or off line, or its people or zones change.
	Changed *notify.Signal
	Log     *slog.Logger
}

// Camera is safe for concurrent use.
type Camera struct {
	id     string
	config config.Camera
	hooks  Hooks

	mu           sync.Mutex
	status       Status
	view         *View
	outline      *image.Gray
	scene        []byte
	zones        []stance.Zone
	zonesChanged bool // since the analysis last took them
}

// New returns a camera that is not yet connected.
func New(c config.Camera, hooks Hooks) *Camera {
	id := c.ID()
	camera := &Camera{id: id, config: c, hooks: hooks, status: Status{ID: id, Name: c.Name, Key: c.Key(), Since: time.Now(), Pixels: c.Pixels}}
	if poses := c.Options().Poses; poses != nil {
		camera.status.Poses = poses.Labels()
	}
	camera.SetZones(nil)
	return camera
}

// SetName renames the camera without interrupting it.
func (c *Camera) SetName(name string) { c.updateStatus(func(s *Status) { s.Name = name }) }

// NeedsDetector reports whether the camera's settings select the pose network.
func (c *Camera) NeedsDetector() bool { return c.config.Detector != stance.NoDetector }

// Status returns the current state.
func (c *Camera) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// View returns the latest view, or nil while the camera is not online.
func (c *Camera) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view
}

// Outline is a line drawing of the room, white on black, or nil before there is one.
func (c *Camera) Outline() *image.Gray {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.outline
}

// CheckZones validates drawn zones together with those of the settings file.
func (c *Camera) CheckZones(drawn []stance.Zone) error {
	return config.CheckZones(slices.Concat(c.config.Zones, drawn))
}

// SetZones replaces the drawn zones, which must have passed CheckZones.
func (c *Camera) SetZones(drawn []stance.Zone) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.zones, c.zonesChanged = slices.Concat(c.config.Zones, drawn), true
	c.status.Zones = make([]Zone, len(c.zones))
	for i, zone := range c.zones {
		if zone.Kind == "" {
			zone.Kind = stance.Area
		}
		c.status.Zones[i] = Zone{zone, i < len(c.config.Zones)}
	}
	c.outline = eraseIgnoredZones(c.outline, c.zones)
	c.hooks.Changed.Send()
}

// takeZoneUpdate returns all zones if they have changed since the last call.
func (c *Camera) takeZoneUpdate() (zones []stance.Zone, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed, c.zonesChanged = c.zonesChanged, false
	return c.zones, changed
}

func (c *Camera) updateStatus(change func(*Status)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.status)
}

// setOffline marks the camera as not online.
func (c *Camera) setOffline(err error) {
	problem := usererror.Describe(err)
	c.mu.Lock()
	before := c.status
	c.status.Online, c.status.Problem, c.status.People, c.view = false, problem, nil, nil
	if before.Online {
		c.status.Since = time.Now()
	}
	c.mu.Unlock()
	if before.Problem != problem {
		c.hooks.Changed.Send()
	}
	if before.Problem == "" {
		c.log(slog.LevelWarn, "camera is offline", "reason", err)
	}
}

// publishResult publishes an analyzed frame. view and outline are nil when they have not changed.
func (c *Camera) publishResult(r *stance.Result, people []Person, view *View, outline *image.Gray) {
	c.mu.Lock()
	s := &c.status
	cameOnline := !s.Online
	if cameOnline {
		s.Online, s.Problem, s.Since = true, "", time.Now()
	}
	if cameOnline || !slices.EqualFunc(s.People, people, isSamePerson) {
		s.People, s.Size = people, [2]int{r.Size.X, r.Size.Y}
		c.hooks.Changed.Send()
	}
	if view != nil {
		c.view = view
	}
	if outline != nil {
		c.outline = eraseIgnoredZones(outline, c.zones)
	}
	c.mu.Unlock()
	if cameOnline {
		c.log(slog.LevelInfo, "camera is online", "size", r.Size)
	}
}

func (c *Camera) log(level slog.Level, message string, args ...any) {
	c.hooks.Log.Log(context.Background(), level, message, append([]any{"camera", c.Status().Name}, args...)...)
}
