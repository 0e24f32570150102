package model

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stance/stance/internal/fileio/tempfile"
)

var resources = map[string]string{"/graph": "the graph", "/shard1": "first shard, ", "/pack": "xxxsecond shardyyy"}

var expectedContents = []string{"the graph", "first shard, second shard"}

func serveResource(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(resources[r.URL.Path]))
}

// fixture is a model on a loopback server, and an empty cache.
type fixture struct {
	entry        Entry
	server       *httptest.Server
	cache        string
	requestCount atomic.Int32
}

func newFixture(t *testing.T, handler http.HandlerFunc) *fixture {
	home := t.TempDir()
	for name, value := range map[string]string{
		"XDG_CACHE_HOME": home, "HOME": home, "LocalAppData": home, DirectoryVariable: "", "STANCE_OFFLINE": "",
	} {
		t.Setenv(name, value)
	}
	f := new(fixture)
	f.cache, _ = CacheDirectory()
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requestCount.Add(1)
		handler(w, r)
	}))
	t.Cleanup(f.server.Close)
	newSpec := func(name, content string, sources ...Source) FileSpec {
		checksum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		return FileSpec{Name: name, Size: int64(len(content)), SHA256: []string{checksum}, Sources: sources}
	}
	f.entry = Entry{Name: "test", Files: []FileSpec{
		newSpec("graph.json", expectedContents[0], Source{URL: f.server.URL + "/graph"}),
		newSpec("weights.bin", expectedContents[1],
			Source{URL: f.server.URL + "/shard1"}, Source{URL: f.server.URL + "/pack", Offset: 3, Length: 12}),
	}}
	return f
}

// assertLoads requires Load to return the model's files from directory.
func (f *fixture) assertLoads(t *testing.T, options Options, directory string) {
	t.Helper()
	files, err := Load(t.Context(), f.entry, options)
	if err != nil {
		t.Error(err)
	}
	for i, file := range files {
		if string(file.Data) != expectedContents[i] || file.Path != filepath.Join(directory, f.entry.Files[i].Name) {
			t.Errorf("file %d is %q at %s, expected %q in %s", i, file.Data, file.Path, expectedContents[i], directory)
		}
	}
}

func (f *fixture) assertCacheHolds(t *testing.T, expected ...string) {
	t.Helper()
	if names, _ := fs.Glob(os.DirFS(f.cache), "*"); !slices.Equal(names, expected) {
		t.Errorf("the cache holds %q, expected %q", names, expected)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConcurrentLoadsDownloadOnce(t *testing.T) {
	f := newFixture(t, serveResource)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { f.assertLoads(t, Options{}, f.cache) })
	}
	group.Wait()
	f.assertLoads(t, Options{Offline: true}, f.cache)
	f.assertCacheHolds(t, "graph.json", "weights.bin")
	if count := f.requestCount.Load(); count != 3 {
		t.Errorf("%d requests, expected 3", count)
	}
}

// Separate processes share no semaphore, and call Store concurrently.
func TestReadersNeverSeePartialFiles(t *testing.T) {
	f := newFixture(t, serveResource)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i, spec := range f.entry.Files {
				if err := spec.Store(f.cache, []byte(expectedContents[i])); err != nil {
					t.Error(err)
				}
			}
			f.assertLoads(t, Options{Offline: true}, f.cache)
		})
	}
	group.Wait()
	f.assertCacheHolds(t, "graph.json", "weights.bin")
}

func TestDownloadFromServerThatIgnoresRange(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, resources[r.URL.Path]) })
	var progress bytes.Buffer
	f.assertLoads(t, Options{Progress: &progress}, f.cache)
	if !strings.HasPrefix(progress.String(), "downloading model test") {
		t.Errorf("progress is %q", &progress)
	}
}

func TestFailedDownloadIsUnavailableAndWritesNothing(t *testing.T) {
	stall := func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc // of the last resource
		timeout *time.Duration   // to shorten
		cause   string
	}{
		"not found":      {http.NotFound, nil, "404"},
		"captive portal": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Log in</html>") }, nil, "SHA-256"},
		"closed early":   {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") }, nil, "EOF"},
		"no response":    {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, &connectTimeout, "timed out"},
		"stalled body":   {stall, &readTimeout, "timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.timeout != nil {
				defer func(original time.Duration) { *c.timeout = original }(*c.timeout)
				*c.timeout = 100 * time.Millisecond
			}
			f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/pack" {
					c.handler(w, r)
				} else {
					serveResource(w, r)
				}
			})
			if _, err := Load(t.Context(), f.entry, Options{}); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, expected ErrUnavailable with %q", err, c.cause)
			}
			f.assertCacheHolds(t)
		})
	}
}

