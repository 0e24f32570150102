// Package modeltest gives tests the pretrained models that `make models` installed.
package modeltest

import (
	"testing"

	"github.com/stance/stance/internal/model"
)

// Load returns the files of entry without a download, and fails the test if they are not installed.
func Load(tb testing.TB, entry model.Entry) []model.File {
	tb.Helper()
	files, err := model.Find(entry, model.Options{})
	if err != nil {
		tb.Fatalf("%v; run `make models`", err)
	}
	return files
}

// Hide makes every model unavailable to this process and its children until the test ends.
// It sets environment variables, so the test cannot be parallel.
func Hide(tb testing.TB) {
	tb.Helper()
	directory := tb.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		tb.Setenv(name, directory)
	}
	tb.Setenv(model.DirectoryVariable, "")
	tb.Setenv("STANCE_OFFLINE", "1")
}
