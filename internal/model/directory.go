package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/fileio/tempfile"
)

// CacheDirectory returns the directory that receives downloads.
func CacheDirectory() (string, error) {
	directory, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory: %w", err)
	}
	return filepath.Join(directory, "stance", "models"), nil
}

func (o Options) directory() string { return cmp.Or(o.Directory, os.Getenv(DirectoryVariable)) }

// InstallDirectory returns the directory that Install writes to.
func (o Options) InstallDirectory() (string, error) {
	if directory := o.directory(); directory != "" {
		return directory, nil
	}
	return CacheDirectory()
}

// SearchPath returns the directories that are searched, in order: the user's choice, those of
// a release archive and of a system package, and the cache.
func (o Options) SearchPath() (directories []string) {
	if directory := o.directory(); directory != "" {
		directories = append(directories, directory)
	}
	if executable, err := os.Executable(); err == nil {
		if target, err := filepath.EvalSymlinks(executable); err == nil {
			executable = target
		}
		bin := filepath.Dir(executable)
		directories = append(directories, filepath.Join(bin, "models"), filepath.Join(bin, "..", "share", "stance", "models"))
	}
	if cache, err := CacheDirectory(); err == nil {
		directories = append(directories, cache)
	}
	return directories
}

// Find is Load without the download. The first file of each name in the search path must be valid.
func Find(entry Entry, options Options) ([]File, error) {
	directories := options.SearchPath()
	files := make([]File, len(entry.Files))
	var missingErr error
	for i, spec := range entry.Files {
		index := slices.IndexFunc(directories, spec.existsIn)
		if index < 0 {
			missingErr = fmt.Errorf("no %s in %s", spec.Name, strings.Join(directories, ", "))
			continue
		}
		var err error
		if files[i], err = spec.read(directories[index]); err != nil {
			return nil, err
		}
	}
	if missingErr != nil {
		return nil, newUnavailableError(entry, missingErr)
	}
	return files, nil
}

// findValidFile returns the first valid copy in directories, or the zero File.
func findValidFile(spec FileSpec, directories []string) File {
	for _, directory := range directories {
		if file, err := spec.read(directory); err == nil {
			return file
		}
	}
	return File{}
}

func (s FileSpec) pathIn(directory string) string { return filepath.Join(directory, s.Name) }

func (s FileSpec) existsIn(directory string) bool {
	_, err := os.Stat(s.pathIn(directory))
	return err == nil
}

// maxSize bounds the memory that a wrong file or response can take.
func (s FileSpec) maxSize() int64 { return 2 * s.Size }

func (s FileSpec) read(directory string) (File, error) {
	path := s.pathIn(directory)
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	var data []byte
	switch {
	case !info.Mode().IsRegular():
		return File{}, fmt.Errorf("model file %s is not a regular file", path)
	case info.Size() > s.maxSize():
		err = fmt.Errorf("size is %d bytes, expected %d", info.Size(), s.Size)
	default:
		if data, err = os.ReadFile(path); err != nil {
			return File{}, fmt.Errorf("model file %s is unreadable: %w", path, errors.Unwrap(err))
		}
		err = s.verify(data)
	}
	if err != nil {
		return File{}, fmt.Errorf("model file %s is corrupt: %w; to replace it, run: stance models download --models \"%s\"",
			path, err, directory)
	}
	return File{Path: path, Data: data}, nil
}

func (s FileSpec) verify(data []byte) error {
	sum := sha256.Sum256(data)
	checksum := hex.EncodeToString(sum[:])
	switch size := int64(len(data)); {
	case slices.Contains(s.SHA256, checksum):
		return nil
	case size < s.Size:
		return fmt.Errorf("truncated to %d of %d bytes", size, s.Size)
	default:
		return fmt.Errorf("SHA-256 is %.12s, expected %.12s", checksum, s.SHA256[0])
	}
}

// Store verifies data and writes it atomically to the file's path in directory, which it creates.
func (s FileSpec) Store(directory string, data []byte) error {
	if err := s.verify(data); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	if err := os.MkdirAll(directory, fs.ModePerm); err != nil {
		return err
	}
	removeStaleTemporaryFiles(directory)
	return atomicfile.Write(s.pathIn(directory), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// removeStaleTemporaryFiles cleans up after a process that was killed during the milliseconds of a Store.
func removeStaleTemporaryFiles(directory string) {
	const minAge = 10 * time.Minute
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), tempfile.Prefix) && time.Since(info.ModTime()) > minAge {
			_ = os.Remove(filepath.Join(directory, entry.Name()))
		}
	}
}
