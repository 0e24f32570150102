package queue

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

func resolveDirectories(dirs []string) (resolved []string, err error) {
	for _, dir := range dirs {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return nil, err
		}
		resolved = append(resolved, dir)
	}
	return resolved, nil
}

// errNotAllowed is the same for a missing file, so that a job learns nothing of the worker's disk.
var errNotAllowed = errors.New("the worker has no such file under its --allow directories")

// resolveAllowedPath resolves the symbolic links of path, and requires a regular file inside one of directories.
func resolveAllowedPath(path string, directories []string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	inside := func(directory string) bool {
		relative, err := filepath.Rel(directory, path)
		return err == nil && filepath.IsLocal(relative)
	}
	if err != nil || !slices.ContainsFunc(directories, inside) {
		return "", errNotAllowed
	}
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return "", errNotAllowed
	}
	return path, nil
}

// scratch is a worker's private temporary directory, locked while the worker runs.
type scratch struct {
	dir  string
	lock *flock.Flock
}

const scratchPattern = "stance-worker-*"

// createScratch also removes the directories of killed workers, since they contain users' videos.
func createScratch() (*scratch, error) {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern, "lock"))
	for _, path := range locks {
		other := scratch{filepath.Dir(path), flock.New(path)}
		if orphaned, _ := other.lock.TryLock(); orphaned {
			other.close()
		}
	}
	for {
		dir, err := os.MkdirTemp("", scratchPattern)
		if err != nil {
			return nil, err
		}
		s := &scratch{dir, flock.New(filepath.Join(dir, "lock"))}
		locked, err := s.lock.TryLock()
		if err != nil {
			s.close()
			return nil, err
		}
		if _, err := os.Stat(s.lock.Path()); locked && err == nil { // otherwise another worker removed it as orphaned
			return s, nil
		}
	}
}

func (s *scratch) close() {
	_ = os.RemoveAll(s.dir)
	_ = s.lock.Close()
	_ = os.RemoveAll(s.dir) // Windows keeps a locked file
}
