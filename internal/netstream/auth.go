package netstream

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/icholy/digest"

	"github.com/stance/stance/internal/ffmpeg"
)

// parseURL returns rawURL without its user information, and the credentials to try in order.
// A password such as "a%41" may be escaped or literal, so both interpretations are returned.
func parseURL(rawURL string) (*url.URL, []*url.Userinfo, error) {
	rawURL, userInfo := ffmpeg.CutUserInfo(rawURL)
	rawURL, query, hasQuery := strings.Cut(rawURL, "?")
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" { // err would quote the URL
		return nil, nil, errors.New("invalid URL: expected scheme://[user:password@]host[:port]/path")
	}
	u.RawQuery, u.ForceQuery = strings.ReplaceAll(query, " ", "%20"), hasQuery
	if userInfo == "" {
		return u, nil, nil
	}
	username, password, _ := strings.Cut(userInfo, ":")
	unescaped, literal := url.UserPassword(ffmpeg.UnescapeIfValid(username), ffmpeg.UnescapeIfValid(password)), url.UserPassword(username, password)
	if *unescaped == *literal {
		return u, []*url.Userinfo{literal}, nil
	}
	return u, []*url.Userinfo{unescaped, literal}, nil
}

// authenticator answers the Basic and Digest challenges of HTTP and RTSP (RFC 7616).
type authenticator struct {
	user       *url.Userinfo
	challenge  *digest.Challenge // nil for Basic
	nonceCount int
}

// newAuthenticator takes the WWW-Authenticate headers of a response. It returns nil if it supports none of them.
func newAuthenticator(user *url.Userinfo, challenges []string) *authenticator {
	challenge, err := digest.FindChallenge(http.Header{"Www-Authenticate": challenges})
	isBasic := func(header string) bool { return strings.HasPrefix(strings.ToLower(header), "basic") }
	if err != nil && !slices.ContainsFunc(challenges, isBasic) {
		return nil
	}
	return &authenticator{user: user, challenge: challenge}
}

// authorize returns the Authorization header of the next request.
func (a *authenticator) authorize(method, uri string) string {
	password, _ := a.user.Password()
	if a.challenge == nil {
		return formatBasicAuth(a.user.Username(), password)
	}
	a.nonceCount++
	response, err := digest.Digest(a.challenge, digest.Options{
		Method: method, URI: uri, Count: a.nonceCount, Username: a.user.Username(), Password: password,
	})
	if err != nil {
		return "" // the server then answers 401
	}
	return response.String()
}

func formatBasicAuth(username, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
}
