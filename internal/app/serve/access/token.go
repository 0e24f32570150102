// Package access controls who reaches the service: its token, sessions, login links, address and certificate.
package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/stance/stance/internal/fileio/atomicfile"
)

// Token is the permanent secret of the page and the API. It is never printed.
type Token string

// minPublicTokenLength is the minimum length of a token that other machines can try to guess.
const minPublicTokenLength = 16

// LoadRandomText reads the one-line file at path, and fills it with random text if it is missing or empty.
// If it cannot save new text, it returns that text together with the error.
func LoadRandomText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if text := strings.TrimSpace(string(content)); text != "" {
		return text, nil
	}
	text := rand.Text()
	return text, WritePrivateFile(path, []byte(text+"\n"))
}

// LoadToken is LoadRandomText for the token in a data directory.
func LoadToken(directory string) (Token, error) {
	text, err := LoadRandomText(filepath.Join(directory, "token"))
	return Token(text), err
}

// Check rejects a token that is invalid in a header, or too short for a public address.
func (t Token) Check(public bool) error {
	if strings.ContainsFunc(string(t), func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("the token must be plain ASCII, on one line")
	}
	if public && len(t) < minPublicTokenLength {
		return fmt.Errorf("the token must have at least %d characters when other machines can connect", minPublicTokenLength)
	}
	return nil
}

func (t Token) computeMAC(message string) string {
	mac := hmac.New(sha256.New, []byte(t))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

// matches compares MACs, so that its time reveals neither the token nor its length.
func (t Token) matches(credential string) bool {
	return hmac.Equal([]byte(t.computeMAC(credential)), []byte(t.computeMAC(string(t))))
}

// BearerCredential returns the credential in r's Authorization header, or "".
func BearerCredential(r *http.Request) string {
	if scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(credential)
	}
	return ""
}

// WritePrivateFile replaces path atomically with a file of mode 0600.
func WritePrivateFile(path string, content []byte) error {
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := file.Chmod(0o600); err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit()
}

func readJSON(path string, dst any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, dst); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
