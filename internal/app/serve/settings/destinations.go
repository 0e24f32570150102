package settings

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/push"
)

// MQTT is the service, and the ID, of the destination that is the broker.
const MQTT = "mqtt"

const maxDestinations = 32

var errNotRestorable = errors.New("stance has restarted since it was removed, so it must be added again")

// DestinationChange is a new destination, or the new values of one.
type DestinationChange struct {
	Name       string `json:"name"`
	Escalation bool   `json:"escalation"`
	// Connection has the service and its fields. As for a camera, it is nil to keep the stored one.
	Connection *push.Settings `json:"connection"`
}

func toBroker(d *push.Settings) (*config.MQTT, error) {
	broker := &config.MQTT{Broker: strings.TrimSpace(d.Server), Username: strings.TrimSpace(d.Username), Password: d.Password}
	return broker, broker.Check()
}

func checkDestination(d *push.Settings) error {
	if d.Service == MQTT {
		_, err := toBroker(d)
		return err
	}
	if err := config.CheckName(d.Name); err != nil {
		return errors.New("give a short name, such as that of the person who gets the alerts")
	}
	return d.Check()
}

func (f *file) indexOfDestination(id string) int {
	return slices.IndexFunc(f.Destinations, func(d push.Settings) bool { return d.ID == id })
}

// PutDestination changes the destination with an ID, or adds one for the empty ID.
func (e *Editor) PutDestination(id string, change DestinationChange) error {
	return e.update(func(f *file) error {
		var d push.Settings
		index := f.indexOfDestination(id)
		switch {
		case index >= 0:
			d = f.Destinations[index]
			f.Destinations = slices.Delete(f.Destinations, index, index+1)
		case id != "":
			return ErrNotFound
		default:
			index = len(f.Destinations)
		}
		if change.Connection != nil {
			d = *change.Connection
		}
		d.ID, d.Name, d.Escalation = id, strings.TrimSpace(change.Name), change.Escalation
		if d.Service == MQTT {
			d.ID = MQTT
		} else if id == "" || id == MQTT {
			d.ID = strings.ToLower(rand.Text()[:12])
		}
		return e.insertDestination(f, index, d)
	})
}

func (e *Editor) insertDestination(f *file, index int, d push.Settings) error {
	if err := checkDestination(&d); err != nil {
		return err
	}
	switch merged := f.merge(e.base); {
	case d.Service == MQTT && merged.MQTT != nil:
		return errors.New("there is an MQTT broker already")
	case slices.ContainsFunc(merged.Notifications, func(other push.Settings) bool { return other.ID == d.ID || config.ID(other.Name) == config.ID(d.Name) }):
		return fmt.Errorf("there is a destination named %s already", d.Name)
	case len(f.Destinations) >= maxDestinations:
		return fmt.Errorf("there are %d destinations already", maxDestinations)
	}
	f.Destinations = slices.Insert(f.Destinations, index, d)
	return nil
}

// RemoveDestination drops the destination's undelivered events.
func (e *Editor) RemoveDestination(id string) error {
	return e.update(func(f *file) error {
		index := f.indexOfDestination(id)
		if index < 0 {
			return ErrNotFound
		}
		e.removedDestinations[id] = f.Destinations[index]
		f.Destinations = slices.Delete(f.Destinations, index, index+1)
		return nil
	})
}

// RestoreDestination undoes a RemoveDestination of this run.
func (e *Editor) RestoreDestination(id string) error {
	return e.update(func(f *file) error {
		d, wasRemoved := e.removedDestinations[id]
		if !wasRemoved {
			return errNotRestorable
		}
		return e.insertDestination(f, len(f.Destinations), d)
	})
}
