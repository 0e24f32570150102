package mqtt

import (
	"fmt"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/delivery"
)

// echoTimeout is how long the broker has to send a published message back.
const echoTimeout = 3 * time.Second

// echoTracker confirms publishes through a subscription to the same topics. In MQTT 3.1.1 a broker acknowledges
// a publish that its ACL denies, so a missing echo is the only sign of that.
type echoTracker struct {
	mu      sync.Mutex
	waiting map[echoKey]chan struct{}
}

type echoKey struct{ topic, payload string }

// expect returns a channel that the echo closes. Call it before publishing.
func (t *echoTracker) expect(key echoKey) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting[key] == nil {
		t.waiting[key] = make(chan struct{})
	}
	return t.waiting[key]
}

func (t *echoTracker) forget(key echoKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.waiting, key)
}

func (t *echoTracker) handleMessage(_ paho.Client, m paho.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := echoKey{m.Topic(), string(m.Payload())}
	if echoed := t.waiting[key]; echoed != nil && !m.Retained() {
		close(echoed)
		delete(t.waiting, key)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func newDeniedError(topic string) error {
	return &delivery.Error{Kind: delivery.Rejected, Reason: fmt.Sprintf("it does not pass on messages to %s: allow this account to read and write that topic", topic)}
}
