package push

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/textproto"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/usererror"
)

// sendTimeout covers the several round trips of SMTP.
const sendTimeout = 15 * time.Second

// Sender sends to one destination, whose Settings have passed Check.
type Sender struct {
	Settings Settings
	// PageURL returns the URL that a notification links to, or "".
	PageURL func() string
	// Client makes the HTTP requests.
	Client delivery.HTTPClient
}

// QueueOptions describes the destination to the queue with the given name.
func (s *Sender) QueueOptions(name string) delivery.Options {
	options := delivery.Options{Name: name, LimitReminders: true, Accepts: func(e *event.Event) bool {
		return e.Type == event.Test || e.Alert != 0 && (e.Escalated || !s.Settings.Escalation)
	}}
	if u, err := parseServerURL("", s.Settings.URL); err == nil {
		options.StalePerDay = delivery.GetStaleLimit(u.Host)
	}
	return options
}

// Send is a delivery.Sender.
func (s *Sender) Send(ctx context.Context, messages []delivery.Message) []error {
	results := make([]error, len(messages))
	for i := range messages {
		results[i] = s.sendMessage(ctx, &messages[i])
	}
	return results
}

func (s *Sender) sendMessage(ctx context.Context, m *delivery.Message) error {
	c, err := s.Settings.newClient()
	if err != nil {
		return &delivery.Error{Kind: delivery.Rejected, Reason: "its settings are not valid"}
	}
	settings := &s.Settings
	recorder := failureRecorder{client: s.Client}
	recorder.client.Secrets = delivery.ListSecrets(settings.URL, settings.Password, settings.Token, settings.To, settings.Username)
	c.SetHTTPClient(&recorder)

	n := notification{text: m.Message, link: s.PageURL(), params: types.Params{"title": m.Title}}
	if customize := services[settings.Service].customize; customize != nil {
		customize(&n, m)
	}
	if n.link != "" {
		n.text += "\n" + n.link
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err = c.SendContext(ctx, n.text, &n.params); err == nil {
		return nil
	}
	if recorder.failure != nil {
		return recorder.failure
	}
	return classifyError(err, recorder.client.Secrets)
}

// failureRecorder keeps the status and Retry-After of a failed request, which shoutrrr's errors omit.
type failureRecorder struct {
	client  delivery.HTTPClient
	failure error
}

func (r *failureRecorder) Do(request *http.Request) (*http.Response, error) {
	response, err := r.client.Do(request)
	if r.failure = err; err != nil {
		return nil, errors.New("the request failed") // opaque, so that shoutrrr leaves retries to the queue
	}
	return response, nil
}

var smtpTranslations = []usererror.Translation{
	{Patterns: []string{"unencrypted connection"}, Message: "the mail server offers no encryption, so the password was not sent"},
}

// classifyError handles the errors of SMTP, and of a response with the status 2xx whose body reports a failure.
func classifyError(err error, secrets []string) error {
	reply, isReply := errors.AsType[*textproto.Error](err)
	if !isReply {
		return usererror.Translate(errors.New(delivery.RedactSecrets(err.Error(), secrets)), smtpTranslations)
	}
	failure, summary := &delivery.Error{Kind: delivery.Rejected}, "the mail server refuses the message"
	switch {
	case reply.Code/100 == 4:
		failure.Kind, summary = delivery.Unavailable, "the mail server is busy"
	case reply.Code/10 == 53:
		summary = "the user name or password is not accepted; many mail providers need an app password"
	}
	failure.Reason = fmt.Sprintf("%s: it answers %d (%s)", summary, reply.Code, delivery.RedactSecrets(reply.Msg, secrets))
	return failure
}
