package atomicfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stance/stance/internal/fileio/tempfile"
)

// SequenceFormat describes numbered files named Prefix + index + Suffix.
type SequenceFormat struct {
	Prefix, Suffix string
	// FirstIndex is the index of the first file, and Digits the minimum width of a zero-padded index.
	FirstIndex, Digits int
	// Signature occurs within the first maxSignatureOffset bytes of each file, and shows that stance wrote it.
	// A manifest would not do: the readers of such directories expect no other files in them.
	Signature string
}

const maxSignatureOffset = 128

func (f SequenceFormat) formatName(index int) string {
	return fmt.Sprintf("%s%0*d%s", f.Prefix, f.Digits, index, f.Suffix)
}

func (f SequenceFormat) parseName(name string) (index int, ok bool) {
	name = strings.ToLower(name) // as macOS and Windows compare names
	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, strings.ToLower(f.Prefix)), f.Suffix))
	return index, err == nil && strings.EqualFold(f.formatName(index), name)
}

// Sequence is the pending replacement of the numbered files in a directory. Other files there are not touched.
type Sequence struct {
	format       SequenceFormat
	dir, staging string
	first, end   int  // the written indexes are [first, end)
	replaces     bool // dir held a sequence at creation
}

// CreateSequence starts a replacement of the sequence in dir, which need not exist.
// It fails if dir has a file with a name of the sequence that stance did not write.
func CreateSequence(dir string, format SequenceFormat) (*Sequence, error) {
	s := &Sequence{format: format, dir: dir, first: format.FirstIndex, end: format.FirstIndex}
	existing, err := s.listExisting()
	if err != nil {
		return nil, err
	}
	s.replaces = len(existing) > 0
	parent := dir // the nearest existing directory, so that renames stay on one file system
	for _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != filepath.Dir(parent); _, err = os.Stat(parent) {
		parent = filepath.Dir(parent)
	}
	if s.staging, err = tempfile.Mkdir(parent); err != nil {
		return nil, withPath(dir, err)
	}
	return s, nil
}

// listExisting returns the indexes of the sequence's files in the destination, and checks their signatures.
func (s *Sequence) listExisting() (indexes []int, err error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		index, ok := s.format.parseName(entry.Name())
		if !ok {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		if !entry.Type().IsRegular() || !HasSignature(path, s.format.Signature, maxSignatureOffset) {
			return nil, fmt.Errorf("%s does not have stance's signature and will not be replaced: use another directory, or remove the files", path)
		}
		if entry.Name() == s.format.formatName(index) {
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}

// HasSignature reports whether signature occurs in the first headerSize bytes of the file at path.
func HasSignature(path, signature string, headerSize int) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	header := make([]byte, headerSize)
	n, _ := io.ReadFull(file, header)
	return bytes.Contains(header[:n], []byte(signature))
}

// Append writes the next file.
func (s *Sequence) Append(contents []byte) error {
	name := s.format.formatName(s.end)
	file, err := os.Create(filepath.Join(s.staging, name))
	if err == nil {
		_, err = file.Write(contents)
		if err == nil && s.replaces { // an fsync per file is slow, so it is spent only where data could be lost
			err = file.Sync()
		}
		err = cmp.Or(err, file.Close())
	}
	s.end++
	return withPath(filepath.Join(s.dir, name), err)
}

// Replaces reports whether Commit would replace an existing sequence.
func (s *Sequence) Replaces() bool { return s.replaces }

// Commit moves the files to the destination, and removes the remainder of a longer previous sequence.
func (s *Sequence) Commit() error {
	defer s.Discard()
	existing, err := s.listExisting()
	if err = cmp.Or(err, os.MkdirAll(s.dir, 0o777)); err != nil {
		return err
	}
	for index := s.first; index < s.end; index++ {
		name := s.format.formatName(index)
		if err := os.Rename(filepath.Join(s.staging, name), filepath.Join(s.dir, name)); err != nil {
			return err
		}
	}
	for _, index := range existing {
		if index < s.first || index >= s.end {
			err = cmp.Or(err, os.Remove(filepath.Join(s.dir, s.format.formatName(index))))
		}
	}
	return err
}

// Discard removes the uncommitted files.
func (s *Sequence) Discard() { tempfile.Remove(s.staging) }
