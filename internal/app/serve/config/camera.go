package config

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/yamlfile"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/internal/output/tuio"
	"github.com/stance/stance/video"
)

// Demo is the source that plays the built-in scene.
const Demo = "demo"

// maxNameLength is in characters.
const maxNameLength = 80

// Camera holds the settings of one source.
type Camera struct {
	Name string `yaml:"name"`
	// RenamedFrom is the camera's first name, under which its zones, history and chart are stored.
	RenamedFrom string `yaml:"renamed_from"`
	Source      string `yaml:"source"`
	Username    string `yaml:"username"`
	Password    string `yaml:"password"`
	// Pixels lets the camera's own images be shown and stored.
	Pixels   bool        `yaml:"pixels"`
	View     stance.View `yaml:"view"`
	Mirrored bool        `yaml:"mirrored"`
	HWAccel  string      `yaml:"hwaccel"`

	Detector     stance.Detector `yaml:"detector"`
	DetectorRate DetectorRate    `yaml:"detector_rate"`
	Landmarks    bool            `yaml:"landmarks"`
	// Poses is the path of a pose model, which Read loads into poseModel.
	Poses     string `yaml:"poses"`
	poseModel *stance.PoseModel

	Aspect video.AspectRatio `yaml:"aspect"`
	Rotate video.Rotation    `yaml:"rotate"`
	Flip   bool              `yaml:"flip"`

	Zones         []stance.Zone     `yaml:"zones"`
	DownAfter     yamlfile.Duration `yaml:"down_after"`
	FallThreshold float64           `yaml:"fall_threshold"`
	InactiveAfter yamlfile.Duration `yaml:"inactive_after"`
	FrozenAfter   yamlfile.Duration `yaml:"frozen_after"`

	TUIO       string      `yaml:"tuio"`
	TUIOCursor tuio.Cursor `yaml:"tuio_cursor"`
	OSC        string      `yaml:"osc"`
	OSCOptions osc.Options `yaml:"osc_options"`
}

// Key identifies the camera in the history, and does not change with its name.
func (c *Camera) Key() string { return cmp.Or(c.RenamedFrom, c.Name) }

// ID identifies the camera in URLs and topics.
func (c *Camera) ID() string { return ID(c.Key()) }

// Conflicts reports whether the two cameras have the same ID, or names that are too similar.
func (c *Camera) Conflicts(other *Camera) bool {
	return c.ID() == other.ID() || ID(c.Name) == ID(other.Name)
}

// Check checks one camera.
func (c *Camera) Check() error {
	if err := CheckName(c.Name); err != nil {
		return yamlfile.KeyErrorf("name", "%w", err)
	}
	switch {
	case c.Source == "":
		return yamlfile.KeyErrorf("source", "give a URL, a camera device, a file, or %s", Demo)
	case c.IsPath() && strings.Contains(c.Source, "@") && strings.Contains(c.Source, ":"):
		// As a file name it would be logged with its password.
		return yamlfile.KeyErrorf("source", "a URL starts with rtsp:// or http://")
	case c.Password != "" && c.Username == "":
		return yamlfile.KeyErrorf("password", "give a username too")
	case c.Username != "" && (!ffmpeg.IsURL(c.Source) || strings.Contains(c.Source, "@")):
		return yamlfile.KeyErrorf("username", "the source must be a URL with no user name of its own")
	case !slices.Contains([]stance.View{"", stance.Scene, stance.Closeup}, c.View):
		return yamlfile.KeyErrorf("view", "expected %s or %s", stance.Scene, stance.Closeup)
	case !slices.Contains([]stance.Detector{"", stance.MoveNet, stance.NoDetector}, c.Detector):
		return yamlfile.KeyErrorf("detector", "expected %s or %s", stance.MoveNet, stance.NoDetector)
	}
	if (stance.Settings{FallThreshold: c.FallThreshold}).Check() != nil {
		return yamlfile.KeyErrorf("fall_threshold", "expected a probability below 1, such as 0.2")
	}
	if _, err := osc.Address(c.TUIO, tuio.Port); err != nil {
		return yamlfile.KeyErrorf("tuio", "%w", err)
	}
	if _, err := osc.Address(c.OSC, osc.Port); err != nil {
		return yamlfile.KeyErrorf("osc", "%w", err)
	}
	for i := range c.Zones {
		c.Zones[i].Kind = stance.ZoneKind(strings.ToLower(string(c.Zones[i].Kind)))
		if err := CheckZones(c.Zones[:i+1]); err != nil {
			return yamlfile.ItemError("zones", i, err)
		}
	}
	return nil
}

// CheckZones checks zones, and that their names are valid in topics and messages.
func CheckZones(zones []stance.Zone) error {
	if err := (stance.Settings{Zones: zones}).Check(); err != nil {
		return err
	}
	names := map[string]string{}
	for _, zone := range zones {
		if err := CheckName(zone.Name); err != nil {
			return fmt.Errorf("a zone's name: %w", err)
		}
		if other, exists := names[ID(zone.Name)]; exists {
			return fmt.Errorf("the name %q has the same ID as the zone %q", zone.Name, other)
		}
		names[ID(zone.Name)] = zone.Name
	}
	return nil
}

// CheckName checks the name of a camera, zone or destination.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("give a name, such as Living room")
	case utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("expected one line of at most %d characters", maxNameLength)
	}
	return nil
}

// IsPath reports whether the source is a file, a directory or a device.
func (c *Camera) IsPath() bool {
	return c.Source != Demo && c.Source != "-" && !strings.HasPrefix(c.Source, "camera:") && !ffmpeg.IsURL(c.Source)
}

// Input is the source with the user name and password in it.
func (c *Camera) Input() string {
	if c.Username == "" {
		return c.Source
	}
	return strings.Replace(c.Source, "://", "://"+url.UserPassword(c.Username, c.Password).String()+"@", 1)
}

// Options configures the analysis.
func (c *Camera) Options() stance.Options {
	return stance.Options{
		View: c.View, Mirrored: c.Mirrored, Landmarks: c.Landmarks, Poses: c.poseModel,
		Detector: c.Detector, DetectorRate: float64(c.DetectorRate), DeferDetector: true,
		Settings: stance.Settings{Zones: c.Zones, DownAfter: time.Duration(c.DownAfter).Seconds(), FallThreshold: c.FallThreshold},
	}
}

// AddInput adds a camera from the command line, and names it after its host or file.
func (c *Config) AddInput(camera Camera) error {
	name := strings.TrimSuffix(filepath.Base(camera.Source), filepath.Ext(camera.Source))
	if camera.Source == Demo {
		name = "Demo room"
	} else if ffmpeg.IsURL(camera.Source) {
		name = ""
		if u, err := url.Parse(ffmpeg.EscapeURL(camera.Source)); err == nil {
			name = u.Hostname()
		}
	}
	if CheckName(name+" 999") != nil {
		name = ""
	}
	name = cmp.Or(strings.TrimSpace(name), "Camera")
	camera.Name = name
	for n := 2; slices.ContainsFunc(c.Cameras, func(other Camera) bool { return ID(other.Name) == ID(camera.Name) }); n++ {
		camera.Name = fmt.Sprint(name, " ", n)
	}
	c.Cameras = append(c.Cameras, camera)
	return c.Cameras[len(c.Cameras)-1].Check()
}

// ID turns a name into a slug for URLs and MQTT topics: "Living room" is living-room.
// A name with non-ASCII characters gets a checksum as well.
func ID(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 || utf8.RuneCountInString(name) != len(name) {
		words = append(words, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name))))
	}
	return strings.Join(words, "-")
}
