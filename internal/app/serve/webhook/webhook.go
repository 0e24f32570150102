// Package webhook posts messages to a URL, in a form that ntfy displays without further configuration.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
)

// Hook is one webhook.
type Hook struct {
	Config config.Webhook
	// PageURL returns the URL that a tap on the notification opens, or "".
	PageURL func() string
}

// QueueOptions describes the webhook to its queue.
func (h *Hook) QueueOptions() delivery.Options {
	return delivery.Options{Name: h.Config.Key(), Accepts: h.accepts, LimitReminders: true, StalePerDay: delivery.GetStaleLimit(h.Config.Host())}
}

func (h *Hook) accepts(e *event.Event) bool {
	return e.Type == event.Test || slices.Contains(h.Config.Events, e.Type) || len(h.Config.Events) == 0 && e.Alert != 0
}

// Send is a delivery.Sender.
func (h *Hook) Send(ctx context.Context, messages []delivery.Message) []error {
	results := make([]error, len(messages))
	for i := range messages {
		results[i] = h.post(ctx, &messages[i])
	}
	return results
}

func (h *Hook) post(ctx context.Context, m *delivery.Message) error {
	body, header := h.encodeMessage(m)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.Config.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's URL is invalid") // err would quote it
	}
	request.Header = header
	secrets := delivery.ListSecrets(h.Config.URL, "", slices.Collect(maps.Values(h.Config.Headers))...)
	response, err := delivery.HTTPClient{Secrets: secrets}.Do(request)
	if err == nil {
		_ = response.Body.Close() // the status alone decides
	}
	return err
}

// encodeMessage adds the headers that ntfy reads. For JSON they are templates that name fields of the body.
func (h *Hook) encodeMessage(m *delivery.Message) (body []byte, header http.Header) {
	header = http.Header{}
	if h.Config.Format == "text" {
		body = []byte(m.Message)
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Title", mime.BEncoding.Encode("utf-8", m.Title))
	} else {
		body, _ = json.Marshal(m) // a Message always encodes
		header.Set("Content-Type", "application/json")
		header.Set("Template", "yes")
		header.Set("Title", "{{.title}}")
		header.Set("Message", "{{.message}}")
	}
	header.Set("X-Priority", strconv.Itoa(int(m.Urgency)))
	header.Set("Tags", m.Tag())
	header.Set("Idempotency-Key", strconv.FormatInt(m.ID, 10))
	header.Set("User-Agent", "stance")
	if page := h.PageURL(); page != "" {
		header.Set("Click", page)
	}
	for name, value := range h.Config.Headers {
		header.Set(name, value)
	}
	return body, header
}
