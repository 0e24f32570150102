// Package mqtt publishes states and events to a broker, announces them to Home Assistant, and receives acknowledgments.
package mqtt

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/stance/stance/internal/app/serve/alert"
	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/app/serve/usererror"
)

const (
	atMostOnce, atLeastOnce = 0, 1
	timeout                 = 10 * time.Second
	disconnectMilliseconds  = 250
	// maxInFlight events are published before the first is acknowledged, so that latency does not limit throughput.
	maxInFlight = 64
	// The broker publishes the will after 1.5 times keepAlive of silence.
	keepAlive       = 10 * time.Second
	online, offline = "online", "offline"
)

// QueueOptions describes a broker to its queue.
func QueueOptions() delivery.Options { return delivery.Options{Name: "mqtt", BatchSize: maxInFlight} }

// Bridge is the link to one broker.
type Bridge struct {
	Config  *config.MQTT
	Version string
	// InstanceID distinguishes this service from others on the broker, and is stable across restarts.
	InstanceID string
	Cameras    func() []camera.Status
	Alerts     *alert.Manager
	// Changed is sent when the cameras or the alerts change.
	Changed *notify.Signal
	Queue   *delivery.Queue
	Health  *notify.Health
	// TLS is from LoadTLSConfig.
	TLS *tls.Config

	// conflict is set while another service is known to own the topic.
	conflict bool
	// hasOwned is set once this run has owned the topic. A retained "online" may then be its own.
	hasOwned bool
}

// LoadTLSConfig reads the CA certificates that the settings name. It returns nil if there are none.
func LoadTLSConfig(settings *config.MQTT) (*tls.Config, error) {
	if settings == nil || settings.CA == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(settings.CA)
	if err != nil {
		return nil, fmt.Errorf("mqtt: ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("mqtt: ca: %s holds no PEM certificate", settings.CA)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// Run keeps a connection until ctx ends.
func (b *Bridge) Run(ctx context.Context) {
	var backoff notify.Backoff
	for {
		startTime := time.Now()
		// The will is on the shared status topic, so it is registered only by a second connection, once the topic is ours.
		err := b.withConnection(ctx, b.newClientOptions(), b.acquireTopic)
		if err == nil {
			err = b.withConnection(ctx, b.newClientOptions().SetWill(b.statusTopic(), offline, atLeastOnce, true),
				func(connectionCtx context.Context, client paho.Client) error {
					err := newSession(b, client).run(connectionCtx)
					if ctx.Err() != nil { // a clean disconnect discards the will
						client.Publish(b.statusTopic(), atLeastOnce, true, offline).WaitTimeout(time.Second)
					}
					return err
				})
		}
		if ctx.Err() != nil {
			return
		}
		b.Health.Report(err)
		if time.Since(startTime) > 2*timeout {
			backoff.Reset()
		}
		backoff.Wait(ctx)
	}
}

// newClientOptions uses a stable client ID, so the broker closes a half-open connection of this instance, and
// publishes its will, before it accepts the new one. Message handlers run in order and must not block.
func (b *Bridge) newClientOptions() *paho.ClientOptions {
	return paho.NewClientOptions().AddBroker(b.Config.Broker).SetClientID("stance_" + b.InstanceID).
		SetUsername(b.Config.Username).SetPassword(b.Config.Password).SetTLSConfig(b.TLS).
		SetProtocolVersion(4).SetAutoReconnect(false).
		SetKeepAlive(keepAlive).SetConnectTimeout(timeout).SetWriteTimeout(timeout)
}

// withConnection calls use with a connected client, and a context that ends when the connection is lost.
func (b *Bridge) withConnection(ctx context.Context, options *paho.ClientOptions, use func(context.Context, paho.Client) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	client := paho.NewClient(options.SetConnectionLostHandler(func(_ paho.Client, err error) {
		cancel(usererror.Wrap(err, "the connection was lost"))
	}))
	defer client.Disconnect(disconnectMilliseconds)
	if err := waitForTokens(ctx, client.Connect()); err != nil {
		return err
	}
	return use(ctx, client)
}

func waitForTokens(ctx context.Context, tokens ...paho.Token) error {
	for _, token := range tokens {
		select {
		case <-token.Done():
			if err := token.Error(); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(timeout):
			return usererror.New("the broker does not answer")
		}
	}
	return nil
}
