package serve_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/event"
)

const brokerPassword = "brokersecret@:/#pw"

// broker is mosquitto, with a subscriber that records everything and misses nothing across a restart.
type broker struct {
	t               testing.TB
	address, config string
	server          *process
	client          paho.Client
	messages        syncList[message]
	events          syncList[event.Event]
}

type message struct {
	topic, payload string
	received       time.Time
}

// newBroker takes further lines for mosquitto.conf.
func newBroker(t testing.TB, extraConfig ...string) *broker {
	dir := t.TempDir()
	b := &broker{t: t, address: findFreeAddress(t), config: filepath.Join(dir, "mosquitto.conf")}
	me, err := user.Current()
	must(t, err)
	_, port, _ := net.SplitHostPort(b.address)
	must(t, exec.Command("mosquitto_passwd", "-c", "-b", dir+"/passwords", "home", brokerPassword).Run())
	must(t, os.WriteFile(b.config, fmt.Appendf(nil, `listener %s 127.0.0.1
user %s
password_file %[3]s/passwords
persistence true
persistence_location %[3]s/
max_queued_messages 0
set_tcp_nodelay true
%s
`, port, me.Username, dir, strings.Join(extraConfig, "\n")), 0o600))
	b.client = paho.NewClient(paho.NewClientOptions().AddBroker(b.address).SetClientID("test").SetCleanSession(false).
		SetUsername("home").SetPassword(brokerPassword).SetAutoReconnect(false).SetDefaultPublishHandler(b.recordMessage))
	b.start()
	b.wait(b.client.Subscribe("#", 1, nil))
	t.Cleanup(func() { b.client.Disconnect(0) })
	return b
}

func (b *broker) settings() string {
	return fmt.Sprintf("mqtt: {broker: '%s', username: home, password: '%s'}", b.address, brokerPassword)
}

func (b *broker) start() {
	path, err := exec.LookPath("mosquitto")
	if err != nil {
		path = "/usr/sbin/mosquitto" // which is not on an ordinary user's PATH
	}
	b.server = startProcess(b.t, path, "-c", b.config)
	waitUntil(b.t, "the broker", func() bool {
		connecting := b.client.Connect()
		return connecting.Wait() && connecting.Error() == nil && b.client.IsConnectionOpen()
	})
}

func (b *broker) stop() {
	must(b.t, b.server.signalAndWait(syscall.SIGTERM))
	waitUntil(b.t, "the broker to go", func() bool { return !b.client.IsConnected() })
}

func (b *broker) wait(token paho.Token) {
	b.t.Helper()
	token.Wait()
	must(b.t, token.Error())
}

func (b *broker) recordMessage(_ paho.Client, m paho.Message) {
	b.messages.add(message{m.Topic(), string(m.Payload()), time.Now()})
	if e := (event.Event{}); strings.HasSuffix(m.Topic(), "/event") && json.Unmarshal(m.Payload(), &e) == nil {
		b.events.add(e)
	}
}

// waitForMessage waits until the latest message of a topic holds each of the texts, and returns it.
func (b *broker) waitForMessage(topic string, texts ...string) (payload string) {
	b.t.Helper()
	waitUntil(b.t, fmt.Sprint(topic, " with ", texts), func() bool {
		for _, m := range slices.Backward(b.messages.all()) {
			if payload = m.payload; m.topic == topic {
				return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(payload, text) })
			}
		}
		return false
	})
	return payload
}

const hookSecret = "hidden-topic"

// hook is a webhook's receiver.
type hook struct {
	url string
	// status is the response to every request, or neverRespond. 429 comes with Retry-After.
	status atomic.Int64
	// rejectedType, if set, is the type of event that gets the status 400.
	rejectedType atomic.Value
	failureCount atomic.Int64
	// earlyCount counts the requests that ignored a Retry-After, which ends at retryTime in Unix nanoseconds.
	earlyCount, retryTime atomic.Int64
	events                syncList[event.Event]
	headers               syncList[http.Header]
}

const (
	neverRespond      = 0
	retryAfterSeconds = 2
)

func newHook(t testing.TB, status int64) *hook {
	h := new(hook)
	h.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e event.Event
		status := int(h.status.Load())
		if json.NewDecoder(r.Body).Decode(&e) != nil || h.rejectedType.Load() == e.Type {
			status = http.StatusBadRequest
		}
		if time.Now().UnixNano() < h.retryTime.Load() {
			h.earlyCount.Add(1)
		}
		switch status {
		case http.StatusOK:
			h.headers.add(r.Header)
			h.events.add(e)
			return
		case neverRespond:
			h.failureCount.Add(1)
			<-t.Context().Done()
			return
		case http.StatusTooManyRequests:
			h.retryTime.Store(time.Now().Add(retryAfterSeconds * time.Second).UnixNano())
			w.Header().Set("Retry-After", fmt.Sprint(retryAfterSeconds))
		}
		h.failureCount.Add(1)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error": "cannot post to %s"}`, r.URL.Path)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/" + hookSecret
	return h
}
