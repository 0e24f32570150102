package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/yamlfile"
)

// MQTT says how to reach the broker.
type MQTT struct {
	// Broker holds no password once checked.
	Broker   string `yaml:"broker"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	// CA is a file of the certificates to trust, in place of the system's.
	CA        string `yaml:"ca"`
	Topic     string `yaml:"topic"`
	Discovery string `yaml:"discovery"`
}

// Check completes the broker's address and the defaults.
func (m *MQTT) Check() error {
	if !ffmpeg.IsURL(m.Broker) {
		m.Broker = "mqtt://" + m.Broker
	}
	u, err := parseURL(m.Broker, "mqtt", "mqtts", "ws", "wss", "tcp", "ssl")
	if err != nil {
		return yamlfile.KeyErrorf("broker", "expected HOST, HOST:PORT, or a URL that starts with mqtt://, mqtts://, ws:// or wss://")
	}
	if u.User != nil {
		password, _ := u.User.Password()
		m.Username, m.Password, u.User = cmp.Or(m.Username, u.User.Username()), cmp.Or(m.Password, password), nil
	}
	if port := map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883"}[u.Scheme]; port != "" && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), port)
	}
	m.Broker = u.String()
	m.Topic, m.Discovery = cmp.Or(strings.Trim(m.Topic, "/"), "stance"), cmp.Or(strings.Trim(m.Discovery, "/"), "homeassistant")
	for _, topic := range [][2]string{{"topic", m.Topic}, {"discovery", m.Discovery}} {
		if strings.ContainsAny(topic[1], "+#$") || strings.ContainsFunc(topic[1], unicode.IsControl) {
			return yamlfile.KeyErrorf(topic[0], "a topic has no +, # or $")
		}
	}
	if m.Password != "" && m.Username == "" {
		return yamlfile.KeyErrorf("password", "give a username too")
	}
	return nil
}

// Webhook is a URL that gets events.
type Webhook struct {
	URL string `yaml:"url"`
	// Format is json, the default, or text.
	Format  string            `yaml:"format"`
	Headers map[string]string `yaml:"headers"`
	// Events are the types to send; when empty, all that belongs to an alert.
	Events []event.Type `yaml:"events"`
}

// Check checks one webhook.
func (w *Webhook) Check() error {
	u, err := parseURL(w.URL, "http", "https")
	if err != nil {
		return yamlfile.KeyErrorf("url", "%w", err)
	}
	w.URL = u.String()
	if !slices.Contains([]string{"", "json", "text"}, w.Format) {
		return yamlfile.KeyErrorf("format", "expected json or text")
	}
	for name, value := range w.Headers {
		notToken := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
		if name == "" || strings.ContainsFunc(name, notToken) || strings.ContainsFunc(value, unicode.IsControl) {
			return yamlfile.KeyErrorf("headers", "a header is a name without spaces, and a value of one line")
		}
	}
	return nil
}

// Host is the part of the URL that is safe to show: the rest is often the only secret.
func (w *Webhook) Host() string {
	u, _ := url.Parse(w.URL)
	return u.Host
}

// Key identifies the webhook in the store without revealing its URL. A changed password leaves it the same.
func (w *Webhook) Key() string {
	u, _ := url.Parse(w.URL)
	u.User = nil
	return fmt.Sprintf("webhook %.8x", sha256.Sum256([]byte(u.String())))
}

func (c *Config) checkWebhooks() error {
	for i, w := range c.Webhooks {
		if slices.ContainsFunc(c.Webhooks[:i], func(other Webhook) bool { return other.Key() == w.Key() }) {
			return yamlfile.ItemError("webhooks", i, errors.New("an earlier webhook has the same URL"))
		}
	}
	return nil
}

func (c *Config) checkNotifications() error {
	for i, n := range c.Notifications {
		if err := CheckName(n.Name); err != nil {
			return yamlfile.ItemError("notifications", i, fmt.Errorf("name: %w", err))
		}
		if slices.ContainsFunc(c.Notifications[:i], func(other push.Settings) bool { return ID(other.Name) == ID(n.Name) }) {
			return yamlfile.ItemError("notifications", i, errors.New("an earlier destination has the same name"))
		}
	}
	return nil
}
