// Package config reads and checks the settings file of the service. docs/serve.md describes its keys.
package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/yamlfile"
)

const (
	version  = 1
	maxBytes = 1 << 20
	// MaxCameras includes those that are added on the page.
	MaxCameras = 256
	// DefaultListen is on loopback.
	DefaultListen = "127.0.0.1:8642"
)

// Config holds all settings.
type Config struct {
	Version yamlfile.Version `yaml:"version"`
	Listen  string           `yaml:"listen"`
	LAN     bool             `yaml:"lan"`
	TLS     bool             `yaml:"tls"`
	TLSCert string           `yaml:"tls_cert"`
	TLSKey  string           `yaml:"tls_key"`
	// URL is where phones reach the page, if not at the address that it listens on.
	URL      string    `yaml:"url"`
	Data     string    `yaml:"data"`
	Keep     Retention `yaml:"keep"`
	Cameras  []Camera  `yaml:"cameras"`
	Alerts   Alerts    `yaml:"alerts"`
	MQTT     *MQTT     `yaml:"mqtt"`
	Webhooks []Webhook `yaml:"webhooks"`
	// Notifications are the destinations at notification services.
	Notifications []push.Settings `yaml:"notifications"`
}

// Alerts holds the alert timeouts.
type Alerts struct {
	Repeat       yamlfile.Duration `yaml:"repeat"`
	OfflineAfter yamlfile.Duration `yaml:"offline_after"`
	// InactiveAfter is about all cameras together; 0 is never.
	InactiveAfter yamlfile.Duration `yaml:"inactive_after"`
	// EscalateAfter is how long an alert is open before the second contacts get it.
	EscalateAfter yamlfile.Duration `yaml:"escalate_after"`
	Night         Night             `yaml:"night"`
}

// Default is the settings without a file.
func Default() *Config {
	return &Config{
		Version: yamlfile.Version{Newest: version},
		Listen:  DefaultListen,
		Keep:    Retention(30 * 24 * time.Hour),
		Alerts: Alerts{
			Repeat: yamlfile.Duration(2 * time.Minute), OfflineAfter: yamlfile.Duration(time.Minute),
			EscalateAfter: yamlfile.Duration(5 * time.Minute), Night: Night{From: 22 * 60, Until: 6 * 60},
		},
	}
}

// Read reads a settings file. Paths in it are relative to its directory.
func Read(path string) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	c, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c.resolvePaths(filepath.Dir(path))
	for i := range c.Cameras {
		if err := stance.LoadLandmarks(context.Background(), c.Cameras[i].Options()); err != nil {
			return nil, fmt.Errorf("%s: camera %q: %w", path, c.Cameras[i].Name, err)
		}
		if err := c.Cameras[i].loadPoses(); err != nil {
			return nil, fmt.Errorf("%s: camera %q: poses: %w", path, c.Cameras[i].Name, err)
		}
	}
	return c, nil
}

// Parse reads the text of a settings file.
func Parse(text []byte) (*Config, error) {
	if len(text) > maxBytes {
		return nil, errors.New("a settings file is at most 1 MB")
	}
	c := Default()
	return c, yamlfile.Read(text, c)
}

func (c *Config) resolvePaths(dir string) {
	paths := []*string{&c.Data, &c.TLSCert, &c.TLSKey}
	if c.MQTT != nil {
		paths = append(paths, &c.MQTT.CA)
	}
	for i := range c.Cameras {
		paths = append(paths, &c.Cameras[i].Poses)
		if c.Cameras[i].IsPath() {
			paths = append(paths, &c.Cameras[i].Source)
		}
	}
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(*path, "~/"); ok {
			home, _ := os.UserHomeDir()
			*path = filepath.Join(home, rest)
		} else if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// Check validates the settings that span sections, after each section has been validated.
func (c *Config) Check() error {
	if _, err := strconv.Atoi(c.Listen); err == nil {
		c.Listen = "127.0.0.1:" + c.Listen
	}
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return yamlfile.KeyErrorf("listen", "expected HOST:PORT, such as %s", DefaultListen)
	}
	if (c.TLSCert == "") != (c.TLSKey == "") {
		return yamlfile.KeyErrorf("tls_cert", "give both tls_cert and tls_key")
	}
	c.TLS = c.TLS || c.TLSCert != ""
	if c.URL = strings.TrimRight(c.URL, "/"); c.URL != "" {
		if _, err := parseURL(c.URL, "http", "https"); err != nil {
			return yamlfile.KeyErrorf("url", "%w", err)
		}
	}
	if c.Alerts.Repeat < yamlfile.Duration(time.Second) {
		return yamlfile.KeyErrorf("alerts", "repeat is at least 1s")
	}
	if err := cmp.Or(c.checkWebhooks(), c.checkNotifications()); err != nil {
		return err
	}
	return c.checkCameras()
}

func (c *Config) checkCameras() error {
	if len(c.Cameras) > MaxCameras {
		return yamlfile.KeyErrorf("cameras", "there are more than %d", MaxCameras)
	}
	for i := range c.Cameras {
		for j := range i {
			if c.Cameras[i].Conflicts(&c.Cameras[j]) {
				return yamlfile.ItemError("cameras", i, fmt.Errorf("the name %q has the same ID as the camera %q", c.Cameras[i].Name, c.Cameras[j].Name))
			}
		}
	}
	return nil
}

// parseURL accepts an unescaped password, and omits it from the error.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	if u, err := url.Parse(ffmpeg.EscapeURL(text)); err == nil && u.Hostname() != "" && slices.Contains(schemes, u.Scheme) {
		return u, nil
	}
	return nil, fmt.Errorf("expected a URL that starts with %s://", strings.Join(schemes, ":// or "))
}
