package access

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	sessionsVersion = 1
	// sessionLifetime counts from the last login, which each page load repeats. Browsers keep a cookie no longer.
	sessionLifetime = 400 * 24 * time.Hour
	// maxSessions bounds the file. Beyond it, the session with the oldest login ends.
	maxSessions = 256
)

// Sessions holds the logged-in browsers. It is safe for concurrent use.
type Sessions struct {
	token Token
	path  string

	// saveMutex orders writes of the file. mu is not held during one, so a hung disk blocks no other request.
	saveMutex sync.Mutex

	mu sync.Mutex
	// byHash is keyed by the HMAC of the cookie under the token. So the file holds no credential, and a new token
	// ends every session.
	byHash map[string]*session
}

type session struct {
	lastLogin time.Time
	ctx       context.Context
	cancel    context.CancelFunc
}

// sessionsFile is separate from the database, so that restoring a backup cannot revive a session.
type sessionsFile struct {
	Version    int                  `json:"version"`
	LastLogins map[string]time.Time `json:"last_logins"`
}

// LoadSessions reads the sessions in a data directory. With an error it returns an empty, usable set.
func LoadSessions(directory string, token Token) (*Sessions, error) {
	s := &Sessions{token: token, path: filepath.Join(directory, "sessions.json"), byHash: map[string]*session{}}
	var file sessionsFile
	if err := readJSON(s.path, &file); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	if file.Version != sessionsVersion {
		return s, fmt.Errorf("%s has version %d, expected %d", s.path, file.Version, sessionsVersion)
	}
	for hash, lastLogin := range file.LastLogins {
		s.add(hash).lastLogin = lastLogin
	}
	return s, nil
}

func (s *Sessions) add(hash string) *session {
	ctx, cancel := context.WithCancel(context.Background())
	s.byHash[hash] = &session{ctx: ctx, cancel: cancel}
	return s.byHash[hash]
}

func (s *Sessions) remove(hash string) {
	s.byHash[hash].cancel()
	delete(s.byHash, hash)
}

// cookieName differs between services on one host, and between HTTP and HTTPS, which cannot share a Secure cookie.
func (s *Sessions) cookieName(r *http.Request) string {
	return "stance-" + s.token.computeMAC(fmt.Sprint("name ", r.TLS != nil))[:6]
}

func (s *Sessions) hashID(id string) string { return s.token.computeMAC("session " + id) }

// find returns the session of r's cookie and its ID, or nil. The caller holds mu.
func (s *Sessions) find(r *http.Request) (found *session, id string) {
	// SameSite lets the cookie through from another port of this host, where another program may serve pages.
	if site := r.Header.Get("Sec-Fetch-Site"); site == "same-site" || site == "cross-site" {
		return nil, ""
	}
	cookie, err := r.Cookie(s.cookieName(r))
	if err != nil {
		return nil, ""
	}
	if found = s.byHash[s.hashID(cookie.Value)]; found == nil || time.Since(found.lastLogin) > sessionLifetime {
		return nil, ""
	}
	return found, cookie.Value
}

// Authorize returns nil unless r has the token or a session's cookie. The returned context ends with the session.
func (s *Sessions) Authorize(r *http.Request) context.Context {
	if s.token.matches(BearerCredential(r)) {
		return context.Background()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if found, _ := s.find(r); found != nil {
		return found.ctx
	}
	return nil
}

// LogIn renews r's session, or starts one, and sets its cookie. The caller has authenticated r. An error means
// that the session lasts only until the service stops.
func (s *Sessions) LogIn(w http.ResponseWriter, r *http.Request) error {
	s.mu.Lock()
	current, id := s.find(r)
	if current == nil {
		id = rand.Text()
		current = s.add(s.hashID(id))
	}
	current.lastLogin = time.Now()
	if len(s.byHash) > maxSessions {
		s.remove(slices.MinFunc(slices.Collect(maps.Keys(s.byHash)), func(a, b string) int {
			return s.byHash[a].lastLogin.Compare(s.byHash[b].lastLogin)
		}))
	}
	s.mu.Unlock()
	s.setCookie(w, r, id, int(sessionLifetime.Seconds()))
	return s.save()
}

// LogOut ends r's session, if it has one, and clears its cookie.
func (s *Sessions) LogOut(w http.ResponseWriter, r *http.Request) error {
	s.setCookie(w, r, "", -1)
	s.mu.Lock()
	current, id := s.find(r)
	if current != nil {
		s.remove(s.hashID(id))
	}
	s.mu.Unlock()
	if current == nil || s.save() == nil {
		return nil
	}
	// A full disk still allows deletion, which keeps the session from returning after a restart.
	if err := os.Remove(s.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Sessions) setCookie(w http.ResponseWriter, r *http.Request, id string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(r), Value: id, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil,
	})
}

func (s *Sessions) save() error {
	s.saveMutex.Lock()
	defer s.saveMutex.Unlock()
	file := sessionsFile{sessionsVersion, map[string]time.Time{}}
	s.mu.Lock()
	for hash, session := range s.byHash {
		file.LastLogins[hash] = session.lastLogin
	}
	s.mu.Unlock()
	text, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return WritePrivateFile(s.path, text)
}