func TestRefusedConnectionIsUnavailable(t *testing.T) {
	f := newFixture(t, serveResource)
	f.server.Close()
	if _, err := Load(t.Context(), f.entry, Options{}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, expected ErrUnavailable", err)
	}
}

// The cache is empty during the last request, so a process that is killed then leaves nothing either.
func TestCanceledDownloadWritesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var f *fixture
	f = newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/pack" {
			f.assertCacheHolds(t)
			cancel()
		}
		serveResource(w, r)
	})
	if _, err := Load(ctx, f.entry, Options{}); !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, expected context.Canceled", err)
	}
	f.assertCacheHolds(t)
}

func TestOfflineMakesNoRequest(t *testing.T) {
	f := newFixture(t, serveResource)
	for value, options := range map[string]Options{"1": {}, "true": {}, "0": {Offline: true}} {
		t.Setenv("STANCE_OFFLINE", value)
		if _, err := Load(t.Context(), f.entry, options); !errors.Is(err, ErrUnavailable) || f.requestCount.Load() != 0 {
			t.Errorf("STANCE_OFFLINE=%s: got %v after %d requests", value, err, f.requestCount.Load())
		}
	}
	t.Setenv("STANCE_OFFLINE", "0")
	f.assertLoads(t, Options{}, f.cache)
}

func TestSearchOrder(t *testing.T) {
	f := newFixture(t, serveResource)
	f.assertLoads(t, Options{}, f.cache)
	fromOption, fromVariable := t.TempDir(), t.TempDir()
	for _, directory := range []string{fromOption, fromVariable} {
		must(t, os.CopyFS(directory, os.DirFS(f.cache)))
	}
	f.assertLoads(t, Options{Directory: t.TempDir()}, f.cache)
	t.Setenv(DirectoryVariable, fromVariable)
	f.assertLoads(t, Options{}, fromVariable)
	f.assertLoads(t, Options{Directory: fromOption}, fromOption)
}

func TestCorruptFileIsReportedAndInstallReplacesIt(t *testing.T) {
	f := newFixture(t, serveResource)
	f.assertLoads(t, Options{}, f.cache)
	path := filepath.Join(f.cache, "weights.bin")
	for content, cause := range map[string]string{
		"": "truncated to 0 of 25 bytes", "First shard, second shard": "SHA-256 is", strings.Repeat("x", 99): "size is 99 bytes",
	} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := Load(t.Context(), f.entry, Options{})
		if message := fmt.Sprint(err); errors.Is(err, ErrUnavailable) || !strings.Contains(message, path+" is corrupt: "+cause) {
			t.Errorf("got %v, expected the path and %q", err, cause)
		}
		_, err = Install(t.Context(), f.entry, Options{})
		must(t, err)
		f.assertLoads(t, Options{Offline: true}, f.cache)
	}
}

func TestDownloadRemovesStaleTemporaryFiles(t *testing.T) {
	f := newFixture(t, serveResource)
	must(t, os.MkdirAll(f.cache, 0o700))
	stale := filepath.Join(f.cache, tempfile.Prefix+"stale.bin")
	must(t, os.WriteFile(stale, nil, 0o600))
	must(t, os.Chtimes(stale, time.Time{}, time.Now().Add(-time.Hour)))
	f.assertLoads(t, Options{}, f.cache)
	f.assertCacheHolds(t, "graph.json", "weights.bin")
}

func TestManifestIsComplete(t *testing.T) {
	names := map[string]bool{}
	for _, entry := range Manifest {
		for _, spec := range entry.Files {
			insecure := slices.ContainsFunc(spec.Sources, func(s Source) bool { return !strings.HasPrefix(s.URL, "https://") })
			if names[spec.Name] || spec.Size <= 0 || len(spec.SHA256) == 0 || len(spec.Sources) == 0 || insecure || spec.NPM.Package == "" {
				t.Errorf("%s: duplicate or incomplete: %+v", entry.Name, spec)
			}
			names[spec.Name] = true
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := Load(b.Context(), MoveNet, Options{Offline: true}); err != nil {
			b.Fatal(err)
		}
	}
}
