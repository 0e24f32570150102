// Package model finds, downloads and verifies the pretrained models, which are pinned by SHA-256.
package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// ErrUnavailable reports that a model is not installed and could not be downloaded.
// A file that is installed but corrupt is a different error.
var ErrUnavailable = errors.New("not available")

// DirectoryVariable is the environment variable that names the first directory to search.
const DirectoryVariable = "STANCE_MODELS"

// Options controls where a model is searched for, and whether it may be downloaded.
type Options struct {
	// Directory is searched first. It defaults to STANCE_MODELS.
	Directory string
	// Offline forbids downloads, as STANCE_OFFLINE does.
	Offline bool
	// Progress receives a line when a download starts and, if it is a terminal, a progress bar. It may be nil.
	Progress io.Writer
}

func (o Options) isOffline() bool {
	value := strings.ToLower(strings.TrimSpace(os.Getenv("STANCE_OFFLINE")))
	return o.Offline || !slices.Contains([]string{"", "0", "false", "no", "off"}, value)
}

// File is a verified file of a model.
type File struct {
	Path string
	Data []byte
}

// Load returns the files of entry, in the order of entry.Files. Those that no directory of the search path
// holds are downloaded into the user's cache. Each call reads and verifies the files again.
func Load(ctx context.Context, entry Entry, options Options) ([]File, error) {
	files, err := Find(entry, options)
	if !errors.Is(err, ErrUnavailable) {
		return files, err
	}
	cache, cacheErr := CacheDirectory()
	if cacheErr != nil {
		return nil, newUnavailableError(entry, cacheErr)
	}
	return install(ctx, entry, cache, options)
}

// Install makes options.Directory, STANCE_MODELS or else the user's cache hold the files of entry. It replaces
// corrupt files, and copies a file from the search path instead of downloading it where it can.
func Install(ctx context.Context, entry Entry, options Options) ([]File, error) {
	directory, err := options.InstallDirectory()
	if err != nil {
		return nil, err
	}
	return install(ctx, entry, directory, options)
}

// installSemaphore makes the analyzers of one process share a download. Separate processes need no lock,
// because each renames complete files with the same content.
var installSemaphore = make(chan struct{}, 1)

// install keeps the files in memory until all are verified, so that an interrupted download writes nothing.
func install(ctx context.Context, entry Entry, directory string, options Options) ([]File, error) {
	select {
	case installSemaphore <- struct{}{}:
		defer func() { <-installSemaphore }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	files := make([]File, len(entry.Files))
	var missing []int
	for i, spec := range entry.Files {
		if files[i] = findValidFile(spec, append([]string{directory}, options.SearchPath()...)); files[i].Data == nil {
			missing = append(missing, i)
		}
	}
	if len(missing) > 0 {
		if err := downloadFiles(ctx, entry, missing, files, directory, options); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, newUnavailableError(entry, err)
		}
	}
	for i, spec := range entry.Files {
		if files[i].Path == spec.pathIn(directory) {
			continue
		}
		if err := spec.Store(directory, files[i].Data); err != nil {
			return nil, newUnavailableError(entry, err)
		}
		files[i].Path = spec.pathIn(directory)
	}
	return files, nil
}

func newUnavailableError(entry Entry, cause error) error {
	return fmt.Errorf("model %s is %w: %w", entry.Name, ErrUnavailable, cause)
}
