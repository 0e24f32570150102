package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"

	"github.com/stance/stance/internal/ffmpeg"
)

// rawDepth reads maps that have no header and no times.
type rawDepth struct {
	in   io.Reader
	size image.Point
	fps  float64
	ring depthRing
}

func openRawDepth(ctx context.Context, in io.Reader, size image.Point, info *Info) (reader, error) {
	if err := checkSize(size); err != nil {
		return nil, err
	}
	r := &rawDepth{in: in, size: size, fps: info.FPS}
	file, _ := in.(*os.File)
	if length := regularFileSize(file); length > 0 {
		info.Duration = float64(length/int64(2*size.X*size.Y)) / info.FPS
		return readerWithCloser{r, func() error { return nil }}, nil
	}
	if file != nil {
		ffmpeg.GrowPipe(file)
	}
	return newPrefetcher(ctx, r, 0), nil
}

func (r *rawDepth) read() (Frame, error) {
	completeCount := r.ring.count
	d := r.ring.next(r.size)
	err := d.readFrom(r.in)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = damageError{fmt.Errorf("unexpected end in depth map %d: truncated, or the map size is not %dx%d", completeCount+1, r.size.X, r.size.Y)}
	}
	return Frame{Depth: d, Time: float64(completeCount) / r.fps}, err
}
