package mqtt

import (
	"testing"
	"testing/synctest"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/config"
)

type testMessage struct {
	paho.Message
	topic, payload string
}

func (m testMessage) Topic() string   { return m.topic }
func (m testMessage) Payload() []byte { return []byte(m.payload) }

func TestLease(t *testing.T) {
	ours, theirs := testMessage{topic: "stance/owner", payload: "ours"}, testMessage{topic: "stance/owner", payload: "theirs"}
	isOnline := testMessage{topic: "stance/status", payload: online}
	for name, c := range map[string]struct {
		messages     []testMessage
		silence      time.Duration
		expectedHeld bool
	}{
		"unused topic":           {nil, 0, false},
		"own earlier run":        {[]testMessage{isOnline, ours}, 0, false},
		"valid lease":            {[]testMessage{theirs}, leaseDuration - time.Second, true},
		"expired lease":          {[]testMessage{theirs, isOnline}, leaseDuration, false},
		"online without a lease": {[]testMessage{isOnline}, time.Hour, true},
		"our claim is first":     {[]testMessage{ours, theirs}, 0, false},
		"their claim is first":   {[]testMessage{theirs, ours}, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			bridge := Bridge{Config: &config.MQTT{Topic: "stance"}, InstanceID: "ours"}
			var l lease
			for _, m := range c.messages {
				bridge.updateLease(&l, m)
			}
			if time.Sleep(c.silence); l.isHeldByOther() != c.expectedHeld {
				t.Errorf("%s: isHeldByOther() = %v", name, !c.expectedHeld)
			}
		})
	}
}
