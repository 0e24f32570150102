package queue

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stance/stance/internal/app/batch"
)

// resultHeader is the first line of a result object. Unless Error is set, a tar archive of the outputs follows.
type resultHeader struct {
	Summary batch.Summary `json:"summary"`
	Error   string        `json:"error,omitempty"`
}

// writeResult names each archive entry by its output's suffix, followed by "/" and the file name for a directory output.
func writeResult(to io.Writer, header resultHeader, dir string, suffixes []string) error {
	if err := json.NewEncoder(to).Encode(header); err != nil || header.Error != "" {
		return err
	}
	archive := tar.NewWriter(to)
	addFile := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		stat, err := entry.Info()
		if err != nil {
			return err
		}
		name := filepath.ToSlash(strings.TrimPrefix(path, batch.ResultPath(dir, "")))
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: stat.Size()}); err != nil {
			return err
		}
		return sendFile(archive, path)
	}
	for _, suffix := range suffixes {
		if err := filepath.WalkDir(batch.ResultPath(dir, suffix), addFile); err != nil {
			return err
		}
	}
	return archive.Close()
}

// readResult extracts the outputs with the given suffixes into dir, and rejects any other entry.
func readResult(from io.Reader, dir string, suffixes []string) (header resultHeader, err error) {
	in := bufio.NewReader(from)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return header, err
	}
	if err := json.Unmarshal(line, &header); err != nil || header.Error != "" {
		return header, err
	}
	for archive := tar.NewReader(in); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return header, nil
		} else if err != nil {
			return header, err
		}
		suffix, name, inDirectory := strings.Cut(entry.Name, "/")
		if !slices.Contains(suffixes, suffix) || inDirectory && !filepath.IsLocal(name) {
			return header, fmt.Errorf("the worker sent the unexpected file %q", entry.Name)
		}
		if err := saveFile(filepath.Join(batch.ResultPath(dir, suffix), name), archive); err != nil {
			return header, err
		}
	}
}

func saveFile(path string, from io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Close())
}

func sendFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
