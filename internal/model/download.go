package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// The timeouts are variables for the tests.
var (
	// connectTimeout ends at the first byte of a response. It delays start-up on a network that drops packets.
	connectTimeout = 8 * time.Second
	// readTimeout is the longest pause within a response.
	readTimeout = 30 * time.Second
)

// downloadFiles sets files[i].Data for each i in missing.
func downloadFiles(ctx context.Context, entry Entry, missing []int, files []File, directory string, options Options) error {
	if options.isOffline() {
		return errors.New("it is not installed, and downloads are disabled (STANCE_OFFLINE)")
	}
	// A read-only cache fails here, before it costs a download.
	if err := os.MkdirAll(directory, fs.ModePerm); err != nil {
		return err
	}
	var totalSize int64
	for _, i := range missing {
		totalSize += entry.Files[i].Size
	}
	progress := startProgress(options.Progress, entry, totalSize)
	defer progress.Close()
	for _, i := range missing {
		spec := entry.Files[i]
		buffer := bytes.NewBuffer(make([]byte, 0, spec.Size))
		for _, source := range spec.Sources {
			err := source.download(ctx, io.MultiWriter(buffer, progress), spec.maxSize()-int64(buffer.Len()))
			if err != nil {
				return fmt.Errorf("download %s: %w", source.URL, err)
			}
		}
		if err := spec.verify(buffer.Bytes()); err != nil {
			return fmt.Errorf("downloaded %s is corrupt: %w", spec.Name, err)
		}
		files[i].Data = buffer.Bytes()
	}
	return nil
}

// download copies at most maxSize bytes of the source to w.
func (s Source) download(ctx context.Context, w io.Writer, maxSize int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(connectTimeout, func() { cancel(errors.New("timed out waiting for the server")) })
	defer timer.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	if err != nil {
		return err
	}
	if s.Length > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", s.Offset, s.Offset+s.Length-1))
		maxSize = s.Length
	}
	response, err := http.DefaultClient.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err // the caller adds the URL
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	body := timeoutReader{response.Body, timer}
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK: // a server may ignore Range
		if _, err := io.CopyN(io.Discard, body, s.Offset); err != nil {
			return err
		}
	default:
		return fmt.Errorf("HTTP status %s", response.Status)
	}
	_, err = io.Copy(w, io.LimitReader(body, maxSize))
	return err
}

// timeoutReader restarts timer before each read.
type timeoutReader struct {
	reader io.Reader
	timer  *time.Timer
}

func (r timeoutReader) Read(p []byte) (int, error) {
	r.timer.Reset(readTimeout)
	return r.reader.Read(p)
}

// progressWriter counts downloaded bytes. It never fails, because sizes in the manifest may be approximate.
type progressWriter struct {
	bar *progressbar.ProgressBar // nil unless the output is a terminal
}

func startProgress(out io.Writer, entry Entry, totalSize int64) progressWriter {
	if out == nil {
		return progressWriter{}
	}
	fmt.Fprintf(out, "downloading model %s (%.1f MB)\n", entry.Name, float64(totalSize)/1e6)
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return progressWriter{}
	}
	return progressWriter{progressbar.NewOptions64(totalSize,
		progressbar.OptionSetWriter(out), progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

func (p progressWriter) Write(data []byte) (int, error) {
	if p.bar != nil {
		_ = p.bar.Add(len(data))
	}
	return len(data), nil
}

func (p progressWriter) Close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
