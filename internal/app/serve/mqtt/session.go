package mqtt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/usererror"
)

// subscriptionDenied is the return code in a SUBACK. paho does not report it as an error.
const subscriptionDenied = 0x80

// session is one connection of the service that owns the topic prefix.
type session struct {
	*Bridge
	client paho.Client
	echoes echoTracker
	// homeAssistantStarted holds a value after Home Assistant has restarted.
	homeAssistantStarted chan struct{}
	// retainedDevices gets the devices that this prefix announced in earlier runs.
	retainedDevices chan device

	subscriptionError error
	eventError        atomic.Pointer[error]

	// What has been published, by device ID.
	devices map[string]device
	states  map[string][]byte
	// unconfirmed holds the latest retained publish of each topic until it is echoed.
	unconfirmed map[string]publication
	tokens      []paho.Token
}

type publication struct {
	payload string
	echoed  <-chan struct{}
	// since is when the topic's first unconfirmed publish was acknowledged.
	since time.Time
}

func newSession(b *Bridge, client paho.Client) *session {
	s := &session{
		Bridge: b, client: client, echoes: echoTracker{waiting: map[echoKey]chan struct{}{}},
		homeAssistantStarted: make(chan struct{}, 1), retainedDevices: make(chan device),
		devices: map[string]device{}, states: map[string][]byte{}, unconfirmed: map[string]publication{},
	}
	s.eventError.Store(new(error))
	return s
}

// run returns the reason why the connection ended.
func (s *session) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := s.subscribe(ctx); err != nil {
		return err
	}
	send := func(sendCtx context.Context, messages []delivery.Message) []error {
		results, err := s.publishEvents(sendCtx, messages)
		if err != nil && sendCtx.Err() == nil {
			cancel(err)
		}
		return results
	}
	var group sync.WaitGroup
	group.Go(func() { s.Queue.Run(ctx, send, func(err error) { s.eventError.Store(&err) }) })
	cancel(s.publishStates(ctx))
	group.Wait()
	return context.Cause(ctx)
}

// subscribe records a denied subscription and continues, because events can still be published.
func (s *session) subscribe(ctx context.Context) error {
	handlers := map[string]paho.MessageHandler{
		s.Config.Topic + "/acknowledge":   s.handleAcknowledge,
		s.Config.Topic + "/+/acknowledge": s.handleAcknowledge,
		s.Config.Discovery + "/status":    s.handleHomeAssistantStatus,
		s.configTopic("+"):                func(client paho.Client, m paho.Message) { s.handleDiscovery(ctx, client, m) },
	}
	for _, suffix := range []string{"status", "owner", "state", "event", "+/state", "+/event", "+/zone/+/state"} {
		handlers[s.Config.Topic+"/"+suffix] = s.echoes.handleMessage
	}
	filters := map[string]byte{}
	for filter, handler := range handlers {
		s.client.AddRoute(filter, handler)
		filters[filter] = atLeastOnce
	}
	token := s.client.SubscribeMultiple(filters, nil)
	if err := waitForTokens(ctx, token); err != nil {
		return err
	}
	codes := token.(*paho.SubscribeToken).Result()
	denied := filter(slices.Sorted(maps.Keys(codes)), func(topic string) bool { return codes[topic] == subscriptionDenied })
	if len(denied) > 0 {
		s.subscriptionError = usererror.New("it denies the subscription to %s: allow this account to read there", strings.Join(denied, ", "))
	}
	return nil
}

func (s *session) handleAcknowledge(_ paho.Client, m paho.Message) {
	// A retained message would end the alerts at every reconnection. An empty message only clears a retained one.
	if m.Retained() || len(m.Payload()) == 0 {
		return
	}
	topic := strings.TrimSuffix(m.Topic(), "/acknowledge")
	s.Alerts.Acknowledge(func(cause *event.Event) bool { return topic == s.Config.Topic || topic == s.cameraTopic(cause.Key()) })
}

func (s *session) handleHomeAssistantStatus(_ paho.Client, m paho.Message) {
	if string(m.Payload()) == online {
		select {
		case s.homeAssistantStarted <- struct{}{}:
		default:
		}
	}
}

func (s *session) handleDiscovery(ctx context.Context, client paho.Client, m paho.Message) {
	s.echoes.handleMessage(client, m)
	if d, ours := s.parseDiscovery(m.Topic(), m.Payload()); ours && m.Retained() {
		go func() {
			select {
			case s.retainedDevices <- d:
			case <-ctx.Done():
			}
		}()
	}
}

