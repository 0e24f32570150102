package delivery

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	requestTimeout   = 10 * time.Second
	maxResponseBytes = 64 << 10
	maxReasonLength  = 200 // characters
	// minSecretLength keeps path segments such as "v1" from being redacted inside ordinary words.
	minSecretLength = 4
)

// HTTPClient makes the requests of a Sender. Its errors hold no URL and none of Secrets.
type HTTPClient struct {
	// Transport is http.DefaultTransport if nil.
	Transport http.RoundTripper
	Secrets   []string
}

// Do returns a response with the status 2xx, or an error, which is an *Error for any other status.
func (c HTTPClient) Do(request *http.Request) (*http.Response, error) {
	client := http.Client{
		Transport: c.Transport, Timeout: requestTimeout,
		// Most redirects turn a POST into a GET, whose status 200 would be mistaken for
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err
	}
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes)) // the status alone decides
	return nil, newResponseError(response, body, c.Secrets)
}

// GetStaleLimit returns Options.StalePerDay for a host. Of the 250 messages a day that ntfy.sh allows, it leaves 136
// for reminders and 64 for new alerts.
func GetStaleLimit(host string) int {
	if host == "ntfy.sh" {
		return 50
	}
	return 0
}

func describeStatus(status int) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "the token or login is not accepted"
	case status == http.StatusNotFound, status == http.StatusGone, status/100 == 3:
		return "the address is wrong or no longer in use"
	case status == http.StatusTooManyRequests:
		return "too many messages were sent"
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return "the service is down"
	default:
		return "the service refuses the message"
	}
}

// newResponseError classifies a status other than 2xx, and quotes the server's reason without secrets.
func newResponseError(response *http.Response, body []byte, secrets []string) *Error {
	status := response.StatusCode
	failure := &Error{Reason: strings.TrimSpace(fmt.Sprintf("%s: it answers %d %s", describeStatus(status), status, http.StatusText(status)))}
	switch {
	case status == http.StatusTooManyRequests:
		failure.Kind, failure.RetryAfter = RateLimited, parseRetryAfter(response.Header, time.Now())
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		failure.Kind, failure.RetryAfter = Unavailable, parseRetryAfter(response.Header, time.Now())
	default:
		failure.Kind = Rejected
	}
	if reason := extractReason(body, secrets); reason != "" {
		failure.Reason += " (" + reason + ")"
	}
	return failure
}

// parseRetryAfter reads seconds or an HTTP date, which is relative to the server's Date. It returns 0 for neither.
func parseRetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if serverTime, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverTime
	}
	return max(until.Sub(now), 0)
}

// extractReason returns the error text of a JSON or plain text body as one short line. It ignores HTML.
func extractReason(body []byte, secrets []string) string {
	reason := strings.TrimSpace(string(body))
	if strings.HasPrefix(reason, "<") {
		return ""
	}
	var fields struct {
		ErrorDescription, Description, Message, Error string
		Errors                                        []string
	}
	_ = json.Unmarshal(body, &fields) // any other body is quoted whole
	return RedactSecrets(cmp.Or(fields.ErrorDescription, fields.Description, fields.Message, fields.Error, strings.Join(fields.Errors, ", "), reason), secrets)
}

// RedactSecrets returns text from a server as one short line without secrets.
func RedactSecrets(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	characters := []rune(strings.Join(words, " "))
	return string(characters[:min(len(characters), maxReasonLength)])
}

// ListSecrets returns the parts of a URL, a password and other texts that a server may echo, longest first.
func ListSecrets(rawURL, password string, texts ...string) []string {
	passwords := []string{password}
	if u, err := url.Parse(rawURL); err == nil {
		texts = append(texts, u.Path, u.EscapedPath(), u.RawQuery, u.User.Username())
		for _, values := range u.Query() {
			texts = append(texts, values...)
		}
		if password, _ := u.User.Password(); password != "" {
			passwords = append(passwords, password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
		}
	}
	secrets := strings.FieldsFunc(strings.Join(texts, " "), func(r rune) bool { return strings.ContainsRune(" /&=", r) })
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minSecretLength })
	secrets = append(secrets, slices.DeleteFunc(passwords, func(password string) bool { return password == "" })...)
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
