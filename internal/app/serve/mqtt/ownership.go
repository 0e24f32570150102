package mqtt

import (
	"context"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/usererror"
)

// One service at a time owns a topic prefix. It holds a lease, which it renews by publishing its instance ID,
// retained, on the owner topic.
const (
	leaseRenewal  = 10 * time.Second
	leaseDuration = time.Minute
	// settleDelay is the time allowed for retained messages, or a competing claim, to arrive. MQTT marks no end to them.
	settleDelay = 250 * time.Millisecond
)

func (b *Bridge) ownerTopic() string { return b.Config.Topic + "/owner" }

// lease is what the owner and status topics say about other services.
type lease struct {
	mu sync.Mutex
	// owner is the latest instance ID on the owner topic.
	owner string
	// expiry is when the lease of another service ends.
	expiry time.Time
	online bool
	// won is set once our own claim has arrived with no valid claim before it.
	won bool
}

// isHeldByOther also counts a service that is online without a lease, as releases before the lease were.
func (l *lease) isHeldByOther() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.won && (time.Now().Before(l.expiry) || l.owner == "" && l.online)
}

func (l *lease) hasWon() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.won
}

func (b *Bridge) updateLease(l *lease, m paho.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.Topic() == b.statusTopic() {
		l.online = string(m.Payload()) == online && !b.hasOwned
		return
	}
	switch l.owner = string(m.Payload()); l.owner {
	case "": // the user has released the topic
		l.expiry, l.online = time.Time{}, false
	case b.InstanceID:
		l.won = l.won || !time.Now().Before(l.expiry)
	default:
		l.expiry = time.Now().Add(leaseDuration)
	}
}

// acquireTopic returns nil once this service owns the topic prefix. Until then it publishes nothing but a claim.
func (b *Bridge) acquireTopic(ctx context.Context, client paho.Client) error {
	var l lease
	if b.conflict { // a restarted broker may have lost the lease before its owner has reconnected
		l.expiry = time.Now().Add(leaseDuration)
	}
	subscription := client.SubscribeMultiple(map[string]byte{b.ownerTopic(): atMostOnce, b.statusTopic(): atMostOnce},
		func(_ paho.Client, m paho.Message) { b.updateLease(&l, m) })
	if err := waitForTokens(ctx, subscription); err != nil {
		return err
	}
	for claimed := false; notify.Sleep(ctx, settleDelay); {
		switch b.conflict = l.isHeldByOther(); {
		case b.conflict:
			claimed = false
			b.Health.Report(usererror.New("another stance service uses the topic %q: set a different mqtt.topic for one of them", b.Config.Topic))
		case claimed || l.hasWon(): // an ACL may hide the claim, which the session reports
			b.hasOwned = true
			return nil
		default:
			if err := waitForTokens(ctx, client.Publish(b.ownerTopic(), atLeastOnce, true, b.InstanceID)); err != nil {
				return err
			}
			claimed = true
		}
	}
	return context.Cause(ctx)
}