// publishEvents returns a result for each message, and an error if the connection has failed.
func (s *session) publishEvents(ctx context.Context, messages []delivery.Message) (results []error, err error) {
	keys, echoed, tokens := make([]echoKey, len(messages)), make([]<-chan struct{}, len(messages)), make([]paho.Token, len(messages))
	for i := range messages {
		payload, _ := json.Marshal(&messages[i]) // a Message always encodes
		keys[i] = echoKey{s.cameraTopic(messages[i].Key()) + "/event", string(payload)}
		echoed[i] = s.echoes.expect(keys[i])
		tokens[i] = s.client.Publish(keys[i].topic, atLeastOnce, false, payload)
	}
	err = waitForTokens(ctx, tokens...)
	ctx, cancel := context.WithTimeout(ctx, echoTimeout)
	defer cancel()
	results = make([]error, len(messages))
	for i, key := range keys {
		if err == nil {
			select {
			case <-echoed[i]:
			case <-ctx.Done():
			}
		}
		if s.echoes.forget(key); !isClosed(echoed[i]) {
			results[i] = cmp.Or(err, newDeniedError(key.topic))
		}
	}
	return results, err
}

// publishStates keeps the retained messages equal to the current state, renews the lease, and reports health.
func (s *session) publishStates(ctx context.Context) error {
	renewal, healthCheck := time.NewTicker(leaseRenewal), time.NewTicker(time.Second)
	defer renewal.Stop()
	defer healthCheck.Stop()
	s.publishRetained(s.ownerTopic(), s.InstanceID)
	for announce := true; ; {
		changed := s.Changed.Next()
		s.publishChanges()
		if announce { // after the states, so that those of the last run never appear as current
			s.publishRetained(s.statusTopic(), online)
			announce = false
		}
		if err := waitForTokens(ctx, s.tokens...); err != nil {
			return err
		}
		s.tokens = nil
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
		case <-healthCheck.C:
			s.Health.Report(cmp.Or(s.subscriptionError, s.checkEchoes(), *s.eventError.Load()))
		case <-renewal.C:
			for topic, p := range s.unconfirmed {
				s.publishRetained(topic, p.payload)
			}
			s.publishRetained(s.ownerTopic(), s.InstanceID)
		case <-s.homeAssistantStarted:
			clear(s.states)
			announce = true
		case d := <-s.retainedDevices:
			if s.states[d.id] == nil {
				s.devices[d.id] = d // publishChanges removes it
			}
		}
	}
}

// publishChanges publishes what differs from the last call.
func (s *session) publishChanges() {
	current := map[string]device{}
	for d, state := range s.listDevices(s.Cameras(), s.Alerts.OpenAlerts()) {
		current[d.id] = d
		payload, _ := json.Marshal(state) // a state always encodes
		if s.states[d.id] == nil || s.devices[d.id] != d {
			s.publishRetained(s.configTopic(d.id), string(s.encodeDiscovery(d)))
		}
		if !bytes.Equal(s.states[d.id], payload) {
			s.publishRetained(d.topic+"/state", string(payload))
		}
		s.states[d.id] = payload
	}
	for id, d := range s.devices {
		if _, exists := current[id]; !exists {
			s.publishRetained(s.configTopic(id), "")
			s.publishRetained(d.topic+"/state", "")
			delete(s.states, id)
		}
	}
	s.devices = current
}

func (s *session) publishRetained(topic, payload string) {
	previous := s.unconfirmed[topic]
	if isClosed(previous.echoed) {
		previous.since = time.Time{}
	}
	s.echoes.forget(echoKey{topic, previous.payload})
	s.unconfirmed[topic] = publication{payload, s.echoes.expect(echoKey{topic, payload}), previous.since}
	s.tokens = append(s.tokens, s.client.Publish(topic, atLeastOnce, true, payload))
}

// checkEchoes returns an error for the first topic whose echo is overdue. Every publish must have been acknowledged.
func (s *session) checkEchoes() (err error) {
	for _, topic := range slices.Sorted(maps.Keys(s.unconfirmed)) {
		switch p := s.unconfirmed[topic]; {
		case isClosed(p.echoed):
			delete(s.unconfirmed, topic)
		case p.since.IsZero():
			p.since = time.Now()
			s.unconfirmed[topic] = p
		case err == nil && time.Since(p.since) >= echoTimeout:
			err = newDeniedError(topic)
		}
	}
	return err
}
