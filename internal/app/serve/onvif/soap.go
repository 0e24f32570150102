package onvif

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/icholy/digest"

	"github.com/stance/stance/internal/app/serve/usererror"
)

const (
	deviceNamespace = "http://www.onvif.org/ver10/device/wsdl"
	mediaNamespace  = "http://www.onvif.org/ver10/media/wsdl"
	schemaNamespace = "http://www.onvif.org/ver10/schema"
	wssPrefix       = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"

	requestTimeout   = 4 * time.Second
	maxResponseBytes = 1 << 20
)

var errUnauthorized = usererror.New("the camera refuses the user name or password; some cameras need a separate ONVIF account")

// client authenticates with both a WS-Security UsernameToken and HTTP Digest, since cameras require either.
type client struct {
	http               *http.Client
	username, password string
	// clockOffset is the camera's time minus ours. A camera rejects a token whose time differs from its own.
	clockOffset time.Duration
}

func newClient(username, password string) *client {
	// As for the stream, the certificate is not verified: cameras sign their own.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	return &client{username: username, password: password, http: &http.Client{
		Timeout:       requestTimeout,
		Transport:     &digest.Transport{Username: username, Password: password, Transport: transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (c *client) synchronizeClock(ctx context.Context, serviceURL string) error {
	var response struct {
		UTC struct {
			Date struct{ Year, Month, Day int }
			Time struct{ Hour, Minute, Second int }
		} `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime"`
	}
	err := c.post(ctx, serviceURL, "", `<GetSystemDateAndTime xmlns="`+deviceNamespace+`"/>`, &response)
	if d, t := response.UTC.Date, response.UTC.Time; d.Year != 0 {
		c.clockOffset = time.Until(time.Date(d.Year, time.Month(d.Month), d.Day, t.Hour, t.Minute, t.Second, 0, time.UTC))
	}
	return err
}

// call sends an authenticated request, and decodes the response's envelope into dst.
func (c *client) call(ctx context.Context, serviceURL, body string, dst any) error {
	if c.username == "" {
		return c.post(ctx, serviceURL, "", body, dst)
	}
	// PasswordDigest = Base64(SHA-1(nonce + created + password)), from the WS-Security UsernameToken profile.
	nonce, created := rand.Text()[:16], time.Now().Add(c.clockOffset).UTC().Format(time.RFC3339)
	sum := sha1.Sum([]byte(nonce + created + c.password))
	header := fmt.Sprintf(`<Security xmlns="%[1]swssecurity-secext-1.0.xsd"><UsernameToken><Username>%s</Username>`+
		`<Password Type="%[1]susername-token-profile-1.0#PasswordDigest">%[3]s</Password>`+
		`<Nonce EncodingType="%[1]ssoap-message-security-1.0#Base64Binary">%[4]s</Nonce>`+
		`<Created xmlns="%[1]swssecurity-utility-1.0.xsd">%[5]s</Created></UsernameToken></Security>`,
		wssPrefix, escapeXML(c.username), base64.StdEncoding.EncodeToString(sum[:]), base64.StdEncoding.EncodeToString([]byte(nonce)), created)
	return c.post(ctx, serviceURL, header, body, dst)
}

func (c *client) post(ctx context.Context, serviceURL, header, body string, dst any) error {
	envelope := xml.Header + `<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"><s:Header>` + header + `</s:Header><s:Body>` + body + `</s:Body></s:Envelope>`
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, serviceURL, strings.NewReader(envelope))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/soap+xml; charset=utf-8")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusUnauthorized, bytes.Contains(text, []byte("NotAuthorized")), bytes.Contains(text, []byte("FailedAuthentication")):
		return errUnauthorized
	case response.StatusCode != http.StatusOK, !bytes.Contains(text, []byte("Envelope")): // such as a web interface's page
		return fmt.Errorf("%w: status %d", errNoStream, response.StatusCode)
	}
	if err := xml.Unmarshal(text, dst); err != nil {
		return fmt.Errorf("%w: %w", errNoStream, err)
	}
	return nil
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	return escaped.String()
}
