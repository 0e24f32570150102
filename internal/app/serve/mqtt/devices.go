package mqtt

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/event"
)

// device is the home, a camera or a zone. Each is a device in Home Assistant, so that it can be put in an area.
type device struct {
	model           model
	id, name, topic string
	parent          string // the ID of the device that it belongs to
	hasPoses        bool
}

type model string

const (
	homeModel   model = "Home"
	cameraModel model = "Camera"
	zoneModel   model = "Zone"
)

// state is the payload of a device's state topic. What cannot be known while offline is null.
type state struct {
	Online   bool              `json:"online"`
	Occupied *bool             `json:"occupied"`
	Count    *int              `json:"count"`
	Posture  *string           `json:"posture"`
	Care     *camera.CareState `json:"care"`
	Pose     string            `json:"pose,omitempty"`
	Fall     bool              `json:"fall"`
	Alert    bool              `json:"alert"`
}

func newState(online bool, people []camera.Person, alerts []event.Event) state {
	s := state{Online: online, Alert: len(alerts) > 0, Fall: slices.ContainsFunc(alerts, func(e event.Event) bool { return e.OnFloor() })}
	if online {
		s.Occupied, s.Count, s.Posture = new(len(people) > 0), new(len(people)), new(string(cmp.Or(camera.LowestPosture(people), "nobody")))
		if s.Care = new(camera.SummarizeCare(people)); s.Fall && len(people) == 0 { // someone who fell may be hidden by furniture
			*s.Care = camera.OnFloor
		}
	}
	if i := slices.IndexFunc(people, func(p camera.Person) bool { return p.Pose != "" }); i >= 0 {
		s.Pose = people[i].Pose
	}
	return s
}

func (b *Bridge) nodeID() string      { return "stance_" + config.ID(b.Config.Topic) }
func (b *Bridge) statusTopic() string { return b.Config.Topic + "/status" }
func (b *Bridge) configTopic(id string) string {
	return b.Config.Discovery + "/device/" + id + "/config"
}

// cameraTopic is the home's topic for the empty key.
func (b *Bridge) cameraTopic(key string) string {
	if key == "" {
		return b.Config.Topic
	}
	return b.Config.Topic + "/" + config.ID(key)
}

// listDevices yields every device with its state, each after the one that it belongs to.
func (b *Bridge) listDevices(cameras []camera.Status, alerts []event.Event) iter.Seq2[device, state] {
	return func(yield func(device, state) bool) {
		var allPeople []camera.Person
		for _, c := range cameras {
			allPeople = append(allPeople, c.People...)
		}
		online := len(cameras) > 0 && !slices.ContainsFunc(cameras, func(c camera.Status) bool { return !c.Online })
		home := device{homeModel, b.nodeID(), "stance", b.Config.Topic, "", false}
		if !yield(home, newState(online, allPeople, alerts)) {
			return
		}
		for _, c := range cameras {
			cameraDevice := device{cameraModel, home.id + "_" + c.ID, c.Name, home.topic + "/" + c.ID, home.id, len(c.Poses) > 0}
			cameraAlerts := filter(alerts, func(e event.Event) bool { return e.Key() == c.Key })
			if !yield(cameraDevice, newState(c.Online, c.People, cameraAlerts)) {
				return
			}
			for _, z := range filter(c.Zones, func(z camera.Zone) bool { return z.Kind != stance.Ignore }) {
				id := config.ID(z.Name)
				people := filter(c.People, func(p camera.Person) bool { return slices.Contains(p.Zones, z.Name) })
				inside := filter(cameraAlerts, func(e event.Event) bool { return slices.Contains(e.Zones, z.Name) })
				if !yield(device{zoneModel, cameraDevice.id + "_" + id, c.Name + " " + z.Name, cameraDevice.topic + "/zone/" + id, cameraDevice.id, cameraDevice.hasPoses}, newState(c.Online, people, inside)) {
					return
				}
			}
		}
	}
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

type object = map[string]any

// encodeDiscovery is Home Assistant's description of a device.
func (b *Bridge) encodeDiscovery(d device) []byte {
	device := object{"identifiers": []string{d.id}, "name": d.name, "manufacturer": "stance", "model": d.model, "sw_version": b.Version}
	if d.parent != "" {
		device["via_device"] = d.parent
	}
	components := b.buildComponents(d)
	for name, component := range components {
		component["unique_id"] = d.id + "_" + name
	}
	payload, _ := json.Marshal(object{ // maps of strings always encode
		"device": device, "origin": object{"name": "stance", "sw_version": b.Version},
		"state_topic": d.topic + "/state", "qos": atLeastOnce, "components": components,
	})
	return payload
}

func (b *Bridge) buildComponents(d device) map[string]object {
	// available adds the conditions under which an entity is available: stance runs, and its state meets the test.
	available := func(test string, entity object) object {
		topics := []object{{"topic": b.statusTopic()}}
		if test != "" {
			topics = append(topics, object{"topic": d.topic + "/state", "value_template": "{{ 'online' if " + test + " else 'offline' }}"})
		}
		entity["availability"], entity["availability_mode"] = topics, "all"
		return entity
	}
	binary := func(name, class, field string) object {
		return object{"platform": "binary_sensor", "name": name, "device_class": class, "value_template": "{{ 'ON' if value_json." + field + " else 'OFF' }}"}
	}
	const online = "value_json.online"
	all := map[string]object{
		"occupancy": available(online, binary("Occupancy", "occupancy", "occupied")),
		// A fall stays on through an outage, but an offline camera must not report "safe".
		"fall":  available(online+" or value_json.fall", binary("Fall", "safety", "fall")),
		"count": available(online, object{"platform": "sensor", "name": "People", "state_class": "measurement", "icon": "mdi:account-multiple", "value_template": "{{ value_json.count }}"}),
		"care": available(online, object{
			"platform": "sensor", "name": "Care state", "device_class": "enum", "icon": "mdi:account-heart", "value_template": "{{ value_json.care }}",
			"options": camera.CareStates(),
		}),
		"posture": available(online, object{
			"platform": "sensor", "name": "Posture", "device_class": "enum", "icon": "mdi:human", "value_template": "{{ value_json.posture }}",
			"options": []stance.Posture{"nobody", stance.Standing, stance.Sitting, stance.Squatting, stance.Lying, stance.Unknown},
		}),
	}
	if d.hasPoses {
		all["pose"] = available(online, object{"platform": "sensor", "name": "Pose", "icon": "mdi:yoga", "value_template": "{{ value_json.pose | default('none') }}"})
	}
	if d.model != zoneModel {
		all["online"] = available("", binary("Online", "connectivity", "online"))
		all["alert"] = available("", binary("Alert", "problem", "alert"))
		all["acknowledge"] = available("", object{"platform": "button", "name": "Acknowledge", "icon": "mdi:bell-check", "command_topic": d.topic + "/acknowledge"})
	}
	return all
}

// parseDiscovery reads back a discovery message, and reports whether this service sent it.
func (b *Bridge) parseDiscovery(topic string, payload []byte) (d device, ours bool) {
	var sent struct {
		StateTopic string `json:"state_topic"`
	}
	id := strings.TrimSuffix(strings.TrimPrefix(topic, b.Config.Discovery+"/device/"), "/config")
	ours = strings.HasPrefix(id, b.nodeID()+"_") && json.Unmarshal(payload, &sent) == nil && strings.HasPrefix(sent.StateTopic, b.Config.Topic+"/")
	return device{id: id, topic: strings.TrimSuffix(sent.StateTopic, "/state")}, ours
}
