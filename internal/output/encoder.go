package output

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/atomicfile"
)

// Codec is an ffmpeg video encoder and its output options.
type Codec struct {
	Name    string
	Options []string
}

type encoder struct {
	ctx     context.Context
	name    string
	file    *atomicfile.File
	process *ffmpeg.Encoder
}

// NewEncoder returns a writer that encodes YUV4MPEG2 into file. Close finalizes and verifies the video,
// and leaves committing it to the caller. Errors start with name.
func NewEncoder(ctx context.Context, name string, file *atomicfile.File, codec Codec) (io.WriteCloser, error) {
	process, err := ffmpeg.StartEncoder(ctx, ffmpeg.Encoding{
		Args: slices.Concat([]string{"-f", "yuv4mpegpipe", "-i", "pipe:0"}, codec.Options), Feed: true,
		Codec: codec.Name, Path: file.Name(),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &encoder{ctx, name, file, process}, nil
}

func (e *encoder) Write(p []byte) (int, error) {
	n, err := e.process.Stdin.Write(p)
	if err != nil {
		return n, fmt.Errorf("%s: %w", e.name, cmp.Or(e.process.Finish(e.ctx), err))
	}
	return n, nil
}

func (e *encoder) Close() error {
	if err := e.process.Finish(e.ctx); err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	return e.file.Close()
}
