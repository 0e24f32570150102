package ffmpeg

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const redacted = "***"

var (
	schemePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)
	// embeddedURLPattern matches a URL in a message, without the punctuation after it.
	embeddedURLPattern = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]+://\S*[^\s'":,.]`)
	// hostPathPattern matches the start of "host/a@b" or "host:8080/a@b", whose "@" does not end a password.
	hostPathPattern = regexp.MustCompile(`^(\[[^\]]*\]|[^:/?]*)(:\d+/|[/?])`)
)

// IsURL reports whether input starts with a scheme, as in "rtsp://".
func IsURL(input string) bool { return schemePattern.MatchString(input) }

// CutUserInfo splits a URL into the URL without user information, and that information as typed.
// Users paste passwords unescaped, with any of "@/?#:%" in them, which net/url rejects or misparses.
// So the user information extends to the last "@".
func CutUserInfo(input string) (remainder, userInfo string) {
	scheme, rest, _ := strings.Cut(input, "://")
	index := strings.LastIndex(rest, "@")
	if index < 0 || hostPathPattern.MatchString(rest[:index]) {
		return input, ""
	}
	return scheme + "://" + rest[index+1:], rest[:index]
}

// UnescapeIfValid decodes percent escapes, or returns text unchanged if one is invalid.
func UnescapeIfValid(text string) string {
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// EscapeURL escapes a user name and password that were typed unescaped. Those already escaped stay the same.
func EscapeURL(input string) string {
	remainder, userInfo := CutUserInfo(input)
	username, password, hasPassword := strings.Cut(userInfo, ":")
	if !hasPassword {
		return input
	}
	escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(UnescapeIfValid(s)), "+", "%20") }
	return strings.Replace(remainder, "://", "://"+escape(username)+":"+escape(password)+"@", 1)
}

// RedactURL reduces a network URL to its scheme, user name and host, since cameras and services put
// secrets in paths and queries too. Other text is returned unchanged.
func RedactURL(input string) string {
	if !IsURL(input) || strings.HasPrefix(input, "file://") {
		return input
	}
	remainder, userInfo := CutUserInfo(input)
	scheme, rest, _ := strings.Cut(remainder, "://")
	host, suffix := rest, ""
	if index := strings.IndexAny(rest, "/?#"); index >= 0 && rest[index:] != "/" {
		host, suffix = rest[:index], "/"+redacted
	}
	switch username, _, hasPassword := strings.Cut(userInfo, ":"); {
	case hasPassword && strings.ContainsAny(userInfo, "?=") && suffix == "": // host may be the end of a query
		return scheme + "://" + username + ":" + redacted
	case hasPassword:
		host = username + ":" + redacted + "@" + host
	case userInfo != "": // a token
		host = redacted + "@" + host
	case strings.Contains(rest, "@") && !strings.HasPrefix(host, "["): // the port may be the start of a password
		host, _, _ = strings.Cut(host, ":")
	}
	return scheme + "://" + host + suffix
}

// Redactor removes the secrets of one URL from messages, and reduces every URL in them as RedactURL does.
type Redactor struct{ replacer *strings.Replacer }

// NewRedactor takes the input's URL, or "" if there is none.
func NewRedactor(input string) *Redactor {
	if RedactURL(input) == input {
		return &Redactor{strings.NewReplacer()}
	}
	// A server may quote one element of a path or query. Shorter elements would match ordinary words.
	const minTokenLength = 8
	remainder, userInfo := CutUserInfo(input)
	_, rest, _ := strings.Cut(remainder, "://")
	elements := strings.FieldsFunc(rest[max(strings.IndexAny(rest, "/?"), 0):], func(r rune) bool { return strings.ContainsRune("/?&=;", r) })
	secrets := slices.DeleteFunc(elements, func(s string) bool { return len(s) < minTokenLength || strings.HasPrefix(rest, s) })
	if password := userInfo[strings.Index(userInfo, ":")+1:]; password != "" {
		secrets = append(secrets, password)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // a longer one may contain a shorter one
	pairs := []string{input, RedactURL(input), EscapeURL(input), RedactURL(input)}
	for _, secret := range secrets {
		pairs = append(pairs, secret, redacted, UnescapeIfValid(secret), redacted)
	}
	return &Redactor{strings.NewReplacer(pairs...)}
}

// Redact returns message without secrets.
func (r *Redactor) Redact(message string) string {
	return embeddedURLPattern.ReplaceAllStringFunc(r.replacer.Replace(message), RedactURL)
}
