package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteReplacesFileOnlyOnSuccess(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "private.txt")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		failure  error
		expected string
	}{{io.ErrClosedPipe, "old"}, {nil, "new"}} {
		err := Write(path, func(w io.Writer) error {
			_, _ = io.WriteString(w, "new")
			return step.failure
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		stat, _ := os.Stat(path)
		if (err == nil) != (step.failure == nil) || string(got) != step.expected || len(files) != 1 || stat.Mode().Perm() != 0o600 {
			t.Errorf("after %v: %v, %q with mode %v among %d files", step.failure, err, got, stat.Mode(), len(files))
		}
	}
}
