// Package push sends messages to notification services through shoutrrr.
package push

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/stance/stance/internal/fileio/yamlfile"
)

// Settings describes one destination. Each service uses some of the connection's fields.
type Settings struct {
	// ID is empty for an entry of the YAML file.
	ID      string `json:"id" yaml:"-"`
	Name    string `json:"name"    yaml:"name"`
	Service string `json:"service" yaml:"service"`
	// Escalation limits the destination to alerts that were not acknowledged in time.
	Escalation bool `json:"escalation,omitempty" yaml:"escalation"`

	URL      string `json:"url,omitempty"      yaml:"url"`
	Token    string `json:"token,omitempty"    yaml:"token"`
	Server   string `json:"server,omitempty"   yaml:"server"`
	Username string `json:"username,omitempty" yaml:"username"`
	Password string `json:"password,omitempty" yaml:"password"`
	From     string `json:"from,omitempty"     yaml:"from"`
	To       string `json:"to,omitempty"       yaml:"to"`
}

// Check validates the settings without connecting. Its error holds no value, since most are secret.
func (s *Settings) Check() error {
	s.Service = strings.ToLower(s.Service)
	for _, field := range []*string{&s.URL, &s.Token, &s.Server, &s.Username, &s.From, &s.To} { // pasted with spaces
		*field = strings.TrimSpace(*field)
	}
	if _, known := services[s.Service]; !known {
		return yamlfile.KeyErrorf("service", "expected one of %s", strings.Join(slices.Sorted(maps.Keys(services)), ", "))
	}
	if _, err := s.newClient(); err != nil {
		return fmt.Errorf("%s needs %s", s.Service, services[s.Service].requirement)
	}
	return nil
}

// client is what every supported service of shoutrrr implements.
type client interface {
	types.Service
	types.ContextSender
	types.HTTPClientSetter
}

// newClient returns an error that may hold secrets.
func (s *Settings) newClient() (client, error) {
	service := services[s.Service]
	serviceURL, err := service.buildURL(s)
	if err != nil {
		return nil, err
	}
	c := service.newClient()
	return c, c.Initialize(serviceURL, nil)
}

var errInvalidField = errors.New("a required field is missing or invalid")

// parseServerURL converts an http or https URL to the form that shoutrrr expects for a self-hosted server.
func parseServerURL(scheme, text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errInvalidField
	}
	converted := &url.URL{Scheme: scheme, User: u.User, Host: u.Host, Path: u.Path}
	if u.Scheme == "http" {
		converted.RawQuery = "disabletls=yes"
	}
	return converted, nil
}

func buildNtfyURL(s *Settings) (*url.URL, error) {
	u, err := parseServerURL("ntfy", s.URL)
	if err == nil && s.Token != "" {
		query := u.Query()
		query.Set("token", s.Token)
		u.RawQuery = query.Encode()
	}
	return u, err
}

func buildGotifyURL(s *Settings) (*url.URL, error) {
	u, err := parseServerURL("gotify", s.URL)
	if err == nil {
		u.Path += "/" + s.Token
	}
	return u, err
}

func buildTelegramURL(s *Settings) (*url.URL, error) {
	botID, secret, _ := strings.Cut(s.Token, ":")
	query := url.Values{"chats": {s.To}, "preview": {"no"}}
	return &url.URL{Scheme: "telegram", User: url.UserPassword(botID, secret), Host: "telegram", RawQuery: query.Encode()}, nil
}

func buildPushoverURL(s *Settings) (*url.URL, error) {
	return &url.URL{Scheme: "pushover", User: url.UserPassword("token", s.Token), Host: s.To}, nil
}

// parseWebhookPath returns the segmentCount segments that follow marker in the path of a webhook's URL.
func parseWebhookPath(text, marker string, segmentCount int) ([]string, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(u.Path, marker)
	if segments := strings.Split(strings.Trim(rest, "/"), "/"); len(segments) == segmentCount {
		return segments, nil
	}
	return nil, errInvalidField
}

func buildSlackURL(s *Settings) (*url.URL, error) {
	segments, err := parseWebhookPath(s.URL, "/services/", 3)
	return &url.URL{Scheme: "slack", User: url.UserPassword("hook", strings.Join(segments, "-")), Host: "webhook"}, err
}

func buildDiscordURL(s *Settings) (*url.URL, error) {
	segments, err := parseWebhookPath(s.URL, "/webhooks/", 2)
	if err != nil {
		return nil, err
	}
	return &url.URL{Scheme: "discord", User: url.User(segments[1]), Host: segments[0], RawQuery: "splitlines=no"}, nil
}

// buildEmailURL defaults to the submission port, and to the account as the sender.
func buildEmailURL(s *Settings) (*url.URL, error) {
	u := &url.URL{Scheme: "smtp", Host: s.Server}
	if _, _, err := net.SplitHostPort(s.Server); err != nil {
		u.Host = net.JoinHostPort(s.Server, "587")
	}
	if s.Username != "" {
		u.User = url.UserPassword(s.Username, s.Password)
	}
	query := url.Values{"from": {s.From}, "fromname": {"stance"}, "to": {s.To}}
	if s.From == "" {
		query.Set("from", s.Username)
	}
	u.RawQuery = query.Encode()
	return u, nil
}
