package video

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// listImages returns the paths of a directory's images in natural order: img2 comes before img10.
func listImages(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isImageFile(e) })
	if len(entries) == 0 {
		return nil, errors.New("the directory has no images")
	}
	const maxDigits = 32
	digits := regexp.MustCompile(`\d+`)
	paths, keys := make([]string, len(entries)), make(map[string]string)
	for i, e := range entries {
		paths[i] = filepath.Join(dir, e.Name())
		stem := strings.ToLower(strings.TrimSuffix(e.Name(), filepath.Ext(e.Name())))
		keys[paths[i]] = digits.ReplaceAllStringFunc(stem, func(n string) string { return fmt.Sprintf("%0*s", maxDigits, n) })
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return paths, nil
}

func isImageFile(e fs.DirEntry) bool {
	known := []string{".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"}
	hidden := strings.HasPrefix(e.Name(), ".") // such as macOS's "._img1.jpg"
	return !hidden && !e.IsDir() && slices.Contains(known, strings.ToLower(filepath.Ext(e.Name())))
}

// directoryReader reads images as frames, and decodes the next few on other cores.
type directoryReader struct {
	paths        []string // not yet started
	decoding     []chan result[Frame]
	workerCount  int
	fps          float64
	readCount    int
	size         image.Point
	skippedCount int
	firstErr     error // of the first image skipped
}

func openDirectory(dir string, o Options, info *Info) (reader, error) {
	paths, err := listImages(dir)
	if err != nil {
		return nil, err
	}
	info.Duration = float64(len(paths)) / info.FPS
	const maxWorkers = 4 // each holds a decoded image
	return &directoryReader{paths: paths, fps: info.FPS, workerCount: cmp.Or(o.Threads, min(runtime.GOMAXPROCS(0), maxWorkers))}, nil
}

func (f *directoryReader) read() (Frame, error) {
	for f.decodeAhead(); len(f.decoding) > 0; f.decodeAhead() {
		next := <-f.decoding[0]
		f.decoding = f.decoding[1:]
		f.readCount++
		if next.err != nil {
			f.skippedCount, f.firstErr = f.skippedCount+1, cmp.Or(f.firstErr, next.err)
			continue
		}
		f.size = cmp.Or(f.size, next.value.Size)
		next.value.Size, next.value.Time = f.size, float64(f.readCount-1)/f.fps
		return next.value, nil
	}
	if f.firstErr != nil {
		return Frame{}, damageError{fmt.Errorf("%d of %d images could not be read (%w)", f.skippedCount, f.readCount, f.firstErr)}
	}
	return Frame{}, io.EOF
}

func (f *directoryReader) decodeAhead() {
	for len(f.paths) > 0 && len(f.decoding) < f.workerCount {
		path, done := f.paths[0], make(chan result[Frame], 1)
		f.paths, f.decoding = f.paths[1:], append(f.decoding, done)
		go func() {
			img, err := readImage(path)
			if err != nil {
				done <- result[Frame]{err: wrapWithName(filepath.Base(path), err)}
				return
			}
			done <- result[Frame]{value: FromImage(img, 0)}
		}()
	}
}

func (f *directoryReader) close() error {
	for _, done := range f.decoding {
		<-done
	}
	return nil
}
