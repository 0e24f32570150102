package video

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/stance/stance/internal/ffmpeg"
)

var errEmpty = errors.New("the input is empty")

// readerWithCloser adds a close function to a frameReader.
type readerWithCloser struct {
	frameReader
	release func() error
}

// frameReader is a reader without close.
type frameReader interface{ read() (Frame, error) }

func (c readerWithCloser) close() error { return c.release() }

// closeWith makes r close file too. It closes it at once if err is set.
func closeWith(file io.Closer, r reader, err error) (reader, error) {
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return readerWithCloser{r, func() error { return errors.Join(file.Close(), r.close()) }}, nil
}

// openFile opens a regular file.
func openFile(ctx context.Context, path string, o Options, info *Info) (reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	magic := make([]byte, len(y4mMagic))
	if n, _ := file.ReadAt(magic, 0); n > 0 && string(magic) != y4mMagic {
		in := fileInput(path, o)
		in.expectedSize = mp4Size(file)
		_ = file.Close()
		return openDecoder(ctx, in, o, info)
	}
	r, err := openStream(ctx, file, o, info)
	return closeWith(file, r, err)
}

// openPipe opens a named pipe, which waits for its writer.
func openPipe(ctx context.Context, path string, o Options, info *Info) (reader, error) {
	file, err := callWithContext(ctx, func() (*os.File, error) { return os.Open(path) })
	if err != nil {
		return nil, err
	}
	r, err := openStream(ctx, file, o, info)
	return closeWith(file, r, err)
}

// openStream reads YUV4MPEG2 itself, and passes any other format to ffmpeg.
func openStream(ctx context.Context, in io.Reader, o Options, info *Info) (reader, error) {
	file, _ := in.(*os.File)
	length := regularFileSize(file)
	if file != nil && length == 0 {
		ffmpeg.GrowPipe(file)
	}
	stream := newLineReader(in)
	magic, err := callWithContext(ctx, func() ([]byte, error) { return stream.Peek(len(y4mMagic)) })
	switch {
	case len(magic) == 0 && errors.Is(err, io.EOF):
		return nil, errEmpty
	case len(magic) == 0:
		return nil, err
	case string(magic) != y4mMagic:
		return openEncodedStream(ctx, stream, bytes.Contains(magic, []byte("ftyp")), o, info)
	}
	buffers := 2
	if length > 0 { // a file never blocks, so it is not prefetched
		buffers = 1
	}
	y, err := callWithContext(ctx, func() (*y4mReader, error) { return newY4MReader(stream, info.FPS, buffers) })
	if err != nil {
		return nil, err
	}
	info.FPS = y.fps
	info.Duration = float64(length/int64(y.layout.frameBytes(y.size)+len("FRAME\n"))) / y.fps
	if length > 0 {
		return y, nil
	}
	return newPrefetcher(ctx, y, 0), nil
}

func openEncodedStream(ctx context.Context, in io.Reader, isMP4 bool, o Options, info *Info) (reader, error) {
	r, err := openDecoder(ctx, decoderInput{args: []string{"-i", "pipe:0"}, stdin: in}, o, info)
	if isMP4 && errors.Is(err, ffmpeg.ErrFailed) {
		err = errors.New("this MP4 cannot be read as a stream, since its index is at the end: pass the file's path instead")
	}
	return r, err
}

// regularFileSize is the size of a regular file, and 0 for anything else.
func regularFileSize(file *os.File) int64 {
	if stat, err := file.Stat(); err == nil && stat.Mode().IsRegular() {
		return stat.Size()
	}
	return 0
}
