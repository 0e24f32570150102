package push

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/delivery"
	"github.com/stance/stance/internal/app/serve/event"
)

// handlerTransport answers every request in memory.
type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, r)
	return recorder.Result(), nil
}

const secret = "Asecret12345678"

// httpServices has each service's settings, the body of its success, and what its documentation requires of a request.
var httpServices = []struct {
	settings Settings
	response string
	expected []string
}{
	{Settings{Service: "ntfy", URL: " ntfy.example/" + secret + "/ ", Token: "tk_1"}, "{}",
		[]string{"https://ntfy.example/" + secret + " ", "Bearer tk_1", "Priority:[Max]", "Click:[http://page]", "Title:[=?utf-8?b?", "fell in <Küche>"}},
	{Settings{Service: "Gotify", URL: "http://gotify.example:81/sub", Token: secret}, "{}",
		[]string{"http://gotify.example:81/sub/message", "X-Gotify-Key:[" + secret, `"priority":10`, `"title":"Fall: `, "http://page"}},
	{Settings{Service: "pushover", Token: secret, To: "userkey"}, `{"status": 1}`,
		[]string{"https://api.pushover.net/1/messages.json", "token=" + secret, "user=userkey", "priority=1", "message=Someone+fell"}},
	{Settings{Service: "telegram", Token: "123:" + secret, To: "-42"}, `{"ok": true}`,
		[]string{"https://api.telegram.org/bot123:" + secret + "/sendMessage", `"chat_id":"-42"`, "fell in &lt;Küche&gt;", `"disable_notification":false`}},
	{Settings{Service: "slack", URL: "https://hooks.slack.com/services/T00000000/B00000000/" + secret + secret}, "ok",
		[]string{"https://hooks.slack.com/services/T00000000/B00000000/" + secret + secret, `"text":"Fall: &lt;Küche&gt;"`}},
	{Settings{Service: "discord", URL: "https://discord.com/api/webhooks/123/" + secret}, "{}",
		[]string{"https://discord.com/api/v10/webhooks/123/" + secret, `"embeds":[`, `fell in \\<Küche>`}},
}

func sendFall(t *testing.T, settings Settings, handler http.HandlerFunc) error {
	if err := settings.Check(); err != nil {
		t.Fatal(err)
	}
	sender := Sender{settings, func() string { return "http://page" }, delivery.HTTPClient{Transport: handlerTransport(handler)}}
	fall := event.Event{Type: event.Fall, Camera: "<Küche>", Alert: 1}
	fall.Describe(nil)
	return sender.Send(t.Context(), []delivery.Message{{Event: fall, Urgency: delivery.Emergency}})[0]
}

func TestRequestHasTheServicesFormat(t *testing.T) {
	for _, c := range httpServices {
		var request string
		err := sendFall(t, c.settings, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			request += fmt.Sprintf("%s %v %s", r.URL, r.Header, body)
			fmt.Fprint(w, c.response)
		})
		for _, expected := range c.expected {
			if err != nil || !strings.Contains(request, expected) {
				t.Errorf("%s: error %v; expected %s in %s", c.settings.Service, err, expected, request)
			}
		}
	}
}

func TestFailureIsClassifiedOnceAndRedacted(t *testing.T) {
	for _, c := range httpServices {
		for status, kind := range map[int]delivery.ErrorKind{302: delivery.Rejected, 401: delivery.Rejected, 429: delivery.RateLimited, 503: delivery.Unavailable} {
			requestCount := 0
			err := sendFall(t, c.settings, func(w http.ResponseWriter, r *http.Request) {
				requestCount++
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(status)
				fmt.Fprintf(w, "cannot post to %s with %s", r.URL.Path, c.settings.Token)
			})
			failure, ok := errors.AsType[*delivery.Error](err)
			if !ok || failure.Kind != kind || requestCount != 1 || strings.Contains(failure.Reason, secret) || kind != delivery.Rejected && failure.RetryAfter != 7*time.Second {
				t.Errorf("%s, status %d: %d requests gave %#v", c.settings.Service, status, requestCount, err)
			}
		}
	}
}

func TestIncompleteSettingsAreRejectedWithoutTheirValues(t *testing.T) {
	for service := range services {
		for _, settings := range []Settings{{Service: service}, {Service: service, URL: "ftp://" + secret, Token: "%" + secret, To: "a b/", Server: secret}} {
			if err := settings.Check(); err == nil || strings.Contains(err.Error(), secret) {
				t.Errorf("%+v: got %v", settings, err)
			}
		}
	}
}
