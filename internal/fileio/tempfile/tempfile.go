// Package tempfile creates hidden temporary files and directories, and tracks them
// so that the process can remove them before a forced exit.
package tempfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Prefix starts the name of every temporary file and directory.
const Prefix = ".stance-tmp-"

var (
	mu    sync.Mutex
	paths = map[string]bool{}
)

func createTracked(dir, suffix string, create func(path string) error) (string, error) {
	path := filepath.Join(cmp.Or(dir, os.TempDir()), Prefix+rand.Text()[:10]+suffix)
	mu.Lock()
	defer mu.Unlock()
	if err := create(path); err != nil {
		return "", err
	}
	paths[path] = true
	return path, nil
}

// Create creates a file in dir, or in the system's temporary directory if dir is empty. Its name ends with suffix.
func Create(dir, suffix string, mode fs.FileMode) (file *os.File, err error) {
	_, err = createTracked(dir, suffix, func(path string) error {
		file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	return file, err
}

// Mkdir creates a directory in dir, and returns its path.
func Mkdir(dir string) (string, error) {
	return createTracked(dir, "", func(path string) error { return os.Mkdir(path, 0o777) })
}

// Remove removes a path from Create or Mkdir, unless it has been renamed, and stops tracking it.
func Remove(path string) {
	_ = os.RemoveAll(path)
	mu.Lock()
	defer mu.Unlock()
	delete(paths, path)
}

// Discard closes and removes a file from Create.
func Discard(file *os.File) {
	_ = file.Close()
	Remove(file.Name())
}

// Exit removes every tracked path and ends the process with status.
func Exit(status int) {
	mu.Lock() // never released, so that no goroutine creates another
	for path := range paths {
		_ = os.RemoveAll(path)
	}
	os.Exit(status)
}
