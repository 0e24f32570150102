// Package atomicfile writes files under temporary names and renames them once they are complete,
// so that a failure leaves the previous contents intact.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/stance/stance/internal/fileio/tempfile"
)

// File is the pending replacement of a file. Write to it, or let another process write to its Name.
type File struct {
	*os.File
	path      string // the destination; empty for a device or a pipe, which is written directly
	closeOnce func() error
}

// Create starts a replacement of path, in the same directory and with the same extension and permissions.
func Create(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if stat, err := os.Stat(path); err == nil {
		existing, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would ignore write protection
		if err != nil {
			return nil, err
		}
		if !stat.Mode().IsRegular() {
			return &File{File: existing, closeOnce: sync.OnceValue(existing.Close)}, nil
		}
		_ = existing.Close()
		mode = stat.Mode().Perm()
	}
	file, err := tempfile.Create(filepath.Dir(path), filepath.Ext(path), mode)
	if err != nil {
		return nil, withPath(path, err)
	}
	closeOnce := sync.OnceValue(func() error { return withPath(path, cmp.Or(file.Sync(), file.Close())) })
	return &File{file, path, closeOnce}, nil
}

// withPath replaces the temporary path in err with the destination, which is the name that the user knows.
func withPath(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && path != "" {
		return fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	return err
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, withPath(f.path, err)
}

// Close flushes the contents to the disk. The destination does not change until Commit.
func (f *File) Close() error { return f.closeOnce() }

// Replaces reports whether Commit would replace an existing file.
func (f *File) Replaces() bool {
	_, err := os.Lstat(f.path)
	return err == nil
}

// Commit closes the file and renames it to the destination.
func (f *File) Commit() error {
	if err := f.Close(); err != nil || f.path == "" {
		return err
	}
	defer tempfile.Remove(f.Name())
	return os.Rename(f.Name(), f.path)
}

// Discard removes the temporary file. It has no effect after Commit, so it can be deferred.
func (f *File) Discard() {
	if f.path == "" {
		_ = f.Close()
		return
	}
	tempfile.Discard(f.File)
}

// Write replaces path with the output of write, unless that fails.
func Write(path string, write func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffer := bufio.NewWriter(file)
	if err := write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	return file.Commit()
}
