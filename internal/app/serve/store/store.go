// Package store keeps events, replays, activity and drawn zones in one SQLite file, with a backup.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/stance/stance/internal/app/serve/usererror"
)

// schemaVersion is kept in the file's user_version. migrations/N.sql upgrades version N-1 to N.
const schemaVersion = 2

//go:embed migrations
var migrations embed.FS

// One connection locks the file exclusively. That excludes a second service, and the write-ahead log then needs no
// index file, so a full disk can still be read. A commit is durable when it returns; on macOS that needs fullfsync.
const pragmas = `PRAGMA busy_timeout = 1000; PRAGMA locking_mode = exclusive; PRAGMA fullfsync = on; PRAGMA checkpoint_fullfsync = on;
	PRAGMA journal_mode = wal; PRAGMA synchronous = full;
	PRAGMA secure_delete = on; PRAGMA temp_store = memory; PRAGMA journal_size_limit = 4194304`

var errNewer = errors.New("it was written by a newer stance: upgrade, or choose another --data directory")

// ErrNotFound reports that nothing is stored under a key.
var ErrNotFound = sql.ErrNoRows

// Store is safe for concurrent use.
type Store struct {
	path string
	// zonesChanged is set while the backup lacks the latest zones.
	zonesChanged atomic.Bool

	mu     sync.Mutex
	db     *sql.DB // nil until the file has been verified and migrated
	closed bool
}

// Open rejects a file that is in use or too new, and recovers a damaged one. It tolerates other failures, such as
// a full disk, because alerts must still be sent: each method then retries and returns the error.
func Open(ctx context.Context, path string) (*Store, error) {
	s := &Store{path: path}
	switch err := s.connect(ctx); {
	case errors.Is(err, sqlite3.BUSY):
		return nil, fmt.Errorf("%s is in use: is stance serve already running?", path)
	case errors.Is(err, errNewer):
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Close releases the file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.disconnect()
}

func (s *Store) disconnect() (err error) {
	if s.db != nil {
		err, s.db = s.db.Close(), nil
	}
	return err
}

func formatURI(path string) string {
	name := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(path)), "+", "%20")
	return "file:" + name + "?modeof=" + name // the log gets the permissions of the file
}

// openFile opens or creates the database at path, verifies it, and migrates it to schemaVersion.
func openFile(ctx context.Context, path string) (*sql.DB, error) {
	// SQLite would create the file with mode 0644.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	created := err == nil
	if created {
		_ = file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	db, err := driver.Open(formatURI(path), func(c *sqlite3.Conn) error { return c.Exec(pragmas) })
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(context.WithoutCancel(ctx), db); err != nil {
		_ = db.Close()
		if created { // an empty file would later be reported as damaged
			_ = os.Remove(path)
		}
		return nil, err
	}
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version > schemaVersion {
		return errNewer
	}
	var integrity string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&integrity); err != nil {
		return err
	}
	if integrity != "ok" {
		return fmt.Errorf("%w: %s", sqlite3.CORRUPT, integrity)
	}
	return runTransaction(ctx, db, func(tx *sql.Tx) error {
		for next := version + 1; next <= schemaVersion; next++ {
			script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", next))
			if err == nil {
				_, err = tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", script, next))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func runTransaction(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil) // cancellation would drop the connection and its lock
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // fails if a full disk has already caused a rollback
		return err
	}
	return tx.Commit()
}

// withDB calls do with the open database. Corruption closes the database, so that the next call recovers it.
func (s *Store) withDB(ctx context.Context, do func(*sql.DB) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return os.ErrClosed
	}
	if s.db == nil {
		if err := s.connect(ctx); err != nil {
			return s.wrapError(err)
		}
	}
	err := do(s.db)
	if isCorrupt(err) {
		_ = s.disconnect()
	}
	return s.wrapError(err)
}

// write runs do in a transaction.
func (s *Store) write(ctx context.Context, do func(*sql.Tx) error) error {
	return s.withDB(ctx, func(db *sql.DB) error { return runTransaction(ctx, db, do) })
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

// read calls scan for each row.
func (s *Store) read(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return s.withDB(ctx, func(db *sql.DB) error { return scanRows(ctx, db, scan, query, args...) })
}

func scanRows(ctx context.Context, db *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// queryValue reads a single value into dst, or returns ErrNotFound.
func (s *Store) queryValue(ctx context.Context, dst any, query string, args ...any) error {
	return s.withDB(ctx, func(db *sql.DB) error { return db.QueryRowContext(ctx, query, args...).Scan(dst) })
}

// wrapError describes the failures that a user can fix.
func (s *Store) wrapError(err error) error {
	switch {
	case errors.Is(err, sqlite3.FULL):
		return usererror.New("the disk that holds %s is full", s.path)
	case errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.CANTOPEN), errors.Is(err, sqlite3.READONLY):
		return usererror.Wrap(err, "%s cannot be written; its disk may be full or read-only", s.path)
	case isCorrupt(err):
		return usererror.New("%s is damaged", s.path)
	default:
		return err
	}
}
