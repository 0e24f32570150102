// Package usererror keeps the text of Go, SQLite and ffmpeg errors off the web page. Only a message that was written
// for users is shown; the log gets the whole error.
package usererror

import (
	"errors"
	"fmt"
	"strings"
)

// Error is implemented by errors that have a message for users.
type Error interface {
	error
	UserMessage() string
}

type messageError struct {
	message string
	cause   error
}

func (e *messageError) UserMessage() string { return e.message }
func (e *messageError) Unwrap() error       { return e.cause }

func (e *messageError) Error() string {
	if e.cause == nil {
		return e.message
	}
	return fmt.Sprintf("%s (%v)", e.message, e.cause)
}

// New returns an error whose formatted message is for users.
func New(format string, args ...any) error { return Wrap(nil, format, args...) }

// Wrap is New with a cause, which Describe omits.
func Wrap(cause error, format string, args ...any) error {
	return &messageError{fmt.Sprintf(format, args...), cause}
}

// Translation gives the Message for an error whose lower-case text contains one of Patterns. Text is matched because
// errors from ffmpeg, and those that were redacted, have no type.
type Translation struct {
	Patterns []string
	Message  string
}

var systemTranslations = []Translation{
	{[]string{"not authorized", "bad user name or password"}, "the user name or password is not accepted"},
	{[]string{"no such host", "failed to resolve", "lookup "}, "its host name cannot be found: check the address and the network"},
	{[]string{"refused"}, "the connection is refused: check the address and the port"},
	{[]string{"no route to host", "unreachable", "host is down"}, "nothing answers at its address: check its power and the network"},
	{[]string{"x509", "certificate"}, "its security certificate is not trusted"},
	{[]string{"tls:", "http response to https"}, "a secure connection cannot be made: check the address and the port"},
	{[]string{"timeout", "timed out", "deadline exceeded"}, "it does not answer in time"},
	{[]string{"connection reset", "broken pipe", "forcibly closed", "eof"}, "the connection was lost"},
	{[]string{"no space left", "quota exceeded"}, "the disk is full"},
	{[]string{"read-only file system"}, "the disk is read-only"},
	{[]string{"permission denied", "operation not permitted", "access is denied"}, "stance has no permission to use it"},
}

// Translate wraps err with the first matching translation. It returns an error that has a message for users unchanged.
func Translate(err error, translations []Translation) error {
	if _, hasMessage := errors.AsType[Error](err); hasMessage {
		return err
	}
	text := strings.ToLower(err.Error())
	for _, translation := range translations {
		for _, pattern := range translation.Patterns {
			if strings.Contains(text, pattern) {
				return Wrap(err, "%s", translation.Message)
			}
		}
	}
	return err
}

// Describe returns the cause of err in plain words, as a clause without a final period.
func Describe(err error) string {
	if described, ok := errors.AsType[Error](Translate(err, systemTranslations)); ok {
		return described.UserMessage()
	}
	return "something unexpected went wrong; the log of stance has the details"
}
