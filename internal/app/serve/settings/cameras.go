package settings

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/onvif"
	"github.com/stance/stance/internal/app/serve/usererror"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/video"
)

// Connection says how to reach a camera. All of it is secret.
type Connection struct {
	Source   string `json:"source"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// CameraChange is a new camera, or the new values of one.
type CameraChange struct {
	Name   string `json:"name"`
	Rotate int    `json:"rotate"`
	// Connection is nil to keep the stored one. It is replaced only as a whole, so a stored password cannot be
	// redirected to another address.
	Connection *Connection `json:"connection"`
}

type storedCamera struct {
	// Key is config.Camera.Key.
	Key        string     `json:"key"`
	Name       string     `json:"name"`
	Rotate     int        `json:"rotate,omitempty"`
	Connection Connection `json:"connection"`
}

var (
	webcamPattern    = regexp.MustCompile(`^(/dev/video\d+|camera:[^/\\\x00-\x1f]+)$`)
	streamURLPattern = regexp.MustCompile(`^(rtsps?|https?)://[^/\x00-\x1f][^\x00-\x1f]*$`)
	hostPattern      = regexp.MustCompile(`^(\w[\w.-]*|\[[0-9a-fA-F:]+\])(:\d+)?/?$`)
	schemePattern    = regexp.MustCompile(`^[A-Za-z]+://`)

	errInvalidSource = errors.New("enter the camera's address, such as 192.168.1.30, its rtsp:// or http:// stream, or a webcam such as camera:0; files cannot be added here")
)

// Resolve checks the connection as it was typed, and replaces a bare address with the stream that ONVIF reports.
func (c *Connection) Resolve(ctx context.Context) error {
	c.Source = schemePattern.ReplaceAllStringFunc(strings.TrimSpace(c.Source), strings.ToLower) // phones capitalize
	c.Username = strings.TrimSpace(c.Username)
	if address := parseONVIFAddress(c.Source); address != nil {
		source, err := onvif.FindStream(ctx, address, c.Username, c.Password)
		if err != nil {
			return InvalidError{errors.New(usererror.Describe(err))}
		}
		c.Source = source
	}
	if err := c.check(); err != nil {
		return InvalidError{err}
	}
	return nil
}

// parseONVIFAddress returns nil unless source is a host, with an optional port, or the URL of a device service.
func parseONVIFAddress(source string) *url.URL {
	if hostPattern.MatchString(source) && !webcamPattern.MatchString(source) {
		return &url.URL{Scheme: "http", Host: strings.TrimSuffix(source, "/")}
	}
	if u, err := url.Parse(source); err == nil && strings.HasPrefix(u.Scheme, "http") && u.Path == "/onvif/device_service" {
		return u
	}
	return nil
}

// check rejects files, which would let whoever is logged in read this machine's videos and images.
func (c *Connection) check() error {
	_, userInfo := ffmpeg.CutUserInfo(c.Source)
	switch isWebcam := webcamPattern.MatchString(c.Source); {
	case !isWebcam && !streamURLPattern.MatchString(c.Source):
		return errInvalidSource
	case isWebcam && c.Username+c.Password != "":
		return errors.New("a webcam has no user name or password")
	case c.Password != "" && c.Username == "":
		return errors.New("enter the user name too")
	case c.Username != "" && userInfo != "":
		return errors.New("the address has a login already: remove it there, or leave the user name and password empty")
	}
	return nil
}

func (c *storedCamera) check() error {
	if err := config.CheckName(c.Name); err != nil {
		return err
	}
	if !slices.Contains([]int{0, 90, 180, 270}, c.Rotate) {
		return errors.New("the rotation must be 0, 90, 180 or 270")
	}
	return c.Connection.check()
}

func (c *storedCamera) toConfig() config.Camera {
	return config.Camera{
		Name: c.Name, RenamedFrom: c.Key, Rotate: video.Rotation(c.Rotate),
		Source: c.Connection.Source, Username: c.Connection.Username, Password: c.Connection.Password,
	}
}

func findConflict(cameras []config.Camera, camera *config.Camera) *config.Camera {
	for i := range cameras {
		if cameras[i].Conflicts(camera) {
			return &cameras[i]
		}
	}
	return nil
}

func (f *file) indexOfCamera(id string) int {
	return slices.IndexFunc(f.Cameras, func(c storedCamera) bool { return config.ID(c.Key) == id })
}

// buildCamera applies change to the camera with an ID, or to a new one for the empty ID.
func (f *file) buildCamera(id string, change CameraChange) (camera storedCamera, err error) {
	if index := f.indexOfCamera(id); index >= 0 {
		camera = f.Cameras[index]
	} else if id != "" {
		return camera, ErrNotFound
	}
	camera.Name, camera.Rotate = strings.TrimSpace(change.Name), change.Rotate
	if change.Connection != nil {
		camera.Connection = *change.Connection
	}
	return camera, camera.check()
}

// PreviewCamera returns the settings that PutCamera would store, for a connection test.
func (e *Editor) PreviewCamera(id string, change CameraChange) (config.Camera, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change.Name = "Test"
	camera, err := e.file.buildCamera(id, change)
	if err != nil {
		return config.Camera{}, InvalidError{err}
	}
	return camera.toConfig(), nil
}

// PutCamera changes the camera with an ID, or adds one for the empty ID. change.Connection must have been resolved.
func (e *Editor) PutCamera(id string, change CameraChange) error {
	return e.update(func(f *file) error {
		camera, err := f.buildCamera(id, change)
		if err != nil {
			return err
		}
		index := f.indexOfCamera(id)
		if index >= 0 {
			f.Cameras = slices.Delete(f.Cameras, index, index+1)
		} else {
			index, camera.Key = len(f.Cameras), selectKey(camera.Name, f.merge(e.base).Cameras)
		}
		return e.insertCamera(f, index, camera)
	})
}

// selectKey returns name, with a number if a camera that has since been renamed holds its ID.
func selectKey(name string, others []config.Camera) string {
	key := name
	for n := 2; slices.ContainsFunc(others, func(c config.Camera) bool { return c.ID() == config.ID(key) }); n++ {
		key = fmt.Sprint(name, " ", n)
	}
	return key
}

func (e *Editor) insertCamera(f *file, index int, camera storedCamera) error {
	others := f.merge(e.base).Cameras
	if other := findConflict(others, new(camera.toConfig())); other != nil {
		return fmt.Errorf("there is a camera named %s already", other.Name)
	}
	if len(others) >= config.MaxCameras {
		return fmt.Errorf("there are %d cameras already", config.MaxCameras)
	}
	f.Cameras = slices.Insert(f.Cameras, index, camera)
	return nil
}

// RemoveCamera keeps the camera's zones and history.
func (e *Editor) RemoveCamera(id string) error {
	return e.update(func(f *file) error {
		index := f.indexOfCamera(id)
		if index < 0 {
			return ErrNotFound
		}
		e.removedCameras[id] = f.Cameras[index]
		f.Cameras = slices.Delete(f.Cameras, index, index+1)
		return nil
	})
}

// RestoreCamera undoes a RemoveCamera of this run.
func (e *Editor) RestoreCamera(id string) error {
	return e.update(func(f *file) error {
		camera, wasRemoved := e.removedCameras[id]
		if !wasRemoved {
			return errNotRestorable
		}
		return e.insertCamera(f, len(f.Cameras), camera)
	})
}
