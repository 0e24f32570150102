package serve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/mqtt"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/push"
	"github.com/stance/stance/internal/app/serve/settings"
	"github.com/stance/stance/internal/app/serve/web"
	"github.com/stance/stance/internal/app/serve/webhook"
)

// output is the broker, a webhook or a notification service, with its queue.
type output struct {
	web.Output
	// settings are compared to detect a change.
	settings any
	options  delivery.Options
	run      func(context.Context)
	stop     func()
}

func (s *Service) newOutput(description web.Destination, component string, settings any, options delivery.Options) *output {
	health := &notify.Health{ID: description.ID, Component: component, Consequence: "Its events are kept, and sent when it works again.", Log: s.Log}
	return &output{Destination: description, Health: health, settings: settings, options: options}
}

// listOutputs returns the outputs that c describes, without queues.
func (s *Service) listOutputs(c *config.Config) (outputs []*output) {
	for _, n := range c.Notifications {
		outputs = append(outputs, s.newPushOutput(n))
	}
	if c.MQTT != nil {
		description := web.Destination{ID: settings.MQTT, Name: "MQTT broker", Service: settings.MQTT, Fixed: s.Config.MQTT != nil}
		o := s.newOutput(description, "The MQTT broker", *c.MQTT, mqtt.QueueOptions())
		o.run = func(ctx context.Context) {
			bridge := mqtt.Bridge{
				Config: c.MQTT, TLS: s.brokerTLS, Version: s.Version, InstanceID: s.loadInstanceID(),
				Cameras: s.cameras.Statuses, Alerts: s.alerts, Changed: &s.changed, Queue: o.Queue, Health: o.Health,
			}
			bridge.Run(ctx)
		}
		outputs = append(outputs, o)
	}
	for i, w := range c.Webhooks {
		hook, name := &webhook.Hook{Config: w, PageURL: s.Endpoint.PublicURL}, fmt.Sprintf("Webhook %d (%s)", i+1, w.Host())
		o := s.newOutput(web.Destination{ID: fmt.Sprint("webhook_", i+1), Name: name, Service: "webhook", Fixed: true}, name, w, hook.QueueOptions())
		o.run = func(ctx context.Context) { o.Queue.Run(ctx, hook.Send, o.Health.Report) }
		outputs = append(outputs, o)
	}
	return outputs
}

func (s *Service) newPushOutput(n push.Settings) *output {
	sender := &push.Sender{Settings: n, PageURL: s.Endpoint.PublicURL}
	id := cmp.Or(n.ID, "notification_"+config.ID(n.Name)) // an entry of the YAML file has no ID
	options := sender.QueueOptions(id)
	accepts := options.Accepts
	options.Accepts = func(e *event.Event) bool { return e.Key() != settings.DemoKey && accepts(e) }
	description := web.Destination{ID: id, Name: n.Name, Service: n.Service, Escalation: n.Escalation, Fixed: n.ID == ""}
	o := s.newOutput(description, fmt.Sprintf("Sending to %s (%s)", n.Name, n.Service), n, options)
	o.run = func(ctx context.Context) { o.Queue.Run(ctx, sender.Send, o.Health.Report) }
	return o
}

// updateOutputs starts, restarts and stops outputs to match c. A changed output keeps its undelivered events.
func (s *Service) updateOutputs(ctx context.Context, c *config.Config) {
	outputs := s.listOutputs(c)
	for _, previous := range s.outputs {
		i := slices.IndexFunc(outputs, func(o *output) bool { return o.options.Name == previous.options.Name })
		if i >= 0 && reflect.DeepEqual(outputs[i].settings, previous.settings) {
			outputs[i] = previous
			continue
		}
		if previous.stop(); i >= 0 {
			outputs[i].Queue = previous.Queue
			outputs[i].Queue.Reconfigure(outputs[i].options)
		}
	}
	source := delivery.Source{Journal: s.journal, Store: s.store, OpenAlerts: s.alerts.OpenAlerts}
	names, published := make([]string, len(outputs)), make([]web.Output, len(outputs))
	for i, o := range outputs {
		if o.Queue == nil {
			var err error
			o.Queue, err = source.Open(ctx, o.options)
			s.reportLoadError(err)
		}
		if o.stop == nil {
			o.stop = startTasks(ctx, o.run)
		}
		names[i], published[i] = o.options.Name, o.Output
	}
	s.outputs = outputs
	s.web.SetOutputs(published)
	if !s.isDemo() { // the data directory may belong to a service that is normally started with other settings
		s.reportStoreError(s.store.KeepOutputs(ctx, names))
	}
}

// loadInstanceID includes the path of the data directory, so that a copy of the directory is another instance.
func (s *Service) loadInstanceID() string {
	path, _ := filepath.Abs(filepath.Join(s.Config.Data, "instance-id")) // fails only without a working directory
	text, err := access.LoadRandomText(path)
	s.reportStoreError(err)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text+path)))
}
