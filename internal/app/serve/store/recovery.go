package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/stance/stance/internal/app/serve/usererror"
)

// Suffixes of the store's path.
const (
	backupSuffix  = ".backup"
	damagedSuffix = ".damaged-"
)

func isCorrupt(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isErased reports whether the file is empty, or is missing although it has a backup. SQLite would open it as new.
func (s *Store) isErased() bool {
	info, err := os.Stat(s.path)
	return err == nil && info.Size() == 0 || errors.Is(err, fs.ErrNotExist) && fileExists(s.path+backupSuffix)
}

// connect sets s.db. It replaces a damaged file with the backup, plus the rows that are still readable.
func (s *Store) connect(ctx context.Context) (err error) {
	if !s.isErased() {
		if s.db, err = openFile(ctx, s.path); !isCorrupt(err) {
			return err
		}
	}
	damagedPath, err := s.quarantine(s.path)
	if err != nil {
		return err
	}
	if s.db, err = s.restoreBackup(ctx); err != nil {
		return err
	}
	salvageRows(context.WithoutCancel(ctx), s.db, damagedPath)
	return nil
}

// quarantine renames a damaged file and its log. For a missing file it creates an empty one, for CheckDamage to find.
func (s *Store) quarantine(path string) (damagedPath string, err error) {
	damagedPath = s.path + damagedSuffix + time.Now().Format("20060102-150405")
	for fileExists(damagedPath) {
		damagedPath += "+"
	}
	if fileExists(path) {
		err = os.Rename(path, damagedPath)
	} else if s.findDamagedFile() == "" {
		err = os.WriteFile(damagedPath, nil, 0o600)
	}
	if err == nil && fileExists(path+"-wal") {
		err = os.Rename(path+"-wal", damagedPath+"-wal")
	}
	return damagedPath, err
}

// restoreBackup opens a copy of the backup at s.path, or a new database if there is no intact backup.
func (s *Store) restoreBackup(ctx context.Context) (*sql.DB, error) {
	backup, err := os.Open(s.path + backupSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return openFile(ctx, s.path)
	} else if err != nil {
		return nil, err
	}
	err = replaceFile(s.path, func(file *os.File) error {
		_, err := io.Copy(file, backup)
		return err
	})
	if err := errors.Join(err, backup.Close()); err != nil {
		return nil, err
	}
	db, err := openFile(ctx, s.path)
	if !isCorrupt(err) {
		return db, err
	}
	if _, err := s.quarantine(s.path); err != nil { // the backup is damaged too
		return nil, err
	}
	return openFile(ctx, s.path)
}

// replaceFile replaces path atomically. The temporary name is fixed, so that crashes leave at most one such file.
func replaceFile(path string, write func(*os.File) error) error {
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// salvageRows copies the readable rows of a damaged file into db. A scan stops at the first corrupt page, so each
// table is scanned in both directions. Errors are expected, and CheckDamage reports the incident.
func salvageRows(ctx context.Context, db *sql.DB, damagedPath string) {
	damaged, err := driver.Open(formatURI(damagedPath) + "&mode=ro&immutable=1")
	if err != nil {
		return
	}
	defer damaged.Close()
	_ = runTransaction(ctx, db, func(tx *sql.Tx) error {
		for _, table := range []string{"notes", "outputs", "events", "replays", "activity"} {
			copyRow := func(rows *sql.Rows) error { return insertRow(ctx, tx, table, rows) }
			if scanRows(ctx, damaged, copyRow, `SELECT * FROM `+table) != nil {
				_ = scanRows(ctx, damaged, copyRow, `SELECT * FROM `+table+` ORDER BY 1 DESC`)
			}
		}
		return nil
	})
}

// insertRow names the columns, because the source may have an earlier schema version.
func insertRow(ctx context.Context, tx *sql.Tx, table string, rows *sql.Rows) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		pointers[i] = &values[i]
	}
	if err := rows.Scan(pointers...); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf(`REPLACE INTO %s (%s) VALUES (?%s)`,
		table, strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1)), values...)
	return err
}

// Backup replaces the backup with a copy of the database. Copying reads every row, so corruption makes it fail
// and leaves the previous backup intact.
func (s *Store) Backup(ctx context.Context) error {
	s.zonesChanged.Store(false)
	return replaceFile(s.path+backupSuffix, func(file *os.File) error {
		return s.withDB(ctx, func(db *sql.DB) error {
			_, err := db.ExecContext(ctx, `VACUUM INTO ?`, formatURI(file.Name()))
			return err
		})
	})
}

// NeedsBackup reports whether zones have changed since the last call of Backup.
func (s *Store) NeedsBackup() bool { return s.zonesChanged.Load() }

// CheckDamage recovers a file that was erased while open. It returns an error for as long as a quarantined
// file exists, so the report persists across restarts until the user removes that file.
func (s *Store) CheckDamage(ctx context.Context) error {
	_ = s.withDB(ctx, func(*sql.DB) error { // the other methods report a failure to connect
		if !s.isErased() {
			return nil
		}
		// Closing would checkpoint the log into the empty file, which could then appear intact.
		_, _ = s.quarantine(s.path)
		_ = s.disconnect()
		return s.connect(ctx)
	})
	if name := s.findDamagedFile(); name != "" {
		return usererror.New("it was damaged or erased, and was rebuilt from what could be read and any backup; the damaged file is %s", name)
	}
	return nil
}

func (s *Store) findDamagedFile() (path string) {
	directory, name := filepath.Split(s.path)
	entries, _ := os.ReadDir(filepath.Clean(directory)) // an unreadable directory fails every other method
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+damagedSuffix) && !strings.HasSuffix(entry.Name(), "-wal") {
			path = filepath.Join(directory, entry.Name())
		}
	}
	return path
}
