package access

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// LinkLifetime is how long an unused login link is valid.
const LinkLifetime = 15 * time.Minute

const (
	endpointFile    = "endpoint.json"
	endpointVersion = 1
)

// Endpoint is where a running service is reached, and the key that signs its login links. The service saves it
// in the data directory, so whoever can read the token can also create a link.
type Endpoint struct {
	Version int            `json:"version"`
	Address netip.AddrPort `json:"address"`
	TLS     bool           `json:"tls"`
	// URL, if set, overrides Address and TLS.
	URL string `json:"url,omitempty"`
	// Key is new in each run, so a restart invalidates all links and used ones need not be stored.
	Key Token `json:"key"`

	mu        sync.Mutex
	usedCodes map[string]bool
}

// NewEndpoint returns the endpoint of a service that listens at address.
func NewEndpoint(address netip.AddrPort, tls bool, url string) *Endpoint {
	return &Endpoint{Version: endpointVersion, Address: address, TLS: tls, URL: url, Key: Token(rand.Text()), usedCodes: map[string]bool{}}
}

// LoadEndpoint reads what the service in a data directory has saved.
func LoadEndpoint(directory string) (*Endpoint, error) {
	e, path := new(Endpoint), filepath.Join(directory, endpointFile)
	switch err := readJSON(path, e); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no service is running with the data directory %s", directory)
	case err != nil:
		return nil, err
	case e.Version != endpointVersion:
		return nil, fmt.Errorf("%s has version %d, expected %d", path, e.Version, endpointVersion)
	}
	return e, nil
}

// Save writes the endpoint to a data directory.
func (e *Endpoint) Save(directory string) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return WritePrivateFile(filepath.Join(directory, endpointFile), text)
}

// RemoveEndpoint deletes what Save wrote. A file that remains holds only an expired key.
func RemoveEndpoint(directory string) { _ = os.Remove(filepath.Join(directory, endpointFile)) }

// IsPublic reports whether other machines can reach the page.
func (e *Endpoint) IsPublic() bool { return e.URL != "" || !e.Address.Addr().Unmap().IsLoopback() }

// PageURL returns the page's URL at the machine's current address, which DHCP may change at any time.
func (e *Endpoint) PageURL() string {
	scheme := "http://"
	if e.TLS {
		scheme = "https://"
	}
	return cmp.Or(e.URL, scheme+resolveAddress(e.Address).String())
}

// PublicURL returns PageURL if other machines can reach the page, and otherwise "".
func (e *Endpoint) PublicURL() string {
	if !e.IsPublic() {
		return ""
	}
	return e.PageURL()
}

// NewLink returns a link that logs in one browser within LinkLifetime. Its code is in the fragment, which
// browsers send to no server or proxy.
func (e *Endpoint) NewLink() string { return e.PageURL() + "/#code=" + e.NewCode() }

// NewCode returns the code of a new link.
func (e *Endpoint) NewCode() string {
	return e.signCode(strconv.FormatInt(time.Now().Unix(), 36), rand.Text()[:8])
}

// signCode returns "issued-nonce-MAC", with a MAC of 128 bits.
func (e *Endpoint) signCode(issued, nonce string) string {
	return issued + "-" + nonce + "-" + e.Key.computeMAC(issued + "-" + nonce)[:32]
}

// RedeemCode reports whether code is from an unexpired link that has not been used, and marks it as used.
func (e *Endpoint) RedeemCode(code string) bool {
	fields := strings.Split(code, "-")
	if len(fields) != 3 || !hmac.Equal([]byte(code), []byte(e.signCode(fields[0], fields[1]))) {
		return false
	}
	issued, _ := strconv.ParseInt(fields[0], 36, 64) // signed, so well-formed
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.usedCodes[code] || time.Since(time.Unix(issued, 0)).Abs() > LinkLifetime {
		return false
	}
	e.usedCodes[code] = true
	return true
}
